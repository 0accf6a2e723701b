"""Listed sites, and which of them a URL belongs to."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Literal
from urllib.parse import unquote, urlsplit

from corpus.records import Label
from corpus.settings import Settings
from corpus.urls import clean_url, host_of

Section = Literal["fake", "reputable", "watch"]
SECTIONS: tuple[Section, ...] = ("fake", "reputable", "watch")


@dataclass(frozen=True, slots=True)
class Address:
    """A URL as somebody typed it. Without a scheme it is taken as HTTPS, which may give way to HTTP."""

    url: str
    scheme_given: bool = True

    @classmethod
    def parse(cls, typed: str) -> "Address | None":
        typed = typed.strip().removeprefix("*.")
        scheme_given = "://" in typed.partition("?")[0]
        full = typed if scheme_given else f"https://{typed.removeprefix('//')}"
        url = clean_url(full)
        # An @ before the path is an e-mail address, or a password that would end up in the database.
        if not url or "@" in urlsplit(full).netloc or len(typed.split()) > 1:
            return None
        host = host_of(url)
        return cls(url, scheme_given) if "." in host or ":" in host or host == "localhost" else None

    def site_name(self, only: bool = False) -> str:
        path = _path_of(self.url)
        if not only:
            path = "/" + path.split("/")[1] if path.startswith("/@") else ""
        return host_of(self.url) + path


@dataclass(slots=True)
class Site:
    name: str
    section: Section
    starts: list[Address]
    feeds: list[Address] = field(default_factory=list)
    also: list[str] = field(default_factory=list)  # site names
    crawl: bool = True
    note: str | None = None
    line: int = 0

    @property
    def label(self) -> Label | None:
        return None if self.section == "watch" else self.section


class SiteList:
    def __init__(self, sites: Iterable[Site] = (), settings: Settings | None = None) -> None:
        self.sites = {site.name: site for site in sites}
        self.settings = settings or Settings()
        self.scopes = {scope: site for site in self.sites.values() for scope in (site.name, *site.also)}
        self._hosts_with_parts = {scope.partition("/")[0] for scope in self.scopes if "/" in scope}

    def find(self, url: str) -> Site | None:
        """The listed site that covers a clean URL. The longest host wins, then the longest path."""
        for host in _with_parents(host_of(url)):
            path = _path_of(url) if host in self._hosts_with_parts else ""
            while path and host + path not in self.scopes:
                path = path.rpartition("/")[0]
            if site := self.scopes.get(host + path):
                return site
        return None

    def named(self, typed: str) -> Site | None:
        """The listed site that covers a name or URL as somebody typed it."""
        address = Address.parse(typed)
        return self.find(address.url) if address else None

    def site_of(self, url: str) -> str:
        """The name of a clean URL's site, listed or not."""
        site = self.find(url)
        return site.name if site else Address(url).site_name()


def _path_of(url: str) -> str:
    return unquote(urlsplit(url).path).lower().rstrip("/")


def _with_parents(host: str) -> Iterator[str]:
    while host:
        yield host
        host = host.partition(".")[2]


def related(host: str, other: str) -> bool:
    """Whether two hosts are the same, or one is a subdomain of the other."""
    return f".{host}".endswith(f".{other}") or f".{other}".endswith(f".{host}")
