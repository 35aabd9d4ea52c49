"""Runs the revisions on the connection, and in the transaction, that `db.store` passes in."""

from importlib import import_module

from alembic import context

# Alembic loads this file by its path, where a relative import has no package to start from.
context.configure(
    connection=context.config.attributes["connection"],
    target_metadata=import_module("entourage.db.schema").metadata,
    version_table=import_module("entourage.db.store").VERSION_TABLE,
)
context.run_migrations()
