"""An index of the facilities, which the city's pages look for among all the sites"""

import sqlalchemy as sa
from alembic import op

revision = "0034"
down_revision = "0033"


def upgrade() -> None:
    is_facility = sa.column("is_facility") == sa.true()
    op.create_index(
        "ix_sites_facilities",
        "sites",
        ["rank"],
        sqlite_where=is_facility,
        postgresql_where=is_facility,
    )
