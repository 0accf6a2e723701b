"""Reads a line of a file that has one URL a line."""

import re

from corpus.utils.encoding import BYTE_ORDER_MARK

_BULLET = re.compile(r"^(?:[-*•–·]|\d{1,3}[.)](?!\w))\s*")


def without_marks(line: str) -> str:
    """What was typed, less its comment, bullet, quotation marks and brackets."""
    typed = re.split(r"(?:^|\s)#", line.removeprefix(BYTE_ORDER_MARK))[0].strip()
    typed = _BULLET.sub("", typed).strip("\"'“”<>,;\t")
    return typed[1:-1] if typed[:1] + typed[-1:] in ("()", "[]") and "](" not in typed else typed
