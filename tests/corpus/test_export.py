import json
import subprocess
from collections import Counter
from dataclasses import replace
from itertools import combinations
from pathlib import Path

import pandas
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import TRAINING_LIST, add, add_training_articles, made_up, rows, write_list

import newssift
from corpus.data_files import export
from corpus.data_files.release.splits import SHARES, divide
from corpus.errors import NewssiftError


@pytest.fixture
def stocked(workspace):
    write_list(fake=["spam.test"], watch=["new.test"])
    workspace.refresh()
    formula, reserved = made_up("spam.test", "fake", 2)
    formula.title, formula.authors, reserved.opted_out = '=HYPERLINK("x") café', "Ann; Bo", True
    add(workspace, [formula, reserved, *made_up("new.test")])
    return workspace


def lines(path):
    return [json.loads(line) for line in Path(path).read_text().splitlines()]


@pytest.mark.parametrize("name", ["out.csv", "out.jsonl", "out.parquet", "out.csv.gz"])
def test_an_export_imports_again(each_database, stocked, name, monkeypatch):
    monkeypatch.setattr(export, "BATCH_ROWS", 2)
    kept = ("url", "site", "label", "title", "authors", "text", "language", "published_at", "opted_out")
    before = [[row[column] for column in kept] for row in rows(stocked)]
    assert newssift.export(name, with_opted_out=True, workspace=stocked) == (3, 0)
    newssift.forget(origin="crawl", workspace=stocked)
    assert newssift.import_files(name, workspace=stocked).new == 3
    assert [[row[column] for column in kept] for row in rows(stocked)] == before


def test_opted_out_text_is_withheld_by_default(stocked, cli):
    result = cli("export", "--label", "fake")
    assert [bool(json.loads(line)["text"]) for line in result.stdout.splitlines()] == [True, False]
    assert "Withheld the text of 1 article" in result.stderr
    assert "text" not in json.loads(cli("export", "--no-text", "--words", "cafe").stdout)


def test_a_saved_csv_opens_safely_in_a_spreadsheet(stocked, cli):
    cli("export", "out.csv")
    assert Path("out.csv").read_bytes().startswith(b"\xef\xbb\xbf")
    assert pandas.read_csv("out.csv").title[0] == '\'=HYPERLINK("x") café'


def test_parquet_has_its_types_even_without_rows(stocked):
    newssift.export("out.parquet", site="absent.test", workspace=stocked)
    types = pandas.read_parquet("out.parquet").dtypes
    assert [types[name].kind for name in ("id", "fake_probability", "scored_at", "opted_out")] == list("ifMb")


def test_a_failed_export_leaves_the_old_file(stocked, cli, folder):
    Path("out.csv").write_text("old")
    assert cli("export", "out.csv", "--words", "***").exit_code == 1
    assert Path("out.csv").read_text() == "old" and not list(folder.glob("out.csv?*"))
    assert "part of the workspace" in cli("export", "corpus.db", "--format", "csv").output
    assert "--format" in cli("export", "out.xlsx").output


@pytest.fixture
def research(workspace):
    workspace.list_path.write_text(TRAINING_LIST)
    workspace.refresh()
    add_training_articles(workspace, per_site=5)
    (wire,) = made_up("wire.test")
    add(workspace, [replace(wire, site=f"paper{n}.test", url=None) for n in range(4)])
    add(workspace, [replace(made_up("x.test")[0], site=None, url=None)], "set.csv", import_label="fake")
    add(workspace, [replace(made_up("fake0.test", first=9)[0], opted_out=True), *made_up("watched.test")])
    add(workspace, made_up("private.test"), "check")
    return workspace


def test_a_release_has_splits_that_share_no_site_and_no_story(each_database, research, cli):
    said = cli("export", "v1", "--release").output
    splits = [lines(f"v1/{name}.jsonl") for name in SHARES]
    assert all({row["label"] for row in split} == {"fake", "reputable"} for split in splits)
    for one, other in combinations(splits, 2):
        for column in ("site", "story_id"):
            assert not {row[column] for row in one} & {row[column] for row in other}
    unsplit = lines("v1/unsplit.jsonl")
    reasons = Counter(row["why_unsplit"] for row in unsplit)
    assert reasons == {"story in another split": 3, "no site": 1, "no label": 1, "opted out": 1}
    assert [row["text"] for row in unsplit if row["opted_out"]] == [None]
    assert sum(map(len, splits)) + len(unsplit) == len(rows(research)) - 1
    for told in (said, Path("v1/README.md").read_text()):
        assert "a near-copy is in another split: 3" in told and "`newssift check`: 1" in told
    assert Path("v1/blacklist.yaml").read_text() == TRAINING_LIST


def test_a_release_withholds_the_contact_address(research):
    research.list_path.write_text(TRAINING_LIST + "settings:\n  contact: 'me@company.test'\n")
    newssift.release("v1")
    assert Path("v1/blacklist.yaml").read_text() == TRAINING_LIST + "settings:\n  contact: 'withheld'\n"


@pytest.mark.parametrize(
    "command", [["digest", "-o"], ["check", "urls.txt", "-o"], ["export", "--format=csv"]]
)
def test_no_output_replaces_the_list_or_the_corpus(stocked, cli, command):
    Path("urls.txt").write_text("http://spam.test/a\n")
    for name in ("blacklist.yaml", "corpus.db"):
        assert "part of the workspace" in cli(*command, name).output


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="only Linux has a device that is always full")
def test_a_full_disk_is_reported_with_the_file_s_name(stocked, cli):
    assert "Cannot write /dev/full: No space left" in cli("export", "/dev/full", "--format", "csv").output


def test_a_release_can_be_verified_and_repeated_but_not_overwritten(research):
    for name in ("v1", "v2"):
        newssift.release(name, with_text=False, workspace=research)
    verified = subprocess.run(["sha256sum", "-c", "SHA256SUMS"], cwd="v1", capture_output=True, check=True)
    assert verified.stdout.count(b": OK") == 7
    assert lines("v1/test.jsonl") == lines("v2/test.jsonl")
    assert not {"text", "reason"} & lines("v1/test.jsonl")[0].keys()
    with pytest.raises(NewssiftError, match="never overwritten"):
        newssift.release("v1", workspace=research)


def test_a_release_says_what_it_lacks(research, cli, folder):
    said = cli("export", "v1", "--release", "--site", "fake1.test", "--format", "parquet").output
    (filled,) = [split for split in SHARES if len(pandas.read_parquet(f"v1/{split}.parquet")) == 5]
    assert f"No fake article is in {' or '.join(split for split in SHARES if split != filled)}" in said
    assert cli("export", "v2", "--release", "--site", "absent.test").exit_code == 1
    assert not list(folder.glob("v2*"))


def test_an_outlet_keeps_its_split_in_a_subset_and_as_the_corpus_grows(each_database, workspace):
    def splits_of(name, **filters):
        newssift.release(name, workspace=workspace, **filters)
        return {row["site"]: split for split in SHARES for row in lines(f"{name}/{split}.jsonl")}

    def grow(origin, counts):
        for site, count in counts.items():
            add(workspace, made_up(site, count=count, first=100 * int(origin)), origin, import_label="fake")

    grow("1", {"a.example": 2})
    first = splits_of("v1")
    grow("2", {"b.example": 9, "c.example": 4})
    second = splits_of("v2")
    assert first.items() < second.items() and sorted(second.values()) == sorted(SHARES)
    grow("3", {"money.b.example": 1, "c.example": 8} | {f"blog{n}.netlify.app": 9 for n in range(8)})
    subset = splits_of("v3", origin="3")
    newssift.forget(site="a.example", workspace=workspace)
    whole = splits_of("v4") | first
    assert second.items() < whole.items() and subset.items() < whole.items()
    assert whole["money.b.example"] == whole["b.example"]
    assert len({split for site, split in whole.items() if "netlify" in site}) > 1


def test_a_mirror_goes_with_the_site_that_it_repeats(workspace):
    carried = {"big": range(12), "mirror": range(10), "b": range(20, 25), "c": range(30, 35)}
    articles = sorted((story, site, "fake") for site, stories in carried.items() for story in stories)
    splits = divide(workspace.db, articles)
    assert splits.of_site("mirror") == splits.of_site("big")
    assert set(splits.of_outlet.values()) == set(SHARES)


def test_every_story_is_in_exactly_one_split(workspace):
    labels = st.sampled_from(["fake", "reputable"])

    @given(st.sets(st.tuples(st.integers(0, 15), st.text("abcdef", min_size=1, max_size=2), labels)))
    def holds(articles):
        splits = divide(workspace.db, sorted(articles))
        placed = {(story, splits.of_site(site)) for story, site, _ in articles if splits.holds(site, story)}
        assert sorted(story for story, _ in placed) == sorted({story for story, *_ in articles})

    holds()
