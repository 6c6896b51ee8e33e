"""The `inspector` command. A failure is one line on standard error, never a traceback."""

import gc
import io
import sys
from collections.abc import Sequence
from importlib import import_module

import click

from inspector.core.errors import UserError

# Each module is imported only for its own commands, so that those with no database start quickly.
MODULES = {
    "serving": ("demo", "serve", "worker", "sweep"),
    "doctor": ("doctor",),
    "mail": ("mail",),
    "people": ("user", "token"),
    "secret_key": ("key",),
    "logs": ("audit", "import"),
    "evidence": ("export", "verify", "backup", "restore"),
    "parcels": ("parcels",),
    "rain": ("rain",),
    "rulebooks": ("rulebook",),
}


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return [name for names in MODULES.values() for name in names]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        for module in (module for module, names in MODULES.items() if cmd_name in names):
            found = vars(import_module(f"{__name__}.{module}")).values()
            return next(c for c in found if isinstance(c, click.Command) and c.name == cmd_name)
        return None


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="erosion-inspector")
def inspector() -> None:
    """An erosion control log, and the deadlines that follow from it."""


def main(arguments: Sequence[str] | None = None) -> int:
    gc.set_threshold(10_000)  # Reading one log makes thousands of objects, and few are cycles.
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
    except (UserError, OSError) as error:
        return _fail(str(error))
    except Exception as error:
        from sqlalchemy.exc import DBAPIError

        if not isinstance(error, DBAPIError):
            raise
        return _fail(f"The database could not be used: {error.orig}")


def _fail(message: str, status: int = 1) -> int:
    click.echo(f"inspector: {' '.join(message.split())}", err=True)
    return status
