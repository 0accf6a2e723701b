"""Links that act when requested: they unsubscribe, confirm, vote or share. Nothing may fetch them."""

import re
from urllib.parse import parse_qsl, unquote, urlsplit

_LEAVE = (
    r"un-?sub(?:scribe|scription)?|opt[ -]?out|sign-?off|abmeld(?:en|ung)|abbestellen|austragen|afmelden"
    r"|uitschrijven|d[eé]sabonne(?:r|ment|z-vous)|d[eé]sinscri(?:re|ption)|disiscriviti|descadastrar"
)
_HOST = re.compile(
    rf"(?:{_LEAVE}|preferences?|subscriptions?|confirm|feedback)\..+\..+"
    r"|(?:.+\.)?(?:mailchi\.mp|campaign-archive\d?\.com|forward-to-friend\d?\.com|addtoany\.com|wa\.me"
    r"|forwardtomyfriend\.com|updatemyprofile\.com|surveymonkey\.com|typeform\.com|forms\.gle)"
)
_SERVICE_ADDRESS = re.compile(
    r"(?:www\.)?google\.[a-z.]+/alerts(?!/feeds/)"
    r"|.+\.list-manage\d?\.com/(?!track/click)"
    r"|visitor\.(?:\w+\.)?constantcontact\.com/"
    r"|.+\.c(?:mail\d+|reatesend\d*)\.com/t/\w-[uef]-"  # Campaign Monitor; a story's link has -l-
    r"|(?:.+\.)?substack\.com/(?:action/|account|app-link/.*submitlike)"
    r"|(?:.+\.)?(?:twitter|x|bsky|threads)\.\w+/intent/"
    r"|(?:.+\.)?(?:reddit\.com/submit|pinterest\.com/pin/create|whatsapp\.com/send|facebook\.com/dialog/)"
)
# A path segment names an action if it holds a word of the first kind, and no others but of the second.
_ACTION_WORDS = (
    rf"{_LEAVE}|(?:re)?subscribe|opt-?in|confirm(?:ation)?|verify|activate|pref(?:erence)?s|preference"
    r"|sharer?|forward|feedback|rsvp|web-?(?:view|version)|view-?(?:in-?browser|online)|disable"
    r"|(?:manage|update|edit|cancel)-?(?:subscriptions?|profile)|subscription-?cent(?:er|re)|magic-?link"
)
_FILLER_WORDS = (
    r"e?-?mails?|newsletters?|lists?|subscriptions?|manage|update|edit|my|your|me|all|one|click|cent(?:er|re)"
    r"|page|form|link|user|account|to|a|friend|article|offsite|v?\d+"
)
_ACTION_NAME = re.compile(
    rf"(?:(?:{_FILLER_WORDS})-?){{0,3}}(?:{_ACTION_WORDS})(?:-?(?:{_FILLER_WORDS}|{_ACTION_WORDS})){{0,3}}"
)
_LEAVING = re.compile(_LEAVE)
_HEADLINE_SLUG = re.compile(r"(?:^|-)(?:[^\W\d_]{1,20}-){3}[^\W\d_]{1,20}(?:-|$)")
_COMMAND_KEYS = ("action", "a", "do", "cmd", "op", "p", "na", "task", "mode")

_MAIL = r"(?:e-?mails?|newsletters?|messages?|mailings?|alerts?|lists?|subscriptions?|issue|digest|updates)"
_OWN = r"(?:(?:your|my|this|these|our|the|all|all your|future|another|an?) )"
_NETWORK = r"(?:facebook|twitter|x|linkedin|whatsapp|bluesky|threads|reddit|telegram|mastodon|e-?mail)"
_ACTION_PHRASES = (
    r"(?:\w+ )?unsubscribe|unsubscribe (?:from|me|here|now|instantly|at|with|or|in)\b.*|safeunsubscribe.*",
    rf"(?:\w+ ){{0,2}}(?:{_LEAVE})(?: here)?|opt[ -]out (?:of|from) (?:\w+ ){{0,3}}{_MAIL}",
    r"dar(?:se|me|te) de baja.*|(?:remove|subscribe) me\b.*|take me off.*",
    rf"(?:stop(?: receiving| getting| sending me)?|leave|pause|turn off) {_OWN}?(?:\w+ )?{_MAIL}",
    rf"(?:confirm|verify|activate)(?: {_OWN}?(?:{_MAIL}|account|address|sign-?up)(?: \w+)?| now| here)?",
    rf"(?:(?:manage|update|change|edit|cancel|adjust|create|delete|see) {_OWN}?)?(?:{_MAIL} |notification )?"
    r"(?:preferences?(?: cent(?:er|re))?|settings|profile|subscriptions?|alerts?|account)(?: here)?",
    rf"(?:manage|update|change) {_OWN}?{_MAIL}|change how you receive.*",
    rf"(?:share|tweet|forward|e-?mail|send)(?: {_OWN}?(?:this|it|story|article|post|{_MAIL}))?"
    rf"(?: (?:on|via|to|with|by) (?:{_NETWORK}|(?:a|your) (?:friend|colleague|team|network)s?|friends))?",
    rf"(?:view|read|open|see) (?:{_OWN}?(?:this|it|{_MAIL}) )?(?:in|as|on) {_OWN}?(?:web ?)?(?:browser|page)",
    rf"view (?:{_OWN}?(?:this|it|{_MAIL}) )?(?:online|on the web)|(?:view )?(?:web|online|browser) version",
    r"im browser (?:ansehen|anzeigen|öffnen)|voir (?:la version )?en ligne",
    r"(?:(?:send|give|leave|share) (?:us )?(?:your )?)?feedback|(?:tell|let) us (?:know )?what you think",
    r"flag as irrelevant|report (?:as )?(?:spam|abuse)|(?:sign|log) in|rsvp",
    rf"(?:subscribe|sign up)(?: here| now| for free| (?:to|for) {_OWN}(?:\w+ )?{_MAIL})?",
    r"why did i get this|add us to your address book|receive this alert as rss feed",
)
_ACTION_TEXT = re.compile(
    rf"(?:(?:please|yes|you can|or) )?(?:(?:click|tap) (?:here )?to )?(?:{'|'.join(_ACTION_PHRASES)})"
)
_MAX_ACTION_TEXT = 120  # anything longer is a headline or a sentence


def is_action_link(url: str, anchor_text: str = "") -> bool:
    """Whether a link's address or words name an action. A headline that merely holds such a word does not."""
    words = (
        " ".join(re.findall(r"[\w-]+", anchor_text.lower())) if len(anchor_text) <= _MAX_ACTION_TEXT else ""
    )
    if _ACTION_TEXT.fullmatch(words):
        return True
    try:
        parts = urlsplit(url)
    except ValueError:
        return False
    host, path = parts.hostname or "", unquote(parts.path).lower().replace("_", "-")
    if _HOST.fullmatch(host) or _SERVICE_ADDRESS.match(f"{host}{path}?{parts.query.lower()}"):
        return True
    return _path_acts(path) or _query_acts(parts.query.lower().replace("_", "-"), path)


def _path_acts(path: str) -> bool:
    segments = [segment.partition(".")[0] for segment in path.split("/")]
    return any(
        # Sections have such names too: /feedback/readers-on-the-new-bridge
        _LEAVING.fullmatch(segment) or not any(map(_HEADLINE_SLUG.search, segments[position + 1 :]))
        for position, segment in enumerate(segments)
        if _ACTION_NAME.fullmatch(segment)
    )


def _query_acts(query: str, path: str) -> bool:
    for key, value in parse_qsl(query, keep_blank_values=True):
        if _LEAVING.fullmatch(key) or (key in _COMMAND_KEYS and _ACTION_NAME.fullmatch(value)):
            return True
        if key == "share":  # WordPress's buttons name a network; other values only count visitors
            if re.fullmatch(_NETWORK, value):
                return True
        elif _ACTION_NAME.fullmatch(key) and not _HEADLINE_SLUG.search(path.rstrip("/").rpartition("/")[2]):
            return True
    return False
