"""Takes a story's URL out of what mail filters, alert services and archives wrap around it."""

import re
from base64 import urlsafe_b64decode
from io import BytesIO
from string import ascii_lowercase, ascii_uppercase, digits
from urllib.parse import unquote, urlsplit

from corpus.blacklist.sites import Address
from corpus.utils.urls import clean_url

MAX_WRAPPERS = 10  # each forwarding between firms can add one

_PROOFPOINT_HOST = r"urldefense(?:\.proofpoint)?\.(?:com|us)"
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
        (rf"{_PROOFPOINT_HOST}/v[12]/url", ("u",)),
        (r"linkprotect\.cudasvc\.com/url", ("a",)),
    )
]
_PROOFPOINT_V3 = re.compile(
    rf"https?://{_PROOFPOINT_HOST}/v3/__(https?:)/{{1,2}}(.+?)__(?:;|%3[Bb])([\w-]*)", re.ASCII
)
_RUN_LENGTHS = ascii_uppercase + ascii_lowercase + digits + "-_"  # from 2 bytes up
# Google's and Bing's caches and viewers. `s/` stands for HTTPS.
_AMP_CACHE = re.compile(
    r"https?://(?:(?:[\w-]+\.)?(?:cdn\.ampproject\.org|bing-amp\.com)/(?:[cv]|wp)"
    r"|(?:www\.)?(?:google\.(?:com?\.)?[a-z]{2,3}|bing\.com)/amp)/(s/)?([^/?#]+\.[^#]+)"
)
_AMP_PARAMETER = re.compile(r"(?<=[?&])(?:amp_(?:js_v|gsa|r|ct|tf)|usqp|aoh)=[^&]*&?")
_AMAZON_SES = re.compile(r"https?://[\w.-]+\.awstrack\.me/L0/(https?(?::|%3A)%2F%2F[^/]+)/")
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
    if archived := _WAYBACK_MACHINE.match(url):
        return f"{archived[1] or 'https:'}//{archived[2]}"
    if tracked := _AMAZON_SES.match(url):
        return unquote(tracked[1])
    if cached := _AMP_CACHE.match(url):
        return f"http{'s' if cached[1] else ''}://{_AMP_PARAMETER.sub('', cached[2]).rstrip('?&')}"
    if defended := _PROOFPOINT_V3.match(url):
        return _restore_stars(f"{defended[1]}//{defended[2]}", defended[3])
    try:
        parts = urlsplit(url)
    except ValueError:
        return None
    for address, names in _WRAPPERS:
        if address.fullmatch(f"{parts.hostname}{parts.path}"):
            # Not parse_qs: it would turn a target's own `+` into a space.
            pairs = (pair.removeprefix("amp;").partition("=") for pair in parts.query.split("&"))
            spelling = str.maketrans("-_", "%/") if parts.path == "/v2/url" else {}  # Proofpoint's
            targets = (unquote(value.translate(spelling)) for name, _, value in pairs if name in names)
            return next((t for t in targets if t.lower().startswith(("http://", "https://"))), None)
    return None


def _restore_stars(url: str, encoded: str) -> str | None:
    """Proofpoint puts `*` for one byte and `**` with a length for several, and lists the bytes at the end."""

    def restore(stars: re.Match[bytes]) -> bytes:
        return removed.read(_RUN_LENGTHS.index(stars[1].decode()) + 2 if stars[1] else 1)

    try:
        removed = BytesIO(urlsafe_b64decode(encoded + "=="))
        return re.sub(rb"\*(?:\*([\w-]))?", restore, url.encode()).decode()
    except ValueError:
        return None
