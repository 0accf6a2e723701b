"""Which sites are parts of one outlet, by the public suffix list."""

from functools import lru_cache

from corpus.blacklist.known_hosts import is_domain, is_shared, suffix_list
from corpus.blacklist.sites import host_part


@lru_cache(maxsize=2**16)
def outlet_of(site: str) -> str:
    """A site's registered domain: `cnn.com` for `edition.cnn.com`. Each blog on a platform is its own."""
    host = host_part(site)
    if is_shared(host) or not is_domain(host):
        return site
    return suffix_list().privatesuffix(host) or site
