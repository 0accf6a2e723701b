import pytest
from support import add, made_up, rows, write_list

from corpus.articles.store import set_review

pytestmark = pytest.mark.usefixtures("each_database")


def crawled(workspace, *urls):
    """Store an article at each URL, under the site that the list gives it now."""
    for number, url in enumerate(urls):
        (article,) = made_up("any.example", first=number)
        article.url, article.site = url, workspace.site_list.site_of(url)
        add(workspace, [article])


def after_edit(workspace, **sections):
    write_list(**sections)
    workspace.refresh()
    return [(row["site"], row["site_label"]) for row in rows(workspace)]


def test_a_review_outranks_the_list_and_the_list_an_import(workspace):
    (id_,) = add(workspace, made_up("a.example"), "file.jsonl", import_label="reputable")

    def label():
        return [(row["label"], row["label_source"]) for row in rows(workspace)]

    assert label() == [("reputable", "import")]
    after_edit(workspace, fake=["a.example"])
    assert label() == [("fake", "list")]
    with workspace.db.write() as connection:
        set_review(connection, id_, "reputable")
    assert label() == [("reputable", "review")]


def test_old_articles_follow_their_sites_label(workspace):
    crawled(workspace, "http://www.a.example/1")
    assert after_edit(workspace, fake=["a.example"]) == [("a.example", "fake")]
    assert after_edit(workspace, reputable=["a.example"]) == [("a.example", "reputable")]
    assert after_edit(workspace, watch=["a.example"]) == [("a.example", None)]
    assert after_edit(workspace) == [("a.example", None)]


def test_parts_of_a_site_split_off_and_join_again(workspace):
    crawled(workspace, "http://a.example/1", "http://blog.a.example/2", "http://a.example/ads/3")
    whole = [("a.example", "reputable")] * 3
    parts = ["blog.a.example", "{site: a.example/ads, only: true}"]
    assert after_edit(workspace, reputable=["a.example"]) == whole
    assert after_edit(workspace, reputable=["a.example"], fake=parts) == [
        ("a.example", "reputable"),
        ("blog.a.example", "fake"),
        ("a.example/ads", "fake"),
    ]
    assert after_edit(workspace, reputable=["a.example"]) == whole


def test_another_domain_joins_a_site_and_leaves_with_its_entry(workspace):
    crawled(workspace, "http://b.example/1")
    assert after_edit(workspace, reputable=["{site: a.example, also: b.example}"]) == [
        ("a.example", "reputable")
    ]
    assert after_edit(workspace) == [("b.example", None)]
    assert after_edit(workspace, reputable=["a.example"], fake=["b.example"]) == [("b.example", "fake")]


def test_imported_rows_follow_the_site_that_they_name(workspace):
    archived, bare = made_up("news.a.example", count=2)
    archived.url, bare.url = "http://archive.example/1", None
    add(workspace, [archived, bare], "file.jsonl")
    assert (
        after_edit(workspace, fake=["a.example"], reputable=["archive.example"])
        == [("a.example", "fake")] * 2
    )
