"""Declarative shadow DOM: a <template shadowrootmode> is shown in place of its parent's other children."""

from lxml import etree
from lxml.html import HtmlElement

from corpus.utils.text import printable


def attach_shadow_roots(tree: HtmlElement) -> None:
    """Rearrange the tree as browsers show it. Other templates stay as they are."""
    roots: dict[HtmlElement, HtmlElement] = {}  # by host, whose first one counts
    for each in tree.iter("template"):
        if each.get("shadowrootmode", each.get("shadowroot", "")).lower() in ("open", "closed"):
            roots.setdefault(each.getparent(), each)
    for host, root in reversed(roots.items()):  # inner ones first, so that the slots left in each are its own
        _fill_slots(root, host)
    if roots:
        etree.strip_tags(tree, "filled")


def _fill_slots(root: HtmlElement, host: HtmlElement) -> None:
    """Move each of the host's children to the first slot of its name. One without a slot is not shown."""
    slots: dict[str, HtmlElement] = {}
    for slot in list(root.iter("slot")):
        slots.setdefault(slot.get("name", ""), slot)
        slot.tag = "filled"
    given: dict[str, list[HtmlElement]] = {}
    for node in host.xpath("node()"):
        if isinstance(node, str):
            child = host.makeelement("filled")
            child.text = printable(node)
            given.setdefault("", []).append(child)
        elif node is not root:
            node.tail = None
            given.setdefault(node.get("slot", ""), []).append(node)
    host.text, host[:] = None, [root]
    root.tag, root.tail = "filled", None
    for name in slots.keys() & given.keys():
        slots[name].text, slots[name][:] = None, given[name]
