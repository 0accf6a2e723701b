"""Serves any number of sites from one loopback port, as a web server or as their HTTP proxy."""

import os
import ssl
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from email.message import Message
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread
from typing import Any, NamedTuple, Self
from zlib import crc32


@dataclass
class Answer:
    body: str | bytes = ""
    status: int = 200
    content_type: str = "text/html; charset=utf-8"
    headers: dict[str, str] = field(default_factory=dict)  # a repeated one has a line for each value


class Asked(NamedTuple):
    url: str
    headers: Message
    at: float


class SiteServer(ThreadingHTTPServer):
    """It answers from `answers`, by full URL, and never passes a request on."""

    request_queue_size = 256

    def __init__(self, tls: ssl.SSLContext | None = None) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True)
        self.scheme = "https" if tls else "http"
        self.origin = f"{self.scheme}://127.0.0.1:{self.server_port}"
        self.answers: dict[str, Answer | Callable[[Asked], Answer]] = {}
        self.otherwise: Callable[[Asked], Answer] = lambda _: Answer("No such page", 404)
        self.asked: list[Asked] = []
        self.latency = 0.0

    def __enter__(self) -> Self:
        Thread(target=self.serve_forever, args=[0.02], daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self.shutdown()
        self.server_close()

    def serve(self, url: str, body: str | bytes = "", **options: Any) -> None:
        self.answers[url] = Answer(body, **options)

    def redirect(self, url: str, to: str) -> None:
        self.serve(url, status=301, headers={"Location": to})

    def urls_asked(self, prefix: str = "") -> list[str]:
        return [asked.url for asked in self.asked if asked.url.startswith(prefix)]

    def environment(self) -> dict[str, str]:
        """This process's environment, changed so that a child's every request comes here."""
        kept = {name: value for name, value in os.environ.items() if not name.lower().endswith("_proxy")}
        return kept | {"http_proxy": self.origin, "https_proxy": self.origin}


class _Handler(BaseHTTPRequestHandler):
    """It has no CONNECT, so that through the proxy no site has HTTPS."""

    server: SiteServer
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self) -> None:
        with suppress(OSError):  # the crawler may hang up at any point
            super().handle()

    def do_GET(self) -> None:
        origin = f"{self.server.scheme}://{self.headers['Host']}" if self.path.startswith("/") else ""
        asked = Asked(origin + self.path, self.headers, time.monotonic())
        self.server.asked.append(asked)
        time.sleep(self.server.latency)
        answer = self.server.answers.get(asked.url, self.server.otherwise)
        if callable(answer):
            answer = answer(asked)
        status, body = answer.status, answer.body if isinstance(answer.body, bytes) else answer.body.encode()
        headers = {"Content-Type": answer.content_type, "ETag": f'"{crc32(body)}"'} | answer.headers
        if status == 200 and headers["ETag"] == self.headers["If-None-Match"]:
            status, body = 304, b""
        self.send_response_only(status)
        for name, values in ({"Content-Length": str(len(body))} | headers).items():
            for value in values.split("\n"):
                self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, format: str, *args: Any) -> None:
        """Requests are kept in `asked`."""
