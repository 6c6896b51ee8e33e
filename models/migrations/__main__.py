"""Drafts a migration from the difference between the tables and the migrations so far."""

import sys
import tempfile
from pathlib import Path

from alembic import command

from inspector.models.database import MIGRATIONS, Database, alembic_config


def draft(message: str) -> None:
    with tempfile.TemporaryDirectory() as folder:
        database = Database(Path(folder) / "draft.sqlite3")
        database.migrate()
        number = len(list((MIGRATIONS / "versions").glob("*.py"))) + 1
        with database.engine.connect() as connection:
            config = alembic_config()
            config.attributes["connection"] = connection
            command.revision(config, message, autogenerate=True, rev_id=f"{number:04}")
        database.engine.dispose()  # Windows cannot remove a file that is open.


if __name__ == "__main__":
    draft(sys.argv[1])
