"""Loads a site's state from the database, and keeps its stored duties current."""
