"""rain from the national grids, and corrected positions"""

import sqlalchemy as sa
from alembic import op

revision = "0014"
down_revision = "0013"

MOMENT = sa.DateTime(timezone=True)


def upgrade() -> None:
    op.add_column("cells", sa.Column("domain", sa.String()))
    op.add_column("cells", sa.Column("stage4_id", sa.String()))
    op.create_index("ix_cells_domain", "cells", ["domain"])
    op.add_column("coverages", sa.Column("started", MOMENT))
    op.add_column("coverages", sa.Column("replaced", MOMENT))
    for name in ("needs_span", "mistyped"):
        op.add_column(
            "coverages", sa.Column(name, sa.Boolean(), server_default=sa.false(), nullable=False)
        )
        op.create_index(f"ix_coverages_{name}", "coverages", [name])
    op.execute("UPDATE coverages SET needs_span = true WHERE cell_id IS NULL")
    gaps = sa.Column("grid_gaps", sa.Integer(), server_default="0", nullable=False)
    op.add_column("feed_days", gaps)
    op.add_column("readings", sa.Column("grid", sa.String()))
    op.execute("DELETE FROM feed_states WHERE name = 'iemre'")
    op.create_table(
        "grid_spans",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("coverage_id", sa.Integer(), nullable=False, index=True),
        sa.Column("cell_id", sa.String(), nullable=False, index=True),
        sa.Column("domain", sa.String(), nullable=False),
        sa.Column("since", MOMENT, nullable=False),
        sa.Column("until", MOMENT),
        sa.ForeignKeyConstraint(["cell_id"], ["cells.id"], name=op.f("fk_grid_spans_cell_id")),
        sa.ForeignKeyConstraint(
            ["coverage_id"], ["coverages.id"], name=op.f("fk_grid_spans_coverage_id")
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_grid_spans")),
    )
    op.create_table(
        "grid_days",
        sa.Column("domain", sa.String(), nullable=False),
        sa.Column("day", sa.Date(), nullable=False),
        sa.Column("since", MOMENT, nullable=False),
        sa.Column("due", MOMENT, index=True),
        sa.Column("read_through", sa.JSON(), nullable=False),
        sa.Column("reported", sa.Integer(), nullable=False),
        sa.PrimaryKeyConstraint("domain", "day", name=op.f("pk_grid_days")),
    )
    op.create_table(
        "grid_files",
        sa.Column("domain", sa.String(), nullable=False),
        sa.Column("end", MOMENT, nullable=False),
        sa.Column("pass_number", sa.Integer(), nullable=False),
        sa.Column("time", MOMENT),
        sa.Column("digest", sa.String()),
        sa.Column("known", MOMENT),
        sa.Column("read_through", sa.Integer(), nullable=False),
        sa.Column("tried", MOMENT),
        sa.Column("error", sa.String()),
        sa.PrimaryKeyConstraint("domain", "end", "pass_number", name=op.f("pk_grid_files")),
    )
