"""Commands for rain files."""

import sys
from collections.abc import Iterator
from pathlib import Path
from zoneinfo import ZoneInfo

import click

from inspector.core.errors import Invalid, Question, TooLarge, UserError
from inspector.core.formatting import TimeFormatter, one_line
from inspector.models.city_settings import CitySettings
from inspector.models.values import zone_names
from inspector.rain.files.options import AMOUNTS, UNITS, GaugeFileOptions
from inspector.rain.files.read import GaugeFile, read_gauge_file
from inspector.tabular.dates import ORDERS
from inspector.tabular.rows import TABLE_LIMIT, check_size

SLOW_FROM = 2**22


@click.group()
def rain() -> None:
    """Work with gauge files."""


@rain.command()
@click.argument("path", metavar="FILE", type=click.Path(path_type=Path))
@click.option("--unit", type=click.Choice(list(UNITS)), help="If the file does not say.")
@click.option(
    "--timezone",
    metavar="ZONE",
    default=CitySettings().timezone,
    show_default=True,
    help="Of times that the file gives no zone for.",
)
@click.option("--station", metavar="ID", help="If the file holds several.")
@click.option("--date-order", type=click.Choice(list(ORDERS)), help="For dates like 01/02/2026.")
@click.option("--column", metavar="NAME", help="The column that holds the rain.")
@click.option("--sheet", metavar="NAME", help="If a workbook has several with rain.")
@click.option(
    "--amounts", type=click.Choice(list(AMOUNTS)), help="Each row's own, or a running total."
)
@click.option("--tip", metavar="SIZE", help="One tip of a bucket, like 0.01in or 0.2mm.")
@click.option("--json", "as_json", is_flag=True, help="Print every reading as JSON.")
def read(path: Path, timezone: str, as_json: bool, **answers: str | None) -> None:
    """Show what a gauge file holds, storing nothing."""
    if timezone not in zone_names():
        raise UserError("--timezone: Give a time zone like America/Chicago or UTC.")
    zone = ZoneInfo(timezone)
    try:
        found = read_gauge_file(_contents(path), GaugeFileOptions(zone, **answers))
    except Question as question:
        raise UserError(f"{path}: {_format_question(question)}") from None
    except Invalid as error:
        raise UserError(f"{path}: {error.reason}") from None
    except TooLarge as error:
        raise UserError(f"{path}: {error}") from None
    if as_json:
        sys.stdout.writelines(_json(found, zone))
    else:
        for label, words in found.summary(TimeFormatter(zone)).items():
            click.echo(f"{label + ':':<13}{words}")


def _contents(path: Path) -> bytes:
    try:
        check_size(size := path.stat().st_size)
        if size > SLOW_FROM and sys.stderr.isatty():
            click.echo(f"Reading {size >> 20} MB…", err=True)
        with path.open("rb") as file:
            return file.read(TABLE_LIMIT + 1)
    except OSError as error:
        raise UserError(f"{path}: {error.strerror}.") from None


def _format_question(question: Question) -> str:
    choices = [
        answer if answer == words else f"{answer} ({words})"
        for answer, words in question.choices.items()
    ]
    flag = f"--{question.topic.replace('_', '-')}"
    return f"{question.doubt} Give {flag} with one of: {one_line(', '.join(choices), 400)}."


def _json(found: GaugeFile, zone: ZoneInfo) -> Iterator[str]:
    """Yield JSON line by line, because a decade of readings would not fit in memory twice."""
    yield f'{{"total_inches": {float(round(found.total, 6))}, "readings": ['
    joint = ""
    for start, end, amount in found.readings:
        span = f'"start": "{start.astimezone(zone).isoformat()}", '
        span += f'"end": "{end.astimezone(zone).isoformat()}"'
        yield f'{joint}\n {{{span}, "inches": {"null" if amount is None else float(amount)}}}'
        joint = ","
    yield "\n]}\n"
