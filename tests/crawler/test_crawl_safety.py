"""Certificates, private addresses and listening ports, against servers of the test's own."""

import ssl
import subprocess
from contextlib import ExitStack
from datetime import UTC, datetime

import psutil
import pytest
import trustme
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from hypothesis import given
from hypothesis import strategies as st
from support import CRAWL, crawl, rows, wait_for, write_list

import newssift
from crawler.download.private_addresses import is_private
from crawler.download.robots import PARSED_BYTES, Robots
from newssift.demo import site_pages
from newssift.demo.articles import make_articles
from newssift.demo.site_server import SiteServer

ARTICLES = make_articles("direct.test", "reputable", 3)
# Every name resolves to loopback, without a DNS query.
LOOPBACK_DNS = """
from scrapy.resolver import CachingHostnameResolver

class LoopbackResolver(CachingHostnameResolver):
    def resolveHostName(self, receiver, hostName, *args, **options):
        return super().resolveHostName(receiver, "127.0.0.1", *args, **options)

TWISTED_DNS_RESOLVER = "no_delay.LoopbackResolver"
"""


@pytest.fixture
def serve(monkeypatch):
    """Starts servers that are reached directly, with no proxy."""
    monkeypatch.setenv("no_proxy", "*")
    with ExitStack() as stack:
        yield lambda tls=None: stack.enter_context(SiteServer(tls))


def problems():
    return {site["site"]: site["problem"] for site in newssift.status().sites_needing_attention}


def test_only_the_private_address_that_the_list_names_is_asked(serve, workspace, folder):
    listed, inner = serve(), serve()
    with (folder / "no_delay.py").open("a") as settings:
        settings.write(LOOPBACK_DNS)
    site_pages.publish(listed, listed.origin, ARTICLES, "sitemap")
    hosts = ("127.0.0.1", "localhost", "2130706433", "0x7f.1", "[::ffff:127.0.0.1]", "rebound.test")
    sitemaps = "".join(f"Sitemap: http://{host}:{inner.server_port}/map.xml\n" for host in hosts)
    listed.serve(f"{listed.origin}/robots.txt", f"Sitemap: {listed.origin}/news-map.xml\n{sitemaps}")
    listed.redirect(listed.origin + ARTICLES[0].path, inner.origin + ARTICLES[0].path)
    write_list(watch=[listed.origin, f"http://intranet.test:{inner.server_port}"])
    crawl()
    assert len(rows(workspace)) == 2 and not inner.asked
    assert problems() == {"intranet.test": "private_address"}


def serve_https(serve, folder, certificates):
    """Lists a site for each name, with that certificate and any chain that it has."""
    with (folder / "no_delay.py").open("a") as settings:
        settings.write(LOOPBACK_DNS)
    origins = []
    for name, certificate in certificates.items():
        certificate.configure_cert(context := ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER))
        server = serve(context)
        origins.append(f"https://{name}:{server.server_port}")
        site_pages.publish(server, origins[-1], ARTICLES)
    write_list(watch=origins)


def without_names(authority):
    """A certificate with no subjectAltName, which trustme does not issue."""
    leaf = authority.issue_cert("other.localhost")
    model = x509.load_pem_x509_certificate(leaf.cert_chain_pems[0].bytes())
    fields = (model.issuer, model.subject, model.public_key(), 7, datetime(2020, 1, 1, tzinfo=UTC))
    builder = x509.CertificateBuilder(*fields, datetime(2200, 1, 1, tzinfo=UTC))
    key = serialization.load_pem_private_key(authority.private_key_pem.bytes(), None)
    pem = builder.sign(key, hashes.SHA256()).public_bytes(serialization.Encoding.PEM)
    return trustme.LeafCert(leaf.private_key_pem.bytes(), pem, [])


def test_certificates_are_verified_and_advice_fits_the_reason(serve, workspace, folder, monkeypatch):
    root = trustme.CA()
    intermediate = root.create_child_ca()
    unchained = intermediate.issue_cert("unchained.localhost")
    unchained = trustme.LeafCert(unchained.private_key_pem.bytes(), unchained.cert_chain_pems[0].bytes(), [])
    certificates = {
        "sound.localhost": intermediate.issue_cert("sound.localhost"),
        "127.0.0.1": root.issue_cert("127.0.0.1"),
        "unchained.localhost": unchained,
        "stranger.localhost": trustme.CA().issue_cert("stranger.localhost"),
        "misnamed.localhost": root.issue_cert("other.localhost"),
        "nameless.localhost": without_names(root),
        "expired.localhost": root.issue_cert("expired.localhost", not_after=datetime(2020, 1, 1, tzinfo=UTC)),
    }
    serve_https(serve, folder, certificates)
    root.cert_pem.write_to_path(folder / "trusted.pem")
    monkeypatch.setenv("SSL_CERT_FILE", str(folder / "trusted.pem"))
    crawl()
    failing = {site["site"].partition(".")[0]: site for site in newssift.status().sites_needing_attention}
    assert {name: site["cause"].removeprefix("bad certificate: ") for name, site in failing.items()} == {
        "unchained": "unable to get local issuer certificate",
        "stranger": "unable to get local issuer certificate",
        "misnamed": "hostname mismatch",
        "nameless": "hostname mismatch",
        "expired": "certificate has expired",
    }
    assert [name for name, site in failing.items() if "renew" in site["advice"]] == ["expired"]
    assert {row["site"] for row in rows(workspace)} == {"sound.localhost", "127.0.0.1"}
    assert "SSL_CERT_FILE" in failing["unchained"]["advice"]
    intermediate.cert_pem.write_to_path(folder / "trusted.pem", append=True)
    crawl()
    assert len(rows(workspace, site="unchained.localhost")) == 3


def test_by_default_certifi_s_authorities_are_trusted_and_no_stranger_s(
    serve, workspace, folder, monkeypatch
):
    monkeypatch.delenv("SSL_CERT_FILE", raising=False)
    root = trustme.CA()
    serve_https(serve, folder, {f"s{n}.localhost": root.issue_cert(f"s{n}.localhost") for n in range(3)})
    assert "clock and SSL_CERT_FILE" in crawl(exit_code=1) and not problems()
    root.cert_pem.write_to_path(folder / "bundle.pem")
    with (folder / "no_delay.py").open("a") as settings:
        settings.write("import certifi\ncertifi.where = lambda: print('Loaded a store') or 'bundle.pem'\n")
    assert crawl().count("Loaded a store") == 1 and len(rows(workspace)) == 9


@pytest.mark.crawl
def test_a_trust_store_that_cannot_be_read_is_named(monkeypatch):
    monkeypatch.setenv("SSL_CERT_FILE", "scrapy.cfg")
    assert "SSL_CERT_FILE names scrapy.cfg" in crawl(exit_code=1)


def test_a_port_that_speaks_plain_http_needs_no_scheme(serve, workspace):
    server = serve()
    site_pages.publish(server, server.origin, ARTICLES)
    write_list(watch=[f"127.0.0.1:{server.server_port}"])
    crawl()
    assert len(rows(workspace)) == 3


def test_a_page_that_ends_with_its_connection_counts_only_if_whole(serve, workspace):
    server = serve()

    class GivesNoLength(server.RequestHandlerClass):
        protocol_version = "HTTP/1.0"

        def send_header(self, name, value):
            if name != "Content-Length":
                super().send_header(name, value)

    server.RequestHandlerClass = GivesNoLength
    site_pages.publish(server, server.origin, ARTICLES)
    server.serve(server.origin + ARTICLES[0].path, site_pages.article_page(ARTICLES[0])[:-300])
    write_list(watch=[server.origin])
    assert "2 new, 0 flagged, 0 rejected, 1 failed" in crawl()


def test_a_crawl_listens_on_no_port(web):
    web.latency = 0.3
    write_list(watch=["http://slow.test"])
    with subprocess.Popen(CRAWL, stderr=subprocess.DEVNULL) as process:
        wait_for(lambda: web.asked)
        sockets = psutil.Process(process.pid).net_connections()
        process.kill()
    assert not [socket for socket in sockets if socket.status == psutil.CONN_LISTEN]


@given(st.ip_addresses(v=4))
def test_every_spelling_of_an_address_is_judged_alike(address):
    spellings = [str(int(address)), hex(int(address)), f"::ffff:{address}", f"64:ff9b::{address}"]
    assert set(map(is_private, spellings)) == {not address.is_global or address.is_multicast}


@pytest.mark.parametrize(
    ("text", "allowed"),
    [
        ("\ufeffUser-agent: *\rDisallow: /news", False),
        ("User-agent: *\nDisallow: /\nAllow: /news/", True),
        ("User-agent: *\nDisallow: /news/a\nAllow: /news/a", True),
        ("User-agent: *\nDisallow: /*a$", False),
        ("User-agent: *\nDisallow: /\nUser-agent: news\nAllow: /", False),
        ("User-agent: *\nAllow: /\nUser-agent: newssift/1.0\nDisallow: /", False),
        ("User-agent: newssift\nDisallow: /x\n\nUser-agent: NEWSSIFT\nDisallow: /news", False),
        (
            "User-agent: *\n" + "# padding\n" * (PARSED_BYTES // 11) + "Disallow: /news\n" + "#\n" * 99999,
            False,
        ),
    ],
    ids=lambda value: repr(value)[:60],
)
def test_robots_rules_follow_the_standard(text, allowed):
    assert Robots(text.encode()).allows("http://a.test/news/a") is allowed
