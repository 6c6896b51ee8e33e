"""Storms, gaps and revisions in rain readings."""
