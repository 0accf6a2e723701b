"""Reservations of text and data mining for a whole origin: its tdmrep.json, and signals in its robots.txt."""

import asyncio
import json
from collections import defaultdict
from urllib.parse import urlsplit

from corpus.crawl_state.reservations import Signals, load_signals, opt_out_stored, save_signals
from corpus.db.connection import Database
from corpus.utils.urls import host_of
from crawler.download.fetcher import Fetcher, FetchOptions
from crawler.download.response import Rejected
from crawler.download.robots import PARSED_BYTES, Robots

TDMREP_PATH = "/.well-known/tdmrep.json"
MAX_RULES = 1000  # each is tried on each URL


class OriginRules:
    def __init__(self, signals: Signals) -> None:
        self._training = Robots(signals.robots_rules.encode())
        self._tdmrep = [
            (Robots(f"User-agent: *\nDisallow: {location}".encode()), reserved)  # its patterns are the same
            for location, reserved in json.loads(signals.tdmrep or "[]")
        ]

    def forbid_training(self, url: str) -> bool:
        return not self._training.allows(url)

    def reserve_mining(self, url: str) -> bool:
        """In tdmrep.json the first match counts, not the longest."""
        return next((reserved for pattern, reserved in self._tdmrep if not pattern.allows(url)), False)

    def opt_out(self, url: str) -> bool:
        return self.forbid_training(url) or self.reserve_mining(url)


class Reservations:
    """Reads an origin's signals once a run, when the first of its articles has been downloaded."""

    def __init__(self, db: Database, fetcher: Fetcher) -> None:
        self._db, self._fetcher = db, fetcher
        self._rules: dict[tuple[str, str], OriginRules] = {}
        self._asking: dict[str, asyncio.Lock] = defaultdict(asyncio.Lock)

    async def rules_for(self, url: str, site: str, deadline: float, remember: bool) -> OriginRules:
        """Raises OutOfTime."""
        origin = "{}://{}".format(*urlsplit(url))
        async with self._asking[origin]:
            if (site, origin) not in self._rules:
                self._rules[site, origin] = await self._read(origin, site, deadline, remember)
        return self._rules[site, origin]

    async def _read(self, origin: str, site: str, deadline: float, remember: bool) -> OriginRules:
        with self._db.read() as connection:
            earlier = load_signals(connection, origin)
        try:
            options = FetchOptions(deadline, max_bytes=PARSED_BYTES)
            tdmrep = read_tdmrep((await self._fetcher.get(origin + TDMREP_PATH, options)).body)
        except Rejected as rejected:
            tdmrep = earlier.tdmrep if rejected.rejection.is_failure else ""
        signals = Signals((await self._fetcher.robots(origin, deadline)).training_rules, tdmrep)
        rules = OriginRules(signals)

        def is_reserved(url: str) -> bool:
            return host_of(url) == host_of(origin) and rules.opt_out(url)

        if remember and signals != earlier:
            with self._db.write() as connection:
                save_signals(connection, origin, signals)
                opt_out_stored(connection, site, is_reserved)
        return rules


def read_tdmrep(body: bytes) -> str:
    """Its usable rules, as JSON pairs of a location and whether that is reserved. Empty if it has none."""
    try:
        rules = json.loads(body)
    except ValueError, RecursionError:
        return ""
    pairs = []
    for rule in rules[:MAX_RULES] if isinstance(rules, list) else [rules]:
        fields = rule if isinstance(rule, dict) else {}
        location, reservation = fields.get("location"), fields.get("tdm-reservation")
        if isinstance(location, str) and location.isprintable() and reservation in (0, 1, "0", "1"):
            pairs.append((location if location.startswith("/") else f"/{location}", bool(int(reservation))))
    return json.dumps(pairs) if pairs else ""
