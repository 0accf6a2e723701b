"""Scrapy's settings. Any of them can be changed with `-s NAME=VALUE`."""

from importlib.metadata import version

from scrapy.settings import default_settings as _defaults

from crawler.download.response import MAX_PAGE_BYTES

BOT_NAME = "newssift"
SPIDER_MODULES = ["crawler.spiders"]
USER_AGENT = f"newssift/{version('newssift')}"
DEFAULT_REQUEST_HEADERS = {"Accept": "text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.8"}

# Politeness. The first two count for each site, with or without `www.`.
DOWNLOAD_DELAY = 1.0
CONCURRENT_REQUESTS_PER_DOMAIN = 2
DOWNLOAD_DELAY_JITTER = 0
RETRY_TIMES = 1  # later runs try again too

WAYBACK_ADDRESS = "web.archive.org"  # for `scrapy crawl history`

CONCURRENT_REQUESTS = 128  # dead sites hold a place each until they time out
DOWNLOAD_TIMEOUT = 30
REDIRECT_MAX_TIMES = 10
REACTOR_THREADPOOL_MAXSIZE = 32  # for DNS
TWISTED_DNS_RESOLVER = "scrapy.resolver.CachingHostnameResolver"  # the one that has IPv6
CONNECTION_KEEPALIVE_TIMEOUT = 15
RESPONSE_MAX_ACTIVE_SIZE = 0  # the pool holds downloads back instead, before a site's turn is used

DOWNLOAD_MAXSIZE = MAX_PAGE_BYTES
DOWNLOAD_WARNSIZE = 0

# A user's DOWNLOADER_MIDDLEWARES and the like replace ours whole, but are merged with these bases.
DOWNLOAD_HANDLERS_BASE = dict.fromkeys(["http", "https"], "crawler.download.handler.HttpHandler")
# The fetcher does the other middlewares' jobs, so that every hop and retry passes its checks.
DOWNLOADER_MIDDLEWARES_BASE = {
    path: order
    for path, order in _defaults.DOWNLOADER_MIDDLEWARES_BASE.items()
    if path.split(".")[2] in ("defaultheaders", "httpcompression", "httpproxy", "stats", "httpcache")
}
EXTENSIONS_BASE = {
    path: order
    for path, order in _defaults.EXTENSIONS_BASE.items()
    # Retraining holds the event loop, once that is idle.
    if path.split(".")[2] not in ("event_loop_lag", "feedexport", "remote_control", "telnet")
} | {"crawler.exporters.WholeRunExporter": 0}
FEED_EXPORTERS_BASE = _defaults.FEED_EXPORTERS_BASE | {"csv": "crawler.exporters.SpreadsheetSafeExporter"}
# Empty, for a settings module that adds to them. The spider appends its own middleware and pipeline.
DOWNLOADER_MIDDLEWARES: dict[str, int] = {}
DOWNLOAD_HANDLERS: dict[str, str] = {}
EXTENSIONS: dict[str, int] = {}
FEED_EXPORTERS: dict[str, str] = {}

FEED_MODE = "append"  # for -o; -O overwrites
FEED_EXPORT_ENCODING = "utf-8"

LOG_LEVEL = "WARNING"
DEFAULT_DROPITEM_LOG_LEVEL = "DEBUG"  # each is a rejection, and is counted
# These warn of single responses, which are recorded as rejections.
LOG_LEVELS = dict.fromkeys(
    ["scrapy.core.downloader.handlers", "scrapy.downloadermiddlewares.httpcompression"], "ERROR"
)
