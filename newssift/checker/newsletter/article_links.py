"""Tells a newsletter's stories from its other links."""

import re
from collections import Counter, defaultdict
from dataclasses import replace
from itertools import pairwise
from urllib.parse import urlsplit

from corpus.blacklist.known_hosts import HOSTS, is_among
from corpus.utils.text import count_words
from corpus.utils.unwrap import story_url, unwrap
from corpus.utils.urls import host_of
from crawler.url_rules.action_links import is_action_link
from crawler.url_rules.page_kind import is_file, is_home, is_index, is_service, looks_like_article
from newssift.checker.newsletter.document import HEADLINE_WORDS, PLAIN, Anchor, Line

CONTEXT_CHARACTERS = 500  # of a link's line; small print is shorter

_MORE = re.compile(
    r"(?:(?:click|tap) (?:here )?(?:to|for) )?(?:(?:read|continue|keep|learn|find out|see|view|get)"
    r"(?: (?:more|on|reading|it|all|the|this|full|whole|rest|original|story|article|post|report|here|now))*"
    r"(?: (?:at|on|from|in) .{1,30})?|(?:the )?full (?:story|article|text)|more|link|source|story|article"
    r"|details|(?:click )?here|weiterlesen|mehr(?: lesen| erfahren)?|lire la suite|leer más|lees meer)"
)
_MENU = re.compile(
    r"(?:follow|like|find|join|contact|about|visit|support|e-?mail|(?:connect|advertise|work) with) us"
    r"(?: (?:on|at|in|here|today|now)\b.*)?|(?:visit|download|get|read|see|view) (?:our|the) "
    r"(?:web ?site|app|home ?page|privacy \w+|archives?)\b.*|(?:our )?(?:privacy|cookie) (?:policy|notice)"
    r"(?: \w+)?|terms (?:of|and|conditions)\b.{0,20}|powered by .{1,20}|(?:download on|get it on) .*"
    r"|(?:see|view|browse) (?:more results|past issues|all \w+)|(?:\w+ ){0,2}logo"
    r"|facebook|twitter|x|linkedin|instagram|youtube|tiktok|home|about|contact|privacy|terms|advertise"
)
_NO_STORY_HOSTS = HOSTS["social_networks"] | HOSTS["apps"]
_LINKEDIN_PROFILE = re.compile(r"(?:.+\.)?linkedin\.com/(?!pulse|news)")
_REDIRECT = re.compile(
    r"(?:clicks?|links?|lnk|track(?:ing)?|trk|e?mail|url\d+|[a-z])\d*\.[^/]+\.[^/]+/"
    r"|\w{1,5}\.(?:ly|co|gd|gl|in|it|rs|ms|st|ws|to|me)/[\w-]+$"  # an outlet's own shortener
    r"|[^/]+/(?:\w+/)?(?:clicks?|track|redirect|c|r|l|e|t|CL0|ct)(?:\.php)?(?:/|$)"
)
_DOCUMENT = re.compile(r"\.(?:pdf|docx?)(?:\?|$)", re.IGNORECASE)  # with a headline, it is a story
_CODE = re.compile(r"/(?=\w*[A-Z\d])(?=\w*[a-zA-Z])\w{5,}$")
_THIS_MAIL = r"(?:this|these|our|your) (?:e-?mails?|newsletters?|mailings?|messages|subscription|preferences)"
_SMALL_PRINT = re.compile(
    r"\bto (?:unsubscribe|opt.out|stop (?:receiving|getting))\b"
    r"(?: (?:from )?(?:this|these|our|future)|[,:]| ?\W*$| click| here| at any| please| visit)"
    rf"|(?:no longer|n[o'’]t) (?:wish|want) (?:{_THIS_MAIL}|to receive (?:these|this|our|any|e-?mail|more))"
    r"|you(?:.re| are| have|.ve)? (?:receiv(?:ed|ing)|getting) (?:this|these)|our mailing address"
    r"|this (?:e-?mail|message) was sent|(?:©|\(c\)|copyright)\W*(?:19|20)\d\d|all rights reserved"
    r"|^\W*unsubscribe\b"
)
_ABOUT_THE_MAIL = re.compile(
    rf"\b{_THIS_MAIL}|mailing list"
    r"|(?:confirm|verify|update|manage|change) your|(?:trouble|problems?) (?:viewing|reading|seeing)"
    r"|not displaying|can.t see (?:this|images)|in (?:your|a) (?:web )?browser|forwarded (?:this|to you)"
    r"|opt.out|unsubscribe|hear from us|how (?:did you like|was|would you rate) (?:this|today)"
)
_GREETING = re.compile(
    r"(?:hi|hello|dear|good (?:morning|afternoon|evening)|welcome to|(?:kind|best|warm) (?:regards|wishes)"
    r"|regards|cheers|thanks?(?: you)? for reading|that(?:.s| is) (?:all|it)|see you|until next"
    r"|have a (?:good|great|nice)|here (?:is|are) (?:your|today|this week)|p\.s|sponsored"
    r"|advertisement)\b|(?:best|thanks),"
)
_FOOTER = re.compile(r"(?:^| )(?:template|e?mail|page|site|newsletter)?[_-]?footer ", re.IGNORECASE)
_SHARING = re.compile(r"share|tweet|intent|flag|feedback|submit", re.IGNORECASE)


def mark_stories(lines: list[Line]) -> None:
    """Give each link that may lead to a story its `story` and `role`, and mark the boilerplate."""
    for above, line in zip([*lines[:1], *lines], lines, strict=False):
        line.is_boilerplate = bool(_GREETING.match(line.text.lower())) or _is_small_print(line)
        for anchor in line.anchors:
            _mark(anchor, line, above)
    _mark_source_links(lines)
    for anchor in (anchor for line in lines[_footer_start(lines) :] for anchor in line.links):
        anchor.story = ""
    links = [(position, link) for position, line in enumerate(lines) for link in line.links]
    listed = {link.text: link for _, link in links if link.role == "headline"}
    for line in (line for line in lines if line.text in listed and not line.links):
        if line.rank < PLAIN and not line.anchors:  # only the contents link to this story
            line.anchors = [replace(listed[line.text], span=line.span)]
        else:  # a line of the contents
            line.is_boilerplate = True
    addresses = Counter(text for text, _ in {(link.text, link.story) for _, link in links})
    for position, link in links:
        if link.role == "headline" and addresses[link.text] > 1 and lines[position].kind == "label":
            link.role = "bare"  # a button, in any language
    headlines = [position for position, link in links if link.role == "headline"]
    last = max([0, *headlines, *(position for position, line in enumerate(lines) if line.rank < PLAIN)])
    closing = [link for position, link in links if position > last and link.is_opaque]
    for link in closing if len(closing) < len(headlines) else ():
        link.stands_alone = False  # after the last story, a tracked "here" is likelier to unsubscribe


def _mark_source_links(lines: list[Line]) -> None:
    """A tracked link of a word or two is a menu's, unless such links end several titled paragraphs."""
    endings: dict[object, list[Anchor]] = defaultdict(list)
    is_titled = False
    for above, line in pairwise(lines):
        is_titled = (is_titled or above.rank < PLAIN or above.kind == "title") and not any(
            anchor.text for anchor in above.anchors
        )
        if is_titled and above.kind == "prose" and not (above.is_boilerplate or line.is_boilerplate):
            endings[line.style] += [x for x in line.anchors[:1] if x.is_opaque and x.text and not x.story]
    for anchor in (anchor for anchors in endings.values() if len(anchors) > 1 for anchor in anchors):
        anchor.story, anchor.role = story_url(anchor.url) or "", "bare"


def _is_small_print(line: Line) -> bool:
    """Whether a line is about the newsletter or the subscription. A story's share buttons are not."""
    return bool(_SMALL_PRINT.search(line.text.lower())) or any(
        is_action_link(unwrap(anchor.url), anchor.text or anchor.alt)
        and not _SHARING.search(f"{anchor.text} {anchor.alt} {anchor.url.partition('?')[0]}")
        for anchor in line.anchors
    )


def _mark(anchor: Anchor, line: Line, above: Line) -> None:
    anchor.text = " ".join(anchor.text.split())
    url, words = story_url(anchor.url), anchor.text or anchor.alt
    if not url or is_action_link(unwrap(anchor.url), words) or is_service(url):
        return
    if is_file(url) and not (_DOCUMENT.search(url) and count_words(anchor.text) >= HEADLINE_WORDS):
        return
    address, path = url.partition("://")[2].partition("?")[0], urlsplit(url).path
    if is_among(host_of(url), _NO_STORY_HOSTS) or _LINKEDIN_PROFILE.match(address) or _is(_MENU, words):
        return
    is_redirect = host_of(url) in HOSTS["shorteners"] or _REDIRECT.match(address) or _CODE.search(path)
    anchor.is_opaque = bool(is_redirect) and not re.search(r"(?:[a-z]{2,}[-_]){3}[a-z]{2,}", path)
    names_story = not anchor.is_opaque and looks_like_article(url, words)
    anchor.stands_alone = bool(anchor.text) or names_story  # a picture may be a logo or an advertisement
    context = line.unlinked[:CONTEXT_CHARACTERS].lower()
    if _is(_MORE, anchor.text) or re.match(r"https?://|www\.|\^?\d+$", anchor.text):
        anchor.role = "bare"  # it takes its meaning from the words before it
        context = context if count_words(context) else above.unlinked[:CONTEXT_CHARACTERS].lower()
    elif anchor.text:
        before, _, after = line.text[: 10 * CONTEXT_CHARACTERS].partition(anchor.text)
        is_next = line.anchors[0].role == "headline" and before.rstrip()[-1:] in ".;|•·"
        is_first = not count_words(before) or (is_next and count_words(words) >= HEADLINE_WORDS)
        is_apart = is_first and not after.lstrip(", ")[:1].islower()
        anchor.role = "headline" if is_apart or line.rank < PLAIN or not count_words(context) else "mention"
    is_introduced = anchor.role != "headline" and (is_action_link("", context) or _is(_MENU, context))
    is_small_print = is_introduced or _SMALL_PRINT.search(f"{context} {words.lower()}")
    if names_story and (anchor.role == "headline" or not is_small_print):
        anchor.story = url
    elif not (is_small_print or is_home(url) or is_index(url) or _ABOUT_THE_MAIL.search(context)):
        anchor.story = "" if "nav" in line.path or _is_navigation(anchor, line, path) else url


def _is_navigation(anchor: Anchor, line: Line, path: str) -> bool:
    """For a link whose address shows no story: whether its words and place show none either."""
    if anchor.role in ("bare", "picture") or (anchor.is_opaque and anchor.role == "mention"):
        return False
    if not anchor.is_opaque and re.search(r"\d|-.*-", path.rstrip("/").rpartition("/")[2]):
        return False
    least = 2 if line.rank < PLAIN or "li" in line.path else HEADLINE_WORDS - anchor.is_opaque
    return count_words(anchor.text) < least or bool(_ABOUT_THE_MAIL.search(anchor.text.lower()))


def _footer_start(lines: list[Line]) -> int:
    """The first line of small print that the stories do not go on after. Headers have small print too."""
    boxes = (box for line in lines[-5:] for box in line.box.outwards() if box.first)
    end = min((box.first for box in boxes if _FOOTER.search(f"{box.name} {box.look}")), default=len(lines))
    links = [(position, link) for position, line in enumerate(lines[:end]) for link in line.links]
    sure = [
        p
        for p, x in links
        if x.stands_alone and (lines[p].rank < PLAIN or looks_like_article(x.story) > x.is_opaque)
    ]
    last = max([*sure[-1:], links[(len(links) - 1) // 2][0]]) if links else 0
    repeats = Counter(line.text for line in lines)  # each story may have its "Read in browser"
    small_print = (p for p in range(last + 1, end) if _is_small_print(lines[p]))
    return next((p for p in small_print if repeats[lines[p].text] < 3 or not lines[p].text), end)


def _is(phrase: re.Pattern[str], text: str) -> bool:
    return bool(phrase.fullmatch(" ".join(re.findall(r"[\w-]+", text.lower()))))
