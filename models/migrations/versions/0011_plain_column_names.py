"""plain names for some columns"""

from alembic import op

revision = "0011"
down_revision = "0010"

RENAMED = {
    "sites": {
        "calm": "checkpoint",
        "rain_news": "rain_changed_at",
        "digested": "digested_reasons",
        "to_cover": "needs_coverage",
        "to_forecast": "needs_forecast",
    },
    "feed_states": {"rests": "backoffs", "resting_until": "backoff_until"},
}
INDEXED = ("rain_news", "to_cover", "to_forecast")


def upgrade() -> None:
    for table, columns in RENAMED.items():
        for old, new in columns.items():
            op.execute(f"ALTER TABLE {table} RENAME COLUMN {old} TO {new}")
            if old in INDEXED:
                op.drop_index(f"ix_{table}_{old}", table)
                op.create_index(f"ix_{table}_{new}", table, [new])
