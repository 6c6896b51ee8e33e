"""drop the cached short log of each site"""

from alembic import op

revision = "0012"
down_revision = "0011"


def upgrade() -> None:
    op.execute("ALTER TABLE sites DROP COLUMN short_log")
