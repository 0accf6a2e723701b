"""Reads `blacklist.yaml`, and refuses a mistake with its line and cause."""

import re
from collections.abc import Callable, Collection
from pathlib import Path
from typing import NoReturn

import yaml
from yaml import MappingNode, Node, ScalarNode, SequenceNode
from yaml.reader import ReaderError

from corpus.blacklist.settings import PARSERS, ListSettings, parse_switch
from corpus.blacklist.sites import SECTIONS, Address, Section, Site, SiteList, without_password
from corpus.errors import NewssiftError
from corpus.utils.encoding import read_text
from corpus.utils.text import did_you_mean

FILE_NAME = "blacklist.yaml"
MAX_ENTRIES = 200_000  # the largest public ratings have some 12,000
MAX_MEGABYTES = 20  # room for that many, with notes
ENTRY_KEYS = ("site", "note", "crawl", "only", "also", "feeds")
MAX_ALIASES = 500  # a few bytes each, but every one is read as the whole entry that it repeats
MAX_DEPTH = 20  # a list needs 4; some thousands overflow the C parser's stack
MAX_ADDRESSES = 1000  # of one site; the largest outlets publish a few hundred feeds


def read_list_text(path: Path) -> str:
    with path.open("rb") as file:
        return read_text(file, path.name, MAX_MEGABYTES)


def parse_list(text: str) -> SiteList:
    root = compose(text)
    sections = {} if root is None else mapping(root, (*SECTIONS, "settings"))
    sites: dict[str, Site] = {}
    for section in SECTIONS:
        for node in items(sections.get(section)):
            _add(sites, parse_entry(node, section))
    _refuse_shared_domains(sites)
    values = mapping(sections.get("settings"), PARSERS).items()
    settings = {key: _value(node, key, PARSERS[key]) for key, node in values if not _is_empty(node)}
    places = {key: _place(_line(node)) for key, node in values}
    return SiteList(sites.values(), ListSettings(**settings), places)


def compose(text: str) -> Node | None:
    """The YAML's nodes, which know their lines and leave every value as it was typed."""
    try:
        _refuse_excess(text)
        root: Node | None = yaml.compose(text, yaml.CSafeLoader)
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line
        hint = _syntax_hint("".join(text.splitlines()[max(line - 1, 0) : line + 1]))
        _refuse(line + 1, f"this is not valid YAML ({error.problem}). {hint}")
    except ReaderError as error:
        _refuse(text.encode().count(b"\n", 0, error.position) + 1, "this holds a control character")
    return root


def _refuse_excess(text: str) -> None:
    """Events cost far less than nodes, so the limits are tried on them."""
    depth = entries = aliases = 0
    for event in yaml.parse(text, yaml.CSafeLoader):
        entries += depth == 2 and isinstance(event, yaml.NodeEvent)
        depth += isinstance(event, yaml.CollectionStartEvent) - isinstance(event, yaml.CollectionEndEvent)
        aliases += isinstance(event, yaml.AliasEvent)
        if aliases > MAX_ALIASES:
            _refuse(event.start_mark.line + 1, f"the list can have {MAX_ALIASES} YAML aliases at most")
        if depth > MAX_DEPTH:
            _refuse(event.start_mark.line + 1, "this is nested too deeply to be a list of sites")
        if entries > MAX_ENTRIES + 2 * len(PARSERS):  # the settings' keys and values are at that depth too
            _refuse(event.start_mark.line + 1, f"the list can have {MAX_ENTRIES:,} entries at most")


def _syntax_hint(lines: str) -> str:
    if "\t" in lines or "\xa0" in lines:
        return "Use plain spaces, not tabs or no-break spaces"
    if "```" in lines:
        return "Leave out the lines of backticks"
    if "*." in lines:
        return "Leave out `*.`: a site covers its subdomains"
    return "Check the indentation, and quote text with ': '"


def mapping(node: Node | None, known: Collection[str]) -> dict[str, Node]:
    if node is None or _is_empty(node):
        return {}
    if not isinstance(node, MappingNode):
        _refuse(_line(node), f"expected lines of `key: value`, with keys from {', '.join(known)}")
    found: dict[str, Node] = {}
    for key_node, value in node.value:
        typed = _value(key_node, "a key", str)
        key = re.sub(r"[ -]", "_", typed.lower())
        if key not in known:
            shown = without_password(typed)
            hint = f"Write `site: {shown}`" if "site" in known and Address.parse(typed) else None
            _refuse(_line(key_node), f"unknown key {shown!r}. {hint or did_you_mean(key, known)}")
        if key in found:
            _refuse(_line(key_node), f"{key!r} appears twice. Join the two")
        found[key] = value
    return found


def items(node: Node | None) -> list[Node]:
    """A sequence's items, or the one item that was typed without a dash."""
    nodes = node.value if isinstance(node, SequenceNode) else [node]
    return [item for item in nodes if item is not None and not _is_empty(item)]


def parse_entry(node: Node, section: Section) -> Site:
    given = mapping(node, ENTRY_KEYS) if isinstance(node, MappingNode) else {"site": node}
    keys = {key: value for key, value in given.items() if not _is_empty(value)}
    if "site" not in keys:
        _refuse(_line(node), "this entry has no `site:`")
    start = _address(keys["site"])
    only = "only" in keys and _value(keys["only"], "only", parse_switch)
    name = start.site_name(only)
    if only and "/" not in name:
        _refuse(_line(node), f"`only: true` needs a path, such as {name}/sponsored")
    if len(items(keys.get("feeds"))) + len(items(keys.get("also"))) > MAX_ADDRESSES:
        _refuse(_line(node), f"a site can have {MAX_ADDRESSES} addresses at most")
    return Site(
        name,
        section,
        [start],
        feeds=[_address(feed) for feed in items(keys.get("feeds"))],
        also=[_address(other).site_name(only) for other in items(keys.get("also"))],
        crawl="crawl" not in keys or _value(keys["crawl"], "crawl", parse_switch),
        note=_value(keys["note"], "note", str) if "note" in keys else None,
        line=_line(node),
    )


def _add(sites: dict[str, Site], site: Site) -> None:
    first = sites.setdefault(site.name, site)
    if first.section != site.section:
        where = f"under both {first.section} (line {first.line}) and {site.section} (line {site.line})"
        _refuse(max(first.line, site.line), f"{site.name} is {where}. Keep one")
    if first is not site:
        first.absorb(site)
        if len(first.starts) + len(first.feeds) + len(first.also) > MAX_ADDRESSES:
            _refuse(site.line, f"a site can have {MAX_ADDRESSES} addresses at most")


def _refuse_shared_domains(sites: dict[str, Site]) -> None:
    owners = dict(sites)
    for site in sites.values():
        for domain in site.also:
            if (owner := owners.setdefault(domain, site)) is not site:
                other = f"{owner.name} ({owner.section}, line {owner.line})"
                _refuse(site.line, f"{domain} belongs to both {site.name} and {other}. Keep one")


def _address(node: Node) -> Address:
    typed = _value(node, "a site", str)
    if not (address := Address.parse(typed)):
        run_on = " " in typed or typed.startswith("-")
        hint = (
            "Give each site a line of its own that starts with `- `"
            if run_on
            else "Write it like news.example"
        )
        _refuse(_line(node), f"{without_password(typed)!r} is not a domain or an HTTP(S) URL. {hint}")
    return address


def _value[T](node: Node, what: str, parse: Callable[[str], T]) -> T:
    if not isinstance(node, ScalarNode):
        _refuse(_line(node), f"{what} must be a single value")
    try:
        return parse(node.value.strip())
    except ValueError as wanted:
        _refuse(_line(node), f"{what} must be {wanted}, not {node.value[:80]!r}")


def _is_empty(node: Node) -> bool:
    return isinstance(node, ScalarNode) and (
        not node.value or (node.value in ("~", "null") and not node.style)
    )


def _line(node: Node) -> int:
    return int(node.start_mark.line) + 1


def _place(line: int) -> str:
    return f"{FILE_NAME}, line {line}: "


def _refuse(line: int, cause: str) -> NoReturn:
    raise NewssiftError(f"{_place(line)}{cause}{'' if cause[-1] in '.?' else '.'}") from None
