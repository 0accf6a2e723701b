"""A version's bytes. The crawl passes them to its pool processes, and so never imports NumPy itself."""

from io import BytesIO
from typing import TYPE_CHECKING, NamedTuple
from zipfile import BadZipFile, ZipFile

if TYPE_CHECKING:
    from classifier.scoring.scorer import Scorer


class StoredModel(NamedTuple):
    id: int
    arrays: bytes

    def is_whole(self) -> bool:
        """By the checksums of the .npz file, which is a zip file."""
        try:
            with ZipFile(BytesIO(self.arrays)) as packed:
                return "facts.npy" in packed.namelist() and packed.testzip() is None
        except (BadZipFile, EOFError, RuntimeError, ValueError):  # by where the damage is
            return False

    @property
    def has_encoder(self) -> bool:
        with ZipFile(BytesIO(self.arrays)) as packed:
            return any(name.endswith(".coefficients.npy") for name in packed.namelist())

    def load(self) -> "Scorer":
        from classifier.scoring.scorer import Scorer

        return Scorer(*self)
