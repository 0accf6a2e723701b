"""What the tests of the web page share."""

import re
from contextlib import contextmanager
from subprocess import PIPE, Popen

from lxml import html
from support import BIN, add, made_up

from corpus.records import Score

OWN = {"Origin": "http://localhost"}
HOSTILE = '"><script>window.hacked=1</script><img src=x onerror="window.hacked=1">'


def words(response, status=200):
    assert response.status_code == status, response.text
    return " ".join(html.fromstring(response.text).text_content().split())


def find(response, path):
    return html.fromstring(response.text).xpath(path)


def add_scored(workspace, site, *scores):
    """Store a made-up article for each score, which may be None, and return their ids."""
    ids = []
    for value in scores:
        verdict = (
            None if value is None else "fake" if value > 0.7 else "reputable" if value < 0.3 else "unsure"
        )
        [article] = made_up(site or "nowhere.test", first=int(1000 * (value or 0)))
        if site is None:
            article.site = article.url = None
        ids += add(workspace, [article], score=Score(value, verdict, "Set by the test.", None))
    return ids


@contextmanager
def serving():
    """Run the real `newssift serve` in the current folder, and give its address."""
    with Popen([BIN / "newssift", "serve", "--port", "0"], stdout=PIPE, stderr=PIPE, text=True) as server:
        try:
            yield re.search(r"http://127\.0\.0\.1:\d+", server.stdout.readline())[0]
        finally:
            server.terminate()
            _, complaints = server.communicate(timeout=20)
    assert "Traceback" not in complaints, complaints
