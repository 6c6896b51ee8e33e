"""The `inspector` command. A failure is one line on standard error, never a traceback."""

import io
import sys
from collections.abc import Sequence

import click
from sqlalchemy.exc import DBAPIError

from inspector.cli import logs, people, serving
from inspector.errors import Refusal


@click.group(context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="erosion-inspector")
def inspector() -> None:
    """An erosion control log, and the deadlines that follow from it."""


for _command in (*serving.COMMANDS, *people.COMMANDS, *logs.COMMANDS):
    inspector.add_command(_command)


def main(arguments: Sequence[str] | None = None) -> int:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        return int(inspector.main(arguments, "inspector", standalone_mode=False) or 0)
    except click.exceptions.NoArgsIsHelpError as error:
        error.show()
        return 2
    except click.UsageError as error:
        return _fail(f"{error.format_message()} See --help.", 2)
    except click.Abort:
        return _fail("Interrupted.", 130)
    except (Refusal, OSError) as error:
        return _fail(str(error))
    except DBAPIError as error:
        return _fail(f"The database could not be used: {error.orig}")


def _fail(message: str, status: int = 1) -> int:
    click.echo(f"inspector: {' '.join(message.split())}", err=True)
    return status
