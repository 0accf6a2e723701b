"""A release's table of sites. It has only those with released articles, so it tells of no checked one."""

import json
from collections import Counter
from pathlib import Path

from sqlalchemy import Connection

from corpus.blacklist.sites import SiteList
from corpus.data_files.export import row_writer
from corpus.data_files.release.data_card import UNSPLIT, Contents
from corpus.list_record.changes import listed_since
from corpus.list_record.ratings import Opinion, opinions_of

COLUMNS = ("site", "label", "split", "articles", "listed_since", "note", "ratings")


def write_site_table(connection: Connection, path: Path, site_list: SiteList, contents: Contents) -> None:
    articles: Counter[str] = Counter()
    for (site, _), count in contents.by_site.items():
        articles[site] += count
    splits = {site: part for site, part in contents.by_site if part != UNSPLIT}
    since = listed_since(connection, site_list, articles)
    opinions = opinions_of(connection, site_list, articles)
    rows = [
        {
            "site": name,
            "label": entry and entry.label,
            "split": splits.get(name),
            "articles": count,
            "listed_since": entry and f"{since[name]:%Y-%m-%d}",
            "note": entry and entry.note,
            "ratings": json.dumps([_public(each) for each in opinions[name] if not each.withdrawn_at]),
        }
        for name, count in sorted(articles.items())
        for entry in [site_list.sites.get(name)]
    ]
    with path.open("wb") as file, row_writer(file, "csv", COLUMNS, is_saved=True) as write:
        write(rows)


def _public(opinion: Opinion) -> dict[str, str]:
    # The rest of a URL may be a secret, as a shared spreadsheet's is.
    rater = opinion.rater.rpartition("/")[2] if "." in opinion.rater.partition("/")[0] else opinion.rater
    day = f"{opinion.imported_at:%Y-%m-%d}"
    return {"rater": rater, "rating": opinion.rating, "site": opinion.site, "imported": day}
