"""What `risk` rests on: sites' figures, copies and identifiers. Stories get keys that excerpts share too."""

import numpy as np
import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"

INT64 = sa.BigInteger().with_variant(sa.Integer(), "sqlite")
TIME = sa.DateTime(timezone=True)
FILTERED = ["fake_probability", "verdict", "review", "import_label", "language", "carried_by", "copy_review"]
KEYS = 16


def upgrade() -> None:
    for name in ("slope", "intercept", "keep_below", "flag_above"):
        op.add_column("state", sa.Column(name, sa.Double()))
    op.execute("UPDATE state SET slope = 1, intercept = 0, keep_below = 0.2, flag_above = 0.8")
    op.add_column("model_versions", sa.Column("risk_scale", sa.JSON()))
    op.add_column("sites", sa.Column("listed", sa.Boolean(), nullable=False, server_default=sa.false()))
    op.execute("UPDATE sites SET listed = true")
    for name in ("odds_factor", "risk", "risk_low", "risk_high"):
        op.add_column("sites", sa.Column(name, sa.Double()))
    op.add_column("sites", sa.Column("tied_to", sa.Text()))
    for name, kind in (("articles", INT64), ("judged", sa.Integer()), ("like_fake", sa.Integer())):
        op.add_column("sites", sa.Column(name, kind, nullable=False, server_default="0"))
    op.add_column("sites", sa.Column("sampled_at", TIME))
    op.create_table(
        "identifiers",
        sa.Column("identifier", sa.Text(), primary_key=True),
        sa.Column("site", sa.Text(), primary_key=True, index=True),
        sa.Column("seen_at", TIME, nullable=False),
    )
    for name in ("carried_by", "copy_review"):
        op.add_column("articles", sa.Column(name, sa.Text()))
    for name, columns in {
        "ix_articles_published_at": ["published_at", "site", *FILTERED, "origin"],
        # Last, so that SQLite chooses it for a full scan: in its order, joining the sites costs half.
        "ix_articles_site": ["site", "published_at", "id", *FILTERED],
    }.items():
        op.drop_index(name)
        order = {"published_at": "NULLS FIRST"} if columns[0] == "site" else {}
        op.create_index(name, "articles", columns, postgresql_ops=order)
    _replace_story_keys(op.get_bind())


def _replace_story_keys(connection: sa.Connection) -> None:
    """A key is now one value of the signature, with its place. It keeps its first story."""
    op.execute("DELETE FROM story_keys" if connection.dialect.name == "sqlite" else "TRUNCATE story_keys")
    ids, values = [], bytearray()
    query = sa.text(f"SELECT id, substr(signature, 1, {4 * KEYS}) FROM stories ORDER BY id")
    for story_id, start in connection.execute(query.execution_options(yield_per=10_000)):
        ids.append(story_id)
        values += start
    stories = np.array(ids, np.int64)
    for place, column in enumerate(np.frombuffer(values, "<u4").reshape(-1, KEYS).T):
        distinct, first = np.unique(column, return_index=True)
        keys = distinct.astype(np.int64) | place << 32
        if connection.dialect.name != "sqlite":
            adding = "INSERT INTO story_keys SELECT * FROM unnest(%s::bigint[], %s::bigint[])"
            connection.exec_driver_sql(
                adding, tuple(f"{{{','.join(map(str, each.tolist()))}}}" for each in (keys, stories[first]))
            )
        elif ids:
            rows = list(zip(keys.tolist(), stories[first].tolist(), strict=True))
            connection.exec_driver_sql("INSERT INTO story_keys VALUES (?, ?)", rows)
