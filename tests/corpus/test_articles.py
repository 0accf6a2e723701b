"""Each article is stored once, near-copies share a story, and edits keep the earlier text."""

from dataclasses import replace
from datetime import UTC, datetime, timedelta, timezone

import pytest
from sqlalchemy import select, text
from support import add, made_up, rows

from corpus.articles.delete import Selection, forget_selected
from corpus.articles.fingerprints import fingerprint
from corpus.articles.store import set_review
from corpus.db.schema import linked_hosts, revisions
from corpus.errors import NewssiftError
from corpus.records import Score

pytestmark = pytest.mark.usefixtures("each_database")


def fetched(workspace, article, at=None, **incoming):
    url = at or article.url
    return add(workspace, [replace(article)], requested_url=url, final_url=url, **incoming)[0]


def test_an_article_is_stored_with_its_score_and_hosts(workspace):
    (article,) = made_up("a.test")
    add(workspace, [replace(article, linked_hosts=("b.test",))], score=Score(0.9, "fake", "shocking", 7))
    (row,) = rows(workspace)
    assert (row["title"], row["text"], row["published_at"]) == (
        article.title,
        article.text,
        article.published_at,
    )
    assert (row["fake_probability"], row["verdict"], row["reason"], row["model_id"]) == (
        0.9,
        "fake",
        "shocking",
        7,
    )
    with workspace.db.read() as connection:
        assert connection.scalars(select(linked_hosts.c.host)).all() == ["b.test"]


def test_without_a_model_the_reason_says_so(workspace):
    add(workspace, made_up("a.test"))
    assert "No model" in rows(workspace)[0]["reason"]


def test_the_same_text_twice_on_a_site_is_one_row(workspace):
    (article,) = made_up("a.test")
    again = replace(article, url="http://a.test/other", text=article.text.replace("\n", "\n\n"))
    assert len(set(add(workspace, [article, again]))) == 1


def test_near_copies_on_other_sites_share_a_story(workspace):
    article, other = made_up("a.test", count=2)
    copy = replace(
        article, site="b.test", url="http://b.test/1", text=f"By our staff.\n{article.text[:-150]}"
    )
    add(workspace, [article, other, copy])
    first, second, third = (row["story_id"] for row in rows(workspace))
    assert first == third != second


def test_an_amp_page_with_a_line_more_is_the_same_article(workspace):
    (article,) = made_up("a.test")
    original = fetched(workspace, article)
    amp = replace(article, text=f"{article.text}\nOpen this in our app.")
    assert fetched(workspace, amp, at="http://amp.a.test/1") == original
    assert [row["text"] for row in rows(workspace)] == [article.text]


def test_articles_that_claim_one_canonical_url_are_all_kept(workspace):
    articles = made_up("a.test", count=3)
    for article in articles:
        fetched(workspace, replace(article, url="http://a.test/latest"), at=article.url)
    assert [row["url"] for row in rows(workspace)][1:] == [article.url for article in articles[1:]]


def test_a_false_canonical_link_costs_neither_article(workspace):
    claimant, owner = made_up("a.test", count=2)
    fetched(workspace, replace(claimant, url=owner.url), at=claimant.url)
    fetched(workspace, owner)
    assert [(row["url"], row["text"]) for row in rows(workspace)] == [
        (a.url, a.text) for a in (claimant, owner)
    ]


def test_a_forgotten_article_does_not_return_under_another_url(workspace):
    (article,) = made_up("a.test")
    fetched(workspace, article)
    forget_selected(workspace.db, Selection(sites=("a.test",)))
    fetched(workspace, article, at=f"{article.url}?from=feed")
    assert not rows(workspace)
    fetched(workspace, article, origin="check")
    assert len(rows(workspace)) == 1


def test_a_rewritten_article_joins_the_story_of_its_new_text(workspace):
    first, second = made_up("a.test", count=2)
    fetched(workspace, first)
    fetched(workspace, replace(first, text=second.text))
    add(workspace, [replace(second, site="b.test", url=None)])
    rewritten, copy = rows(workspace)
    assert rewritten["text"] == second.text and rewritten["story_id"] == copy["story_id"]


def test_an_edit_is_rescored_and_keeps_the_old_text(workspace):
    (article,) = made_up("a.test")
    fetched(workspace, article, score=Score(0.1, "reputable", "", 1))
    fetched(workspace, replace(article, text=f"{article.text}\nA zeppelin."), score=Score(0.8, "fake", "", 1))
    (row,) = rows(workspace, words="zeppelin")
    assert row["fake_probability"] == 0.8
    with workspace.db.read() as connection:
        old = connection.execute(select(revisions)).one()
    assert (old.text, old.fake_probability) == (article.text, 0.1)


def test_a_teaser_never_replaces_the_text(workspace):
    (article,) = made_up("a.test")
    fetched(workspace, article)
    fetched(workspace, replace(article, text=article.text[:400]))
    fetched(workspace, replace(article, text=article.text[:-300] + "\nSubscribe to read on."))
    assert [row["text"] for row in rows(workspace)] == [article.text]


def test_times_are_utc_and_compare_with_sql_s_own(workspace):
    tokyo = datetime(2025, 3, 2, 8, 30, tzinfo=timezone(timedelta(hours=9)))
    add(workspace, [replace(made_up("a.test")[0], published_at=tokyo)])
    assert rows(workspace)[0]["published_at"] == datetime(2025, 3, 1, 23, 30, tzinfo=UTC)
    moment = "datetime('2025-03-01T23:30Z')" if workspace.db.is_sqlite else "timestamptz '2025-03-01T23:30Z'"
    query = (
        "SELECT count(*) FROM scored_articles WHERE fetched_at <= CURRENT_TIMESTAMP AND published_at = "
        + moment
    )
    with workspace.db.read() as connection:
        assert connection.scalar(text(query)) == 1


def test_reviewing_an_unknown_article_is_an_error(workspace):
    with pytest.raises(NewssiftError, match="no article 5"), workspace.db.write() as connection:
        set_review(connection, 5, "fake")


def test_fingerprints_stay_comparable_with_stored_ones():
    known = fingerprint("The council said on Monday that the bridge would reopen.")
    assert (known.text_hash, known.signature[:8].hex()) == (7144394741695438954, "28bb9b48792ec7c4")
