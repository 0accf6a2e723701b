"""What a reply, or the lack of one, means."""

import re
from urllib.parse import urlsplit

from scrapy import exceptions
from scrapy.http import Response
from w3lib.html import get_meta_refresh

from corpus.rejections import Rejection
from crawler.download.response import Download, Rejected, is_unclosed, last_value, merge_headers
from crawler.extraction.walls import is_challenge

REDIRECTS = (301, 302, 303, 307, 308)
WHOLE = (200, 203)  # the second is how a proxy passes on a page that it has altered
REFRESH_PAGE_BYTES = 2000  # a larger page with a meta refresh has content of its own
TIMED_OUT = "timed out"

_TOO_LARGE = (exceptions.DownloadCancelledError, exceptions.IgnoreRequest)  # before and after decompression
_CAUSES: dict[type[Exception], str] = {
    exceptions.CannotResolveHostError: "its name is not in DNS",
    exceptions.DownloadConnectionRefusedError: "connection refused",
    exceptions.DownloadTimeoutError: TIMED_OUT,
}
# The subdomains and pages to which sites send a reader whom they will not show the page.
_REDIRECT_WALLS = {
    Rejection.CONSENT_WALL: re.compile(r"(?:cookie-?)?consent|cookie-?wall|guce|myprivacy"),
    Rejection.PAYWALL: re.compile(r"(?:wp-)?log-?in|sign[_-]?in|sso|auth|accounts?|paywall|subscribe"),
    Rejection.SERVER_ERROR: re.compile(r"maintenance|suspendedpage"),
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


def redirect_of(download: Download) -> str | None:
    if download.status in REDIRECTS:
        return last_value(download, "location").replace("\\x", "%")  # bytes that were not UTF-8
    if download.status == 200 and len(download.body) < REFRESH_PAGE_BYTES:
        try:
            target = get_meta_refresh(download.body.decode(errors="replace"), download.url)[1]
        except ValueError:
            return None
        return target if target != download.url else None
    return None


def cookies_of(download: Download) -> dict[str, str]:
    pairs = (line.partition(";")[0] for line in download.headers.get("set-cookie", "").split("\n"))
    return {pair.partition("=")[0]: pair for pair in pairs if "=" in pair}


def redirect_wall(target: str) -> Rejection | None:
    """The wall or outage that a redirect to this URL stands for."""
    parts = urlsplit(target)
    page = parts.path.rstrip("/").rpartition("/")[2].partition(".")[0].lower()
    names = [page, *parts.netloc.split(".")[:-2][:1]]
    return next(
        (wall for wall, pattern in _REDIRECT_WALLS.items() if any(map(pattern.fullmatch, names))), None
    )


def is_struggling(status: int) -> bool:
    return status >= 500 or status in (408, 429)


def is_worth_retrying(outcome: Download | Exception) -> bool:
    if isinstance(outcome, Download):
        return is_struggling(outcome.status)
    return not (isinstance(outcome, _TOO_LARGE) or type(outcome) in _CAUSES or _is_bad_certificate(outcome))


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
    return Rejected(rejection, download.url, "an empty page" if status in WHOLE else f"HTTP {status}")


def rejected_for_error(url: str, error: Exception) -> Rejected:
    if isinstance(error, _TOO_LARGE):
        return Rejected(Rejection.TOO_LARGE, url)
    if _is_bad_certificate(error):
        return Rejected(Rejection.BAD_CERTIFICATE, url)
    return Rejected(Rejection.UNREACHABLE, url, _CAUSES.get(type(error), "the connection failed"))


def _is_bad_certificate(error: Exception) -> bool:
    # Twisted wraps the cause in several layers, which differ with the moment of failure.
    return any(
        mark in repr(error) + str(error) for mark in ("certificate verify failed", "VerificationError")
    )
