"""Takes a story's URL out of what mail filters, alert services and archives wrap around it."""

import re
from urllib.parse import unquote, urlsplit

from corpus.blacklist.sites import Address
from corpus.utils.urls import clean_url

MAX_WRAPPERS = 10  # each forwarding between firms can add one

# A wrapper's host and path, and the parameters that may hold the target.
_WRAPPERS = [
    (re.compile(address), names)
    for address, names in (
        (r"(?:www\.|news\.)?google\.(?:com?\.)?[a-z]{2,3}/(?:news/)?url", ("url", "q")),
        (r"(?:.+\.)?safelinks\.protection\.(?:outlook\.(?:com|cn)|office365\.us)/.*", ("url",)),
        (r"statics\.teams\.cdn\.office\.net/evergreen-assets/safelinks/.*", ("url",)),
        (r"(?:www\.)?bing\.com/news/apiclick\.aspx", ("url",)),
        (r"lm?\.facebook\.com/l\.php", ("u",)),
        (r"(?:www\.)?linkedin\.com/(?:redir/redirect|safety/go)/?", ("url",)),
        (r"linkprotect\.cudasvc\.com/url", ("a",)),
    )
]
# Proofpoint's third form swaps some characters for `*`. Such a link is followed like any other redirect.
_PROOFPOINT = re.compile(r"https://urldefense\.(?:com|us)/v3/__(https?:)/{1,2}([^*]+?)__;")
_WAYBACK_MACHINE = re.compile(r"https?://web\.archive\.org/web/\d+[a-z_]*/(?:(https?:)/+)?(.+)")


def unwrap(url: str) -> str:
    """The innermost URL, found without a request."""
    url = url.strip()
    for _ in range(MAX_WRAPPERS):
        if not (inner := _target(url)):
            break
        url = inner
    return url


def story_url(url: str) -> str | None:
    """The clean form of the innermost URL, or None if that is no HTTP(S) URL."""
    return clean_url(unwrap(url))


def typed_url(typed: str) -> str | None:
    """The same for a URL that somebody typed or saved in a cell, which may lack its scheme."""
    address = Address.parse(unwrap(typed).replace(" ", "%20")) if typed else None
    return story_url(address.url) if address else None


def _target(url: str) -> str | None:
    if in_path := _PROOFPOINT.match(url) or _WAYBACK_MACHINE.match(url):
        return f"{in_path[1] or 'https:'}//{in_path[2]}"
    try:
        parts = urlsplit(url)
    except ValueError:
        return None
    for address, names in _WRAPPERS:
        if address.fullmatch(f"{parts.hostname}{parts.path}"):
            # Not parse_qs: it would turn a target's own `+` into a space.
            pairs = (pair.removeprefix("amp;").partition("=") for pair in parts.query.split("&"))
            targets = (unquote(value) for name, _, value in pairs if name in names)
            return next((t for t in targets if t.lower().startswith(("http://", "https://"))), None)
    return None
