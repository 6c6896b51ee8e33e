"""Rainfall from outside: the Stage IV feed, and which of its hours each site needs."""
