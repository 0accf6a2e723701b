"""WARC files: the crawl writes them, and `import` rebuilds articles from them."""

import gzip
from dataclasses import replace
from datetime import UTC, datetime
from io import BytesIO

import pytest
from made_up_pages import publish_awkwardly
from support import crawl, rows, write_list
from warcio import ArchiveIterator, StatusAndHeaders, WARCWriter

import newssift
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


def test_another_kind_of_file_is_refused(folder, cli):
    (folder / "notes.warc").write_text("Not an archive.\n" * 9)
    result = cli("import", "notes.warc")
    assert result.exit_code == 1 and "not a WARC file" in result.output
