"""A loopback proxy whose sites speak HTTPS. Crawls trust its authority beside all of certifi's."""

import ssl
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import certifi
import trustme

from newssift.demo.site_server import SiteServer

AUTHORITY = trustme.CA()


class HttpsSites(SiteServer):
    def __init__(self) -> None:
        super().__init__()
        self.scheme = "https"
        self.RequestHandlerClass = type("Handler", (self.RequestHandlerClass,), {"do_CONNECT": _tunnel})
        self._folder = TemporaryDirectory()
        self._store = Path(self._folder.name, "authorities.pem")
        self._store.write_bytes(Path(certifi.where()).read_bytes() + AUTHORITY.cert_pem.bytes())

    def serve(self, url: str, *args: Any, **options: Any) -> None:
        _context_of(url.split("/")[2])  # now, so that making certificates is not timed
        super().serve(url, *args, **options)

    def environment(self) -> dict[str, str]:
        return super().environment() | {"SSL_CERT_FILE": str(self._store)}


@cache
def _context_of(host: str) -> ssl.SSLContext:
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    AUTHORITY.issue_cert(host).configure_cert(context)
    return context


def _tunnel(handler: Any) -> None:
    handler.wfile.write(b"HTTP/1.1 200 OK\r\n\r\n")
    context = _context_of(handler.path.partition(":")[0])
    with context.wrap_socket(handler.connection, server_side=True) as inner:
        type(handler)(inner, handler.client_address, handler.server)
    handler.close_connection = True
