"""Keeps a run's responses as WARC files."""

import gzip
import json
import os
from base64 import b32encode
from collections import deque
from collections.abc import Mapping
from datetime import UTC, datetime
from hashlib import sha1
from http.client import responses
from io import BytesIO
from pathlib import Path
from typing import BinaryIO, NamedTuple, Self

from fastwarc.warc import WarcRecord, WarcRecordType

from corpus.utils.dates import parse_date
from crawler.download.response import Download
from crawler.extraction.announcement import NO_ANNOUNCEMENT, Announcement

FILE_BYTES = 10**9  # the size that the WARC standard recommends
# Extension fields, with which an import rebuilds the same articles as the crawl stored.
ROLE, LISTED_DATE, FIRST_PAGE = "Newssift-Role", "Newssift-Listed-Date", "Newssift-First-Page"
SOFTWARE = "newssift"
_UNDONE = ("content-encoding", "content-length", "transfer-encoding")  # Scrapy hands over the decoded body


class Notes(NamedTuple):
    """What the crawl knew of an article beside its first page. A metadata record holds them, in JSON."""

    listed_at: datetime | None = None
    announced: Announcement = NO_ANNOUNCEMENT
    following: tuple[str, ...] = ()  # the addresses of its later pages
    dropped: frozenset[int] = frozenset()  # the marks of its site's own lines and titles
    is_refused: bool = False  # its page was, so its text is the feed's

    def as_json(self) -> bytes:
        fields = self._asdict() | {"announced": self.announced.as_json(), "dropped": sorted(self.dropped)}
        return json.dumps(fields, default=str).encode()

    @classmethod
    def from_json(cls, content: bytes) -> Self:
        fields = json.loads(content)
        return cls(
            parse_date(fields["listed_at"] or ""),
            Announcement.from_json(fields["announced"]),
            tuple(map(str, fields["following"])),
            frozenset(fields["dropped"]),
            bool(fields["is_refused"]),
        )


class WarcRecorder:
    """Appends responses to a gzipped WARC file, and starts another when it is full."""

    def __init__(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        self._folder = folder
        self._files: deque[BinaryIO] = deque()  # the last two, since an article's records stay in one
        self._articles: set[str] = set()  # whose first pages are in the last file

    def write(self, download: Download, article_notes: Mapping[str, str] | None) -> None:
        fields = {ROLE: "discovery" if article_notes is None else "article", **(article_notes or {})}
        if not self._files or (fields[ROLE] == "article" and self._files[-1].tell() > FILE_BYTES):
            self._start_file()
        if fields[ROLE] == "article":
            self._articles.add(download.url)
        kept = {name: lines for name, lines in download.headers.items() if name not in _UNDONE}
        kept["content-length"] = str(len(download.body))
        head = [f"HTTP/1.1 {download.status} {responses.get(download.status, 'Unknown')}"]
        head += [f"{name}: {value}" for name, lines in kept.items() for value in lines.split("\n")]
        content = "\r\n".join([*head, "", ""]).encode(errors="replace") + download.body
        fields |= {"WARC-Target-URI": download.url, "Content-Type": "application/http; msgtype=response"}
        fields["WARC-Payload-Digest"] = f"sha1:{b32encode(sha1(download.body).digest()).decode()}"
        _append(self._file_of(fields.get(FIRST_PAGE)), WarcRecordType.response, fields, content)

    def write_notes(self, url: str, notes: Notes) -> None:
        if notes != Notes(notes.listed_at):  # the page's own record has that date
            fields = {ROLE: "notes", "WARC-Target-URI": url, "Content-Type": "application/json"}
            _append(self._file_of(url), WarcRecordType.metadata, fields, notes.as_json())

    def close(self) -> None:
        for file in self._files:
            file.close()

    def _file_of(self, first_page: str | None) -> BinaryIO:
        return self._files[0 if first_page and first_page not in self._articles else -1]

    def _start_file(self) -> None:
        if len(self._files) == 2:
            self._files.popleft().close()
        name = f"{SOFTWARE}-{datetime.now(UTC):%Y%m%d%H%M%S%f}-{os.getpid()}.warc.gz"
        self._files.append((self._folder / name).open("xb"))
        self._articles.clear()
        fields = {"WARC-Filename": name, "Content-Type": "application/warc-fields"}
        info = f"software: {SOFTWARE}\r\nformat: WARC File Format 1.1\r\nrobots: obey\r\n"
        _append(self._files[-1], WarcRecordType.warcinfo, fields, info.encode())


def _append(file: BinaryIO, kind: WarcRecordType, fields: Mapping[str, str], content: bytes) -> None:
    """Each record is a gzip member of its own, so that a reader can start at any."""
    record = WarcRecord()
    record.init_headers(kind)
    for name, value in fields.items():
        record.headers[name] = value
    record.set_bytes_content(content)
    record.write(plain := BytesIO(), checksum_data=True)
    file.write(gzip.compress(plain.getvalue(), compresslevel=6))
    file.flush()
