"""Fetches a sample of each site that the corpus knows too little about."""

from urllib.parse import urljoin

from corpus.blacklist.sites import Address
from corpus.sites.samples import needs_sample
from corpus.utils.progress import Progress
from corpus.workspace import Workspace
lazy from crawler.launcher import sample_sites


def sample_unknown(
    workspace: Workspace, addresses: dict[str, Address], progress: Progress | None, insist: bool = False
) -> dict[str, str | None]:
    """Sample those of the sites that are known too little. Gives what stood in the way on each of them."""
    with workspace.db.read() as connection:
        unknown = {
            name: _home(name, at) for name, at in addresses.items() if needs_sample(connection, name, insist)
        }
    if not unknown:
        return {}
    obstacles = sample_sites(workspace, list(unknown.values()), progress)
    return {name: obstacles[home] for name, home in unknown.items()}


def _home(name: str, address: Address) -> str:
    """The site's front page, with the scheme and port of the address that it was named by."""
    return str(Address(urljoin(address.url, "/" + name.partition("/")[2]), address.scheme_given))
