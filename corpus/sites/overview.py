"""The known sites, and their latest articles."""

from collections.abc import Sequence
from datetime import datetime
from typing import Any

from sqlalchemy import Connection, func, select

from corpus.crawl_state.health import Health
from corpus.crawl_state.tables import site_health
from corpus.db.schema import articles
from corpus.db.views import scored_sites


def known_sites(
    connection: Connection, containing: str | None, section: str | None, limit: int, offset: int = 0
) -> list[dict[str, Any]]:
    """Rows of `scored_sites`: those with a problem, the other listed ones, then the rest."""
    view = scored_sites.c
    is_well = func.coalesce(view.health, "healthy") == "healthy"
    query = select(scored_sites).order_by(is_well, view.section.is_(None), view.site)
    if containing:
        query = query.where(view.site.contains(containing.lower(), autoescape=True))
    if section:
        query = query.where(func.coalesce(view.section, "unlisted") == section)
    return [row._asdict() for row in connection.execute(query.limit(limit).offset(offset))]


def site_healths(connection: Connection, names: Sequence[str]) -> dict[str, Health]:
    rows = connection.execute(select(site_health).where(site_health.c.site.in_(names)))
    return {row.site: Health(**row._asdict()) for row in rows}


def latest_articles(connection: Connection, site: str, limit: int) -> Sequence[Any]:
    """The `url` and `story_id` of the site's last crawled articles."""
    query = select(articles.c.url, articles.c.story_id).filter_by(site=site, origin="crawl")
    return connection.execute(query.order_by(articles.c.id.desc()).limit(limit)).all()


def newest_date(connection: Connection, site: str) -> datetime | None:
    """When the site's latest stored article was published."""
    newest: datetime | None = connection.scalar(
        select(func.max(articles.c.published_at)).filter_by(site=site)
    )
    return newest
