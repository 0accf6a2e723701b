"""The text of an article whose page is an empty shell: from the page's own data, or from the feed."""

import re

from crawler.extraction import walls
from crawler.extraction.announcement import MIN_WHOLE_TEXT
from crawler.extraction.text.boilerplate import traits_of
from crawler.extraction.text.embedded import as_markup, embedded_markup
from crawler.extraction.text.paragraphs import Body, body_of_markup, is_too_short, length_of

MIN_FEED_PARAGRAPHS = 3  # in a short text; a summary has fewer
MAX_SHELL_LENGTH = 1500  # of the notices and blurbs that a shell shows

_BREAKS_OFF = re.compile(
    r"(?:…|\.\.\.)\W*$|\b(?:read (?:more|on|the (?:full|rest|whole))|continue reading|keep reading"
    r"|full (?:story|article)|weiterlesen|lire la suite|leer más|seguir leyendo|leia mais|continua a leggere"
    r"|lees (?:meer|verder)|читать (?:далее|дальше))\b[^.]{0,150}\W*$",
    re.IGNORECASE,
)
_FEED_FOOTER = re.compile(r"The post .* (?:appeared first|first appeared) on ")  # from WordPress's plugins


def substitute_body(shown: Body, title: str, feed_html: str) -> Body | None:
    """None if the page shows its article, or holds it back behind a paywall, or nothing has all of it."""
    if length_of(shown.lines) > MAX_SHELL_LENGTH:
        return None
    if not is_too_short(shown.lines) and traits_of(shown.region.element).is_body:
        return None
    from_feed = _whole_body(
        as_markup(feed_html), shown, title
    )  # which has paragraphs, as JSON-LD seldom does
    if (
        from_feed
        and len(from_feed.lines) < MIN_FEED_PARAGRAPHS
        and length_of(from_feed.lines) < MIN_WHOLE_TEXT
    ):
        from_feed = None
    body = from_feed or _whole_body(embedded_markup(shown.page, title), shown, title)
    if body and (is_too_short(shown.lines) or _is_something_else(shown, body)):
        return None if walls.shows_paywall(shown.page) or walls.is_teaser(body) else body
    return None


def _whole_body(markup: str, shown: Body, title: str) -> Body | None:
    if not markup or not (body := body_of_markup(markup, shown.page.url, title)):
        return None
    body.lines = [line for line in body.lines if not _FEED_FOOTER.match(line)]
    return body if _is_whole(body, shown) else None


def _is_whole(body: Body, shown: Body) -> bool:
    """Whether it is more than a summary. The link to the rest may be missing from the lines."""
    if is_too_short(body.lines) or body.lines == [shown.page.first("og:description", "description")]:
        return False
    ending = " ".join("".join(body.page.tree.itertext())[-1000:].split())
    return not (_BREAKS_OFF.search(body.lines[-1][-200:]) or _BREAKS_OFF.search(ending[-200:]))


def _is_something_else(shown: Body, body: Body) -> bool:
    """Whether what the page shows is no part of the article, like the site's blurb about itself."""
    text = "".join("".join(body.lines).split())
    common = sum(len(line) for line in shown.lines if "".join(line.split())[5:45] in text)
    return common < length_of(shown.lines) / 2 and length_of(body.lines) > length_of(shown.lines)
