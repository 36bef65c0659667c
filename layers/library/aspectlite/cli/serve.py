"""`aspectlite serve`"""

import errno
from contextlib import suppress

import click

from aspectlite.analyzer import Analyzer
from aspectlite.cli.options import model_option, threads_option
from aspectlite.models.locations import open_model
from aspectlite.web.server import LocalServer


@click.command()
@click.option(
    "--port", type=click.IntRange(0, 65535), default=8000, show_default=True, help="0 takes any free port."
)
@model_option
@threads_option
def serve(port: int, model: str | None, threads: int | None) -> None:
    """Serve the HTTP routes, and a page to try them, on this machine.

    Only this machine can connect, and no AWS account is needed.
    """
    folder = open_model(model)
    try:
        server = LocalServer(port, Analyzer(folder, threads=threads))
    except OSError as error:
        if error.errno not in (errno.EADDRINUSE, errno.EACCES):
            raise
        raise click.ClickException(f"Port {port} is taken or reserved. Give another with --port.") from error
    with server, suppress(KeyboardInterrupt):
        click.echo(f"Serving on {server.url} (Ctrl+C stops it)")
        server.serve_forever()
