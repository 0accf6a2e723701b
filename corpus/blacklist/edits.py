"""Lets a long job follow the edits of the list that other commands store while it runs."""

from collections.abc import Iterable
from hashlib import md5

from sqlalchemy import Connection, func, select

from corpus.blacklist.parser import parse_list
from corpus.blacklist.sites import SiteList, with_parents
from corpus.db.schema import state
from corpus.records import Article
from corpus.utils.urls import host_of


class ListEdits:
    """An edit moves only the articles that are stored by then. This moves those that are on their way."""

    def __init__(self, list_text: str) -> None:
        self._first = self._latest = list_text
        self._digest = _digest(list_text)
        self._edited: SiteList | None = None

    def reassign(self, connection: Connection, articles: Iterable[Article]) -> None:
        """Call it in the transaction that stores them. Their sites are those of the list as it first was."""
        self._catch_up(connection)
        for article in articles:
            if self._edited is None or not article.url:
                continue
            # A site that has left the list keeps its subdomains.
            if self._edited.find(article.url) or str(article.site) not in with_parents(host_of(article.url)):
                article.site = self._edited.site_of(article.url)

    def _catch_up(self, connection: Connection) -> None:
        # A list may have megabytes, which are not sent over the network for each batch.
        is_remote = connection.dialect.name != "sqlite"
        if is_remote and connection.scalar(select(func.md5(state.c.list_text))) == self._digest:
            return
        text = connection.execute(select(state.c.list_text)).scalar_one()
        if text != self._latest:
            self._latest, self._digest = text, _digest(text)
            self._edited = None if text == self._first else parse_list(text)


def _digest(text: str) -> str:
    return md5(text.encode(), usedforsecurity=False).hexdigest()
