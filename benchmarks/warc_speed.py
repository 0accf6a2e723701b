"""Imports a gzipped WARC file in which one page in twenty is listed, beside FastWARC's bare scan of it.

python benchmarks/warc_speed.py LABELLED.jsonl[.gz] PAGES_FOLDER...
"""

import sys
from io import BytesIO
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from measuring import read_pages, run
from warcio import StatusAndHeaders, WARCWriter

import newssift

RECORDS = 20_000  # about 1 GB, as in Common Crawl's files
LISTED_EVERY = 20
SCAN = "import fastwarc, sys; [0 for _ in fastwarc.ArchiveIterator(open(sys.argv[1], 'rb'))]"


def record(site: str, number: int, page: bytes) -> bytes:
    writer = WARCWriter(file := BytesIO())
    head = StatusAndHeaders("200 OK", [("Content-Type", "text/html")], protocol="HTTP/1.1")
    url = f"https://{site}/news/a-saved-page-{number}"
    writer.write_record(writer.create_warc_record(url, "response", BytesIO(page), http_headers=head))
    return file.getvalue()


def write_archive(path: Path, pages: list[bytes]) -> list[str]:
    """Returns the listed sites. Each has every page once, so that none is a duplicate."""
    others, sites = [record("unlisted.test", n, page) for n, page in enumerate(pages)], []
    with path.open("wb") as file:
        for n in range(RECORDS):
            if n % LISTED_EVERY:
                file.write(others[n % len(pages)])
            else:
                site, page = divmod(n // LISTED_EVERY, len(pages))
                sites.append(f"listed{site}.test")
                file.write(record(sites[-1], page, pages[page]))
    return sorted(set(sites))


if __name__ == "__main__":
    if not (saved := read_pages(sys.argv[2:])):
        sys.exit(__doc__)
    with TemporaryDirectory() as scratch:
        archive, ratios = Path(scratch, "pages.warc.gz"), []
        listed = write_archive(archive, saved)
        newssift.init(scratch)
        Path(scratch, "blacklist.yaml").write_text(f"watch: {listed}")
        run("newssift", "import", Path(sys.argv[1]).absolute(), cwd=scratch)
        run("newssift", "train", cwd=scratch)
        for _ in range(3):
            scan, ours = run("python", "-c", SCAN, archive), run("newssift", "import", archive, cwd=scratch)
            ratios.append(ours.seconds / scan.seconds)
            print(f"{archive.stat().st_size / 1e6:.0f} MB: scan {scan}; import {ours}")
            newssift.forget(origin=archive.name, workspace=scratch)
    print(f"The import takes {median(ratios):.2f} times as long as the scan.")
