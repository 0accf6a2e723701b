"""A newsletter saved as an e-mail message (.eml), whose HTML and plain parts tell the same stories."""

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
from newssift.checker.newsletter.article_links import Entry
from newssift.checker.newsletter.cleaner import Newsletter
from newssift.checker.newsletter.html_parser import html_layout
from newssift.checker.newsletter.markdown_parser import text_layout


def read_mail(content: bytes, name: str) -> ParsedInput:
    line_end = "\r\n" if b"\r\n" in content[:1000] else "\n"
    message = message_from_bytes(content, policy=policy.default.clone(linesep=line_end, refold_source="none"))
    kinds = ("text/html", "text/plain")  # the HTML comes first, since its links have words
    parts = [p for kind in kinds for p in message.walk() if p.get_content_type() == kind]
    if not parts:
        raise NewssiftError(f"{name} is a message without any text.")
    newsletters = [_read_part(part, name) for part in parts]
    # Each item is a story with its entry in every part that has it.
    stories: list[list[tuple[Newsletter, Entry]]] = []
    known: dict[str, int] = {}
    for part, newsletter in zip(parts, newsletters, strict=True):
        only_repeats = bool(stories) and part.get_content_type() == "text/plain"
        earlier = dict(known)
        for entry in newsletter.entries:
            names = [*(url_key(link.url) for link in entry.links), newsletter.item_of(entry).title.casefold()]
            position = next((earlier[name] for name in names if name and name in earlier), None)
            if position is not None:
                stories[position].append((newsletter, entry))
            elif not only_repeats:
                known |= dict.fromkeys(names, len(stories))
                stories.append([(newsletter, entry)])

    def write(dropped: Collection[int], path: Path) -> None:
        for part, newsletter in zip(parts, newsletters, strict=True):
            if entries := [entry for n in dropped for owner, entry in stories[n] if owner is newsletter]:
                _replace_text(part, newsletter.without(entries))
        write_bytes(path, message.as_bytes())

    return ParsedInput([newsletter.item_of(entry) for (newsletter, entry), *_ in stories], write)


def _read_part(part: EmailMessage, name: str) -> Newsletter:
    text = SavedText(cast(bytes, part.get_payload(decode=True)), name, str(part["Content-Type"] or "")).text
    is_html = part.get_content_subtype() == "html"
    return Newsletter(html_layout(text) if is_html else text_layout(text, markdown=False))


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
