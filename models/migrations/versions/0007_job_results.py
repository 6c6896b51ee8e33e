"""what each job's last run did"""

import sqlalchemy as sa
from alembic import op

revision = "0007"
down_revision = "0006"


def upgrade() -> None:
    op.add_column("job_runs", sa.Column("summary", sa.String(), nullable=True))
    op.add_column("job_runs", sa.Column("trouble", sa.String(), nullable=True))
