"""WARC files: the crawl writes them, and `import` rebuilds articles from them."""

import gzip
import zlib
from dataclasses import replace
from datetime import UTC, datetime
from io import BytesIO

import brotli
import pytest
from made_up_pages import publish_awkwardly
from support import crawl, rows, write_list
from urllib3.response import zstd
from warcio import ArchiveIterator, StatusAndHeaders, WARCWriter

import newssift
from corpus.crawl_state.reservations import Signals, save_signals
from corpus.workspace import Workspace
from newssift.demo import site_pages
from newssift.demo.articles import make_articles

ARTICLES = make_articles("a.test", "fake", 6)


def warc(served, packed=True, date="2024-02-03T04:05:06Z"):
    """As other crawlers write them: with the bytes that were on the wire."""
    file = BytesIO()
    writer = WARCWriter(file, gzip=packed)
    for url, article in served:
        headers = StatusAndHeaders("200 OK", [("Content-Encoding", "gzip")], protocol="HTTP/1.1")
        body = BytesIO(gzip.compress(site_pages.article_page(article).encode()))
        fields = {"WARC-Date": date}
        writer.write_record(
            writer.create_warc_record(url, "response", body, http_headers=headers, warc_headers_dict=fields)
        )
    return file.getvalue()


def on(site, articles):
    return [(f"https://{site}{article.path}", article) for article in articles]


def test_a_crawl_s_archive_rebuilds_the_same_articles(web, workspace, folder, cli):
    site_pages.publish(web, "http://a.test", ARTICLES)
    undated = replace(ARTICLES[0], published_at=datetime(9999, 1, 1, tzinfo=UTC))
    web.serve(f"http://a.test{undated.path}", site_pages.article_page(undated))
    workspace.list_path.write_text("fake: [a.test]\nsettings: {warc_folder: raw}")
    crawl()
    (archive,) = (folder / "raw").iterdir()
    with archive.open("rb") as file:
        assert (
            sum(record.rec_type == "response" for record in ArchiveIterator(file, check_digests="raise")) > 6
        )
    rebuilt = Workspace(folder, folder / "rebuilt.db")
    newssift.import_files(archive, workspace=rebuilt)

    def content(of):
        return sorted((r["url"], r["site"], r["title"], r["text"], r["published_at"]) for r in rows(of))

    assert content(rebuilt) == content(workspace) and len(content(rebuilt)) == 6


@pytest.mark.crawl
def test_an_archive_keeps_what_the_crawl_knew_beside_each_page(web, workspace, folder):
    publish_awkwardly(web, "http://a.test", ARTICLES)
    workspace.list_path.write_text("fake: [a.test]\nsettings: {warc_folder: raw}")
    with (folder / "no_delay.py").open("a") as settings:
        settings.write("from crawler.warc import recorder\nrecorder.FILE_BYTES = 9000\n")
    crawl()
    archives = sorted((folder / "raw").iterdir())
    rebuilt = Workspace(folder, folder / "rebuilt.db")
    newssift.import_files(*archives, workspace=rebuilt)

    def content(of):
        return sorted((r["text"], r["url"], r["title"], r["authors"], r["published_at"]) for r in rows(of))

    assert len(archives) == 2 and content(rebuilt) == content(workspace)
    assert [row[0] for row in content(rebuilt)] == sorted(article.text for article in ARTICLES)


def test_only_listed_sites_are_kept_and_only_once(workspace, folder, cli):
    write_list(fake=["a.test"])
    (folder / "news.warc.gz").write_bytes(warc(on("www.a.test", ARTICLES[:3]) + on("b.test", ARTICLES[3:])))
    for _ in range(2):
        assert cli("import", "news.warc.gz").exit_code == 0
    found = [(row["site"], row["label"], row["origin"], row["fetched_at"].year) for row in rows(workspace)]
    assert found == [("a.test", "fake", "news.warc.gz", 2024)] * 3


def test_an_older_archive_does_not_undo_a_later_text(workspace, folder, cli):
    write_list(fake=["a.test"])
    edited = replace(ARTICLES[0], text=f"An editor has since added this first line.\n{ARTICLES[0].text}")
    (folder / "new.warc").write_bytes(warc(on("a.test", [edited]), packed=False, date="2024-06-01T00:00:00Z"))
    (folder / "old.warc").write_bytes(warc(on("a.test", ARTICLES[:1]), packed=False))
    cli("import", "new.warc", "old.warc")
    assert [row["text"] for row in rows(workspace)] == [edited.text]


@pytest.mark.parametrize("packed", [True, False])
@pytest.mark.parametrize("kept_bytes", [30, 200, 600])
def test_a_truncated_archive_gives_its_whole_records(packed, kept_bytes, workspace, folder, cli):
    write_list(fake=["a.test"])
    path = folder / ("cut.warc.gz" if packed else "cut.warc")
    path.write_bytes(
        warc(on("a.test", ARTICLES[:2]), packed) + warc(on("a.test", ARTICLES[2:3]), packed)[:kept_bytes]
    )
    assert cli("import", path).exit_code == 0
    assert [row["text"] for row in rows(workspace)] == [article.text for article in ARTICLES[:2]]


def raw_record(url, headers, body):
    content = f"HTTP/1.1 200 OK\r\n{headers}\r\n\r\n".encode() + body
    head = f"WARC/1.0\r\nWARC-Type: response\r\nWARC-Target-URI: <{url}>\r\nContent-Length: {len(content)}"
    return gzip.compress(f"{head}\r\n\r\n".encode() + content + b"\r\n\r\n")


def chunked(body):
    return b"".join(b"%x\r\n%b\r\n" % (len(part), part) for part in (body[:99], body[99:], b""))


def test_bodies_are_read_in_every_coding_and_whatever_their_headers_claim(workspace, folder, cli):
    codings = [
        ("Content-Encoding: br", brotli.compress),
        ("Content-Encoding: zstd", zstd.compress),
        ("Content-Encoding: gzip\r\nTransfer-Encoding: chunked", bytes),  # decoded by the crawler
        ("Content-Encoding: X-GZIP", gzip.compress),
        ("Content-Encoding: deflate", lambda body: zlib.compress(body, wbits=-15)),
        ("Content-Encoding: UTF-8", bytes),
        ("Content-Encoding: br\r\nTransfer-Encoding: Chunked", lambda body: chunked(brotli.compress(body))),
    ]
    articles = make_articles("a.test", "fake", len(codings))
    records = [
        raw_record(url, headers, encode(site_pages.article_page(article).encode()))
        for (url, article), (headers, encode) in zip(on("a.test", articles), codings, strict=True)
    ]
    bomb = raw_record("https://a.test/bomb", "Content-Encoding: br", brotli.compress(b" " * 10**8, quality=1))
    write_list(fake=["a.test"])
    (folder / "wget.warc.gz").write_bytes(b"".join([bomb, *records]))
    assert newssift.import_files("wget.warc.gz").skipped == {"too_large": 1}
    assert [row["text"] for row in rows(workspace)] == [article.text for article in articles]


def test_an_archive_that_was_gzipped_as_a_whole_is_read(workspace, folder):
    write_list(fake=["a.test"])
    (folder / "whole.warc.gz").write_bytes(gzip.compress(warc(on("a.test", ARTICLES), packed=False)))
    assert newssift.import_files("whole.warc.gz").new == len(ARTICLES)


def test_damage_is_named_and_what_came_before_is_kept(workspace, folder, cli):
    write_list(fake=["a.test"])
    parts = warc(on("a.test", ARTICLES[:2])), b"\x1f\x8b" + bytes(99), warc(on("a.test", ARTICLES[2:]))
    (folder / "bad.warc.gz").write_bytes(b"".join(parts))
    result = cli("import", "bad.warc.gz")
    assert result.exit_code == 1 and "damaged after record 2" in result.output
    assert len(rows(workspace)) == 2


def test_a_site_s_known_reservation_covers_its_archived_pages(workspace, folder):
    write_list(fake=["a.test"])
    with workspace.db.write() as connection:
        save_signals(connection, "https://a.test", Signals(tdmrep='[["/", true]]'))
    (folder / "news.warc.gz").write_bytes(warc(on("a.test", ARTICLES[:2])))
    newssift.import_files("news.warc.gz")
    assert [row["opted_out"] for row in rows(workspace)] == [True, True]


def test_another_kind_of_file_is_refused(folder, cli):
    (folder / "notes.warc").write_text("Not an archive.\n" * 9)
    result = cli("import", "notes.warc")
    assert result.exit_code == 1 and "not a WARC file" in result.output
