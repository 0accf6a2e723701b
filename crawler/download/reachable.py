"""Finds the scheme and the host name under which a typed address answers."""

from urllib.parse import urlsplit

from corpus.blacklist.sites import Address
from corpus.rejections import Rejection
from crawler.download.failures import TIMED_OUT
from crawler.download.fetcher import Fetcher
from crawler.download.response import Rejected


async def reachable(fetcher: Fetcher, address: Address, deadline: float) -> tuple[str, Rejected | None]:
    """The address. Or its twin with or without `www.`, if only that is set up, and the first one's fault."""
    url, failure = await try_robots_txt(fetcher, address, deadline)
    if failure and _may_lack_host(failure) and (twin := _www_twin(address.url)):
        keeps_scheme = address.scheme_given or failure.rejection is Rejection.BAD_CERTIFICATE
        twin, twin_failure = await try_robots_txt(fetcher, Address(twin, keeps_scheme), deadline)
        if not twin_failure:
            return twin, failure
    return url, None


async def try_robots_txt(fetcher: Fetcher, address: Address, deadline: float) -> tuple[str, Rejected | None]:
    """Ask for robots.txt. Without a scheme: over HTTPS, or HTTP if no connection can be made."""
    try:
        await fetcher.robots(address.url, deadline)
    except Rejected as rejected:
        if not address.scheme_given and rejected.rejection is Rejection.UNREACHABLE:
            return await try_robots_txt(fetcher, Address(address.url.replace("https:", "http:", 1)), deadline)
        return address.url, rejected
    return address.url, None


def _may_lack_host(failure: Rejected) -> bool:
    """Whether nothing may be set up under this name. 502 is a proxy's word for that."""
    if failure.rejection is Rejection.UNREACHABLE:
        return failure.detail != TIMED_OUT  # a second wait would double the cost of every dead site
    return failure.rejection is Rejection.BAD_CERTIFICATE or failure.detail == "HTTP 502"


def _www_twin(url: str) -> str | None:
    host = urlsplit(url).hostname or ""
    if "." not in host or host[-1].isdigit():
        return None
    return url.replace(host, host[4:] if host.startswith("www.") else f"www.{host}", 1)
