"""Sites that are parts of one another share their writers, so they are held out together."""

from collections.abc import Iterable


def ancestors(site: str) -> list[str]:
    """The names that cover a site, nearest first: `a.example/x` has `a.example`, and so has `b.a.example`."""
    found = []
    while "/" in site:
        site = site.rpartition("/")[0]
        found.append(site)
    while site.count(".") > 1:
        site = site.partition(".")[2]
        found.append(site)
    return found


def families(sites: Iterable[str]) -> dict[str, str]:
    """For each site, the widest of the given sites that covers it."""
    names = set(sites)
    return {site: [site, *filter(names.__contains__, ancestors(site))][-1] for site in names}
