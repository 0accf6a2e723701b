"""Listed sites, and which of them a URL belongs to."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Literal
from urllib.parse import quote, unquote, urlsplit

from corpus.blacklist.settings import ListSettings
from corpus.errors import NewssiftError
from corpus.records import Label
from corpus.utils.text import one_line, printable
from corpus.utils.urls import clean_url, host_of

Section = Literal["fake", "reputable", "watch"]
SECTIONS: tuple[Section, ...] = ("fake", "reputable", "watch")

MAX_NAME_LENGTH = 253  # as for a host name

# Narrower than what DNS allows, so that a rating such as 0.25 or a `-` without its space is no site.
_TYPED_HOST = re.compile(r"[^-].*\.[a-z][a-z0-9-]+|localhost|(?:\d{1,3}\.){3}\d{1,3}|.*:.*")


def has_scheme(typed: str) -> bool:
    return bool(re.match(r"[^/?]*://", typed))


@dataclass(frozen=True, slots=True)
class Address:
    """A URL as somebody typed it. Without a scheme it is taken as HTTPS, which may give way to HTTP."""

    url: str
    scheme_given: bool = True

    @classmethod
    def parse(cls, typed: str) -> Address | None:
        typed = typed.strip().removeprefix("*.").removeprefix(".")
        scheme_given = has_scheme(typed)
        full = typed if scheme_given else f"https://{typed.removeprefix('//')}"
        url = clean_url(full)
        # An @ before the path is an e-mail address, or a password that would end up in the database.
        if not url or re.match(r"[^/]*//[^/?#]*@", full) or len(typed.split()) > 1:
            return None
        return cls(url, scheme_given) if _TYPED_HOST.fullmatch(host_of(url)) else None

    def __str__(self) -> str:
        """The shortest spelling that parses to this address."""
        url = self.url.removesuffix("/") if self.url.count("/") == 3 else self.url
        return url if self.scheme_given else url.removeprefix("https://")

    def site_name(self, only: bool = False) -> str:
        path = _path_of(self.url)
        if not only:
            path = "/" + path.split("/")[1] if path.startswith("/@") else ""
        return host_of(self.url) + path


@dataclass(slots=True)
class Site:
    """One listed site, with all that its entries say."""

    name: str
    section: Section
    starts: list[Address]
    feeds: list[Address] = field(default_factory=list)
    also: list[str] = field(default_factory=list)  # site names
    crawl: bool = True
    note: str | None = None
    line: int = field(default=0, compare=False)

    @property
    def label(self) -> Label | None:
        return None if self.section == "watch" else self.section

    def absorb(self, repeat: Site) -> None:
        """Take in what another entry says of the same site."""
        for mine, theirs in ((self.starts, repeat.starts), (self.feeds, repeat.feeds)):
            mine += [address for address in theirs if address not in mine]
        self.also += [name for name in repeat.also if name not in self.also]
        self.crawl &= repeat.crawl
        self.note = self.note or repeat.note


class SiteList:
    """The parsed list: its sites by name, and its settings."""

    def __init__(
        self,
        sites: Iterable[Site] = (),
        settings: ListSettings | None = None,
        places: dict[str, str] | None = None,
    ) -> None:
        self.sites = {site.name: site for site in sites}
        self.settings = settings or ListSettings()
        self.places = places or {}  # where each setting stands, as the opening of a message
        self.scopes = {scope: site for site in self.sites.values() for scope in (site.name, *site.also)}
        self._hosts_with_parts = {host_part(scope) for scope in self.scopes if "/" in scope}

    def find(self, url: str) -> Site | None:
        """The listed site that covers a clean URL. The longest host wins, then the longest path."""
        for host in with_parents(host_of(url)):
            path = _path_of(url) if host in self._hosts_with_parts else ""
            while path and host + path not in self.scopes:
                path = path.rpartition("/")[0]
            if site := self.scopes.get(host + path):
                return site
        return None

    def belongs_to(self, site: Site, url: str) -> bool:
        return self.find(url) is site

    def named(self, typed: str) -> Site | None:
        """The listed site that covers a name or URL as somebody typed it."""
        address = Address.parse(typed)
        return self.find(address.url) if address else None

    def site_of(self, url: str) -> str:
        """The name of a clean URL's site, listed or not."""
        site = self.find(url)
        return site.name if site else Address(url).site_name()

    def find_for(self, url: str | None, named: str) -> Site | None:
        """The listed site of a file's row, which may have a clean URL and may name a site."""
        return (self.find(url) if url else None) or (self.named(named) if named else None)

    def name_for(self, url: str | None, named: str, only: bool = False) -> str | None:
        """The name of a row's site, listed or not. With `only`, a path that it names is part of that."""
        if site := self.find_for(url, named):
            return site.name
        if named and (address := Address.parse(named)):
            return address.site_name(only)
        outlet = one_line(named).lower()[:MAX_NAME_LENGTH]  # such as "Reuters"
        return Address(url).site_name() if url else outlet or None


def parse_address(typed: str) -> Address:
    if address := Address.parse(typed):
        return address
    raise NewssiftError(f"{without_password(typed)!r} is not a domain or an HTTP(S) URL.")


def without_password(typed: str) -> str:
    """The start of something that was meant as an address, fit for a message."""
    return re.sub(r"[^/\s]*:[^/\s]*@", "***@", typed[:400])[:80]


def _path_of(url: str) -> str:
    """The path as it stands in a site's name: readable, but safe to store, show and parse again."""
    path = unquote(urlsplit(url).path).rstrip("/")
    return "".join(c if c.isprintable() and c not in " ?#%\\" else quote(c) for c in path).lower()


def host_part(site_name: str) -> str:
    """A site's name is a host, or a host and a path."""
    return site_name.partition("/")[0]


def with_parents(host: str) -> Iterator[str]:
    while host:
        yield host
        host = host.partition(".")[2]


def covering_names(site_name: str) -> set[str]:
    """The name and all that cover it: `b.a.example/x` has `b.a.example` and `a.example/x`, among others."""
    host, *path = site_name.split("/")
    return {"/".join([each, *path[:depth]]) for each in with_parents(host) for depth in range(len(path) + 1)}


def related(host: str, other: str) -> bool:
    """Whether two hosts are the same, or one is a subdomain of the other."""
    return f".{host}".endswith(f".{other}") or f".{other}".endswith(f".{host}")


def site_name(typed: str) -> str:
    address = Address.parse(typed)
    return address.site_name(only=True) if address else printable(typed).strip().lower()


def named_sites(site_list: SiteList, names: Iterable[str]) -> list[Site]:
    sites = {}
    for name in names:
        if not (site := site_list.named(name)):
            raise NewssiftError(
                f"{without_password(name)!r} is not on the list. `newssift blacklist add` lists a site."
            )
        sites[site.name] = site
    return list(sites.values())
