"""robots.txt, by RFC 9309."""

import re

from protego import Protego

from corpus.utils.urls import clean_url
from crawler.extraction.permissions import TRAINING_SIGNAL

PRODUCT_TOKEN = "newssift"
PARSED_BYTES = 500 * 1024  # the least that section 2.5 allows

_AGENT = re.compile(r"(user-agent[ \t]*:[ \t]*)([a-z_-]+)[^\s#]*", re.IGNORECASE)


class Robots:
    """One origin's rules. With no text, everything is allowed."""

    def __init__(self, body: bytes = b"") -> None:
        if len(body) > PARSED_BYTES:
            body = re.sub(rb"[^\r\n]{0,2000}\Z", b"", body[:PARSED_BYTES])  # half a rule could allow too much
        text = _AGENT.sub(_whole_token, body.decode("utf-8-sig", "replace"))
        self._rules = Protego.parse(text)
        self.training_rules = _training_rules(text) if TRAINING_SIGNAL.search(text) else ""
        self.crawl_delay: float = self._rules.crawl_delay(PRODUCT_TOKEN) or 0

    def allows(self, url: str) -> bool:
        return bool(self._rules.can_fetch(url, PRODUCT_TOKEN))

    def sitemaps(self, base: str) -> list[str]:
        return [url for typed in self._rules.sitemaps if (url := clean_url(typed, base))]


def _training_rules(text: str) -> str:
    """A robots.txt that disallows what the Content-Signal lines reserve. They have its groups and paths."""
    lines = []
    for line in text.splitlines():
        name, _, value = map(str.strip, line.partition("#")[0].partition(":"))
        name = name.lower()
        if name == "user-agent":
            lines.append(f"User-agent: {value}")
        elif name.startswith(("content-signal", "content-usage")) and (
            signal := TRAINING_SIGNAL.search(value)
        ):
            path = value.split()[0] if value.startswith(("/", "*")) else "/"
            lines.append(f"{'Allow' if signal[1] else 'Disallow'}: {path}")
        elif name in ("allow", "disallow") and lines[-1:] != ["Disallow:"]:
            lines.append("Disallow:")  # it ends the group's list of agents
    # A signal above every group is for all.
    return "\n".join(lines if lines and lines[0].startswith("User") else ["User-agent: *", *lines])


def _whole_token(line: re.Match[str]) -> str:
    """Protego would take the group for `news` as ours, and not the one for `newssift/1.0` (section 2.2.1)."""
    return line[1] + (PRODUCT_TOKEN if line[2].lower() == PRODUCT_TOKEN else "another")
