"""Loads a site's facts from the database, and keeps its duties current."""
