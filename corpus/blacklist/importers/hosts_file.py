"""Reads hosts files, Adblock lists and plain files of domains."""

import re
from collections.abc import Iterator

from corpus.blacklist.importers.ratings import Rating, SiteRow, ratings_in
from corpus.blacklist.sites import Address

_COMMENT = re.compile(r"(?:^|\s)(?:#|!|//\s)|^;(?!;*$)\s|#(?=\s)")
_SINKHOLE = re.compile(r"^(?:(?:\d+\.){3}\d+|[0-9a-f]*::\S*|0) ")
_OWN_MACHINE = re.compile(r"\S+\s+(?:local(?:host(?:\.localdomain)?)?|broadcasthost|ip6-[\w -]+|0\.0\.0\.0)")
_DECORATION = re.compile(r"""^(?:[-*•]\s+|\d+[.)]\s+|\|\||["'])|(?:\^(?:\$\S*)?|["'][,;\s]*)$""")


def _split_line(line: str) -> tuple[list[str], str]:
    """The words that should be sites, and the comment."""
    content, *comment = _COMMENT.split(line.strip()[:4000], maxsplit=1)
    if _OWN_MACHINE.fullmatch(content := " ".join(content.split())):
        return [], ""
    words = re.findall(r"[^\s,;|]+", _DECORATION.sub("", _SINKHOLE.sub("", content)))
    return words, "".join(comment).strip("#! \t")


def is_plain_list(lines: list[str]) -> bool:
    """Whether most lines with a site on them hold nothing but sites, and no header makes them a table."""
    filled = [words for line in lines[:2000] if (words := _split_line(line)[0])]
    sample = [words for words in filled if "." in "".join(words)]
    plain = [words for words in sample if all(map(Address.parse, words))]
    has_columns = any(
        len(words) > 1 and (filled[0] not in plain or "/" in "".join(words)) for words in plain[:1]
    )
    is_hosts_file = any(_SINKHOLE.match(" ".join(line.split())) for line in lines[:2000])
    return len(plain) > len(sample) / 2 and (is_hosts_file or not has_columns)


def line_rows(lines: list[str]) -> Iterator[SiteRow]:
    heading: set[Rating] = set()
    after_sites = after_gap = False
    for number, line in enumerate(lines, 1):
        words, comment = _split_line(line)
        if any("." in word.strip(".") for word in words):
            after_sites, after_gap = True, False
            names = words if all(map(Address.parse, words)) else [" ".join(words)]
            ratings = heading | ratings_in(comment)
            opinion = comment[:200] or ", ".join(sorted(ratings))
            yield from (SiteRow(number, name, ratings, comment, opinion=opinion) for name in names)
        elif not (title := " ".join([*words, comment]).strip()):
            after_gap = after_gap or not comment
        elif not any(map(Address.parse, _split_line(title)[0][:1])):  # which is a site, commented out
            said = ratings_in(title)
            # A heading holds until another names a kind of site, or opens a new paragraph of sites.
            opens = (
                (after_sites and (after_gap or said)) or (after_gap and said) or title.lower()[:4] == "end "
            )
            heading = said if opens else heading | said
            after_sites, after_gap = after_sites and not opens, False
