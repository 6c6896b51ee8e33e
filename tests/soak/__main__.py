"""`python -m tests.soak`: the full soak, on each database in turn."""

import shutil
import sys
import tempfile
import time
from pathlib import Path

import click

from tests.soak.checks import CHECKS, failures, message_ids
from tests.soak.run import Plan, soak
from tests.soak.visits import RAIN

PHOTOS = {"sqlite": "folder", "postgresql": "s3"}


def report(found, early):
    owed = [owed for visit in found.visits for owed in visit.owed]
    in_time = [one for one in owed if message_ids(one, early)]
    figures = {
        "visits": len(found.visits),
        "entries": sum(len(visit.entries) for visit in found.visits),
        "photos": len(found.photos),
        "reminders and notices owed": len(owed),
        "of those, for rain": sum(one.words == RAIN for one in owed),
        "that came while the faults went on": len(in_time),
        "of those that came then, for rain": sum(one.words == RAIN for one in in_time),
        "items that came again under the same Message-ID": len(found.mail) - len(set(found.mail)),
        **found.struck,
    }
    for words, number in figures.items():
        click.echo(f"{number:>7,}  {words}")
    wrong = failures(found)
    for name in (check.__name__ for check in CHECKS):
        click.echo(f"{'FAILED' if name in wrong else 'ok':>7}  {name.replace('_', ' ')}")
        for line in wrong.get(name, [])[:5]:
            click.echo(f"         {line[:2000]}")
    return not wrong


@click.command()
@click.option("--database", type=click.Choice(PHOTOS), multiple=True, default=[*PHOTOS])
@click.option("--seed", default=Plan.seed)
@click.option("--visits", type=click.IntRange(1), default=Plan.visits)
@click.option("--clients", type=click.IntRange(2), default=Plan.clients)
@click.option("--rounds", type=click.IntRange(1), default=Plan.rounds)
@click.option("--seconds", default=Plan.seconds, help="It fails if the phones need longer.")
def main(database, **options):
    passed = True
    for kind in database:
        plan, began = Plan(kind, PHOTOS[kind], **options), time.monotonic()
        folder = Path(tempfile.mkdtemp(prefix="soak-"))
        click.echo(f"{plan}\nIts logs are in {folder}, and stay there if it fails.")
        if report(*soak(plan, folder, click.echo)):
            shutil.rmtree(folder)
        else:
            passed = False
        click.echo(f"It took {time.monotonic() - began:.0f} s.\n")
    sys.exit(not passed)


main()
