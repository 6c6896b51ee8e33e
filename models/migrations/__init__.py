"""Alembic migrations. `python -m inspector.models.migrations "What changes"` drafts the next."""
