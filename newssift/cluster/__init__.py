"""Many machines share the crawl. A round is one job for each shard of the list, and then one that trains."""

from importlib.util import find_spec

from corpus.errors import NewssiftError

if not (find_spec("procrastinate") and find_spec("psycopg")):
    raise NewssiftError('Workers need an optional extra: pip install "newssift[workers]"')
