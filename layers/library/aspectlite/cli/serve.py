"""`aspectlite serve`"""

import errno
import logging
import socket
import webbrowser
from contextlib import suppress
from pathlib import Path
from threading import Thread

import click

from aspectlite.cli.encoder import encoder_option
from aspectlite.cli.options import model_option, threads_option
from aspectlite.cli.terminal import tell
from aspectlite.models.locations import open_model
from aspectlite.web import server
from aspectlite.workspace.workspace import Workspace


@click.command()
@click.argument("folder", type=click.Path(file_okay=False, path_type=Path), default="aspectlite-reviews")
@click.option(
    "--port", type=click.IntRange(0, 65535), default=8000, show_default=True, help="0 takes any free port."
)
@click.option("--no-browser", is_flag=True, help="Do not open the page.")
@model_option
@encoder_option
@threads_option
def serve(
    folder: Path, port: int, no_browser: bool, model: str | None, encoder: Path | None, threads: int | None
) -> None:
    """Do the whole job in the browser, from an export to a taught model.

    Its files go into FOLDER (by default, aspectlite-reviews), where the other commands can use them too.
    The HTTP routes are served as well. Only this machine can connect.
    """
    workspace = Workspace(folder, open_model(model), server.link_to, encoder=encoder, threads=threads)
    try:
        listener = socket.create_server((server.HOST, port))
    except OSError as error:
        if error.errno not in (errno.EADDRINUSE, errno.EACCES):
            raise
        raise click.ClickException(f"Port {port} is taken or reserved. Give another with --port.") from error
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # or each answer waits 40 ms
    url = f"http://{server.HOST}:{listener.getsockname()[1]}"
    click.echo(f"Serving on {url} (Ctrl+C stops it)")
    tell(f"Your files go into {workspace.folder.path}")
    if not no_browser:
        Thread(target=webbrowser.open, args=(url,), daemon=True).start()  # some browsers hold their caller
    _log_faults()
    with listener, suppress(KeyboardInterrupt):
        server.run(workspace, listener)


def _log_faults() -> None:
    """Only the server's own, with their places in the code. A caller is told of its faults in the answer."""
    handler = logging.StreamHandler()
    handler.setLevel(logging.ERROR)
    handler.setFormatter(
        logging.Formatter("%(message)s: %(error)s %(frames)s", defaults={"error": "", "frames": ""})
    )
    logging.getLogger("aspectlite").addHandler(handler)
