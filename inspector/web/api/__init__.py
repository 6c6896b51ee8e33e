"""The JSON API under /api/v1, which the phone's forms use too."""
