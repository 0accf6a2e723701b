"""Finds the listed sites' pages in a WARC file."""

from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import datetime
from io import BytesIO
from pathlib import Path
from typing import BinaryIO, NamedTuple

from fastwarc.stream_io import ChunkedReader
from fastwarc.warc import ArchiveIterator, WarcRecord, WarcRecordType
from urllib3 import HTTPResponse
from urllib3.exceptions import DecodeError

from corpus.blacklist.sites import SiteList
from corpus.errors import NewssiftError
from corpus.rejections import Rejection
from corpus.utils.dates import parse_date
from corpus.utils.progress import Progress
from corpus.utils.urls import clean_url
from crawler.download.response import MAX_PAGE_BYTES, Download, is_cut_off, merge_headers, refusal
from crawler.warc.recorder import LISTED_DATE, ROLE, SOFTWARE, Notes


class ArchivedPage(NamedTuple):
    download: Download
    following: list[Download]
    site: str
    fetched_at: datetime | None
    notes: Notes


def listed_pages(
    path: Path, site_list: SiteList, skipped: Counter[str], progress: Progress | None
) -> Iterator[ArchivedPage]:
    """Counts the other responses in `skipped`, by reason."""
    count, size = 0, path.stat().st_size
    with path.open("rb") as file, path.open("rb") as second_reader:
        extras = _Extras(second_reader)
        try:
            for record in _records(file):
                count += 1
                role = record.headers.get(ROLE, "article")
                if (record.record_type == WarcRecordType.response and role == "article") or role == "notes":
                    page = _page(record, site_list, extras)
                    if isinstance(page, ArchivedPage):
                        yield page
                    elif page:
                        skipped[page] += 1
                    if progress:
                        progress(file.tell(), size)
        except OSError as error:  # FastWARC's word for bad data
            raise NewssiftError(
                f"{path.name} is damaged after record {count:,} ({error}). The pages before that are stored."
            ) from None
    if not count:
        raise NewssiftError(f"{path.name} is not a WARC file.")


def _records(file: BinaryIO) -> ArchiveIterator:
    return ArchiveIterator(file, parse_http=False, quirks_mode=True)


def _target(record: WarcRecord) -> str | None:
    return clean_url((record.headers.get("WARC-Target-URI") or "").strip("<>"))  # wget writes the brackets


def _page(record: WarcRecord, site_list: SiteList, extras: _Extras) -> ArchivedPage | str | None:
    """A listed site's page, or why the record is skipped."""
    url = _target(record)
    notes = extras.notes(url) or Notes(parse_date(record.headers.get(LISTED_DATE) or ""))
    if notes.is_refused != (record.record_type == WarcRecordType.metadata):  # the notes stand in for the page
        return None
    if not url or not (site := site_list.find(url)):
        return "not_listed"
    download = refusal(url) if notes.is_refused else _download(record, url)
    if isinstance(download, str):
        return download
    fetched_at = parse_date(record.headers.get("WARC-Date") or "")
    return ArchivedPage(download, extras.pages(notes.following), site.name, fetched_at, notes)


def _download(record: WarcRecord, url: str) -> Download | str:
    record.is_http = True  # whatever type it declares
    try:
        record.parse_http(auto_decode="none", max_header_len=MAX_PAGE_BYTES, quirks_mode=True)
    except OSError:
        return "no_page"
    if record.http_headers.status_code not in (200, 203):
        return "no_page"
    headers, sent = merge_headers(record.http_headers), record.reader.read(MAX_PAGE_BYTES + 1)
    if max(len(sent), len(body := _decoded(sent, headers))) > MAX_PAGE_BYTES:
        return Rejection.TOO_LARGE
    if record.headers.get("WARC-Truncated") or len(sent) < record.content_length or is_cut_off(body):
        return "truncated"
    return Download(url, 200, headers, body)


def _decoded(body: bytes, headers: dict[str, str]) -> bytes:
    """Some crawlers keep these headers on a decoded body. FastWARC's own decoding would stop there."""
    if "chunked" in headers.get("transfer-encoding", "").lower():
        with suppress(OSError):
            body = ChunkedReader(BytesIO(body)).read()
    if encoding := headers.get("content-encoding"):
        with suppress(DecodeError):
            response = HTTPResponse(BytesIO(body), {"content-encoding": encoding}, preload_content=False)
            return response.read(MAX_PAGE_BYTES + 1)
    return body


class _Extras:
    """The notes and later pages in one of the crawl's own files. They follow their article's first page."""

    def __init__(self, file: BinaryIO) -> None:
        self._file = file
        self._offsets: dict[tuple[str | None, str | None], int] = {}
        with suppress(OSError):
            records = _records(file)
            first = next(records, None)
            is_info = first and first.record_type == WarcRecordType.warcinfo
            for record in (
                records if first and is_info and SOFTWARE.encode() in first.reader.read(100) else ()
            ):
                if (role := record.headers.get(ROLE)) in ("notes", "following"):
                    self._offsets[role, _target(record)] = record.stream_pos

    def notes(self, url: str | None) -> Notes | None:
        with suppress(ValueError, KeyError, TypeError):  # of a record that is cut short
            if record := self._record("notes", url):
                return Notes.from_json(record.reader.read(MAX_PAGE_BYTES))
        return None

    def pages(self, urls: Iterable[str]) -> list[Download]:
        found = (_download(record, url) for url in urls if (record := self._record("following", url)))
        return [page for page in found if isinstance(page, Download)]

    def _record(self, role: str, url: str | None) -> WarcRecord | None:
        if (role, url) not in self._offsets:
            return None
        self._file.seek(self._offsets[role, url])
        if (record := next(_records(self._file), None)) is not None:
            record.freeze()  # so that it outlives its iterator
        return record
