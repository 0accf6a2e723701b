"""What a page's publisher permits: indexing, and text and data mining."""

import re
from collections.abc import Mapping

from crawler.extraction.page import Page

ROBOT_NAME = "newssift"
_VALUED_DIRECTIVE = re.compile(r"max-[\w-]+|unavailable_after")


def robots_directives(page: Page, headers: Mapping[str, str]) -> set[str]:
    """The rules of robots meta tags and X-Robots-Tag that address all robots, or this one."""
    directives: set[str] = set()
    for value in (
        *page.meta.get("robots", ()),
        *page.meta.get(ROBOT_NAME, ()),
        *headers.get("x-robots-tag", "").splitlines(),
    ):
        addressed = True
        for rule in value.lower().split(","):
            name, colon, rest = map(str.strip, rule.partition(":"))
            if colon and _VALUED_DIRECTIVE.search(name):
                rule = name  # "max-image-preview: none" is not the rule "none"
            elif colon and " " not in name:
                addressed, rule = name in (ROBOT_NAME, "*"), rest.partition(":")[0]
            if addressed:
                directives.update(rule.replace(";", " ").split())
    return directives


def is_opted_out(page: Page, headers: Mapping[str, str]) -> bool:
    # By the TDM Reservation Protocol, the meta tag overrides the header.
    reservation = page.first("tdm-reservation") or headers.get("tdm-reservation", "")
    return reservation.strip() == "1" or "noai" in robots_directives(page, headers)
