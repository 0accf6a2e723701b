"""What a URL alone says about its page."""

import re
from datetime import UTC, datetime
from functools import lru_cache
from urllib.parse import unquote, urlsplit

from corpus.utils.dates import parse_date
from corpus.utils.text import count_words

_MONTH_NAMES = "jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec"
_DATE = re.compile(
    r"(?<![^/_.,-])(?P<year>199\d|20\d\d)(?P<gap>[/_-]?)"
    rf"(?P<month>\d\d|(?<=/)(?:\d|{_MONTH_NAMES})(?=/))(?P=gap)(?P<day>\d\d|(?<=/)\d)"
    r"(?:(?![^/.])|(?<!/\d\d)(?<!/\d)(?=[_,-]))"  # /2024/05/10-best-books has no day
)
_MONTH_FOLDER = re.compile(r"/(?:199\d|20\d\d)[/-]?(?:0[1-9]|1[0-2])/(?!\d{1,2}$).")
_FILE = re.compile(
    r"\.(?:jpe?g|png|gif|webp|avif|svg|ico|bmp|tiff?|pdf|docx?|xlsx?|pptx?|csv|txt|epub|zip|rar|gz|exe|dmg"
    r"|apk|mp[34]|m4[av]|mov|avi|wav|ogg|webm|m3u8|css|json|xml|rss|atom|ics|woff2?)$"
)
_PAGE_SUFFIX = re.compile(r"(?:/(?:index|default|home))?\.(?:[sp]?html?|php|aspx?|jsp|cfm|cms|ece)$")
_HOME = re.compile(r"(?:/[a-z]{2}(?:[_-][a-z]{2})?)?(?:/home|/index)?")
_INDEX_FOLDERS = (
    "tags?|topics?|categor(?:y|ies|ie|ia|ias)|authors?|autor(?:en|es|e)?|auteurs?|kategori[ae]?|schlagwort"
    "|etiquetas?|thema|themen|temas?|sections?|seccion|rubrique|rubrik|label|profiles?|people|staff"
    "|contributors?|writers?|columnists?|by|users?|keywords?|search"
)
_INDEX = re.compile(rf"/(?:{_INDEX_FOLDERS})(?:/[^/]+){{0,2}}$")
_PLAIN_INDEX = re.compile(r"(?:/[^/]+)?/(?:tags?|author|category)/[^/]+")
_PAGINATION = re.compile(r"/(?:page|seite|pagina)[/-]?\d{1,4}$")
_PAGINATION_QUERY = re.compile(r"(?:^|&)(?:paged?|pg|offset|start|updated-max)=\d")
_ID_QUERY = re.compile(
    r"(?:^|&)(?:p|(?!cat|tag|page|sec|user|auth)[a-z_]{0,8}id|idx(?:no)?|article|story|post|news|no|nr)=\d"
)
_SERVICE = re.compile(
    r"/(?:(?:about|contact|advertise|work|write|support|join)(?:[_-]?(?:with|for))?[_-]?us|about|contacts?"
    r"|kontakt|contacto|contatti|impressum|imprint|datenschutz\w*|agb|mentions-legales|aviso-legal|ueber-uns"
    r"|quienes-somos|qui-sommes-nous|chi-siamo|who-we-are|our-team|masthead|advertis(?:e|ing)|careers|faqs?"
    r"|(?:privacy|cookies?|editorial|ethics|corrections?|comments?|copyright|accessibility)"
    r"[_-]?(?:policy|notice|statement|settings|guidelines|standards)|disclaimer|dmca"
    r"|terms(?:[_-]?(?:of|and)?[_-]?(?:use|service|sale|conditions))?|do-not-sell[\w-]*"
    r"|(?:log|sign)[_-]?(?:in|on|out|up)|wp-login|register|registration|(?:my[_-]?)?account|cart|checkout"
    r"|(?:forgot|reset|lost)[_-]?password|subscribe|subscriptions?|abo|donate|newsletter-sign-?up)(?=/|$)"
    r"|^/(?:privacy|cookies|legal|help|search|newsletters?|sitemap|feed|rss|shop|store)$|^/(?:wp-admin|cdn-cgi)/"
)
_ID = re.compile(r"\d{5,}|(?<![a-z0-9])(?=[a-z]{0,9}\d{1,9}[a-z]{1,9}\d)[a-z0-9]{8,}")
_STORY_FOLDER = re.compile(r"/(?:articles?|story|stories|artikel|posts?|p|a|news|noticias?)/.")

HEADLINE_WORDS = 5  # section and people's names are shorter


def date_in_url(url: str) -> datetime | None:
    """Midnight UTC of the day that the URL's path spells out."""
    found = _DATE.search(_path_and_query(url)[0])
    if not found:
        return None
    order = "{day} {month} {year}" if found["month"].isalpha() else "{year}-{month}-{day}"
    day = parse_date(order.format_map(found.groupdict()))
    return day if day and day.year <= datetime.now(UTC).year + 1 else None  # else it is an id


def looks_like_article(url: str, anchor_text: str = "") -> bool:
    """Whether a link probably leads to one article, and not to a section, a service or a file."""
    path, query = _path_and_query(url)
    if _FILE.search(path) or is_service(url) or is_pagination(url):
        return False
    if _ID_QUERY.search(query) and not path.count("/") > 2:
        return True
    if is_home(url) or is_index(url):
        return False
    words = max(map(count_words, path.split("/")))
    dated = _MONTH_FOLDER.search(path) or _DATE.search(path)
    if dated and (words or _ID.search(path, dated.end() - 1)):
        return True
    headline = count_words(anchor_text[:300]) >= HEADLINE_WORDS
    signs = (
        headline,
        words >= 3,
        words >= HEADLINE_WORDS,
        _ID.search(path),
        _ID.search(path) and _STORY_FOLDER.search(path),
    )
    return sum(map(bool, signs)) >= 2 or (headline and bool(re.search(r"/\d{3,}$", path)))


def is_home(url: str) -> bool:
    path, query = _path_and_query(url)
    return bool(_HOME.fullmatch(path)) and not re.search(r"=\d|-\w+-\w+-", query)


def is_index(url: str) -> bool:
    """Whether the path is that of a tag, category or author. Some sites keep articles below those."""
    path = _path_and_query(url)[0]
    last = path.rpartition("/")[2]
    return bool(_INDEX.search(path)) and count_words(last) < HEADLINE_WORDS and not re.search(r"\d{8}", path)


def is_pagination(url: str) -> bool:
    path, query = _path_and_query(url)
    names_an_article = (
        _ID_QUERY.search(query) or _ID.search(path) or count_words(path.rpartition("/")[2]) >= HEADLINE_WORDS
    )
    return bool(_PAGINATION.search(path) or (_PAGINATION_QUERY.search(query) and not names_an_article))


def is_service(url: str) -> bool:
    """Whether the page is about the site or the reader's account."""
    path = _path_and_query(url)[0]
    return (
        bool(_SERVICE.search(path))
        and count_words(path.rpartition("/")[2]) < HEADLINE_WORDS
        and not _ID.search(path)
    )


def is_file(url: str) -> bool:
    return bool(_FILE.search(_path_and_query(url)[0]))


def is_plainly_no_article(url: str) -> bool:
    """Stricter than `not looks_like_article`: for URLs that a feed or sitemap vouches for."""
    path, query = _path_and_query(url)
    if not path:
        return not query
    return bool(
        _FILE.search(path) or (_PLAIN_INDEX.fullmatch(path) and is_index(url) and not _ID.search(path))
    )


@lru_cache(maxsize=16)  # each URL is asked several questions in a row
def _path_and_query(url: str) -> tuple[str, str]:
    """In lower case, the path without a final slash or `.html`."""
    try:
        parts = urlsplit(url)
    except ValueError:
        return "", ""
    if parts.scheme not in ("", "http", "https"):
        return "", ""
    return _PAGE_SUFFIX.sub("", unquote(parts.path).lower().rstrip("/")), parts.query.lower()
