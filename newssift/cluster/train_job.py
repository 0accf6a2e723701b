"""A round's last job. A process of its own can be stopped at once, and gives its memory back."""

import sys

from classifier.versions.retrain import retrain_if_due
from corpus.errors import NewssiftError
from corpus.utils.text import printable
from corpus.workspace import Workspace
from crawler.launcher import end_with_worker, report_done

if __name__ == "__main__":
    end_with_worker()
    try:
        outcome = retrain_if_due(Workspace(follow_file=False))
    except NewssiftError as error:
        sys.exit(printable(f"Error: {error}"))
    print(printable(outcome.summary) if outcome else "The model stays as it is.", file=sys.stderr)
    report_done()
