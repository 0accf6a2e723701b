"""One spelling for each host and each URL."""

import re
from functools import lru_cache
from ipaddress import ip_address
from urllib.parse import quote, unquote, urljoin, urlsplit, urlunsplit

import idna

MAX_URL_LENGTH = 2000  # the sitemap protocol allows 2,047; a PostgreSQL index entry about 2,700 bytes
DEFAULT_PORTS = {"http": 80, "https": 443}

_HOST = re.compile(r"(?:[a-z0-9_-]{1,63}\.)*[a-z0-9_-]{1,63}")
_STRAY_BRACKET = re.compile(r".\[|\][^:]")  # urlsplit takes a[::1]b for ::1
_WWW = re.compile(r"^(?:www\.)+(?=.+\.)")
# Whole names, since a site's own `pk_id` or `at_no` may be all that tells its articles apart.
_TRACKING = re.compile(
    r"(?:utm_\w+|(?:pk|mtm|ns|at|itm)_(?:campaign\w*|source|medium|content|term|keyword|kwd)|pk_(?:cpn|vid)"
    r"|mtm_(?:cid|group|placement)|ns_(?:mchannel|linkname|fee)|at_(?:custom\d|(?:link|ptr|recipient)_\w+"
    r"|bbc_team|creation|variant|format|send_date|emailtype)|hsa_(?:acc|cam|grp|ad|src|tgt|kw|mt|net|ver)"
    r"|mc_[ce]id|oly_(?:anon|enc)_id|vero_(?:id|conv)|wt\.\w+|wt_(?:z?mc\w*|ref)|_hs\w+|__twitter_impression"
    r"|_ga|_gl|(?:fb|g|d|ms|y|tw|tt)clid|[gw]braid|gad_source|srsltid|igshid|mkt_tok|xtor|ito|smtyp|sr_share"
    r"|ref_src|guccounter|guce_referrer\w*|phpsessid|jsessionid)(?:=.*)?"
    r"|(?:[oni]cid|pk_cid|cmp|cmpid|smid)=(?!\d+$).*",  # with a number, these too may name an article
    re.IGNORECASE,
)
_SESSION_IN_PATH = re.compile(r";jsessionid=[^/]*", re.IGNORECASE)
_ESCAPE = re.compile(r"%([0-9a-fA-F]{2})?")
_UNRESERVED = re.compile(r"[A-Za-z0-9._~-]")
_AMP_PATH = re.compile(r"^/amp(?=/.)|(?<=.)/amp$|\.amp(?=\.html$|$)")
_AMP_QUERY = re.compile(r"amp(=(1|true)?)?|output(type)?=amp", re.IGNORECASE)


@lru_cache(maxsize=4096)
def normal_host(host: str) -> str | None:
    """The host in lower-case ASCII, or None if it is neither a host name nor an IP address."""
    try:
        if ":" in host:
            return None if "%" in host else str(ip_address(host))  # % names a local network interface
        if not host.isascii():
            host = idna.encode(host, uts46=True).decode()
    except ValueError:
        return None
    host = host.lower().removesuffix(".")
    return host if len(host) <= 253 and _HOST.fullmatch(host) else None


def clean_url(url: str, base: str = "") -> str | None:
    """An absolute HTTP(S) URL without tracking, credentials or fragment. None for anything else."""
    address, mark, rest = url.strip().partition("?")
    try:
        # Browsers read a backslash as a slash, so http://a.example\@b.example leads to a.example.
        parts = urlsplit(urljoin(base, address.replace("\\", "/") + mark + rest))
        host, port = normal_host(parts.hostname or ""), parts.port
        path = _without_dot_segments(_SESSION_IN_PATH.sub("", _escape(parts.path))) or "/"
        pairs = [_escape(pair) for pair in parts.query.split("&") if pair]
    except ValueError:
        return None
    if (
        parts.scheme not in DEFAULT_PORTS
        or not host
        or _STRAY_BRACKET.search(parts.netloc.rpartition("@")[2])
    ):
        return None
    authority = f"[{host}]" if ":" in host else host
    if port not in (None, DEFAULT_PORTS[parts.scheme]):
        authority += f":{port}"
    query = "&".join(pair for pair in pairs if not _TRACKING.fullmatch(pair))
    cleaned = urlunsplit((parts.scheme, authority, path, query, ""))
    return cleaned if len(cleaned) <= MAX_URL_LENGTH else None


@lru_cache(maxsize=4096)  # one download asks ten times
def host_of(url: str) -> str:
    """A clean URL's host without `www.`: the site's name, unless the list says otherwise."""
    return _WWW.sub("", urlsplit(url).hostname or "")


def url_key(url: str) -> str:
    """What the spellings of one page share: scheme, `www.`, final slash, query order and AMP aside."""
    parts = urlsplit(url)
    path = _AMP_PATH.sub("", parts.path.rstrip("/"))
    query = "&".join(sorted(pair for pair in parts.query.split("&") if not _AMP_QUERY.fullmatch(pair)))
    return parts.netloc.removeprefix("www.") + path + (f"?{query}" if query else "")


def _without_dot_segments(path: str) -> str:
    """RFC 3986, section 5.2.4. `urljoin` leaves them in a URL that is already absolute."""
    if "/." not in path:
        return path
    kept: list[str] = []
    for segment in (segments := path.split("/")[1:]):
        if segment == "..":
            del kept[-1:]
        elif segment != ".":
            kept.append(segment)
    return "/" + "/".join([*kept, ""] if segments[-1] in (".", "..") else kept)


def _escape(part: str) -> str:
    """Percent-encoding in RFC 3986's normal form (section 6.2.2)."""

    def normal(escape: re.Match[str]) -> str:
        if not escape[1]:
            return "%25"
        character = unquote(escape[0])
        return character if _UNRESERVED.fullmatch(character) else escape[0].upper()

    return _ESCAPE.sub(normal, quote(part, safe="%/?:@!$&'()*+,;=[]"))
