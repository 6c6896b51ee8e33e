"""Desk forms: ordinary POSTs."""
