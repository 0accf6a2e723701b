"""Which sites are parts of one outlet, by the public suffix list."""

from functools import cache, lru_cache
from typing import Any

from corpus.blacklist.known_hosts import HOSTS, is_domain, is_shared
from corpus.blacklist.sites import host_part


@lru_cache(maxsize=2**16)
def outlet_of(site: str) -> str:
    """A site's registered domain: `cnn.com` for `edition.cnn.com`. Each blog on a platform is its own."""
    host = host_part(site)
    if is_shared(host) or not is_domain(host):
        return site
    return _suffix_list().privatesuffix(host) or site


@cache
def _suffix_list() -> Any:
    """With its private section, and the blog hosts that it lacks."""
    from publicsuffixlist import PSLFILE, PublicSuffixList

    with open(PSLFILE, encoding="utf-8") as rules:  # noqa: PTH123
        return PublicSuffixList([*rules, *HOSTS["blog_hosts"]])
