"""Commands for log files."""

import sys
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from zoneinfo import ZoneInfo

import click

from inspector.accounts.invitations import add_member
from inspector.accounts.users import require_user
from inspector.cli.rulebooks import read_rulebook
from inspector.cli.terminal import operator, printable, table
from inspector.core.calendar import day_of
from inspector.core.errors import UserError
from inspector.core.formatting import TimeFormatter, count
from inspector.core.runtime import Runtime, utc_now
from inspector.core.settings import load_settings
from inspector.duties.rulebooks import rulebooks
from inspector.logbook.log_files import (
    CheckedLog,
    ImportedRain,
    import_log,
    read_log,
    with_installed_rulebooks,
    with_trial_rulebook,
)
from inspector.models.values import parse_instant
from inspector.rules.assess import assess, owed_on_paper
from inspector.rules.duty import Duty, duties_json
from inspector.rules.duty_groups import group_duties
from inspector.rules.site_state import SiteState

log_argument = click.argument("path", metavar="LOG.json", type=click.Path(path_type=Path))


@click.command()
@log_argument
@click.option("--at", metavar="TIME", help="Such as 2026-06-01T07:00:00-05:00. Default: now.")
@click.option("--json", "as_json", is_flag=True, help="Print JSON instead of a table.")
@click.option(
    "--rulebook",
    metavar="FILE",
    type=click.Path(path_type=Path),
    help="Try this rulebook on the whole log.",
)
def audit(path: Path, at: str | None, as_json: bool, rulebook: Path | None) -> None:
    """Work out the duties of a log file. Needs no database."""
    try:
        moment = utc_now() if at is None else parse_instant(at)
    except ValueError as error:
        raise UserError(f"--at: {error}") from None
    log = read_log(
        path, partial(with_trial_rulebook, read_rulebook(rulebook)) if rulebook else None
    )
    duties = assess(log, moment)
    if as_json:
        click.echo(duties_json(duties))
        return
    say = TimeFormatter.absolute(ZoneInfo(log.site.timezone), moment)
    trial = f", trying {rulebook}" if rulebook else ""
    click.echo(printable(f"{log.site.name}, as of {say.stamp(moment)}{trial}") + "\n")
    click.echo(_table(duties, say) if duties else "No duties.")
    if unseen := [d for d in owed_on_paper(SiteState(log, moment)) if d.paper == "not_seen"]:
        click.echo(f"\nOn paper, and not seen: {count(len(group_duties(unseen)), 'inspection')}.")


def _table(duties: Sequence[Duty], say: TimeFormatter) -> str:
    rows = [("Status", "Rule", "Opened", "Due", "Closed", "About")]
    for duty in duties:
        marks = [mark for mark in ("assumed", "advisory") if getattr(duty, mark)]
        rows.append(
            (
                duty.outcome,
                duty.rule,
                day_of(duty.opened, say.zone).isoformat(),
                say.deadline(duty.when("due")),
                say.moment(duty.when("closed")) if duty.closed else "-",
                printable(duty.about) + (f" ({', '.join(marks)})" if marks else ""),
            )
        )
    return table(rows)


@click.command("import")
@log_argument
@click.option("--member", "members", metavar="EMAIL", multiple=True, help="Put a user on its crew.")
def import_(path: Path, members: tuple[str, ...]) -> None:
    """Make a site from a log file, whole or not at all, and print its id."""
    runtime = Runtime.open(load_settings())
    with runtime.database.read() as db:
        installed = rulebooks(db).library
    rain = ImportedRain(runtime.database.engine.dialect)
    log = read_log(path, partial(with_installed_rulebooks, installed), rain.take)
    if sys.stderr.isatty():
        click.echo(f"Importing {len(log.entries):,} entries and {len(rain):,} readings…", err=True)
    checked = CheckedLog(log, rain, utc_now())
    with runtime.database.write() as db:
        users, now = [require_user(db, email) for email in members], utc_now()
        done = import_log(db, checked, operator(), now)
        for user in users:
            add_member(db, done.site, user, now)
    for warning in done.warnings:
        click.echo(f"Warning: {warning}", err=True)
    click.echo(done.site.id)
