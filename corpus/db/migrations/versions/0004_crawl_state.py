"""More of what the crawl remembers between runs."""

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    pass
