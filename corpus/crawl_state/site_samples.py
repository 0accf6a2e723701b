"""Checksums of the lines and titles of each site's latest articles, which show what the articles share."""

import json
from collections.abc import Collection, Iterable

from sqlalchemy import Connection, select

from corpus.crawl_state.tables import site_samples
from corpus.db.connection import upsert


def load_sample(connection: Connection, site: str) -> list[list[int]]:
    marks = connection.scalar(select(site_samples.c.marks).filter_by(site=site))
    return list(json.loads(marks or "[]"))


def save_sample(connection: Connection, site: str, articles: Iterable[Collection[int]]) -> None:
    marks = json.dumps(list(map(list, articles)), separators=(",", ":"))
    connection.execute(upsert(connection, site_samples, "marks"), {"site": site, "marks": marks})
