from dataclasses import replace
from datetime import timedelta
from pathlib import Path
from xml.etree import ElementTree

import lxml.html
import pytest
from markdown_it import MarkdownIt
from support import add, made_up, write_list

import newssift
from corpus.articles.store import set_review
from corpus.records import Score

ATOM = {"": "http://www.w3.org/2005/Atom"}
TITLE = "# <script>x</script> [a](javascript:b) *c* `d` &amp; \\ | 1. www.e.test #"
SOBER = Score(0.01, "reputable", "", 1)


@pytest.fixture
def corpus(workspace):
    write_list(fake=["spam.test"], reputable=["paper.test"], watch=["blog.test"])
    workspace.refresh()
    return workspace


def linked(topic=None, **options):
    return lxml.html.fromstring(newssift.digest(topic, format="html", **options)).xpath("//a/@href")


def copy_on(site, article):
    earlier = article.published_at - timedelta(hours=1)
    return replace(article, site=site, url=f"http://{site}/copy", published_at=earlier)


@pytest.mark.usefixtures("each_database")
def test_it_holds_the_recent_articles_to_keep_newest_first(corpus):
    old, first, second = made_up("paper.test", count=3)
    old.published_at -= timedelta(days=30)
    second.text += " Zeppelins are back."
    add(corpus, [old, first, second, *made_up("spam.test"), *made_up("blog.test")])
    assert linked() == [second.url, first.url]
    assert linked(days=60) == [second.url, first.url, old.url]
    assert linked(limit=1) == linked("zeppelins") == [second.url]


@pytest.mark.usefixtures("each_database")
def test_a_story_appears_once_from_the_reputable_site_unless_a_review_dropped_any_copy(corpus):
    (article,) = made_up("paper.test")
    copy_id, _ = add(corpus, [copy_on("blog.test", article), article], score=SOBER)
    assert linked() == [article.url]
    with corpus.db.write() as connection:
        set_review(connection, copy_id, "fake")
    assert linked() == []


def test_only_web_addresses_are_linked(corpus):
    first, second = made_up("paper.test", count=2)
    add(corpus, [replace(first, url="javascript:alert(1)"), replace(second, url=None)])
    assert "No articles" in newssift.digest()


@pytest.mark.parametrize("format", ["markdown", "html"])
@pytest.mark.parametrize("opening", [TITLE, "- 1. x", "12) x", "> x"])
def test_crawled_text_stays_text(corpus, format, opening):
    url = "http://paper.test/a_(b))?c=1&copy;"
    add(corpus, [replace(made_up("paper.test")[0], title=TITLE, text=opening, url=url)])
    text = newssift.digest(format=format)
    page = lxml.html.fromstring(MarkdownIt("commonmark").render(text) if format == "markdown" else text)
    (link,) = page.xpath("//a")
    assert link.text_content() == TITLE and page.xpath("//p")[-1].text_content() == opening
    assert link.get("href").replace("%28", "(").replace("%29", ")") == url


def test_atom_has_what_its_standard_requires(corpus, cli):
    article = replace(made_up("paper.test")[0], title=f"{TITLE}\x08")
    add(corpus, [article])
    assert cli("digest", "-o", "news.atom").exit_code == 0
    feed = ElementTree.parse("news.atom").getroot()
    (entry,) = feed.findall("entry", ATOM)
    for element in (feed, entry):
        assert all(element.findtext(name, "", ATOM) for name in ("id", "title", "updated", "author/name"))
    assert entry.findtext("title", "", ATOM) == TITLE and entry.find("link", ATOM).get("href") == article.url


@pytest.mark.parametrize("name", ["news.md", "news.html", "news.atom"])
def test_check_reads_what_digest_writes(corpus, cli, name):
    articles = made_up("paper.test", count=3)
    add(corpus, articles)
    cli("digest", "-o", name)
    assert newssift.check(Path(name)).url.tolist() == [article.url for article in reversed(articles)]


@pytest.mark.parametrize("option", [("--days", "0"), ("--days", "nan"), ("--days", "1e9"), ("--limit", "0")])
def test_an_impossible_period_or_limit_is_refused(cli, option):
    done = cli("digest", *option)
    assert done.exit_code == 1 and "A digest covers" in done.output
