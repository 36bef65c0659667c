"""The `aspectlite` command. Each subcommand is a module here, imported only when it is asked for."""

from importlib import import_module
from typing import Any

import click

from aspectlite.cli.terminal import printable
from aspectlite.errors import AspectliteError

COMMANDS = (
    "topics",
    "score",
    "report",
    "serve",
    "evaluate",
    "teach",
    "train",
    "tokenize",
    "model",
    "job",
    "queue",
)


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return getattr(import_module(f"{__name__}.{cmd_name}"), cmd_name) if cmd_name in COMMANDS else None

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except BrokenPipeError:  # click ends quietly for `| head`
            raise
        except (AspectliteError, OSError) as error:
            raise click.ClickException(printable(str(error))) from error


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="aspectlite")
def main() -> None:
    """Tells what customer reviews say about each aspect, and in which words."""
