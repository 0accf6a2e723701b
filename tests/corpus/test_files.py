"""A file is written whole or not at all, and a kill leaves no litter."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from corpus.utils.files import drafting, replacing, write_bytes

KILLED = """
import os, pathlib
from corpus.utils.files import drafting, replacing
with replacing(pathlib.Path("out/a.csv")), drafting(pathlib.Path("out/v1"), pathlib.Path.mkdir) as draft:
    (draft / "train.jsonl").touch()
    os.kill(os.getpid(), 9)
"""


@pytest.fixture(params=["unnamed", "named"])
def out(request, monkeypatch):
    """A folder, on a system with files that have no name and on one without."""
    if request.param == "named":
        monkeypatch.delattr(os, "O_TMPFILE", raising=False)
    monkeypatch.setattr("corpus.utils.files.SECONDS_TO_LOCK", -1)
    Path("out").mkdir()
    return Path("out")


def names(folder):
    return sorted(path.name for path in folder.iterdir())


def test_the_next_write_removes_what_a_kill_left(out):
    subprocess.run([sys.executable, "-c", KILLED])
    assert any(out.glob("v1.*draft")) and (sys.platform != "linux" or not any(out.glob("a.csv*")))
    write_bytes(out / "b.csv", b"b")
    assert names(out) == ["b.csv"]


def test_a_draft_that_is_being_written_is_left_alone(out):
    with replacing(out / "a.csv") as file, drafting(out / "v1", Path.mkdir):
        write_bytes(out / "b.csv", b"b")
        file.write(b"a")
    assert names(out) == ["a.csv", "b.csv", "v1"] and (out / "a.csv").read_bytes() == b"a"


def test_a_replaced_file_keeps_its_mode_and_a_failure_its_content(out):
    (path := out / ("long" * 60)).touch(0o600)
    write_bytes(path, b"old")
    with pytest.raises(KeyError), replacing(path) as file:
        file.write(b"new")
        raise KeyError
    assert (path.stat().st_mode & 0o777, path.read_bytes(), names(out)) == (0o600, b"old", [path.name])
