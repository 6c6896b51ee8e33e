"""Storms, gaps, revisions and checkpoints in rain readings."""
