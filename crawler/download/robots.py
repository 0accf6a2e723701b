"""robots.txt, by RFC 9309."""

import re

from protego import Protego

PRODUCT_TOKEN = "newssift"
PARSED_BYTES = 500 * 1024  # the least that section 2.5 allows

_AGENT = re.compile(r"(user-agent[ \t]*:[ \t]*)([a-z_-]+)[^\s#]*", re.IGNORECASE)


class Robots:
    """One origin's rules. With no text, everything is allowed."""

    def __init__(self, body: bytes = b"") -> None:
        if len(body) > PARSED_BYTES:
            body = re.sub(rb"[^\r\n]{0,2000}\Z", b"", body[:PARSED_BYTES])  # half a rule could allow too much
        self._rules = Protego.parse(_AGENT.sub(_whole_token, body.decode("utf-8-sig", "replace")))
        self.sitemaps: list[str] = list(self._rules.sitemaps)
        self.crawl_delay: float = self._rules.crawl_delay(PRODUCT_TOKEN) or 0

    def allows(self, url: str) -> bool:
        return bool(self._rules.can_fetch(url, PRODUCT_TOKEN))


def _whole_token(line: re.Match[str]) -> str:
    """Protego would take the group for `news` as ours, and not the one for `newssift/1.0` (section 2.2.1)."""
    return line[1] + (PRODUCT_TOKEN if line[2].lower() == PRODUCT_TOKEN else "another")
