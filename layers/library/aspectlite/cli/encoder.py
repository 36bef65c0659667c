"""The option of the commands that group complaints by meaning."""

from pathlib import Path

import click

encoder_option = click.option(
    "--encoder",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    envvar="ASPECTLITE_ENCODER",
    metavar="FOLDER",
    help="The sentence encoder's files, for a machine with no network.  [default: fetch them once]",
)
