"""What a reply, or the lack of one, means."""

import re
from typing import Any

from scrapy import exceptions
from scrapy.core.downloader.handlers.http11 import TunnelError
from scrapy.http import Response
from twisted.internet.error import ConnectError
from twisted.web._newclient import ParseError

from corpus.rejections import Rejection
from crawler.download.response import Download, Rejected, is_unclosed, merge_headers
from crawler.download.tls import BadCertificate
from crawler.extraction.walls import is_challenge

WHOLE = (200, 203)  # the second is how a proxy passes on a page that it has altered
TIMED_OUT, REFUSED = "timed out", "connection refused"
EMPTY_PAGE = "an empty page"
PROXY_PASSWORD = "the proxy refused our name or password (HTTP 407)"

_TOO_LARGE = (exceptions.DownloadCancelledError, exceptions.IgnoreRequest)  # before and after decompression
_NO_CONNECTION = (exceptions.CannotResolveHostError, exceptions.DownloadConnectionRefusedError, ConnectError)
_CAUSES: dict[type[Exception], str] = {
    exceptions.CannotResolveHostError: "its name is not in DNS",
    exceptions.DownloadConnectionRefusedError: REFUSED,
    exceptions.DownloadTimeoutError: TIMED_OUT,
}


def download_of(url: str, response: Response) -> Download:
    if "partial" in response.flags and is_unclosed(response.body):  # it ended with its connection
        raise exceptions.ResponseDataLossError
    # As UTF-8, since that is how servers send an unescaped Location.
    headers = merge_headers(
        (name.decode(errors="replace"), value.decode(errors="backslashreplace"))
        for name, values in response.headers.items()
        for value in values
    )
    return Download(url, response.status, headers, response.body)


def is_struggling(status: int) -> bool:
    return status >= 500 or status in (408, 429)


def is_worth_retrying(outcome: Download | Exception) -> bool:
    if isinstance(outcome, Download):
        return is_struggling(outcome.status)
    return not (
        isinstance(outcome, _TOO_LARGE) or type(outcome) in _CAUSES or _cause(outcome, BadCertificate)
    )


def is_outage(rejected: Rejected) -> bool:
    """Whether it is an outage or an overload, and not a refusal."""
    is_refusal = rejected.rejection in (Rejection.BLOCKED, Rejection.CHALLENGE)
    return rejected.detail == "HTTP 429" or (rejected.rejection.is_failure and not is_refusal)


def rejected_for_status(download: Download) -> Rejected:
    status = download.status
    if is_challenge(download.headers):
        rejection = Rejection.CHALLENGE
    elif status == 402:
        rejection = Rejection.PAYWALL
    elif status in (404, 410):
        rejection = Rejection.GONE
    elif 400 <= status < 500 and status != 408:
        rejection = Rejection.BLOCKED
    else:
        rejection = Rejection.SERVER_ERROR
    return Rejected(rejection, download.url, EMPTY_PAGE if status in WHOLE else f"HTTP {status}")


def rejected_for_error(url: str, error: Exception, via_proxy: bool) -> Rejected:
    if isinstance(error, _TOO_LARGE):
        return Rejected(Rejection.TOO_LARGE, url)
    if certificate := _cause(error, BadCertificate):
        return Rejected(Rejection.BAD_CERTIFICATE, url, str(certificate))
    if isinstance(error, exceptions.DownloadFailedError) and _cause(error, (ParseError, ValueError)):
        return Rejected(Rejection.SERVER_ERROR, url, "its reply is not valid HTTP")
    if isinstance(error, TunnelError) and (status := re.search(r"'status': (\d+)", str(error))):
        if status[1] == "407":
            return Rejected(Rejection.PROXY, url, PROXY_PASSWORD)
        return Rejected(Rejection.UNREACHABLE, url, f"the proxy answered HTTP {status[1]}")
    cause = _CAUSES.get(type(error), "the connection failed")
    if via_proxy and isinstance(error, _NO_CONNECTION):  # we connect to nothing else
        return Rejected(Rejection.PROXY, url, f"the proxy could not be reached: {cause}")
    if handshake := re.search(r"'SSL routines', '\w*', '([^']+)", str(error)):
        cause = f"TLS failed: {handshake[1]}"
    return Rejected(Rejection.UNREACHABLE, url, cause)


def _cause(error: BaseException | None, kind: Any) -> BaseException | None:
    """Scrapy and Twisted wrap it in several layers, which differ with the moment of failure."""
    if error is None or isinstance(error, kind):
        return error
    inner = [error.__cause__, *(failure.value for failure in getattr(error, "reasons", ()))]
    return next(filter(None, (_cause(each, kind) for each in inner)), None)
