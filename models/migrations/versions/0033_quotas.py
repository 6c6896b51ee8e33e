"""Quotas for people who registered themselves"""

import sqlalchemy as sa
from alembic import op

revision = "0033"
down_revision = "0032"

KINDS = ("files", "forms", "sites", "applications", "imports", "messages", "staff_mail")
# Of the accounts that exist, only those that made themselves and have never been used are limited.
UNUSED = """
    role = 'contractor' AND NOT admin
    AND email IN (
        SELECT person FROM access_events
        WHERE kind = 'account' AND author = person AND summary LIKE 'Account made for %'
    )
    AND id NOT IN (SELECT user_id FROM members)
    AND id NOT IN (SELECT user_id FROM company_people)
    AND id NOT IN (SELECT applicant_id FROM applications)
"""


def upgrade() -> None:
    op.create_table(
        "quotas",
        sa.Column("user_id", sa.Integer(), nullable=False),
        *(sa.Column(kind, sa.Integer(), server_default="0", nullable=False) for kind in KINDS),
        sa.ForeignKeyConstraint(["user_id"], ["users.id"], name=op.f("fk_quotas_user_id_users")),
        sa.PrimaryKeyConstraint("user_id", name=op.f("pk_quotas")),
    )
    for table in ("users", "sites"):
        op.add_column(table, sa.Column("quota_id", sa.Integer(), nullable=True))
    op.execute(f"INSERT INTO quotas (user_id) SELECT id FROM users WHERE {UNUSED}")
    op.execute("UPDATE users SET quota_id = id WHERE id IN (SELECT user_id FROM quotas)")
