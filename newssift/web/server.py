"""Serves the page on loopback."""

import os
import socket
import sys
import webbrowser
from collections.abc import Callable
from threading import Thread

from waitress import create_server
from waitress.server import BaseWSGIServer

from corpus.errors import NewssiftError
from corpus.workspace import Workspace
from newssift.web.app import create_app
from newssift.web.security import MAX_REQUEST_BYTES

THREADS = 8  # a search of a large corpus holds one for a second


def open_server(workspace: Workspace, port: int) -> BaseWSGIServer:
    """A server that already listens, and answers once it is `run`. Port 0 takes any free port."""
    try:
        listener = socket.create_server(("127.0.0.1", port))
    except OSError as error:
        cause = str(error.strerror).partition(" (")[0].lower()
        raise NewssiftError(f"Cannot listen on port {port}: {cause}. Choose another with --port.") from None
    # Waitress takes in a whole body first. Below its limit, the app's own gives the kinder refusal.
    server: BaseWSGIServer = create_server(
        create_app(workspace),
        sockets=[listener],
        threads=THREADS,
        max_request_body_size=4 * MAX_REQUEST_BYTES,
        ident="newssift",
    )
    return server


def run(workspace: Workspace, port: int, announce: Callable[[str], None], browse: bool) -> None:
    """Serve until interrupted."""
    server = open_server(workspace, port)
    address = f"http://127.0.0.1:{server.effective_port}/"
    announce(f"Serving {workspace.db.name} at {address} (Ctrl+C stops it)")
    if browse and _has_desktop():
        Thread(target=webbrowser.open, args=[address], daemon=True).start()
    server.run()


def _has_desktop() -> bool:
    """Without one, `webbrowser` would start a text browser in the server's own terminal."""
    display = sys.platform != "linux" or "DISPLAY" in os.environ or "WAYLAND_DISPLAY" in os.environ
    return display and sys.stdout.isatty()
