"""Commands for accounts."""

import click

from inspector.accounts import credentials, sessions, two_step
from inspector.accounts.invitations import invitation_path
from inspector.accounts.users import Person, add_user, require_user
from inspector.core.errors import UserError
from inspector.core.runtime import Runtime, mail_sender, utc_now
from inspector.core.settings import load_settings
from inspector.models.parsing import validate
from inspector.models.tables import Installation


@click.group()
def user() -> None:
    """Add people, and let them back in."""


@user.command()
@click.argument("email")
@click.option("--name", required=True)
@click.option("--role", type=click.Choice(["city", "contractor"]), required=True)
@click.option("--designee", is_flag=True, help="City staff with the Director's authority.")
@click.option("--admin", is_flag=True, help="Manages people and settings.")
def add(**given: object) -> None:
    """Add a user, and print a link for setting their password."""
    person, runtime = validate(Person, given), Runtime.open(load_settings())
    with runtime.database.write() as db:
        path = invitation_path(db, add_user(db, person, utc_now()), utc_now())
        base_url = mail_sender(db).base_url
    click.echo(base_url + path)


@user.command()
@click.argument("email")
def link(email: str) -> None:
    """Print a new link for setting a user's password."""
    runtime = Runtime.open(load_settings())
    with runtime.database.write() as db:
        path = invitation_path(db, require_user(db, email), utc_now())
        base_url = mail_sender(db).base_url
    click.echo(base_url + path)


@user.command("reset-two-step")
@click.argument("email")
def reset_two_step(email: str) -> None:
    """Remove a user's second factor, for a lost phone. It ends their sessions and API tokens."""
    runtime = Runtime.open(load_settings())
    with runtime.database.write() as db:
        holder = require_user(db, email)
        two_step.reset(db, holder.id, utc_now())
    click.echo(f"{holder.email} can now sign in with their password, and set up a new phone.")


@user.command("sign-out")
@click.argument("email")
def sign_out(email: str) -> None:
    """End all of a user's sessions, tokens and password links."""
    with Runtime.open(load_settings()).database.write() as db:
        holder = require_user(db, email)
        sessions.end_all_of(db, holder.id, utc_now())
    click.echo(f"The sessions and tokens of {holder.email} are ended.")


@click.command()
@click.argument("email")
def token(email: str) -> None:
    """Print a new API token for a user."""
    with Runtime.open(load_settings()).database.write() as db:
        holder = require_user(db, email)
        if two_step.is_owed(Installation.of(db), holder):
            raise UserError(f"{holder.email} must first set up two-step sign-in, in a browser.")
        secret = credentials.issue(db, "token", holder.id, utc_now(), label="From the command line")
    click.echo(secret)
