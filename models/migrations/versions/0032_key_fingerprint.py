"""The secret key's fingerprint"""

import sqlalchemy as sa
from alembic import op

revision = "0032"
down_revision = "0031"


def upgrade() -> None:
    op.add_column("installation", sa.Column("key_fingerprint", sa.String(), nullable=True))
