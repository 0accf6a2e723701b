import json

from support import write_list

FEED = "<rss><channel><item><link>http://alive.test/2026/a-story-of-the-day</link></item></channel></rss>"


def test_a_probe_reports_each_crawled_site_and_fails_if_one_does(cli, web):
    web.serve(
        "http://alive.test/", '<html><link rel="alternate" type="application/rss+xml" href="/news.xml">'
    )
    web.serve("http://alive.test/news.xml", FEED)
    write_list(fake=["alive.test", "empty.test", "{site: known.test, crawl: false}"])
    done = cli("blacklist", "check", "--probe", "--format", "jsonl")
    alive, empty = map(json.loads, done.stdout.splitlines())
    assert (alive["site"], alive["articles_found"], alive["problem"]) == ("alive.test", 1, None)
    assert empty["cause"] and empty["advice"]
    assert done.exit_code == 1 and "1 of 2" in done.stderr
    assert web.urls_asked("http://known.test") == []


def test_an_unlisted_site_is_not_probed(cli, web):
    done = cli("blacklist", "check", "--probe", "other.test")
    assert done.exit_code == 1 and "'other.test' is not on the list" in done.output
    assert web.urls_asked() == []
