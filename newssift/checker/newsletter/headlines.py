"""Finds the line that heads each story: a linked headline, or a heading that repeats above single stories."""

from collections import Counter, defaultdict
from itertools import groupby, takewhile

from corpus.utils.text import count_words
from newssift.checker.newsletter.document import HEADLINE_WORDS, PLAIN, Line
from newssift.checker.newsletter.units import Unit, complete_units


def find_units(lines: list[Line]) -> list[Unit]:
    """The surest heads come first. A weaker sign counts only outside the stories that those account for."""
    heads = {p: x for p, line in enumerate(lines) for x in line.links[::-1] if x.role == "headline"}
    for above, p, below in zip([-1, *heads], list(heads), [*list(heads)[1:], -1], strict=False):
        is_alone = lines[p].style not in (lines[above].style, lines[below].style)
        if is_alone and "li" in lines[p].path and lines[p].rank > lines[above].rank:  # further reading
            del heads[p]
    styles = {lines[p].style for p, link in heads.items() if count_words(link.text) >= HEADLINE_WORDS}
    units: list[Unit] = []
    for _, same in groupby((p for p in heads if lines[p].style in styles), lambda p: heads[p].story):
        run = list(same)  # as in a card that is all one link
        units.append(Unit(min(run, key=lambda p: (lines[p].rank, lines[p].kind == "label")), run[-1]))
    headlined = {heads[unit.head].story for unit in units}
    mere_links = [
        Unit(position, position, has_title=line.opens_bold)
        for position, line in enumerate(lines)
        if any(x.stands_alone and x.story not in headlined for x in line.links) and not line.is_boilerplate
    ]
    for candidates in (_titles(lines, is_heading=True), _titles(lines, is_heading=False), mere_links):
        owned = {position for unit in complete_units(lines, units) for position in unit.lines}
        found = [unit for unit in candidates if unit.head not in owned]
        if len(units) == 1 and len(others := [unit for unit in candidates if unit.head > units[0].last]) > 1:
            found += [unit for unit in others if unit not in found]  # under the newsletter's own linked title
        held = {position for unit in found for position in range(unit.head, unit.last + 1)}
        units = [unit for unit in units if unit.head not in held] + found
    return complete_units(lines, units)


def _titles(lines: list[Line], is_heading: bool) -> list[Unit]:
    """Headings, or else plain titles, in a style that mostly stands above one story and not a section."""
    repeats = Counter(line.text for line in lines)  # "Why it matters" heads no story
    unique = {p for p, line in enumerate(lines) if repeats[line.text] == 1 and not line.text.endswith(":")}
    titles = {
        p for p, line in enumerate(lines) if line.kind == "title" or (line.rank < PLAIN and p in unique)
    }
    worded = {p for p, line in enumerate(lines) if any(link.text for link in line.links)}
    styles: dict[object, dict[int, list[int]]] = defaultdict(dict)
    strongest = weakest = (-len(lines), False, False)  # of the separations since the last link
    for head, line in enumerate(lines):
        strongest = max(strongest, line.separation)
        if head in titles and (line.rank < PLAIN) == is_heading and not line.is_boilerplate:
            ends = (p for p in range(head + 1, len(lines)) if p in titles and lines[p].rank <= line.rank)
            section = takewhile(lambda p: not lines[p].is_rule, range(head, next(ends, len(lines))))
            below = [p for p in section if p in worded]
            if below and all(x.separation <= strongest for x in lines[head + 1 : below[0] + 1]):
                styles[line.style][head] = below
        strongest = weakest if head in worded else strongest
    units = []
    for sections in styles.values():
        single = [h for h, below in sections.items() if _is_one_story(lines, h, below, len(sections) > 1)]
        are_long = 2 * sum(lines[head].kind == "title" for head in single) > len(sections)
        if are_long or sum(map(len, sections.values())) == len(sections) > 1:
            units += [Unit(head, sections[head][0]) for head in single]
    return units


def _is_one_story(lines: list[Line], head: int, below: list[int], has_peers: bool) -> bool:
    first = lines[below[0]]
    is_masthead = lines[head].rank == 1 and all(lines[p].rank == PLAIN for p in range(head))
    if not has_peers and (is_masthead or (first.kind == "title" and below[0] != head and len(below) > 1)):
        return False
    is_citing = has_peers and first.kind == "prose" and "li" not in first.path and not first.opens_bold
    return is_citing or all(lines[p].shape != first.shape for p in below[1:])
