"""rain sources"""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    op.create_table(
        "city_readings",
        sa.Column("id", sa.String(), nullable=False),
        sa.Column("start", sa.DateTime(timezone=True), nullable=False),
        sa.Column("end", sa.DateTime(timezone=True), nullable=False),
        sa.Column("inches", sa.String(), nullable=True),
        sa.Column("author", sa.String(), nullable=False),
        sa.Column("known", sa.DateTime(timezone=True), nullable=False),
        sa.Column("earlier", sa.JSON(), nullable=False),
        sa.Column("earlier_authors", sa.JSON(), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_city_readings")),
    )
    with op.batch_alter_table("city_readings", schema=None) as batch_op:
        batch_op.create_index(batch_op.f("ix_city_readings_end"), ["end"], unique=False)

    op.create_table(
        "feed_states",
        sa.Column("name", sa.String(), nullable=False),
        sa.Column("tried", sa.DateTime(timezone=True), nullable=True),
        sa.Column("succeeded", sa.DateTime(timezone=True), nullable=True),
        sa.Column("newest", sa.DateTime(timezone=True), nullable=True),
        sa.Column("silent_since", sa.DateTime(timezone=True), nullable=True),
        sa.Column("admins_told", sa.Boolean(), nullable=False),
        sa.Column("error", sa.String(), nullable=True),
        sa.Column("failures", sa.Integer(), nullable=False),
        sa.Column("rests", sa.Integer(), nullable=False),
        sa.Column("resting_until", sa.DateTime(timezone=True), nullable=True),
        sa.PrimaryKeyConstraint("name", name=op.f("pk_feed_states")),
    )
    op.create_table(
        "forecast_grids",
        sa.Column("path", sa.String(), nullable=False),
        sa.Column("asked", sa.DateTime(timezone=True), nullable=True),
        sa.Column("forecast", sa.JSON(), nullable=True),
        sa.PrimaryKeyConstraint("path", name=op.f("pk_forecast_grids")),
    )
    op.create_table(
        "forecast_places",
        sa.Column("site_id", sa.String(), nullable=False),
        sa.Column("latitude", sa.Float(), nullable=False),
        sa.Column("longitude", sa.Float(), nullable=False),
        sa.Column("grid", sa.String(), nullable=True),
        sa.Column("ask_after", sa.DateTime(timezone=True), nullable=False),
        sa.Column("storms", sa.JSON(), nullable=False),
        sa.ForeignKeyConstraint(
            ["grid"], ["forecast_grids.path"], name=op.f("fk_forecast_places_grid")
        ),
        sa.ForeignKeyConstraint(["site_id"], ["sites.id"], name=op.f("fk_forecast_places_site_id")),
        sa.PrimaryKeyConstraint("site_id", name=op.f("pk_forecast_places")),
    )
    with op.batch_alter_table("forecast_places", schema=None) as batch_op:
        batch_op.create_index(batch_op.f("ix_forecast_places_grid"), ["grid"], unique=False)

    with op.batch_alter_table("credentials", schema=None) as batch_op:
        batch_op.add_column(sa.Column("site_id", sa.String(), nullable=True))
        batch_op.create_index(batch_op.f("ix_credentials_site_id"), ["site_id"], unique=False)
        batch_op.create_foreign_key(
            batch_op.f("fk_credentials_site_id"), "sites", ["site_id"], ["id"]
        )

    with op.batch_alter_table("feed_days", schema=None) as batch_op:
        batch_op.add_column(sa.Column("filled", sa.DateTime(timezone=True), nullable=True))

    with op.batch_alter_table("readings", schema=None) as batch_op:
        batch_op.add_column(sa.Column("via", sa.String(), nullable=True))
        batch_op.add_column(sa.Column("entry", sa.String(), nullable=True))
        batch_op.drop_index(batch_op.f("ix_readings_site_id_end"))
        batch_op.create_index(
            batch_op.f("ix_readings_site_id_dry_end"), ["site_id", "dry", "end"], unique=False
        )
