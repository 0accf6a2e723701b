import re
import subprocess
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import BIN, add, made_up, rows

import newssift
from corpus.blacklist.editor import Edit, editing
from corpus.blacklist.parser import parse_list
from corpus.blacklist.sites import SECTIONS, Address, Site
from corpus.errors import Busy, NewssiftError
from corpus.utils.text import printable

LIST = Path("blacklist.yaml")
KEPT = """\
# Our list
fake:  # the bad
    - spam.example  # since March

    - site: rumours.example
      note: "number # 1"
      # ask again in May

# The good
reputable:
    - paper.example
"""


def save(text):
    LIST.write_bytes(text.encode())


def saved():
    return LIST.read_bytes().decode()


def site(name, section, **details):
    return Site(name, section, [Address.parse(name)], **details)


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (KEPT, KEPT.replace("May\n", "May\n    - new.example\n")),
        ("", "fake:\n  - new.example\n"),
        ("# Ours", "# Ours\nfake:\n  - new.example"),
        ("fake:\r\n- a.example", "fake:\r\n- a.example\r\n- new.example"),
        ("\ufeffFake:\r\n", "\ufeffFake:\r\n  - new.example\r\n"),
        ("fake:\n# Next\nwatch:\n-   a.example\n", "fake:\n-   new.example\n# Next\nwatch:\n-   a.example\n"),
        ("fake: []  # none yet\nwatch: []\n", "fake:  # none yet\n  - new.example\nwatch: []\n"),
        ("fake: ~\n", "fake:\n  - new.example\n"),
        ("fake: a.example\n", "fake:\n  - a.example\n  - new.example\n"),
        ("fake: [\n  a.example,  # one\n]\n", "fake:\n  - a.example  # one\n  - new.example\n"),
        (
            "fake:\n  site: a.example\n  note: x\n",
            "fake:\n  - site: a.example\n    note: x\n  - new.example\n",
        ),
        ("---\n watch:\n...\n", "---\n watch:\n fake:\n   - new.example\n...\n"),
    ],
)
def test_adding_keeps_the_files_comments_and_habits(before, after):
    save(before)
    newssift.add_sites("new.example")
    assert saved() == after


def test_add_writes_every_detail(cli, folder):
    options = ["--note", "ads: paid\n# twice", "--no-crawl", "--feed", "http://f.example/a?b=1", "--only"]
    done = cli("blacklist", "add", "Paper.example/ads", "--also", "b.example/ads", *options)
    assert done.output == "paper.example/ads: added to fake.\n"
    entry = newssift.read_list().sites["paper.example/ads"]
    assert (entry.note, entry.crawl, entry.also) == ("ads: paid\n# twice", False, ["b.example/ads"])
    assert entry.feeds == [Address("http://f.example/a?b=1")]


def test_a_pasted_url_lists_its_site_but_never_a_whole_platform(cli):
    done = cli("blacklist", "add", "https://spam.example/story", "facebook.com/spam")
    assert done.output == "spam.example: added to fake, all of it.\nfacebook.com/spam: added to fake.\n"


def test_adding_a_listed_site_changes_nothing(cli):
    save(KEPT)
    assert "unchanged, already under fake (line 3)" in cli("blacklist", "add", "WWW.spam.example").output
    assert saved() == KEPT


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["add", "new.example", "paper.example"], "already under reputable (line 11). Nothing was changed"),
        (["add", "new.example", "--also", "paper.example"], "paper.example belongs to"),
        (["add", "new.example", "not a site"], "not a domain"),
        (["add", "new.example", "--only"], "give its path"),
        (["add", "a.example", "b.example", "--feed", "f.example"], "one at a time"),
        (["add", "netlify.app"], "shared by many publishers"),
        (["add", "https://www.co.uk/"], "co.uk is shared"),
        (["add", "paper.example", "--also", "substack.com"], "substack.com is shared"),
        (["add", "paper.example", "--also", "spam.example"], "spam.example belongs to"),
        (["add", "paper.example", "--note", "a hoax"], "already under reputable"),
        (["add", "paper.example", "--as", "fake", "--no-crawl"], "already under reputable"),
        (["remove", "spam.example", "other.example"], "other.example has no entry"),
        (["remove", "paper.example/sport"], "covered by paper.example, on line 11"),
    ],
)
def test_a_refused_edit_changes_nothing(cli, arguments, cause):
    save(KEPT)
    done = cli("blacklist", *arguments)
    assert (done.exit_code, saved()) == (1, KEPT)
    assert cause in done.output


def test_an_entry_is_amended_where_it_stands(cli):
    save(KEPT + "    - last.example\n")
    done = cli("blacklist", "add", "paper.example", "--no-crawl", "--also", "sister.example")
    assert done.output == "paper.example: amended under reputable.\n"
    entry = "site: paper.example\n      crawl: false\n      also:\n        - sister.example"
    assert saved() == KEPT.replace("paper.example", entry) + "    - last.example\n"
    cli("blacklist", "add", "paper.example", "--feed", "f.example/rss")
    assert not newssift.read_list().sites["paper.example"].crawl
    cli("blacklist", "add", "paper.example", "--crawl")
    assert newssift.read_list().sites["paper.example"] == site(
        "paper.example", "reputable", also=["sister.example"], feeds=[Address.parse("f.example/rss")]
    )


def test_a_platform_that_was_listed_by_hand_keeps_its_meaning():
    save("fake: [netlify.app]")
    newssift.add_sites("netlify.app", crawl=False)
    newssift.add_sites("honest.netlify.app", "reputable")
    assert newssift.read_list().named("any.netlify.app") == site("netlify.app", "fake", crawl=False)


def test_an_edit_that_another_command_read_can_be_undone(workspace):
    save("reputable: [paper.test]")
    workspace.refresh()
    add(workspace, made_up("paper.test"))
    save("fake: [paper.test]")
    newssift.status()
    save("reputable: [paper.test]")
    workspace.refresh()
    assert [row["decision"] for row in rows(workspace)] == ["keep"]


def test_init_takes_the_list_that_the_corpus_has(each_database, workspace, cli, folder, monkeypatch):
    save(KEPT)
    workspace.refresh()
    monkeypatch.setenv("NEWSSIFT_DATABASE_URL", workspace.db.url.render_as_string(hide_password=False))
    cli("init", "second")
    assert (folder / "second/blacklist.yaml").read_text() == KEPT
    assert newssift.Workspace(follow_file=False).list_text == KEPT


def test_a_moved_entry_takes_its_lines_along(cli):
    save("fake:\n- site: a.example  # hmm\n  note: |\n    one\n      two\nwatch:\n    - b.example\n")
    assert (
        "moved from fake to watch" in cli("blacklist", "add", "a.example", "--as", "watch", "--move").output
    )
    moved = "    - site: a.example  # hmm\n      note: |\n        one\n          two\n"
    assert saved() == f"fake:\nwatch:\n    - b.example\n{moved}"


def test_a_move_adds_its_note_to_the_old_one():
    save("watch:\n  - {site: a.example, note: new, also: b.example}\n")
    newssift.add_sites("a.example", note="a hoax", move=True)
    assert newssift.read_list().sites == {
        "a.example": site("a.example", "fake", note="new; a hoax", also=["b.example"])
    }


def test_removing_keeps_every_comment(cli):
    save(KEPT)
    assert cli("blacklist", "remove", "https://www.spam.example/", "rumours.example").exit_code == 0
    assert saved() == KEPT.replace("- spam.example  ", "").replace(
        '    - site: rumours.example\n      note: "number # 1"\n', ""
    )


def test_removing_takes_every_repeat_and_says_what_covers_the_site_now():
    save("fake: [blog.a.example, blog.a.example/news]\nreputable: a.example\n")
    (change,) = newssift.remove_sites("blog.a.example/news")
    assert change.detail == "from fake; it is now part of a.example, which is under reputable"
    assert saved() == "fake:\nreputable: a.example\n"


def test_an_open_workspace_follows_its_edit(workspace):
    add(workspace, made_up("a.example"))
    newssift.add_sites("a.example", workspace=workspace)
    assert [row["decision"] for row in rows(workspace)] == ["drop"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [("fake:\n\t- a.example\n", "line 2"), ('{"fake": ["a.example"], "watch": []}', "edit it by hand")],
)
def test_a_list_that_cannot_be_edited_is_left_alone(text, cause):
    save(text)
    with pytest.raises(NewssiftError, match=cause):
        newssift.add_sites("new.example")
    assert saved() == text


def test_edits_at_the_same_time_are_all_kept():
    save("fake:\n" + "".join(f"  - old{n}.example\n" for n in range(1000)))
    editors = [subprocess.Popen([BIN / "newssift", "blacklist", "add", f"new{n}.example"]) for n in range(3)]
    assert [editor.wait() for editor in editors] == [0, 0, 0]
    assert len(newssift.read_list().sites) == 1003


def test_a_save_from_a_text_editor_is_not_overwritten():
    with pytest.raises(Busy), editing(LIST) as edit:
        edit.add([site("a.example", "fake")])
        save(KEPT)
    assert saved() == KEPT


def test_check_counts_the_sites_and_shows_which_entry_covers_a_url(cli):
    save(KEPT)
    assert cli("blacklist", "check").output == "The list is valid: 2 fake, 1 reputable, 0 watched.\n"
    done = cli("blacklist", "check", "http://m.spam.example/story", "--format", "jsonl")
    assert done.stdout.startswith('{"site": "spam.example", "section": "fake", "line": 3')
    save("fakes: []")
    done = cli("blacklist", "check")
    assert done.exit_code == 1 and "line 1: unknown key 'fakes'" in done.output


@given(st.text(min_size=1).map(lambda text: printable(text).strip()).filter(bool))
def test_any_note_reads_back(note):
    edit = Edit("")
    edit.add([site("a.example", "fake", note=note)])
    assert parse_list(edit.result()).sites["a.example"].note == note


# @ stands for a site, and § for a comment.
BLOCK_ENTRIES = [
    "- @",
    "-   '@'  §",
    "- site: @  §\n  §\n  note: 'a # b'",
    "-  §\n  site: @\n  also:\n  - x.@\n",
    "- site: @\n  note: >  §\n    - folded é😀\n\n    # text\n",
    "- note: |+\n    kept\n\n  site: @\n  crawl:",
    "- {site: @,  §\n   note: x}  §",
    "- site: @\n  note: runs\n    on\n§",
    "-\n- @",
    "§\n- @\n  §",
]
WHOLE_SECTIONS = [
    "",
    "  §",
    " []  §",
    " null",
    " @  §",
    " [@, {site: @, note: 'a # b'}]  §",
    "  §\n  [  §\n  @,  §\n\n  §\n  {site: @,  §\n   note: x}, @\n  ]  §",
    "\n  §\n  site: @  §\n  note: |\n    text\n  §",
]


@st.composite
def lists(draw):
    text = draw(st.sampled_from(["", "§\n", "---\n"]))
    for name in draw(st.lists(st.sampled_from([*SECTIONS, "settings"]), unique=True)):
        margin = " " * draw(st.integers(0, 4))
        entries = st.lists(st.sampled_from(BLOCK_ENTRIES), min_size=1, max_size=3).map("\n".join)
        block = entries.map(lambda lines, margin=margin: f"\n{lines}".replace("\n", f"\n{margin}"))
        body = "\n  backlog_days: 7" if name == "settings" else draw(block | st.sampled_from(WHOLE_SECTIONS))
        text += f"{name}:{body}\n" + draw(st.sampled_from(["", "\n", "\n§\n"]))
    text = re.sub("@", lambda found: f"s{found.start()}.example", text)
    text = re.sub("§", lambda found: f"# c{found.start()}.", text)
    return text.removesuffix(draw(st.sampled_from(["", "\n"]))).replace(
        "\n", draw(st.sampled_from(["\n", "\r\n"]))
    )


@given(lists(), st.sampled_from(SECTIONS), st.data())
def test_any_edit_of_any_layout_changes_only_what_was_asked(text, section, data):
    before = parse_list(text).sites
    fates = {name: data.draw(st.sampled_from(["stay", "move", "go", "amend"])) for name in before}
    edit = Edit(text)
    edit.remove(name for name in before if fates[name] == "go")
    edit.add(
        [site(name, section) for name in [*before, "new.example"] if fates.get(name, "move") == "move"], True
    )
    amended = {name for name in before if fates[name] == "amend"}
    for name in amended:
        edit.amend(site(name, section), crawl=False)
    result = edit.result()
    assert {name for name, each in parse_list(result).sites.items() if not each.crawl} == amended
    expected = {
        n: section if fates[n] == "move" else s.section for n, s in before.items() if fates[n] != "go"
    }
    assert {n: s.section for n, s in parse_list(result).sites.items()} == expected | {"new.example": section}
    assert sorted(re.findall(r"# c\d+\.", result)) == sorted(re.findall(r"# c\d+\.", text))
    assert result.count("\r\n") == (result.count("\n") if "\r" in text else 0)


def test_a_note_of_several_lines_may_end_the_file():
    text = "fake:\n  - site: a.example\n    note: |\n      one\n      two\n"
    Path("blacklist.yaml").write_text(text)
    newssift.add_sites("b.example")
    assert Path("blacklist.yaml").read_text() == text + "  - b.example\n"
