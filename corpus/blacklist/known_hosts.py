"""Tells a publisher's site from the platforms and services in `known_hosts.toml`."""

import tomllib
from collections.abc import Collection
from functools import cache
from importlib.resources import files
from typing import Any

lazy from publicsuffixlist import PSLFILE, PublicSuffixList

from corpus.blacklist.sites import with_parents

_LISTS = tomllib.loads(files(__package__).joinpath("known_hosts.toml").read_text("utf-8"))
HOSTS = {kind: frozenset(names.split()) for kind, names in _LISTS.items()}
PLATFORMS = HOSTS["social_networks"] | HOSTS["platforms"]
_NOT_NEWS = {name for kind, names in HOSTS.items() if kind != "blog_hosts" for name in names}
_INSTITUTIONS = {"gov", "mil", "edu", "int"}  # as in nih.gov and gov.uk
_SERVICE_PREFIXES = {"shop", "store", "donate", "cdn", "static", "img", "images", "ads", "click", "login"}


def is_among(host: str, hosts: Collection[str]) -> bool:
    return any(parent in hosts for parent in with_parents(host))


def is_domain(host: str) -> bool:
    """False for an IP address, and for a machine's name for itself."""
    parent, _, top = host.rpartition(".")
    return bool(parent) and top[:1].isalpha() and top not in ("localhost", "localdomain")


def is_shared(host: str) -> bool:
    """Whether a label on this whole host would fall on many publishers."""
    subdomain, _, rest = host.partition(".")
    platform = rest if subdomain in ("m", "mobile", "web", "old", "sites", "groups", "open") else host
    if platform in PLATFORMS or platform in HOSTS["blog_hosts"]:
        return True
    return "/" not in host and is_domain(host) and suffix_list().is_public(host)


@cache
def suffix_list() -> Any:
    """The public suffix list, with its private section and the blog hosts that it lacks."""
    with open(PSLFILE, encoding="utf-8") as rules:  # noqa: PTH123
        return PublicSuffixList([*rules, *HOSTS["blog_hosts"]])


def may_be_news(host: str) -> bool:
    labels = host.split(".")
    suffix = labels[-2:] if len(labels[-1]) == 2 else labels[-1:]
    return not (
        is_among(host, _NOT_NEWS)
        or is_shared(host)
        or not is_domain(host)
        or (len(labels) > 2 and (labels[0] in _SERVICE_PREFIXES or (len(suffix) == 2 and suffix[0] == "ac")))
        or not _INSTITUTIONS.isdisjoint(suffix)
    )
