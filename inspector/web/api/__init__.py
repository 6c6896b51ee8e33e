"""The JSON API under /api/v1, which the field forms use too."""
