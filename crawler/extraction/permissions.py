"""What a page's publisher permits: indexing, and text and data mining."""

import re
from collections.abc import Mapping

from crawler.extraction.page import Page

ROBOT_NAME = "newssift"
# The preference in a Content-Signal, or in its successor Content-Usage.
TRAINING_SIGNAL = re.compile(r"(?<![\w-])(?:ai-train|train-ai)[ \t]*=[ \t]*(?:(y|yes)|n|no)\b", re.IGNORECASE)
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
    # By the TDM Reservation Protocol, the meta tag overrides the header. A proxy may repeat or join headers.
    stated = (page.meta.get("tdm-reservation", ()), [headers.get("tdm-reservation", "")])
    reservation = next(filter(None, (re.findall(r"\b[01]\b", " ".join(values)) for values in stated)), [])
    signals = " ".join(headers.get(name, "") for name in ("content-signal", "content-usage"))
    return (
        "1" in reservation
        or not all(TRAINING_SIGNAL.findall(signals))
        or "noai" in robots_directives(page, headers)
    )
