from dataclasses import replace
from datetime import timedelta
from email import message_from_bytes, policy
from pathlib import Path
from xml.etree import ElementTree

import lxml.html
import pytest
from markdown_it import MarkdownIt
from support import add, made_up, write_list

import newssift
from corpus.articles.store import set_review
from corpus.records import Score
from newssift.cli import main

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


def about(site, number, title, mentions):
    (article,) = made_up(site, first=number)
    return replace(article, title=title, text=article.text + " Vaccines came up." * mentions)


@pytest.mark.usefixtures("each_database")
def test_stories_on_the_topic_come_first_and_then_those_that_more_reputable_sites_carry(corpus):
    write_list(reputable=[f"paper{n}.test" for n in range(4)])
    corpus.refresh()
    carried, titled, discussed, passing, newest = (
        about("paper0.test", 0, "Vaccine approved", 1),
        about("paper0.test", 1, "New VACCÍNES on trial", 1),
        about("paper0.test", 2, "Clinics are busy", 9),
        about("paper0.test", 3, "Bridge reopens", 1),
        about("paper0.test", 4, "Antivaccine ferry fares", 1),
    )
    late = [
        replace(article, site=f"paper{n}.test", url=f"http://paper{n}.test/{article.title[0]}")
        for article, count in ((carried, 2), (passing, 3))
        for n in range(1, count + 1)
    ]
    for copy in late:
        copy.published_at += timedelta(minutes=1)
    add(corpus, [carried, titled, discussed, passing, newest, *late])
    assert linked("vaccine") == [each.url for each in (carried, titled, discussed, passing, newest)]
    assert linked(limit=2) == [passing.url, carried.url]
    assert "Carried by 4 reputable sites" in newssift.digest()


def test_each_site_is_capped_unless_it_is_asked_for(corpus):
    add(corpus, made_up("blog.test"), score=SOBER)
    add(corpus, made_up("paper.test", count=8, first=1))
    assert [len(linked(**given)) for given in ({}, {"per_site": 2}, {"site": "paper.test"})] == [6, 3, 8]


def test_it_takes_the_filters_of_search(corpus, cli):
    (fake,), (old,) = made_up("spam.test", "fake"), made_up("paper.test")
    old.published_at -= timedelta(days=30)
    add(corpus, [fake, old])
    assert linked(decision="drop") == [fake.url] and linked(since="60d", language="de") == []
    assert linked(since="60d") == linked(until="28d") == [old.url]
    assert {p.name for p in main.commands["search"].params} - {
        p.name for p in main.commands["digest"].params
    } == {"words"}


def test_an_eml_file_is_a_mail_with_both_parts(corpus, cli):
    add(corpus, [article := replace(made_up("paper.test")[0], title="Café opens")])
    cli("digest", "-o", "news.eml", "--title", "Café\nBcc: x@y.test")
    mail = message_from_bytes(Path("news.eml").read_bytes(), policy=policy.default)
    assert mail["Subject"] == "Café Bcc: x@y.test" and mail["Date"] and not mail["Bcc"]
    for kind in ("plain", "html"):
        assert all(each in mail.get_body([kind]).get_content() for each in (article.title, article.url))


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


@pytest.mark.parametrize("name", ["news.md", "news.html", "news.atom", "news.eml"])
def test_check_reads_what_digest_writes(corpus, cli, name):
    articles = made_up("paper.test", count=3)
    add(corpus, articles)
    cli("digest", "-o", name)
    assert newssift.check(Path(name)).url.tolist() == [article.url for article in reversed(articles)]


@pytest.mark.parametrize("option", [("--days", "0"), ("--days", "nan"), ("--days", "1e9"), ("--limit", "0")])
def test_an_impossible_period_or_limit_is_refused(cli, option):
    done = cli("digest", *option)
    assert done.exit_code == 1 and "A digest covers" in done.output
