"""Finds the unit that repeats: a story's lines are those that the stories in the same style have too.

Where a frame, a rule or a blank line separates such stories, it shows where each begins and ends. Otherwise
the first and the last story show which lines stand above a headline, and which below.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from itertools import pairwise, takewhile
from statistics import median_low

from newssift.checker.newsletter.document import BOLD, PLAIN, Line
from newssift.checker.newsletter.traces import words_of

_QUOTED = {"blockquote", "li"}  # these go on with a story, and are no farewell


@dataclass(eq=False, slots=True)
class Unit:
    head: int  # the position of its headline, or else of its link
    last: int  # of the lines that are surely its own
    has_title: bool = True
    lines: list[int] = field(default_factory=list)
    is_certain: bool = True


def complete_units(lines: list[Line], units: list[Unit]) -> list[Unit]:
    units = sorted(units, key=lambda unit: unit.head)
    styles: dict[object, list[Unit]] = defaultdict(list)
    for unit in units:
        unit.lines, unit.is_certain = list(range(unit.head, unit.last + 1)), len(units) > 1
        styles[lines[unit.head].style].append(unit)
    owners = {position: unit for unit in units for position in unit.lines}
    groups = [_Peers(lines, peers, units, owners) for peers in styles.values()]
    for group in groups:
        group.add_lines_above()
    for group in sorted(groups, key=lambda group: -group.head.rank):  # a story may enclose lesser ones
        group.add_lines_below()
    spanning = {p for p, line in enumerate(lines) if any(box.spans_rows for box in line.box.outwards())}
    for peers in styles.values():  # a cell that only some stories have may span the others' rows
        if len({spanning.isdisjoint(unit.lines) for unit in peers}) > 1:
            for unit in peers:
                unit.is_certain = False
    return units


class _Peers:
    """The stories whose heads have one style, and the least that separates them."""

    def __init__(self, lines: list[Line], peers: list[Unit], units: list[Unit], owners: dict[int, Unit]):
        self.lines, self.peers, self.units, self.owners = lines, peers, units, owners
        self.counts, self.texts = Counter(line.shape for line in lines), Counter(line.text for line in lines)
        self.head, place = lines[peers[0].head], units.index(peers[0])
        pairs = pairwise(peers if peers[1:] else units[max(place - 1, 0) : place + 2])
        between = [max(line.separation for line in lines[a.head + 1 : b.head + 1]) for a, b in pairs]
        # A newsletter's only story is taken to fill the boxes that start near it.
        outer = sum(peers[0].head - box.first > 3 for box in self.head.box.outwards())
        self.border = min(between, default=(-outer, False, False))

    def add_lines_above(self) -> None:
        lines, framed = self.lines, [self._run(unit, -1) for unit in self.peers]
        runs = [run for run, _ in framed]
        usual = self._usual([inside for _, inside in framed[1:]])
        if link_is_last := not usual and self._link_is_last(runs):
            usual = self._usual(runs[1:]) or self._shapes(runs[0][:1])
        usual = usual or self._leading(runs)
        prose = {lines[p].shape for run in runs for p in run if lines[p].kind == "prose"} & usual.keys()
        is_uneven = len({sum(lines[p].shape in prose for p in run) for run in runs[1:]}) > 1
        for unit, (run, inside) in zip(self.peers, framed, strict=True):
            is_paragraph = self.head.path[:1] == ("p",) and self.head.box.first == min(inside, default=-1)
            is_first = unit is self.peers[0]
            is_framed = is_paragraph or (prose and self.border[2] and inside != run)
            if link_is_last and not (is_framed and inside):
                # It starts at its heading, or else after the story above.
                inside = self._while(run, lambda line: line.shape in usual)
                headings = (count for count, p in enumerate(inside, 1) if lines[p].rank < BOLD)
                inside = inside[: next(headings, 0 if is_first else None)]
            elif is_first and not is_framed:
                inside = [] if self.border[1] else inside  # its frame may hold the introduction too
                inside = self._while(inside, lambda line: line.kind != "prose" and line.rank == PLAIN)
            self._take(unit, own := inside if is_framed and prose else self._matching(run, usual, inside))
            if left := [lines[p] for p in run[len(own) :][:2]]:
                may_be_longer = link_is_last and not inside and is_uneven and left[0].shape in prose
                may_be_kicker = not runs[1:] and [x.kind for x in left] == ["label", "picture"]
                is_under_title = left[0].kind == "title" and not unit.has_title
                unit.is_certain &= not (may_be_longer or may_be_kicker or is_under_title)

    def _link_is_last(self, runs: list[list[int]]) -> bool:
        """Whether unframed stories end with their link, as with "Read more"."""
        lines, (below, inside) = self.lines, self._run(self.peers[-1], 1)
        if self.head.kind == "label" and not (self.peers[0].has_title or inside):
            return True
        if self.head.kind == "picture" and runs[1:]:
            first, second, last = (self._shapes(run[: len(runs[1])]) for run in (runs[0], runs[1], below))
            return first == second != last
        # A plain headline may follow its paragraph too, if the last has none below or the words say so.
        above = [lines[run[0]] for run in runs if run and lines[run[0]].kind == "prose"]
        if self.head.rank < PLAIN or self.head.kind == "prose" or not 2 < len(above) == len(runs):
            return False
        if below and lines[below[0]].kind == "prose" and not lines[below[0]].is_boilerplate:
            heads = [words_of(lines[unit.head].text) for unit in self.peers]
            before, after = (
                sum(len(head & words_of(line.text)) for head, line in zip(heads, side, strict=True))
                for side in (above, [lines[unit.head + 1] for unit in self.peers])
            )
            if before <= after + 1:
                return False
        for unit in self.peers:
            unit.is_certain = False
        return True

    def _leading(self, runs: list[list[int]]) -> Counter[object]:
        """Of the lines between unframed stories, those that the first has above it and the last not below."""
        below, _ = self._run(self.peers[-1], 1)
        prose = (self.lines[p] for p in reversed(runs[-1]) if self.lines[p].kind == "prose")
        blurb = next((line.box.look for line in prose if "blockquote" not in line.path), None)
        short = [self._while(run, lambda x: x.kind != "prose" or x.box.look != blurb) for run in runs]
        between, above = self._usual(short[1:]), self._shapes(short[0])
        ending = below[len(runs[-1]) - len(short[-1]) : len(runs[-1])]
        after = self._shapes(self._while(ending, lambda x: x.kind != "prose" or x.box.look != blurb))
        for unit in self.peers:
            unit.is_certain &= above & between <= between - after
        nearest = [p for run in short[1:] or short for p in run[:1] if p]  # the very first is a logo
        pictures = self._shapes(p for p in nearest if self.lines[p].kind == "picture")
        return above & (between - after) | Counter(pictures.keys() - after.keys())

    def add_lines_below(self) -> None:
        lines, runs = self.lines, [self._run(unit, 1) for unit in self.peers]
        usual = self._usual([run for run, _ in runs])
        seen = Counter(shape for run, _ in runs for shape in self._shapes(run))
        is_uneven = len({sum(lines[p].kind == "prose" for p in run) for run, _ in runs[:-1]}) > 1
        for unit, (run, inside) in zip(self.peers, runs, strict=True):
            # A rule or a blank line frames the last story only if one follows it too.
            after = lines[min(max([unit.last, *inside]) + 1, len(lines) - 1)].separation
            is_ended = after[1] >= self.border[1] and after[2] >= self.border[2]
            inside, is_last = inside if is_ended else [], unit is self.units[-1]
            is_framed = (is_ended and self.border[1]) or self._is_card(unit, inside)
            if not runs[1:]:  # a story without peers has one paragraph at least
                prose = next((p for p in (*unit.lines, *run) if lines[p].kind == "prose"), 0)
                usual = self._shapes(p for p in run if p <= prose)
            if is_last and not any(lines[p].is_boilerplate for other, _ in runs[:-1] for p in other):
                run = run[:1] + self._while(run[1:], lambda line: not line.is_boilerplate)
            own = self._matching(run, usual, inside)
            rest = self._while(run[len(own) :], lambda line: not line.is_boilerplate)
            if is_framed:  # what follows a card may be a note on it, or an advertisement
                unit.is_certain &= is_last or all(lines[p].kind != "prose" for p in rest)
                rest = []
            known = self._while(rest, lambda x: bool(_QUOTED & {*x.path}) or is_uneven * seen[x.shape] > 1)
            more = known if is_last else rest  # a farewell may follow the last story
            end = max((p for p in more if lines[p].kind == "prose"), default=0)  # a label leads in
            self._take(unit, own + [p for p in more if p <= end])
            doubts = [p for p in rest if is_last or p not in known]
            is_column = self.head.path[self.border[0] :][:1] == ("tr",) and not own  # it goes on a row below
            has_words = any(lines[p].kind in ("title", "prose") for p in unit.lines) or unit.has_title
            unit.is_certain &= has_words and not is_column and all(lines[p].kind != "prose" for p in doubts)

    def _run(self, unit: Unit, step: int) -> tuple[list[int], list[int]]:
        """The free lines above or below a story, and those of them that are in its frame."""
        found, inside, is_inside, head = list[int](), list[int](), True, self.lines[unit.head]
        for position in range(unit.last + 1, len(self.lines)) if step > 0 else reversed(range(unit.head)):
            line, owner = self.lines[position], self.owners.get(position)
            separation = self.lines[position + (step < 0)].separation
            is_inside &= separation < self.border
            is_lesser = owner and self.lines[owner.head].rank > head.rank and self.peers[1:] and step > 0
            is_peer = line.shape == head.shape and head.kind == "title" and line.anchors  # such as a video
            # Sections are fewer than stories, which tells their names from a story's own subheadings.
            is_section = line.rank <= min(head.rank, BOLD) and line.kind != "prose" and not line.anchors
            is_section &= self.texts[line.text] == 1 or line.rank < BOLD
            is_section &= self.counts[line.shape] < max(len(self.peers), 2) or line.rank < BOLD <= head.rank
            if separation[0] > self.border[0] or (owner and not is_lesser):
                break
            has_text = found or head.kind != "picture"
            if not owner:
                if not is_inside and (line.is_rule or (step > 0 and (is_peer or (is_section and has_text)))):
                    break
                found.append(position)
                inside += [position] * is_inside
        return found, inside

    def _is_card(self, unit: Unit, inside: list[int]) -> bool:
        """Whether a list item or a card holds the story, and not merely a paragraph."""
        own = [self.lines[position] for position in (*unit.lines, *inside)]
        is_card = inside and len({line.box for line in own}) > 1 and any(x.kind == "prose" for x in own)
        return bool(is_card or (all("li" in line.path for line in own) and own[0].anchors))

    def _matching(self, run: list[int], usual: Counter[object], inside: list[int]) -> list[int]:
        """The start of a run that is in the story's frame, or that its peers have too."""
        expected, end = usual.copy(), 0
        for count, line in enumerate((self.lines[position] for position in run), 1):
            expected[line.shape] -= 1
            if expected[line.shape] >= 0 or (count <= len(inside) and not line.is_boilerplate):
                end = count
            elif line.kind == "prose" or line.is_boilerplate:
                break
        return run[:end]

    def _take(self, unit: Unit, positions: list[int]) -> None:
        self.owners.update(dict.fromkeys(positions, unit))
        unit.lines += positions

    def _while(self, run: list[int], holds: Callable[[Line], bool]) -> list[int]:
        return list(takewhile(lambda position: holds(self.lines[position]), run))

    def _shapes(self, positions: Iterable[int]) -> Counter[object]:
        return Counter(self.lines[position].shape for position in positions)

    def _usual(self, runs: list[list[int]]) -> Counter[object]:
        """How many lines of each shape most of the runs have."""
        counts = [self._shapes(run) for run in runs]
        common = (s for s, n in Counter(s for each in counts for s in each).items() if 2 * n > len(runs))
        return Counter({shape: median_low(each[shape] for each in counts) for shape in common})
