"""Tells a newsletter's stories from its other links, and gathers the links of each."""

import re
from bisect import bisect_left, bisect_right
from dataclasses import dataclass, field
from enum import Enum, auto
from urllib.parse import urlsplit

from corpus.blacklist.known_hosts import HOSTS, is_among
from corpus.utils.text import count_words
from corpus.utils.unwrap import story_url, unwrap
from corpus.utils.urls import host_of, url_key
from crawler.url_rules.action_links import is_action_link
from crawler.url_rules.page_kind import is_file, is_home, is_index, is_service, looks_like_article
from newssift.checker.newsletter.document import Anchor, Line

HEADLINE_WORDS = 4  # fewer than on a front page, since a newsletter has few menus
PROSE_WORDS = 6  # more than the source and date that may stand beside a headline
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
_SHARING = re.compile(r"share|tweet|intent|flag|feedback|submit", re.IGNORECASE)


class Role(Enum):
    HEADLINE = auto()
    MENTION = auto()  # some words of a sentence
    ADDRESS = auto()  # the URL, spelled out
    MORE = auto()
    PICTURE = auto()


@dataclass(frozen=True, slots=True)
class StoryLink:
    position: int  # of its line
    anchor: Anchor
    url: str
    role: Role


@dataclass(eq=False, slots=True)
class Entry:
    """One story in a newsletter, with every link to it."""

    links: list[StoryLink] = field(default_factory=list)

    @property
    def main(self) -> StoryLink:
        return min(self.links, key=lambda link: link.role.value)


def find_entries(lines: list[Line]) -> list[Entry]:
    """The stories, in order of appearance."""
    links = [
        link
        for position, line in enumerate(lines)
        for anchor in line.anchors
        if (link := _story_link(lines, position, anchor))
    ]
    footer = _footer_start(lines, links)
    return _gather(lines, [link for link in links if link.position < footer])


def is_small_print(line: Line) -> bool:
    """Whether a line is about the newsletter or the subscription. A story's share buttons are not."""
    return bool(_SMALL_PRINT.search(line.text.lower())) or any(
        is_action_link(unwrap(anchor.url), anchor.text or anchor.alt)
        and not _SHARING.search(f"{anchor.text} {anchor.alt} {anchor.url.partition('?')[0]}")
        for anchor in line.anchors
    )


def _story_link(lines: list[Line], position: int, anchor: Anchor) -> StoryLink | None:
    line, url = lines[position], story_url(anchor.url)
    words = anchor.text or anchor.alt
    if not url or is_action_link(unwrap(anchor.url), words) or _holds_no_stories(url):
        return None
    if _MENU.fullmatch(_plain(words)) or is_file(url) or is_service(url):
        return None
    role = _role(line, anchor)
    is_plain = _names_story(url, anchor)
    if not (is_plain and role is Role.HEADLINE):
        # "Click here" and a spelled-out URL take their meaning from the words before them.
        needs_more = (
            position
            and role in (Role.ADDRESS, Role.MORE)
            and not count_words(line.unlinked[:CONTEXT_CHARACTERS])
        )
        context = (lines[position - 1] if needs_more else line).unlinked[:CONTEXT_CHARACTERS].lower()
        if _SMALL_PRINT.search(f"{context} {words.lower()}"):
            return None
        if role is not Role.HEADLINE and (is_action_link("", context) or _MENU.fullmatch(_plain(context))):
            return None
        if not is_plain and _is_navigation(lines, position, anchor, url, role, context):
            return None
    return StoryLink(position, anchor, url, role)


def _is_navigation(
    lines: list[Line], position: int, anchor: Anchor, url: str, role: Role, context: str
) -> bool:
    """For a link whose address shows no story: whether its words and place show none either."""
    line, length = lines[position], count_words(anchor.text)
    boxes = {box.name for box in line.box.outwards()}
    if is_home(url) or is_index(url) or "nav" in boxes or _ABOUT_THE_MAIL.search(context):
        return True
    if role is not Role.HEADLINE and role is not Role.MENTION:
        return False
    if not _is_opaque(url):
        is_named = re.search(r"\d|-.*-", urlsplit(url).path.rstrip("/").rpartition("/")[2])
        if is_named or role is Role.MENTION:
            return not is_named
    elif role is Role.MENTION or _ABOUT_THE_MAIL.search(anchor.text.lower()):
        return role is not Role.MENTION
    has_blurb = any(
        count_words(each.unlinked[:CONTEXT_CHARACTERS]) >= PROSE_WORDS
        for each in lines[position : position + 2]
    )
    return length < (2 if line.is_heading or "li" in boxes else 3 if has_blurb else HEADLINE_WORDS)


def _role(line: Line, anchor: Anchor) -> Role:
    if not anchor.text:
        return Role.PICTURE
    if anchor.text.startswith(("http://", "https://", "www.")):
        return Role.ADDRESS
    if _MORE.fullmatch(_plain(anchor.text)):
        return Role.MORE
    leads = (
        _plain(line.text[:CONTEXT_CHARACTERS]).startswith(_plain(anchor.text))
        and count_words(anchor.text) >= HEADLINE_WORDS
    )
    return (
        Role.HEADLINE
        if leads or count_words(line.unlinked[:CONTEXT_CHARACTERS]) < PROSE_WORDS
        else Role.MENTION
    )


def _holds_no_stories(url: str) -> bool:
    return is_among(host_of(url), _NO_STORY_HOSTS) or bool(_LINKEDIN_PROFILE.match(_address(url)))


def _names_story(url: str, anchor: Anchor) -> bool:
    """Whether the address itself shows a story, as a click tracker's does not."""
    return not _is_opaque(url) and looks_like_article(url, anchor.text or anchor.alt)


def _is_opaque(url: str) -> bool:
    path = urlsplit(url).path
    if re.search(r"(?:[a-z]{2,}[-_]){3}[a-z]{2,}", path):
        return False
    if host_of(url) in HOSTS["shorteners"]:
        return True
    return bool(_REDIRECT.match(_address(url)) or re.search(r"/(?=\w*[A-Z\d])(?=\w*[a-zA-Z])\w{5,}$", path))


def _footer_start(lines: list[Line], links: list[StoryLink]) -> int:
    """The first line of small print that the stories do not go on after. Headers have small print too."""
    positions = [link.position for link in links]
    headlines = [link for link in links if link.role is Role.HEADLINE]
    in_footer = [
        any(box.is_footer and box.last >= len(lines) - 5 for box in line.box.outwards()) for line in lines
    ]
    sure = [
        link.position
        for link in headlines
        if (_names_story(link.url, link.anchor) or lines[link.position].is_heading)
        and not in_footer[link.position]
    ]
    for position in range(max(sure[-1:] or positions[:1] or [0]) + 1, len(lines)):
        before = bisect_left(positions, position)
        if in_footer[position] or (is_small_print(lines[position]) and len(links) - before <= before):
            return position
    return len(lines)


def _gather(lines: list[Line], links: list[StoryLink]) -> list[Entry]:
    """Click trackers give a story's picture, headline and "Read more" an address each, so place tells."""
    headlines = [link for link in links if link.role is Role.HEADLINE]
    positions = [link.position for link in headlines]
    entries = {url_key(link.url): Entry() for link in headlines}
    continued: set[int] = set()
    for link in links:
        url = link.url
        if url_key(url) not in entries and not _names_story(url, link.anchor):
            passed = bisect_right(positions, link.position)
            above = headlines[passed - 1] if passed else None
            if link.role is Role.PICTURE:
                beside = [h for h in headlines[max(passed - 1, 0) : passed + 1] if _near(h, link)]
                if not beside:  # a logo, an icon or an advertisement
                    continue
                url = max(beside, key=lambda headline: _closeness(lines, headline, link)).url
            elif above and _stands_under(lines, above, link):
                if link.role is Role.MORE and passed not in continued:
                    continued.add(passed)
                    url = above.url
                elif passed == len(headlines) and _is_opaque(url) and host_of(url) == host_of(above.url):
                    continue  # after the last story, a tracked "here" is likelier to unsubscribe
        entries.setdefault(url_key(url), Entry()).links.append(link)
    return sorted(entries.values(), key=lambda entry: entry.links[0].anchor.span)


def _stands_under(lines: list[Line], headline: StoryLink, link: StoryLink) -> bool:
    return not any(lines[position].is_heading for position in range(link.position - 1, headline.position, -1))


def _near(headline: StoryLink, picture: StoryLink) -> bool:
    """A label may stand between a picture and its headline, or a source and a blurb before the picture."""
    return -2 <= picture.position - headline.position <= 3


def _closeness(lines: list[Line], headline: StoryLink, picture: StoryLink) -> tuple[int, int, int]:
    shared = sum(box.first <= headline.position <= box.last for box in lines[picture.position].box.outwards())
    return shared, -abs(headline.position - picture.position), headline.position


def _address(url: str) -> str:
    parts = urlsplit(url)
    return f"{parts.hostname}{parts.path}"


def _plain(text: str) -> str:
    return " ".join(re.findall(r"[\w-]+", text.lower()))
