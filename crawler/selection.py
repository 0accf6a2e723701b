"""Which of the list's sites a spider is to visit."""

import re
from collections.abc import Iterable
from zlib import crc32

from corpus.blacklist.sites import Site, SiteList, host_part
from corpus.errors import NewssiftError


def named_sites(site_list: SiteList, names: Iterable[str]) -> list[Site]:
    sites = {}
    for name in names:
        if not (site := site_list.named(name)):
            raise NewssiftError(f"{name!r} is not on the list. `newssift blacklist add` lists a site.")
        sites[site.name] = site
    return list(sites.values())


def sites_of_shard(sites: Iterable[Site], shard: str) -> list[Site]:
    """A shard such as `2/8`. A host's sites share one, and keep it when the list changes."""
    parts = re.fullmatch(r"(\d{1,6})/(\d{1,6})", shard)
    if not parts or not 1 <= int(parts[1]) <= int(parts[2]):
        raise NewssiftError(f"A shard is written like 2/8, not {shard!r}.")
    number, count = int(parts[1]), int(parts[2])
    return [site for site in sites if crc32(host_part(site.name).encode()) % count == number - 1]
