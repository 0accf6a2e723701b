"""Scrapy's HTTP handler, with one trust store, and as lenient with headers as browsers are."""

from contextlib import suppress
from typing import Any

from scrapy.core.downloader.handlers import http11
from scrapy.crawler import Crawler
from twisted.web.http_headers import InvalidHeaderName

from crawler.download.tls import SharedContextPolicy

MAX_HEADER_BYTES = 256 * 1024  # as in Chromium; Twisted's 16 KB is less than some Content-Security-Policies


class HttpHandler(http11.HTTP11DownloadHandler):
    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        scrapy_policy: Any = self._contextFactory  # it has read the settings for ciphers and versions
        self._contextFactory = SharedContextPolicy(scrapy_policy._get_cert_options_kwargs())
        self._pool._factory = _Factory


# Twisted and Scrapy name these classes in their code, so each object's class is changed once it is made.
class _Factory(http11._BoundedHTTP11ClientFactory):
    def buildProtocol(self, addr: Any) -> Any:
        protocol = super().buildProtocol(addr)
        protocol.__class__ = _Protocol
        return protocol


class _Protocol(http11._TrackedHTTP11ClientProtocol):
    def request(self, request: Any) -> Any:
        response = super().request(request)
        self._parser.__class__ = _Parser
        return response


class _Parser(http11._LenientHTTPClientParser):
    MAX_LENGTH = MAX_HEADER_BYTES

    def lineReceived(self, line: bytes) -> None:
        # White space continues a header, but there may be none yet.
        super().lineReceived(line if self._partialHeader else line.lstrip(b" \t"))

    def headerReceived(self, name: bytes, value: bytes) -> None:
        with suppress(InvalidHeaderName):
            super().headerReceived(name.rstrip(), value)  # type: ignore[no-untyped-call]
