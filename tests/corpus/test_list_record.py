import csv
import json
from datetime import timedelta
from pathlib import Path

import pytest
from support import add, made_up, write_list

import newssift
from corpus.db.connection import URL_VARIABLE
from corpus.errors import NewssiftError
from corpus.list_record import changes
from corpus.list_record.ratings import rater_of
from corpus.utils.dates import now
from corpus.workspace import Workspace
from newssift.web.app import create_app


def history(*sites):
    frame = newssift.site_history(sites).fillna("")
    return [(row.change, row.detail, row.made_by, row.note) for row in frame.itertuples()]


def imported(name, text, section="fake", **options):
    Path(name).write_text(text)
    return {(c.site, c.outcome): c.detail for c in newssift.import_sites(name, section, **options)}


def test_each_change_is_dated_with_its_note_and_its_maker(each_database, monkeypatch, cli):
    write_list(fake=["{site: a.test, note: hoaxes}", "same.test"])
    Workspace().db.close()
    later = now() + timedelta(days=3)
    monkeypatch.setattr(changes, "now", lambda: later)
    write_list(watch=['{site: a.test, note: "new\\0 owner"}'], fake=["same.test  # a comment"])
    newssift.add_sites("b.test", note="spam")  # which first takes up the editor's change
    newssift.add_sites("b.test", crawl=False)
    newssift.remove_sites("b.test", note="gone")
    assert history("https://www.a.test/story") == [
        ("listed", "under fake when the record began", "", "hoaxes"),
        ("moved", "from fake to watch", "editor", "new owner"),
    ]
    assert history("b.test") == [
        ("added", "to fake", "command", "spam"),
        ("amended", "its crawling", "command", "spam"),
        ("removed", "from fake: gone", "command", "spam"),
    ]
    assert [each[0] for each in history("same.test")] == ["listed"]
    assert [f"{day:%F}" == f"{later:%F}" for day in newssift.site_history().changed_at] == [False] * 2 + [
        True
    ] * 4
    assert "from fake to watch" in cli("blacklist", "history").output


def test_a_refused_edit_or_a_dry_run_leaves_no_record():
    newssift.add_sites("a.test")
    with pytest.raises(NewssiftError):
        newssift.add_sites(["b.test", "a.test"], "watch")
    imported("hosts.txt", "b.test\n", dry_run=True)
    assert history("b.test") == []


def test_an_edit_without_the_corpus_is_dated_later(folder, monkeypatch, caplog):
    newssift.add_sites("a.test")
    monkeypatch.setenv(URL_VARIABLE, f"sqlite:///{folder}/absent/corpus.db")
    newssift.add_sites("b.test")
    assert "will be dated when the corpus is next opened" in caplog.text
    monkeypatch.delenv(URL_VARIABLE)
    assert history("b.test") == [("added", "to fake", "editor", "")]


def test_a_database_that_was_only_opened_can_be_copied_into(folder):
    newssift.add_sites("a.test", note="spam")
    Workspace(database=folder / "other.db").db.close()
    newssift.copy("other.db")
    moved = newssift.site_history(workspace=Workspace(database=folder / "other.db"))
    assert list(moved.change) == ["added"]


def test_every_rater_s_opinion_is_kept_even_against_the_label(trained, cli):
    imported("tags.csv", "domain,type\nwww.fake0.test,Conspiracy\nb.test,fake\n")
    imported("scores.csv", "domain,score\nfake0.test,0.90\nb.test,0.1\n", where="score<0.2")
    imported("block.hosts", "0.0.0.0 fake0.test\n", rater="A Blocker")
    [row] = map(json.loads, cli("vet", "fake0.test", "--format", "jsonl").output.splitlines())
    assert [(each["rater"], each["rating"]) for each in row["ratings"]] == [
        ("tags.csv", "type conspiracy"),
        ("scores.csv", "score 0.9"),
        ("A Blocker", "listed"),
    ]
    said = cli("vet", "fake0.test").output
    assert f"{now():%F}: listed under fake" in said and "scores.csv: score 0.9 (imported" in said


def test_a_newer_edition_reports_what_its_rater_did(each_database, cli):
    first = "domain,score\na.test,0.1\nb.test,0.1\nc.test,0.1\ngood.test,0.9\n"
    assert len(imported("scores-2025.csv", first, where="score<0.2")) == 3
    assert imported("scores-2025.csv", first, "reputable", where="score>0.8").keys() == {
        ("good.test", "added")
    }
    second = "domain;score\na.test;0,10\nb.test;0,7\nd.test;0,1\ngood.test;0,9\n"
    expected = {
        ("a.test", "unchanged"),
        ("d.test", "added"),
        ("d.test", "rater added"),
        ("b.test", "rater changed"),
        ("c.test", "rater dropped"),
    }
    report = imported("Scores_2026-03-14.csv", second, where="score<0.2", dry_run=True)
    assert report.keys() == expected
    assert report["b.test", "rater changed"] == (
        "scores.csv said “score 0.1”, and now “score 0.7”. Here it is under fake."
    )
    said = cli("blacklist", "import", "Scores_2026-03-14.csv", "--as", "fake", "--where", "score<0.2").output
    assert "the rater added 1, dropped 1 and changed 1" in said
    assert [each[0] for each in history("c.test")] == ["added", "rated", "withdrawn"]
    assert "c.test" in newssift.read_list().sites
    assert {outcome for _, outcome in imported("scores.csv", second, where="score<0.2")} == {"unchanged"}


@pytest.mark.parametrize(
    ("source", "rater"),
    [
        ("Iffy (1).csv", "iffy.csv"),
        ("20260314_iffy-v2.1.csv", "iffy.csv"),
        ("cred1.csv", "cred1.csv"),
        ("2026.csv", "2026.csv"),
        ("news2020.test/2026/hosts", "news2020.test/hosts"),
    ],
)
def test_editions_share_a_rater(source, rater):
    assert rater_of(source) == rater


def test_a_list_is_imported_from_its_url(web, cli):
    web.serve("http://rater.test/lists/hosts?key=s3cret", "0.0.0.0 a.test\n")
    web.serve("http://rater.test/page", "<!DOCTYPE html><html><body>\nb.test\nc.test\nd.test\n</body></html>")
    assert (
        "1 added"
        in cli("blacklist", "import", "http://rater.test/lists/hosts?key=s3cret", "--as", "fake").output
    )
    for path, cause in (("page", "is a web page"), ("absent?key=s3cret", "it no longer exists")):
        result = cli("blacklist", "import", f"http://rater.test/{path}", "--as", "fake")
        assert result.exit_code == 1 and cause in result.output and "s3cret" not in result.output
    assert history("a.test", "b.test") == [
        ("added", "to fake", "command", "from hosts"),
        ("rated", "listed", "rater.test/lists/hosts", ""),
    ]


@pytest.mark.parametrize(
    ("form", "rules"),
    [
        ("hosts", "0.0.0.0 a.test|0.0.0.0 www.a.test|0.0.0.0 m.b.test"),
        ("adblock", "[Adblock Plus 2.0]|¦¦a.test^|¦¦m.b.test^|¦¦paper.test/ads%2A^|@@¦¦good.a.test^"),
        (
            "ublacklist",
            "*://*.a.test/*|*://*.m.b.test/*|*://*.paper.test/ads%2A|*://*.paper.test/ads%2A/*"
            "|@*://*.good.a.test/*",
        ),
        (
            "csv",
            '"site","label","listed_since"|"a.test","fake","DAY"|"m.b.test","fake","DAY"'
            '|"paper.test/ads*","fake","DAY"',
        ),
    ],
)
def test_an_export_has_the_fake_sites_and_nothing_private(form, rules, cli, folder):
    secretive = "{site: 'a.test/?k=s3cret', note: s3cret, also: [m.b.test], feeds: [f.test/s3cret]}"
    write_list(
        fake=[secretive, "{site: paper.test/ads*, only: true}", "10.0.0.7", "s3cret.corp"],
        reputable=["paper.test", "good.a.test"],
        watch=["s3cret.test"],
    )
    result = cli("blacklist", "export", "--format", form)
    lines = [line for line in result.stdout.splitlines() if line[0] not in "#!"]
    assert lines == [each.replace("¦", "|").replace("DAY", f"{now():%F}") for each in rules.split("|")]
    assert "s3cret" not in result.stdout and "Left out 10.0.0.7 and 1 more" in result.stderr
    assert cli("blacklist", "export", "out.txt", "--format", form).exit_code == 0
    assert (folder / "out.txt").read_text().splitlines() == result.stdout.splitlines()
    assert "part of the workspace" in cli("blacklist", "export", "blacklist.yaml").output


def test_a_release_has_its_sites_with_their_ratings_and_nothing_checked(workspace, folder):
    imported("tags.csv", "domain,type\na.test,fake\nread.test,satire\n")
    imported("x.txt", "a.test\n", rater="sheets.test/s3cret/ratings")
    workspace.refresh()
    add(workspace, made_up("a.test", count=2))
    add(workspace, made_up("read.test"), origin="check")
    newssift.release("out")
    [row] = csv.DictReader((folder / "out/sites.csv").read_text("utf-8-sig").splitlines())
    assert (row["site"], row["label"], row["articles"]) == ("a.test", "fake", "2")
    assert row["listed_since"] == f"{now():%F}" and (folder / f"out/{row['split']}.jsonl").read_text()
    assert {r["rater"]: r["rating"] for r in json.loads(row["ratings"])} == {
        "tags.csv": "type fake",
        "ratings": "listed",
    }
    everything = "".join(path.read_text() for path in (folder / "out").iterdir())
    assert not any(private in everything for private in ("read.test", "s3cret", "decided_by"))


def test_the_site_s_page_shows_the_record_and_adds_to_it(workspace):
    imported("tags.csv", "domain,type\na.test,fake\n")
    client = create_app(workspace).test_client()
    for section, note in (("watch", "<b>sold</b>"), ("unlisted", "closed")):
        form = {"section": section, "note": note}
        page = client.post(
            "/site?name=a.test", data=form, headers={"Origin": "http://localhost"}, follow_redirects=True
        )
    assert ("removed", "from watch: closed", "web page", "from tags.csv (type fake); <b>sold</b>") in history(
        "a.test"
    )
    assert all(part in page.text for part in ("from fake to watch", "&lt;b&gt;sold", "tags.csv</b>"))
