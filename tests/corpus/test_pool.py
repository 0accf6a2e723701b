"""A job that hangs, raises or kills its worker costs only that job."""

import fcntl
import os
import re
import sys
from functools import partial

import pytest

from corpus.errors import NewssiftError
from corpus.pool.pool import JobFailed, Pool
from corpus.pool.spread import spread


@pytest.mark.parametrize(
    "bad_job", [(os._exit, 1), (re.match, "(a*)*b", "a" * 99), (int, "x")], ids=["dies", "hangs", "raises"]
)
def test_the_other_jobs_are_done(bad_job):
    with Pool(os.getpid, job_seconds=1) as pool:
        before = [pool.submit(abs, -n) for n in range(20)]
        bad = pool.submit(*bad_job)
        after = [pool.submit(abs, -n) for n in range(20, 40)]
        assert [job.result() for job in before + after] == list(range(40))
        assert isinstance(bad.exception(), JobFailed)


def test_a_worker_that_cannot_start_is_not_blamed_on_the_page():
    with Pool(partial(sys.exit, 1)) as pool, pytest.raises(NewssiftError, match="could not start"):
        pool.submit(abs, 1).result()


def test_it_works_for_a_user_who_may_not_enlarge_any_more_pipes(monkeypatch):
    def refuse(*_):
        raise PermissionError

    monkeypatch.setattr(fcntl, "fcntl", refuse)
    with Pool(os.getpid) as pool:
        assert pool.submit(len, bytes(3_000_000)).result() == 3_000_000


def test_spread_keeps_the_order_and_raises_a_jobs_own_error():
    assert list(spread(str, range(50))) == [(number, str(number)) for number in range(50)]
    with pytest.raises(ValueError, match="many"):
        list(spread(int, ["1"] * 20 + ["many"]))
