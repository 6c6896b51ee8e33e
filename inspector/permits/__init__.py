"""Permit applications: filling in, checks against the standards, review and issue."""
