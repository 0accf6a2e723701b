"""Keeps a run's responses as WARC files."""

import os
from collections.abc import Mapping
from datetime import UTC, datetime
from http.client import responses
from io import BytesIO
from pathlib import Path
from typing import BinaryIO

from crawler.download.response import Download

FILE_BYTES = 10**9  # the size that the WARC standard recommends
# Extension fields, with which an import rebuilds the same articles as the crawl stored.
ROLE, LISTED_DATE = "Newssift-Role", "Newssift-Listed-Date"
_UNDONE = ("content-encoding", "content-length", "transfer-encoding")  # Scrapy hands over the decoded body


class WarcRecorder:
    """Appends responses to a gzipped WARC file, and starts another when it is full."""

    def __init__(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        self._folder = folder
        self._file: BinaryIO | None = None

    def write(self, download: Download, article_notes: Mapping[str, str] | None) -> None:
        from warcio import StatusAndHeaders, WARCWriter

        if self._file is None or self._file.tell() > FILE_BYTES:
            self.close()
            name = f"newssift-{datetime.now(UTC):%Y%m%d%H%M%S%f}-{os.getpid()}.warc.gz"
            self._file = (self._folder / name).open("xb")
            writer = WARCWriter(self._file)
            info = {"software": "newssift", "format": "WARC File Format 1.0", "robots": "obey"}
            writer.write_record(writer.create_warcinfo_record(name, info))
        kept = {name: lines for name, lines in download.headers.items() if name not in _UNDONE}
        headers = [(name, value) for name, lines in kept.items() for value in lines.split("\n")]
        headers.append(("content-length", str(len(download.body))))
        status = f"{download.status} {responses.get(download.status, 'Unknown')}"
        writer = WARCWriter(self._file)
        record = writer.create_warc_record(
            download.url,
            "response",
            payload=BytesIO(download.body),
            length=len(download.body),
            http_headers=StatusAndHeaders(status, headers, protocol="HTTP/1.1"),
            warc_headers_dict={
                ROLE: "discovery" if article_notes is None else "article",
                **(article_notes or {}),
            },
        )
        writer.write_record(record)

    def close(self) -> None:
        if self._file:
            self._file.close()
