"""A version's refusal, and the version that it fell from, move from its figures to columns."""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    added: list[sa.Column[Any]] = [sa.Column("refusal", sa.Text()), sa.Column("fell_from", sa.Integer())]
    versions = sa.table(
        "model_versions",
        sa.column("id"),
        sa.column("figures", sa.JSON()),
        sa.column("refusal"),
        sa.column("fell_from"),
    )
    for column in added:
        op.add_column("model_versions", column)
    for id_, figures in op.get_bind().execute(sa.select(versions.c.id, versions.c.figures)).all():
        moved = {name: figures.pop(name, None) for name in ("refusal", "fell_from")}
        figures["notes"] = [note for note in figures["notes"] if note != moved["refusal"]]
        op.get_bind().execute(versions.update().where(versions.c.id == id_).values(figures=figures, **moved))
