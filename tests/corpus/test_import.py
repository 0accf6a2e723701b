import gzip
import io
import json
from collections import Counter
from datetime import UTC, date, datetime
from pathlib import Path

import pandas
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import add, made_up, rows, write_list
from warcio import StatusAndHeaders, WARCWriter

import newssift
from corpus.blacklist.sites import SiteList
from corpus.data_files.importer.columns import KNOWN_COLUMNS
from corpus.data_files.importer.dates import DateColumn
from corpus.data_files.importer.rows import ImportOptions, LabelledRows
from corpus.data_files.reader import TableFile
from corpus.errors import NewssiftError
from newssift.demo.articles import make_articles
from newssift.demo.site_pages import article_page

A, B, C = (article.text for article in made_up("any.test", count=3))


def saved(name="set.jsonl", **columns):
    """A file with these columns, and a different text in each row unless they give one."""
    length = len(next(iter(columns.values())))
    frame = pandas.DataFrame({"text": [f"Story number {n}." for n in range(length)]} | columns, dtype=object)
    if name.endswith(".csv"):
        frame.to_csv(name)  # with its unnamed index column
    else:
        frame.to_json(name, orient="records", lines=True)
    return Path(name)


def column(workspace, name):
    return [row[name] for row in rows(workspace)]


def test_a_row_becomes_an_article_once(each_database, workspace, cli):
    row = {
        "Headline": " A\x00 title\n",
        "Content": "First\x1b line.\r\n\r\n" + A,
        "label": "FAKE",
        "link": "https://www.spam.test/story?utm_source=x",
        "date": "December 31, 2017 ",
        "authors": ["Ann", "Bo"],
    }
    Path("set.jsonl.gz").write_bytes(gzip.compress(json.dumps(row).encode()))
    assert cli("import", "set.jsonl.gz").output == "1 new, 0 already stored, 0 skipped.\n"
    assert cli("import", "set.jsonl.gz").output == "0 new, 1 already stored, 0 skipped.\n"
    (stored,) = rows(workspace)
    assert (
        stored.items()
        >= {
            "title": "A title",
            "text": "First line.\n" + A,
            "url": "https://www.spam.test/story",
            "site": "spam.test",
            "authors": "Ann; Bo",
            "language": "en",
            "published_at": datetime(2017, 12, 31, tzinfo=UTC),
            "label": "fake",
            "label_source": "import",
            "origin": "set.jsonl.gz",
        }.items()
    )


@pytest.mark.parametrize(
    ("columns", "options"),
    [
        ({"label": ["FAKE", "REAL"]}, []),
        ({"label": ["fake", "true"]}, []),
        ({"class": ["unreliable", "Reliable "]}, []),
        ({"fake": [1, 0]}, []),
        ({"Is Fake": [True, False]}, []),
        ({"real": ["0.0", "1.0"]}, []),
        ({"label": [1, 0]}, ["--fake-value", "1"]),
        ({"label": [0.0, 1.0]}, ["--fake-value", "0"]),
        ({"label": [-1, 1]}, ["--reputable-value", "1"]),
        ({"label": ["spam", "ham"]}, ["--fake-value", "SPAM"]),
    ],
)
@pytest.mark.parametrize("name", ["set.csv", "set.jsonl"])
def test_labels_are_read_as_the_well_known_sets_give_them(workspace, cli, name, columns, options):
    assert cli("import", saved(name, **columns), *options).exit_code == 0
    assert column(workspace, "label") == ["fake", "reputable"]


@pytest.mark.parametrize(
    ("columns", "options", "cause"),
    [
        ({"label": [0, 1]}, [], "line 2: sets differ on what '0' means"),
        ({"label": [True, False]}, [], "--fake-value"),
        ({"label": ["fake", 1]}, [], "--fake-value"),
        ({"label": [0, 1, 2]}, ["--fake-value", "1"], "--reputable-value"),
        ({"label": [0, 1]}, ["--fake-value", "7"], "holds '0', '1'"),
        ({"label": [0, 0]}, ["--fake-value", "one"], "holds '0'"),
        ({"fake": [0, 1]}, ["--fake-value", "0"], "cannot mean fake"),
        ({"title": ["a"]}, [], "--label fake"),
        ({"label": ["fake"], "date": ["3/4/2020"]}, [], "3/4/2020 (line 2) could have the day or the month"),
        ({"label": ["fake"] * 3, "date": ["3/4/20", "13/4/20", "4/13/20"]}, [], "has both orders"),
    ],
)
def test_nothing_is_guessed_and_a_refusal_stores_nothing(workspace, cli, columns, options, cause):
    result = cli("import", saved(label=["fake"]), saved("set.csv", **columns), *options)
    assert result.exit_code == 1 and cause in result.output
    assert not rows(workspace)


def test_a_file_without_text_names_its_columns(cli):
    Path("set.csv").write_text("id,site,title\n1,a.test,Only a title\n")
    assert "Its columns are id, site, title" in cli("import", "set.csv", "--label", "fake").output


@pytest.mark.parametrize(
    ("dates", "order", "first"),
    [
        (["3/4/2020", "13/4/2020"], None, date(2020, 4, 3)),
        (["3/4/20 1:00 PM", "4/13/20"], None, date(2020, 3, 4)),
        (["03-04-2020"], "mdy", date(2020, 3, 4)),
        (["03.04.20"], None, date(2020, 4, 3)),
        (["19-Feb-18"], None, date(2018, 2, 19)),
        ([43100], None, date(2017, 12, 31)),
        ([1514678400000], None, date(2017, 12, 31)),
    ],
)
def test_the_whole_file_settles_how_dates_are_read(workspace, dates, order, first):
    newssift.import_files(saved("set.csv", date=dates), label="fake", date_order=order, workspace=workspace)
    assert column(workspace, "published_at")[0].date() == first


@given(st.dates(date(1970, 1, 1), date(2068, 1, 1)), st.sampled_from(["%d/%m/%Y", "%m/%d/%y", "%m.%d.%Y"]))
def test_one_clear_date_settles_any_other(day, form):
    dates = DateColumn()
    for each in (day, date(2020, 1, 31)):
        dates.note(each.strftime(form), 1)
    dates.settle("set.csv")
    assert dates.read(day.strftime(form)).date() == day


def test_sites_are_named_as_the_list_names_them(workspace):
    write_list(reputable=["paper.test"], fake=["{site: paper.test/ads, only: true}"])
    places = [
        ("https://world.paper.test/a", None, "https://world.paper.test/a", "paper.test"),
        ("paper.test/ads/b", "paper.test", "https://paper.test/ads/b", "paper.test/ads"),
        ("http://www.other.test/", None, None, "other.test"),
        ("https://web.archive.org/web/2017/http://gone.test/c", None, "http://gone.test/c", "gone.test"),
        ("N/A", "WWW.Paper.test", None, "paper.test"),
        (None, "The Daily", None, "the daily"),
        ("javascript:alert(1)", None, None, None),
    ]
    newssift.import_files(saved(url=[p[0] for p in places], domain=[p[1] for p in places]), label="none")
    assert [(row["url"], row["site"]) for row in rows(workspace)] == [place[2:] for place in places]


def test_skipped_rows_are_counted_by_reason(workspace, cli):
    path = saved(
        text=[A, " ", B, C, "x" * 1_000_001],
        label=["fake", "fake", None, "satire", "fake"],
        date=["soon", *[None] * 4],
    )
    path.write_text(path.read_text() + '{"text": "cut sho')
    report = newssift.import_files(path, workspace=workspace)
    assert (report.new, report.unreadable_dates) == (1, 1)
    assert report.skipped == Counter(
        ["no text", "no label", "unknown label", "longer than 1,000,000 characters", "not a JSON object"]
    )
    result = cli("import", saved(text=[""], label=["fake"]))
    assert result.exit_code == 1 and "Skipped, no text: 1" in result.output


def test_another_label_corrects_imported_and_crawled_articles(each_database, workspace):
    (crawled,) = made_up("watched.test")
    add(workspace, [crawled])
    path = saved(text=["An edited " + crawled.text, A], url=[crawled.url, None])
    newssift.import_files(path, label="fake", workspace=workspace)
    report = newssift.import_files(path, label="reputable", workspace=workspace)
    assert (report.new, report.relabelled) == (0, 2)
    assert column(workspace, "label") == ["reputable"] * 2
    assert column(workspace, "origin") == ["crawl", "set.jsonl"]


def test_the_list_outranks_an_import_and_the_report_says_so(workspace):
    write_list(fake=["spam.test"])
    assert newssift.import_files(saved(site=["spam.test"], label=["real"])).overruled == 1
    assert column(workspace, "label") == ["fake"]


def test_a_text_under_both_labels_takes_neither_however_often_it_is_imported(each_database, workspace):
    files = saved("a.csv", text=[A, B], label=["fake"] * 2), saved("b.csv", text=[A], label=["real"])
    for _ in range(2):
        report = newssift.import_files(*files, workspace=workspace)
        assert (report.conflicts, report.relabelled) == (1, 0)
        assert column(workspace, "label") == [None, "fake"]


def test_rows_that_share_a_url_are_not_added_by_a_second_import(workspace):
    path = saved(text=[A, A + " Updated.", B], url=["https://a.test/story"] * 3, label=["fake"] * 3)
    assert [newssift.import_files(path, workspace=workspace).new for _ in range(2)] == [2, 0]


def test_a_frame_imports_like_a_file(workspace):
    published = pandas.to_datetime(["2020-05-01 12:00+02:00", None])
    frame = pandas.DataFrame({"Text": [A, B], "title": ["T", None], "fake": [1, 0], "date": published})
    newssift.import_files(frame, origin="notebook", workspace=workspace)
    assert [(r["title"], r["label"], r["published_at"], r["origin"]) for r in rows(workspace)] == [
        ("T", "fake", datetime(2020, 5, 1, 10, tzinfo=UTC), "notebook"),
        ("", "reputable", None, "notebook"),
    ]
    with pytest.raises(NewssiftError, match="fake, reputable or none"):
        newssift.import_files(frame, label="true", workspace=workspace)


def test_articles_are_scored_as_they_arrive(trained):
    texts = [made_up("new.test", style)[0].text for style in ("fake", "reputable")]
    newssift.import_files(saved(text=texts), label="none", workspace=trained)
    fake, reputable = rows(trained, origin="set.jsonl")
    assert fake["fake_probability"] > 0.5 > reputable["fake_probability"]


def test_a_file_can_be_read_without_storing_it(folder):
    table = TableFile(saved(text=[A, B], label=["real", ""]), KNOWN_COLUMNS)
    labelled = LabelledRows(table, SiteList(), ImportOptions())
    assert [(article.text, label) for article, label in labelled] == [(A, "reputable")]
    assert labelled.skipped == {"no label": 1}
    assert not (folder / "corpus.db").exists()


def test_a_web_archive_goes_through_the_crawls_extraction(workspace, cli):
    write_list(fake=["spam.test"])
    with Path("pages.warc.gz").open("wb") as file:
        writer = WARCWriter(file)
        for site in ("spam.test", "unlisted.test"):
            (article,) = make_articles(site, "fake", 1, 0)
            headers = StatusAndHeaders("200 OK", [("Content-Type", "text/html")], protocol="HTTP/1.1")
            page = io.BytesIO(article_page(article).encode())
            url = f"http://{site}{article.path}"
            writer.write_record(writer.create_warc_record(url, "response", page, http_headers=headers))
    assert cli("import", "pages.warc.gz").output.startswith("1 new, 0 already stored, 1 skipped.")
    assert column(workspace, "site") == ["spam.test"]


def test_an_export_imported_again_leaves_no_label_behind(workspace, cli):
    write_list(fake=["a.test"])
    add(workspace, made_up("a.test", count=2))
    cli("export", "all.jsonl")
    cli("import", "all.jsonl")
    cli("blacklist", "add", "a.test", "--as", "watch", "--move")
    workspace.refresh()
    assert [row["label"] for row in rows(workspace)] == [None, None]


def test_an_imported_label_can_be_withdrawn(workspace, cli):
    add(workspace, made_up("a.test"))
    cli("export", "all.jsonl")
    for label in ("fake", "none"):
        cli("import", "all.jsonl", "--label", label)
        assert [row["label"] or "none" for row in rows(workspace)] == [label]
