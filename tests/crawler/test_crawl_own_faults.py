"""A fault of our own network fails the run with one message, and is blamed on no site."""

import socket

import pytest
from scenarios import skip_pauses
from support import crawl, rows, write_list

import newssift
from corpus.crawl_state.health import load_health
from newssift.demo import site_pages
from newssift.demo.articles import make_articles
from newssift.demo.site_server import Answer, SiteServer

SITES = ["one.test", "two.test"]


def publish(web, count):
    for site in SITES:
        site_pages.publish(web, f"http://{site}", make_articles(site, "fake", count))


def health(workspace):
    with workspace.db.read() as connection:
        return load_health(connection)


def use_proxy(monkeypatch, origin, *schemes):
    for scheme in schemes or ("http", "https"):
        monkeypatch.setenv(f"{scheme}_proxy", origin)


def asks_for_password(server):
    server.RequestHandlerClass = type(
        "Handler", (server.RequestHandlerClass,), {"do_CONNECT": lambda self: self.send_error(407)}
    )
    server.otherwise = lambda _: Answer(status=407)
    return server


def test_no_fault_of_ours_changes_a_site_s_health(web, workspace, monkeypatch):
    publish(web, 3)
    web.serve("http://refusing.test/", status=403)
    write_list(watch=[*SITES, "refusing.test"])
    crawl()
    before = health(workspace)
    assert before["refusing.test"].problem == "blocking"
    faults = {
        "redirected to wifi.test": Answer(status=302, headers={"Location": "http://wifi.test/"}),
        "list no articles": Answer(site_pages.html_page("Hotel", "<h1>Welcome to our network</h1>")),
        "HTTP 403": Answer(status=403),
    }
    with SiteServer() as middlebox, socket.socket() as closed:
        use_proxy(monkeypatch, middlebox.origin)
        for cause, answer in faults.items():
            middlebox.otherwise = lambda _, answer=answer: answer
            (message,) = crawl(exit_code=1).splitlines()
            assert cause in message and health(workspace) == before
        closed.bind(("127.0.0.1", 0))
        use_proxy(monkeypatch, f"http://127.0.0.1:{closed.getsockname()[1]}")
        assert "the proxy could not be reached" in crawl(exit_code=1) and health(workspace) == before
    use_proxy(monkeypatch, web.origin)
    publish(web, 4)
    crawl()
    assert len(rows(workspace)) == 8


def test_a_wrong_password_for_one_proxy_fails_the_run_and_spares_its_sites(web, workspace, monkeypatch):
    publish(web, 3)
    write_list(watch=["http://one.test", "two.test"])
    with asks_for_password(SiteServer()) as proxy:
        use_proxy(monkeypatch, proxy.origin.replace("//", "//me:secret@"), "https")
        said = crawl(exit_code=1)
    assert "the proxy refused our name or password" in said and "secret" not in said
    assert list(health(workspace)) == ["one.test"] and len(rows(workspace)) == 3


def test_a_network_that_is_lost_during_the_run(web, workspace):
    skip_pauses()
    publish(web, 12)
    write_list(watch=[f"http://{site}" for site in SITES])
    answers, web.answers = web.answers, {}

    def until_lost(asked):
        is_lost = len(web.urls_asked("http://one.test/news/")) > 2
        return Answer(status=502) if is_lost else answers.get(asked.url, Answer(status=404))

    web.otherwise, web.latency = until_lost, 0.1
    assert "The network was lost during the run" in crawl("-s", "RETRY_TIMES=0", exit_code=1)
    status = newssift.status()
    assert not status.sites_needing_attention and status.runs[0]["outcome"] == "network failed"
    web.answers, web.latency = answers, 0
    crawl()
    assert len(rows(workspace)) == 24


@pytest.mark.parametrize("others", [[], ["http://dead.test"]])
def test_a_list_with_one_refusing_site_still_backs_off(others, web, workspace):
    web.otherwise = lambda asked: Answer(status=403 if "refusing" in asked.url else 502)
    write_list(watch=["http://refusing.test", *others])
    for _ in range(1 if others else 3):
        crawl(exit_code=1)
    refusing = health(workspace)["refusing.test"]
    assert refusing.problem == "blocking" and (refusing.failures if others else refusing.retry_at)
