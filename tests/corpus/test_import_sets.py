"""Importing NELA-GT's layouts, filled with made-up articles, and tables of URLs."""

import gzip
import json
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import add, made_up, rows, write_list

import newssift
from corpus.data_files import json_array
from corpus.data_files.reader import TableFile
from corpus.history.queue import Queue

SOURCES = {
    "thepaper": "paper.test",
    "bugle": "bugle.test",
    "halfway": "halfway.test",
    "unrated": "unrated.test",
}
LABELS = "source,label\nthepaper,0\nbugle,1\nhalfway,2\nunrated,-1\n"


def nela_rows(source):
    return [
        {
            "id": f"{source}--{n}",
            "date": "2021-03-05",
            "source": source,
            "title": article.title,
            "content": article.text.replace(". ", ". @ @ @ @ @ @ @ ", 1),
            "author": "",
            "url": article.url if n else f"http://feedproxy.google.com/~r/{source}/~3/x/",
            "published": "03/04/2021",
            "published_utc": 1614859200,
            "collection_utc": 1614945600,
        }
        for n, article in enumerate(made_up(SOURCES[source], count=2))
    ]


@pytest.fixture
def nela():
    Path("labels.csv").write_text(LABELS)
    Path("newsdata").mkdir()
    Path("newsdata/silent.json").write_text("[]")
    with closing(sqlite3.connect("nela.db")) as db, db:
        db.execute("CREATE TABLE tweet (id, article_id, embedded_tweet)")
        db.execute(f"CREATE TABLE newsdata ({', '.join(nela_rows('bugle')[0])})")
        for source in SOURCES:
            Path(f"newsdata/{source}.json").write_text(json.dumps(nela_rows(source)))
            db.executemany(
                f"INSERT INTO newsdata VALUES (?{',?' * 9})", [[*r.values()] for r in nela_rows(source)]
            )


def labels_by_site(workspace):
    return {row["site"]: row["label"] for row in rows(workspace)}


@pytest.mark.parametrize(
    "files", [["nela.db"], ["newsdata"], [f"newsdata/{name}.json" for name in (*SOURCES, "silent")]]
)
def test_nela_is_read_as_it_ships(nela, workspace, cli, files):
    said = cli("import", *files, "labels.csv").output
    assert (
        "4 new" in said and "mixed or unrated: 4" in said and "0 was read as reputable, and 1 as fake" in said
    )
    assert labels_by_site(workspace) == {"paper.test": "reputable", "bugle.test": "fake"}
    stored = rows(workspace, site="bugle.test")
    assert [row["text"] for row in stored] == [article.text for article in made_up("bugle.test", count=2)]
    assert {row["published_at"].isoformat() for row in stored} == {"2021-03-04T12:00:00+00:00"}
    assert "4 new, 4 already stored" in cli("import", *files, "--label", "none").output


@pytest.mark.parametrize(
    ("labels", "options"),
    [
        (LABELS.replace("label", "aggregated_label"), ()),
        (LABELS + "infowars,2.0\n", ()),
        (LABELS, ("--fake-value", "2")),
    ],
)
def test_some_editions_call_2_unreliable(nela, workspace, cli, labels, options):
    Path("labels.csv").write_text(labels)
    cli("import", "labels.csv", "nela.db", *options)
    assert labels_by_site(workspace) == {"paper.test": "reputable", "halfway.test": "fake"}


def test_a_source_without_urls_joins_the_listed_site_of_its_name(nela, workspace, cli):
    write_list(watch=["paper.test"])
    with closing(sqlite3.connect("nela.db")) as db, db:
        db.execute("ALTER TABLE newsdata DROP COLUMN url")
    cli("import", "nela.db", "labels.csv")
    assert labels_by_site(workspace) == {"paper.test": "reputable", "bugle": "fake"}


@pytest.mark.parametrize(
    ("name", "spoil", "message"),
    [
        ("nela.db", lambda content: content[:9000], "damaged or cut short"),
        ("nela.db", lambda content: content.replace(b"newsdata", b"somedata"), "no table called newsdata"),
        ("newsdata/bugle.json", lambda content: content[:-50], "item 2 is not valid JSON"),
        ("newsdata/bugle.json", lambda content: content[:-1], "cut short"),
        ("newsdata/bugle.json", lambda content: content * 2, "goes on after its array"),
        ("labels.csv", lambda content: content + b"Bugle,0\n", "has two labels"),
        ("labels.csv", lambda _: b"source,label\nnobody,0\n", "names none of the sources"),
    ],
)
def test_a_bad_file_is_named_and_nothing_is_stored(nela, workspace, cli, name, spoil, message):
    Path(name).write_bytes(spoil(Path(name).read_bytes()))
    result = cli("import", "newsdata", "nela.db", "labels.csv")
    assert result.exit_code == 1 and message in result.output and not rows(workspace)


def test_articles_and_labels_each_ask_for_the_other(nela, cli):
    assert "Name its labels.csv too" in cli("import", "nela.db").output
    assert "labels sources, and has no articles" in cli("import", "labels.csv").output


def test_another_set_s_numbers_are_not_guessed(workspace, cli):
    Path("articles.json").write_text(json.dumps([{"source": "Bugle", "text": "Words."}], indent=2))
    Path("labels.csv").write_text("source,label\nbugle,1\npaper,0\n")
    assert "sets differ" in cli("import", "articles.json", "labels.csv").output
    cli("import", "articles.json", "labels.csv", "--fake-value", "1")
    assert labels_by_site(workspace) == {"bugle": "fake"}


@given(
    st.lists(st.dictionaries(st.text("ab]", max_size=2), st.text('x,]}"\\é\n', max_size=40))),
    st.sampled_from([None, 2]),
)
def test_an_array_is_read_the_same_wherever_its_blocks_end(objects, indent):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(json_array, "BLOCK_CHARACTERS", 16)
        content = gzip.compress(json.dumps(objects, indent=indent).encode("utf-8-sig"))
        assert [row.raw for row in TableFile(content, ())] == objects


def queued(workspace):
    return {link.url: link.label for link in Queue(workspace.db, "a.test", None).unstored()}


@pytest.mark.parametrize(
    ("content", "labels"),
    [
        ("http://a.test/1\r\n\r\n# a comment\r\nhttp://a.test/2,3?utm_source=x\r\n", [None, None]),
        ("- http://a.test/1\n2. <http://a.test/2,3>\n", [None, None]),
        ("id;News URL;Label\n7;http://a.test/1;FAKE\n8;http://a.test/2,3;\n9;;real\n", ["fake", None]),
        (
            'url,text,fake\nhttp://a.test/1,,0\n"https://web.archive.org/web/2020/http://a.test/2,3",,1\n',
            ["reputable", "fake"],
        ),
        (
            '[{"link": "http://a.test/1"}, {"link": "http://a.test/2,3"}, {"link": "http://a.test/"}]',
            [None, None],
        ),
    ],
)
def test_a_table_without_texts_is_queued(workspace, cli, content, labels):
    Path("urls").write_text(content)
    assert "Queued 2 URLs" in cli("import", "urls").output
    assert queued(workspace) == dict(zip(["http://a.test/1", "http://a.test/2,3"], labels, strict=True))


def test_forgetting_a_file_drops_its_queued_urls(each_database, workspace, cli):
    for name in ("kept", "wrong"):
        Path(f"{name}.txt").write_text(f"https://{name}.test/news/the-harbour-wall\n")
        cli("import", f"{name}.txt")
    assert "Imported URLs that are not stored: 2." in cli("status").output
    assert "0 articles and 1 queued URL." in cli("forget", "--origin", "wrong.txt", "--yes").output
    assert newssift.status().queued_urls == 1


def test_a_stored_url_takes_its_label_at_once(each_database, workspace):
    (article,) = made_up("a.test")
    add(workspace, [article], requested_url=article.url)
    Path("urls.csv").write_text(
        f"url,label\n{article.url},fake\nhttp://a.test/1,fake\nhttps://a.test/1/,real\n"
    )
    report = newssift.import_files("urls.csv")
    assert (report.queued, report.duplicates, report.relabelled, report.conflicts) == (1, 1, 1, 1)
    assert labels_by_site(workspace) == {"a.test": "fake"} and [*queued(workspace).values()] == [None]


def test_labels_without_a_header_are_not_taken_for_part_of_a_url(workspace, cli):
    Path("urls.csv").write_text("http://a.test/1,fake\nhttp://a.test/2,real\n")
    assert "has no column called" in cli("import", "urls.csv").output and not queued(workspace)


@pytest.mark.parametrize("name", ["crawl", "check", "history"])
def test_a_file_s_name_does_not_pass_for_another_origin(workspace, cli, name):
    for content in ("text,label\nA made-up story.,fake\n", "http://a.test/1\n"):
        Path(name).write_text(content)
        cli("import", name)
    (link,) = Queue(workspace.db, "a.test", None).unstored()
    assert [row["origin"] for row in rows(workspace)] == [link.origin] == [f"./{name}"]
