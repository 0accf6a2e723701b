"""What the fetcher returns or raises."""

from collections.abc import Iterable
from dataclasses import dataclass

from corpus.rejections import Rejection

# Safety.
MAX_PAGE_BYTES = 10 * 2**20  # also after decompression; the average news page has 0.3 MB


@dataclass(slots=True)
class Download:
    url: str  # clean, and after redirects
    status: int
    headers: dict[str, str]  # by lower-case name; a repeated header has a line for each value
    body: bytes


def refusal(url: str) -> Download:
    """Stands for a page that its site would not give to a robot."""
    return Download(url, 403, {}, b"")


def merge_headers(pairs: Iterable[tuple[str, str]]) -> dict[str, str]:
    headers: dict[str, str] = {}
    for name, value in pairs:
        name = name.lower()
        headers[name] = f"{headers[name]}\n{value}" if name in headers else value
    return headers


def last_value(download: Download, header: str) -> str:
    return download.headers.get(header, "").rpartition("\n")[2]


def is_cut_off(body: bytes) -> bool:
    """Half a page would pass for an article. HTML may leave out its last tags, but then ends with another."""
    return not body[-100:].rstrip().endswith(b">") and is_unclosed(body)


def is_unclosed(body: bytes) -> bool:
    body = body.lower()
    return b"<body" in body and b"</body" not in body and b"</html" not in body


class Rejected(Exception):
    """A URL gave nothing that can be used. `url` is as far as its redirects led."""

    def __init__(self, rejection: Rejection, url: str, detail: str = "") -> None:
        super().__init__(rejection, url, detail)
        self.rejection, self.url, self.detail = rejection, url, detail or rejection.replace("_", " ")


class OutOfTime(Exception):
    """The site's next turn would come after the deadline."""
