"""Reads a gauge file of any layout. Where a file can be read two ways, it asks."""
