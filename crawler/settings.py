"""Scrapy's settings. Any of them can be changed with `-s NAME=VALUE`."""

from importlib.metadata import version

BOT_NAME = "newssift"
SPIDER_MODULES = ["crawler.spiders"]
USER_AGENT = f"newssift/{version('newssift')}"
DEFAULT_REQUEST_HEADERS = {"Accept": "text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.8"}

# Politeness. The first two count for each site, with or without `www.`.
DOWNLOAD_DELAY = 1.0
CONCURRENT_REQUESTS_PER_DOMAIN = 2
DOWNLOAD_DELAY_JITTER = 0
RETRY_TIMES = 1  # later runs try again too

CONCURRENT_REQUESTS = 128  # dead sites hold a place each until they time out
DOWNLOAD_TIMEOUT = 30
REDIRECT_MAX_TIMES = 10
REACTOR_THREADPOOL_MAXSIZE = 32  # for DNS
TWISTED_DNS_RESOLVER = "scrapy.resolver.CachingHostnameResolver"  # the one that has IPv6
CONNECTION_KEEPALIVE_TIMEOUT = 15
RESPONSE_MAX_ACTIVE_SIZE = 0  # the worker pool holds downloads back instead, before a site's turn is used

# Safety.
DOWNLOAD_MAXSIZE = 10 * 2**20  # also after decompression; the average news page has 0.3 MB
DOWNLOAD_WARNSIZE = 0
DOWNLOAD_VERIFY_CERTIFICATES = True
DOWNLOAD_HANDLERS = dict.fromkeys(["data", "file", "ftp", "s3"])
TELNETCONSOLE_ENABLED = False
REMOTE_CONTROL_ENABLED = False

# The fetcher does these jobs itself, so that every hop and retry passes scope, robots.txt and pacing.
DOWNLOADER_MIDDLEWARES = dict.fromkeys(
    f"scrapy.downloadermiddlewares.{name}Middleware"
    for name in (
        "cookies.Cookies",
        "downloadtimeout.DownloadTimeout",
        "httpauth.HttpAuth",
        "offsite.Offsite",
        "redirect.MetaRefresh",
        "redirect.Redirect",
        "retry.Retry",
        "robotstxt.RobotsTxt",
        "uriuserinfo.UriUserInfo",
        "useragent.UserAgent",
    )
)
EXTENSIONS = dict.fromkeys(
    [
        "scrapy.extensions.event_loop_lag.EventLoopLagMonitor",  # retraining holds the loop, once it is idle
        "scrapy.extensions.feedexport.FeedExporter",
        "scrapy.extensions.remote_control.RemoteControl",
        "scrapy.extensions.telnet.TelnetConsole",
    ]
) | {"crawler.exporters.WholeRunExporter": 0}

FEED_MODE = "append"  # for -o; -O overwrites
FEED_EXPORT_ENCODING = "utf-8"
FEED_EXPORTERS = {"csv": "crawler.exporters.SpreadsheetSafeExporter"}

LOG_LEVEL = "WARNING"
# These warn of single responses, which are recorded as rejections.
LOG_LEVELS = dict.fromkeys(
    ["scrapy.core.downloader.handlers", "scrapy.downloadermiddlewares.httpcompression"], "ERROR"
)
