"""Where a reply sends its reader, and the cookies that one chain of redirects carries."""

import re
from email.message import Message
from http.cookiejar import CookieJar, DefaultCookiePolicy
from io import BytesIO
from typing import Any
from urllib.parse import urlsplit
from urllib.request import Request
from urllib.response import addinfourl

from w3lib.html import get_meta_refresh

from corpus.rejections import Rejection
from corpus.utils.urls import clean_url
from crawler.download.response import Download, last_value

REDIRECTS = (301, 302, 303, 307, 308)
REFRESH_PAGE_BYTES = 2000  # a larger page with a meta refresh, or a delayed Refresh, has content of its own

_REFRESH = re.compile(r"""([\d.]+)\s*[;,\s]\s*(?:url\s*=\s*)?(?:"([^"]+)|'([^']+)|(\S.*))""", re.IGNORECASE)
_SCRIPT_REDIRECT = re.compile(rb"location(?:\.replace\(|\.assign\(|(?:\.href)?\s*=[^=])")
# The subdomains and pages to which sites send a reader whom they will not show the page.
_REDIRECT_WALLS = {
    Rejection.CONSENT_WALL: re.compile(r"(?:cookie-?)?consent|cookie-?wall|guce|myprivacy"),
    Rejection.PAYWALL: re.compile(r"(?:wp-)?log-?in|sign[_-]?in|sso|auth|accounts?|paywall|subscribe"),
    Rejection.SERVER_ERROR: re.compile(r"maintenance|suspendedpage"),
}


def redirect_of(download: Download) -> str | None:
    if download.status in REDIRECTS:
        return _location(download, "location")
    target = _refresh_of(download) if download.status == 200 else None
    return target if target and clean_url(target, download.url) != download.url else None


def redirect_wall(target: str) -> Rejection | None:
    """The wall or outage that a redirect to this URL stands for."""
    parts = urlsplit(target)
    page = parts.path.rstrip("/").rpartition("/")[2].partition(".")[0].lower()
    names = [page, *parts.netloc.split(".")[:-2][:1]]
    return next(
        (wall for wall, pattern in _REDIRECT_WALLS.items() if any(map(pattern.fullmatch, names))), None
    )


class ChainCookies:
    """Some sites redirect until their cookie is sent back, often by way of another subdomain."""

    def __init__(self) -> None:
        self._jar = CookieJar(DefaultCookiePolicy(strict_ns_domain=DefaultCookiePolicy.DomainStrictNonDomain))

    def take(self, download: Download) -> None:
        headers = Message()
        for line in download.headers.get("set-cookie", "").splitlines():
            headers["Set-Cookie"] = line
        response: Any = addinfourl(BytesIO(), headers, download.url)
        self._jar.extract_cookies(response, Request(download.url))

    def headers_for(self, url: str) -> dict[str, str]:
        self._jar.add_cookie_header(request := Request(url))
        return dict(request.header_items())


def _refresh_of(download: Download) -> str | None:
    is_bare = len(download.body) < REFRESH_PAGE_BYTES
    header = _REFRESH.match(_location(download, "refresh"))
    if header and (is_bare or not header[1].strip("0.")):
        return header[2] or header[3] or header[4]
    if not is_bare:
        return None
    # One in <noscript> may lead to a notice about scripts, unless the page's script also sends readers on.
    ignored = ["script"] if _SCRIPT_REDIRECT.search(download.body) else ["script", "noscript"]
    try:
        return get_meta_refresh(download.body.decode(errors="replace"), download.url, ignore_tags=ignored)[1]
    except ValueError:
        return None


def _location(download: Download, header: str) -> str:
    return last_value(download, header).replace("\\x", "%")  # bytes that were not UTF-8
