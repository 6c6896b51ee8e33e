"""Commands for evidence packets and backups."""

import sys
from collections.abc import Sequence
from datetime import datetime
from pathlib import Path
from zipfile import ZipFile, is_zipfile
from zoneinfo import ZoneInfo

import click

from inspector.core.errors import UserError
from inspector.core.formatting import TimeFormatter, count
from inspector.core.runtime import Runtime, utc_now
from inspector.core.settings import load_settings
from inspector.evidence.archive import save
from inspector.evidence.backup import CONTENTS, Backup
from inspector.evidence.manifest import MANIFEST
from inspector.evidence.restore import is_used
from inspector.evidence.restore import restore as restore_backup
from inspector.evidence.verify import verify_packet
from inspector.logbook.sites import find_site
from inspector.models.actor import Actor
from inspector.models.tables import Installation

FILE = click.Path(path_type=Path)


def _progress(words: str) -> None:
    if sys.stderr.isatty():
        click.echo(f"\r\x1b[K{words}", nl=False, err=True)


def _check_replaceable(path: Path, mark: str) -> None:
    """Refuse to overwrite a file, unless it is empty or a zip that contains `mark`."""
    if path.exists() and path.stat().st_size:
        if path.is_file() and is_zipfile(path):
            with ZipFile(path) as earlier:
                if mark in earlier.namelist():
                    return
        raise UserError(
            f"{path} is there already, and this command did not make it. Choose another name."
        )


@click.command()
@click.argument("site_id", metavar="SITE")
@click.option("--out", metavar="PACKET.zip", type=FILE, required=True)
def export(site_id: str, out: Path) -> None:
    """Make a site's evidence packet. SITE is the id in the address of its pages."""
    from inspector.evidence.packet import make_packet  # It brings in the PDF library.

    _check_replaceable(out, MANIFEST)
    runtime = Runtime.open(load_settings())
    operator = Actor(None, "an operator", staff=True)
    with runtime.database.read() as db:
        try:
            site = find_site(db, operator, site_id)
        except UserError:
            raise UserError(f"There is no site with the id {site_id!r}.") from None
    _progress("Printing the log…")
    packet = make_packet(runtime, site.id, operator, utc_now())
    _progress(f"Packing {count(len(packet.originals), 'photo')}…")
    save(out, packet.stream(), lambda: _keep_if_it_holds(out, packet.lost, packet.now))
    _progress("")
    click.echo(f"{out}: {count(packet.length, 'record')}, {count(len(packet.originals), 'photo')}.")
    click.echo(f"Latest hash: {packet.head}\nPacket's seal: {packet.seal}")
    for digest in packet.lost:
        click.echo(f"Warning: the store has lost or damaged the photo {digest}.", err=True)


@click.command()
@click.argument("path", metavar="PACKET.zip", type=FILE)
@click.option("--receipt", "receipts", metavar="HASH", multiple=True, help="One that you kept.")
def verify(path: Path, receipts: tuple[str, ...]) -> None:
    """Check an evidence packet. Needs no database."""
    found = verify_packet(path, receipts)
    manifest, say = found.manifest, TimeFormatter(ZoneInfo(found.log.site.timezone))
    click.echo(
        f"Intact: {count(manifest.length, 'record')}, exported {say.stamp(manifest.exported)}."
    )
    click.echo(f"Latest hash: {manifest.head}\nPacket's seal: {found.seal}")
    for digest in manifest.not_received:
        click.echo(f"Not here: the photo {digest}, which the packet says was never received.")
    for digest in manifest.lost:
        click.echo(f"Not here: the photo {digest}, which the packet says that its store had lost.")
    if not found.duties_checked:
        click.echo(
            "Not checked: duties.json, made under other rules. Use `inspector audit log.json`."
        )
    for words in found.receipts:
        click.echo(f"The receipt {words}.")
    for words in found.rain:
        click.echo(words)
    if not receipts:
        click.echo("With no --receipt, this shows only that the packet agrees with itself.")
    elif not found.sealed:
        click.echo("Only the seal vouches for other rain, the rules, the duties and the PDF.")


def _keep_if_it_holds(path: Path, lost: Sequence[str], now: datetime) -> None:
    """Move an earlier backup or packet aside if it may hold the last copy of a photo."""
    if not (lost and is_zipfile(path)):
        return
    with ZipFile(path) as earlier:
        held = {Path(name).stem for name in earlier.namelist()}
    if held.intersection(lost):
        kept = path.rename(path.with_stem(f"{path.stem}-before-{now:%Y%m%d-%H%M%S-%f}"))
        _progress("")
        click.echo(f"The earlier file holds a lost photo, so it is kept as {kept}.")


@click.command()
@click.argument("path", metavar="FILE", type=FILE)
def backup(path: Path) -> None:
    """Save the database and photos together. The server may be running."""
    _check_replaceable(path, CONTENTS)
    runtime = Runtime.open(load_settings())
    with runtime.database.engine.connect() as connection:
        if not is_used(connection):
            place = runtime.settings.data
            raise UserError(f"The installation at {place} holds nothing. Is INSPECTOR_DATA right?")
    made = Backup(runtime, utc_now(), _progress)
    save(path, made.stream(), lambda: _keep_if_it_holds(path, made.lost, made.now))
    _progress("")
    click.echo(f"{path}: {_describe_counts(made.rows)}.")
    if made.lost:
        lack = f"{count(len(made.lost), 'photo')} that the store has lost or damaged"
        raise UserError(f"The backup is written, without {lack}. The first is {made.lost[0]}.")


@click.command()
@click.argument("path", metavar="FILE", type=FILE)
def restore(path: Path) -> None:
    """Load a backup into an empty installation, and check every log's chain."""
    runtime = Runtime.open(load_settings())
    contents = restore_backup(runtime, path, _progress)
    _progress("")
    click.echo(f"Restored {_describe_counts(contents.rows)}. Every chain is intact.")
    with runtime.database.read() as db:
        is_in_a_file = not (runtime.settings.secret_key or Installation.of(db).shared_key)
    if runtime.database.is_postgresql and is_in_a_file:
        file = runtime.settings.secret_key_file
        click.echo(f"On any other machine, set INSPECTOR_SECRET_KEY to the text of {file}.")
    for digest in contents.lost:
        click.echo(f"Warning: the photo {digest} was already lost when this was made.", err=True)


def _describe_counts(rows: dict[str, int]) -> str:
    nouns = {"sites": "site", "entries": "record", "photos": "photo", "users": "account"}
    return ", ".join(count(rows[table], noun) for table, noun in nouns.items())
