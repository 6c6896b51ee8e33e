"""Commands for the server's secret key."""

import click

from inspector.accounts import access_log, sessions, share_links
from inspector.core.errors import UserError
from inspector.core.runtime import Runtime, utc_now
from inspector.core.secret_key import checked_key, record_key
from inspector.core.settings import load_settings
from inspector.models.tables import Installation

WHAT_STOPS = """With another secret key:
- everyone is signed out, and must turn push notifications on again;
- authenticator apps stop working: use a recovery code, or `inspector user reset-two-step`;
- regulators', repair and owners' links, and the codes on signs and checklists, must be made again.
Logs, photos, passwords, API tokens and work that is waiting on phones are kept."""


@click.group()
def key() -> None:
    """Show the secret key, or accept a new one."""


@key.command()
def show() -> None:
    """Print the secret key, to give to another machine as INSPECTOR_SECRET_KEY."""
    click.echo(Runtime.open(load_settings()).secret_key)


@key.command()
@click.option("--yes", is_flag=True, help="Do not ask first.")
def accept(yes: bool) -> None:
    """Use this machine's key from now on, in place of one that is lost or has leaked."""
    settings = load_settings()
    database = Runtime.open(settings).database
    with database.read() as db:
        installation = Installation.of(db)
    try:
        checked_key(settings, installation)
    except UserError:
        click.echo(WHAT_STOPS)
    else:
        click.echo("This machine's key already works. To change it, set INSPECTOR_SECRET_KEY.")
        return
    if not (yes or click.confirm("Accept the new key?")):
        raise UserError("Nothing was changed.")
    given = settings.secret_key
    new = given.get_secret_value() if given else settings.generated_key()
    with database.write() as db:
        record_key(Installation.locked(db), new, is_held_outside=True)
        access_log.record(db, "setting", None, "Secret key replaced", utc_now())
        sessions.end_everyones(db, None, utc_now())
        share_links.stop_all_sharing(db)  # Or the old link would work, and a dead one be shown.
    click.echo("Accepted. Give every machine this key, and restart them all.")
