"""Rulebooks and the checklist: the TOML files, and their loader."""
