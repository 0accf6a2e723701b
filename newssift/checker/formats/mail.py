"""Newsletters saved as a message (.eml) or a mailbox (.mbox). A message's parts tell the same stories."""

import re
from collections.abc import Collection
from email import message_from_bytes, policy
from email.message import EmailMessage
from pathlib import Path
from typing import cast

from corpus.errors import NewssiftError
from corpus.utils.encoding import SavedText
from corpus.utils.files import write_bytes
from corpus.utils.urls import url_key
from newssift.checker.items import ParsedInput
from newssift.checker.newsletter.cleaner import Cleaned, Entry, Newsletter
from newssift.checker.newsletter.html_parser import html_layout
from newssift.checker.newsletter.markdown_parser import text_layout
from newssift.checker.newsletter.traces import CLAUSE, words_of

_MESSAGE_START = re.compile(rb"^(?=From \S+ .*\d\d:\d\d.*\n[\w-]+:)", re.MULTILINE)  # RFC 4155
# A mail server may pad lines with spaces (RFC 2045), which Python's decoders do not allow for.
_PADDING = re.compile(rb"(?im)(^content-transfer-encoding: *[\w-]+|=)[ \t]+(?=\r?$)")
_KINDS = ("text/html", "text/x-amp-html", "text/watch-html", "text/markdown", "text/plain")  # best first


def read_mail(content: bytes, name: str) -> ParsedInput:
    messages = [_Message(each, name) for each in _MESSAGE_START.split(content) if each]
    stories = [story for message in messages for story in message.stories]

    def write(dropped: Collection[int], path: Path) -> set[int]:
        entries = {entry for position in dropped for entry in stories[position]}
        cleaned = [message.without(entries) for message in messages]
        write_bytes(path, b"".join(content for content, _ in cleaned))
        uncertain = {entry for _, some in cleaned for entry in some}
        return {position for position in dropped if not uncertain.isdisjoint(stories[position])}

    if not stories:
        raise NewssiftError(f"No links to stories were found in {name}. Attached documents are not read.")
    return ParsedInput([story[0].item for story in stories], write)


class _Message:
    def __init__(self, content: bytes, name: str) -> None:
        self._content, self._line_end = content, "\r\n" if b"\r\n" in content[:1000] else "\n"
        as_saved = policy.default.clone(linesep=self._line_end, refold_source="none")
        self._message = message_from_bytes(_PADDING.sub(rb"\1", content), policy=as_saved)
        parts = (part for kind in _KINDS for part in self._message.walk() if part.get_content_type() == kind)
        self._parts = {part: _read_part(part, name) for part in parts}
        self._originals = {  # the HTML that each plain part stands in for
            cast(EmailMessage, plain): cast(EmailMessage, html)
            for whole in self._message.walk()
            if whole.get_content_subtype() == "alternative"
            and (plain := whole.get_body(["plain"]))
            and (html := whole.get_body(["html"]))
        }
        self.stories: list[list[Entry]] = []  # each with its entry in every part that has it
        known: dict[str, list[Entry]] = {}
        for part, newsletter in self._parts.items():
            earlier = dict(known)
            for entry in newsletter.entries:
                keys = [url_key(link.story) for link in entry.links]
                # A tracker gives the plain part addresses of its own, without words to tell what they do.
                only_repeats = part in self._originals and bool(earlier) and entry.links[0].is_opaque
                names = [*keys, entry.item.title.casefold()] if only_repeats else keys
                if story := next((earlier[name] for name in names if name and name in earlier), None):
                    story.append(entry)
                elif not only_repeats:
                    self.stories.append([entry])
                    known |= dict.fromkeys([*keys, entry.item.title.casefold()], self.stories[-1])

    def without(self, entries: set[Entry]) -> tuple[bytes, set[Entry]]:
        """The message, and the entries whose cut is not certain."""
        if not (own := {entry for story in self.stories for entry in story} & entries):
            return self._content, set()
        cleaned = {part: each.without(own.intersection(each.entries)) for part, each in self._parts.items()}
        for plain, html in self._originals.items():
            before, after = (words_of(text) for text in (self._parts[html].layout.source, cleaned[html].text))
            if cleaned[plain].uncertain or words_of(cleaned[plain].text) & (before - after):
                cleaned[plain] = Cleaned(_as_text(cleaned[html].text), set(), cleaned[plain].traces)
        for part, each in cleaned.items():
            if each.text != self._parts[part].layout.source:
                _replace_text(part, each.text)
        for part in list(self._message.walk()):
            self._clean_around(part, cleaned)
        content = self._message.as_bytes()
        if self._content.startswith(b"From "):
            start = self._content[: self._content.index(b"\n") + 1]
            content = (
                start + re.sub(rb"(?m)^From ", b">From ", content).rstrip() + 2 * self._line_end.encode()
            )
        return content, {entry for each in cleaned.values() for entry in each.uncertain}

    def _clean_around(self, part: EmailMessage, cleaned: dict[EmailMessage, Cleaned]) -> None:
        """Take dropped headlines out of the subject, and the pictures that only they showed."""
        for header in filter(part.__contains__, ("Subject", "Thread-Topic")):
            subject = str(part[header])
            for traces in (each.traces for each in cleaned.values() if each.traces.owners(subject)):
                subject = "".join(clause for clause in CLAUSE.findall(subject) if not traces.is_in(clause))
                part.replace_header(header, subject.strip(" ,;:|•·+-–—") or "Newsletter")
        for inner in list(part.iter_parts()):
            address = f"cid:{str(inner['Content-ID']).strip('<>')}"
            was_shown = any(address in newsletter.layout.source for newsletter in self._parts.values())
            if was_shown and not any(address in each.text for each in cleaned.values()):
                cast(list[object], part.get_payload()).remove(inner)


def _read_part(part: EmailMessage, name: str) -> Newsletter:
    text = SavedText(cast(bytes, part.get_payload(decode=True)), name, str(part["Content-Type"] or "")).text
    subtype = part.get_content_subtype()
    return Newsletter(html_layout(text) if "html" in subtype else text_layout(text, subtype == "markdown"))


def _as_text(html: str) -> str:
    lines = (line for line in html_layout(html).lines if line.text)
    return "".join(
        "\n".join([x.text, *(a.url for a in x.anchors if a.url not in x.text), "\n"]) for x in lines
    )


def _replace_text(part: EmailMessage, text: str) -> None:
    described = ("content-type", "content-transfer-encoding")
    others = [
        (h, v) for h, v in part.items() if h.lower().startswith("content-") and h.lower() not in described
    ]
    part.set_content(
        text.encode(errors="replace").decode(), part.get_content_subtype(), cte="quoted-printable"
    )
    for header, value in others:
        part[header] = value
