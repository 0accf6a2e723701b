"""What the benchmarks share: labelled articles, saved pages, and the cost of a whole command."""

import gzip
import json
import subprocess
import sys
import time
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any

import psutil

PROGRAMS = Path(sys.executable).parent


@dataclass
class Cost:
    seconds: float = 0
    megabytes: list[float] = field(default_factory=list)  # of all its processes together, over time

    def __str__(self) -> str:
        return f"{self.seconds:.2f} s, {max(self.megabytes, default=0):.0f} MB"


def read_labelled(path: Path) -> list[dict[str, str]]:
    """JSON Lines with `title`, `text`, `label` and `site`, gzipped or not."""
    with (gzip.open if path.suffix == ".gz" else open)(path, "rt", encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


def read_pages(folders: list[str]) -> list[bytes]:
    """Saved pages, as .html or .html.gz files."""
    files = sorted(path for folder in folders for path in Path(folder).glob("*.html*"))
    return [
        gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes() for path in files
    ]


def run(program: str, *args: Any, **options: Any) -> Cost:
    cost, started = Cost(), time.perf_counter()
    with TemporaryFile("w+") as log:
        process = psutil.Popen(
            [PROGRAMS / program, *map(str, args)], stdout=subprocess.DEVNULL, stderr=log, **options
        )
        while process.poll() is None:
            if time.perf_counter() - started > 0.2 * (len(cost.megabytes) + 1):
                with suppress(psutil.Error):
                    family = [process, *process.children(recursive=True)]
                    cost.megabytes.append(sum(each.memory_info().rss for each in family) / 2**20)
            time.sleep(0.01)
        cost.seconds = time.perf_counter() - started
        if process.returncode:
            log.seek(0)
            sys.exit(f"{program} {args[0]} failed:\n{log.read()[-2000:]}")
    return cost
