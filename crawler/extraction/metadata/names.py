"""The people's names in a byline."""

import re

from crawler.extraction.page import tidy

MAX_BYLINE_LENGTH = 500
MAX_NAME_LENGTH = 80  # longer ones are biographies
MAX_NAME_WORDS = 6

# What stands before the names. "Photo by" and "Reviewed by" name other people.
LEAD_IN = re.compile(
    r"(?:(?:written|posted|published|authored|story|words|text|article|reported|reporting|submitted|analysis"
    r"|opinion|commentary|review|post|guest post) )?by\b ?:?"
    r"|(?:von|par|por|door|av|af|(?-i:di)|oleh|(?:écrit|escrito|publié|publicado) p[ao]r)\b(?: |:|$)"
    r"|(?:authors?|autor(?:in|a|en)?|auteur|автор|yazar|text)(?: ?:|$)",
    re.IGNORECASE,
)
_OTHER_CREDIT = re.compile(
    r"\.? ?\b(?:(?:medically )?reviewed|edited|fact.checked|photos?|illustrat\w+|translated) by\b"
    r"|\b(?:updated|published|posted|last updated)\b| on (?=\w+,? \w*\d|\w+day\b)| [-–—•·] "
    r"| for \S+\.\w+$| on behalf of ",
    re.IGNORECASE,
)
_ADDRESS = re.compile(r"\S+@\S+ \((.+)\)")  # as RSS 2.0 names an author
_SEPARATOR = re.compile(r" ?[,;|/、] ?|(?:^| )(?:and|und|et|&|y|och|og|и) ")
_SUFFIX = re.compile(
    r"(?!(?:AP|AFP|DPA|PA|[ABCN]BC|CBS|CNN|CNBC|NPR|PBS|RT|UPI|USA|UK)$)"  # newsrooms and countries
    r"(?:[JS]r|Esq|Ph\.?D|PsyD|PharmD|[BM]Sc|(?:[A-Z][.-]?){2,5})[.®™*]*"
)
_NO_NAME = re.compile(
    r"www\.|@|\d{4}|\d:\d| \d+$|^\d+ |^[\W\d]*$|[{<!?:]"
    r"|^(?:(?:the |about the |about )?authors?|by|the|in|on|admin(?:istrator)?|unknown"
    r"|mon|tue|wed|thu|fri|sat|sun|facebook|twitter|bluesky|linkedin|instagram"
    r"|share|follow|sign in|log ?in|home|blog|news)$"
    r"|\b(?:min(?:ute)?s? read|comments?|view all|(?:articles|posts) by|read more|e-?mail)\b",
    re.IGNORECASE,
)
ROLE = re.compile(
    r"\b(?:writer|editor|reporter|correspondent|columnists?|contributor|founder|director|manager|producer"
    r"|specialist|expert|educator|journalist|analyst|senior|chief|head of|ceo)\b",
    re.IGNORECASE,
)


def names_in(byline: str) -> list[str]:
    """The names, without "By", job titles and dates. "Jr." and degrees stay with their name."""
    line = tidy(byline[:MAX_BYLINE_LENGTH])
    if "://" in line or line.startswith("www."):
        return []
    if address := _ADDRESS.fullmatch(line):
        line = address[1]
    if lead_in := LEAD_IN.match(line):
        line = line[lead_in.end() :]
    line = tidy(re.sub(r"\([^()]*\)", "", _OTHER_CREDIT.split(line)[0]))
    names: list[str] = []
    for part in (part.strip(" :") for part in _SEPARATOR.split(line)):
        if names and " " in names[-1] and _SUFFIX.fullmatch(part) and f", {part}" in line:
            names[-1] += f", {part.rstrip('*')}"
        elif names and ROLE.search(part):
            break
        elif (
            1 < len(part) <= MAX_NAME_LENGTH
            and part.count(" ") < MAX_NAME_WORDS
            and not _NO_NAME.search(part)
        ):
            names.append(part)
    return names


def is_personal(name: str) -> bool:
    """Whether it is written as a full name is: two to four words, of which the outer ones have capitals."""
    words = name.partition(",")[0].split()
    return 2 <= len(words) <= 4 and not (words[0][0].islower() or words[-1][0].islower() or ROLE.search(name))
