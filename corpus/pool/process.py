"""A pool process: it runs the jobs on its standard input, which closes when its parent ends."""

import errno
import logging
import os
import pickle
import signal
import sys
import warnings
from contextlib import suppress
from typing import BinaryIO

from corpus.pool.pool import JobFailed, collect_garbage_seldom


def serve(replies: BinaryIO) -> None:
    logging.disable()  # libraries remark on every odd page
    warnings.simplefilter("ignore")
    signal.signal(signal.SIGTERM, signal.SIG_IGN)  # a service manager sends it to all; the parent decides

    def reply(result: object) -> None:
        pickle.dump(result, replies, pickle.HIGHEST_PROTOCOL)
        replies.flush()

    collect_garbage_seldom()
    prepare, job_seconds = pickle.load(sys.stdin.buffer)
    prepare()
    reply("ready")
    while True:
        for function, args, options in pickle.load(sys.stdin.buffer):
            # Unhandled, the alarm ends the process even inside C code, and even if it is an orphan by then.
            signal.setitimer(signal.ITIMER_REAL, job_seconds)
            try:
                result = function(*args, **options)
            except Exception as error:
                is_disk_error = getattr(error, "errno", None) in (errno.ENOSPC, errno.EDQUOT, errno.EROFS)
                result = error if is_disk_error else JobFailed(repr(error))
            signal.setitimer(signal.ITIMER_REAL, 0)
            reply(result)


if __name__ == "__main__":
    to_parent = os.fdopen(os.dup(sys.stdout.fileno()), "wb")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())  # a library's print must not land among the replies
    with suppress(EOFError, BrokenPipeError, pickle.UnpicklingError):
        serve(to_parent)
    os._exit(0)  # there is nothing to save, and a last flush would complain of the broken pipe
