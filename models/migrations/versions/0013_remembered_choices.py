"""how each person had a file with certain headings read"""

import sqlalchemy as sa
from alembic import op

revision = "0013"
down_revision = "0012"


def upgrade() -> None:
    op.create_table(
        "remembered_choices",
        sa.Column("user_id", sa.Integer(), nullable=False),
        sa.Column("importer", sa.String(), nullable=False),
        sa.Column("headings", sa.String(), nullable=False),
        sa.Column("choices", sa.JSON(), nullable=False),
        sa.ForeignKeyConstraint(
            ["user_id"], ["users.id"], name=op.f("fk_remembered_choices_user_id")
        ),
        sa.PrimaryKeyConstraint(
            "user_id", "importer", "headings", name=op.f("pk_remembered_choices")
        ),
    )
