"""Alembic's entry point. `Database.migrate` hands it a connection inside a transaction."""

from alembic import context

from inspector.models.tables import Site

context.configure(
    connection=context.config.attributes["connection"],
    target_metadata=Site.metadata,
    render_as_batch=True,
    transactional_ddl=True,
)
with context.begin_transaction():
    context.run_migrations()
