"""Where a pretrained encoder's weights come from: the model hub, at one revision, or a folder."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from hashlib import file_digest, sha256
from pathlib import Path
from typing import NamedTuple

from corpus.errors import NewssiftError
from corpus.utils.text import one_line

# Behind a mirror, the hub's timeout may be set to decades. Its client overflows from 25 days on.
LONGEST_WAIT_SECONDS = 86_400
# No pickled weights and no code, since both would run when they are loaded.
_FILES = ["*.json", "model*.safetensors", "vocab.txt", "merges.txt", "*.model"]
_SUBFOLDERS = ["*/*"]  # they hold copies for other runtimes
_THEN = "The next crawl, or `newssift train`, then scores what is waiting."


class EncoderUnavailable(NewssiftError):
    pass


class EncoderSource(NamedTuple):
    name: str  # on the hub, or an absolute path
    revision: str  # the hub's commit, or a digest of the folder's weights

    @classmethod
    def find(cls, name: str) -> EncoderSource:
        with explaining_failure(name):
            folder = _folder(name, None)
            return cls(name, _digest(folder) if Path(name).is_absolute() else folder.name)

    def folder(self) -> Path:
        folder = _folder(self.name, self.revision)
        if Path(self.name).is_absolute() and _digest(folder) != self.revision:
            raise OSError("its weights have changed since the model was trained")
        return folder


def encoder_name(setting: str, workspace: Path) -> str:
    """The folder that the setting names, or else the setting, as a name on the hub."""
    folder = workspace / Path(setting).expanduser()
    return str(folder.resolve()) if folder.is_dir() or setting.startswith(("/", ".", "~")) else setting


@contextmanager
def explaining_failure(name: str) -> Iterator[None]:
    try:
        yield
    except ImportError as error:
        advice = 'Run `pip install "newssift[transformer]"`.'
        raise EncoderUnavailable(f"The kind `transformer` needs its extra. {advice} {_THEN}") from error
    except Exception as error:  # the hub's client, safetensors and each architecture have their own
        cause = one_line(str(error))[:200].rstrip(".")
        raise EncoderUnavailable(
            f"The weights of {name} could not be loaded: {cause}. Let this machine reach huggingface.co, "
            f"or name a folder with the model as `transformer` in the list's settings. {_THEN}"
        ) from error


def _folder(name: str, revision: str | None) -> Path:
    if Path(name).is_absolute():
        return _with_weights(name)
    from huggingface_hub import constants, snapshot_download

    constants.HF_HUB_ETAG_TIMEOUT = min(constants.HF_HUB_ETAG_TIMEOUT, LONGEST_WAIT_SECONDS)

    def snapshot(cached: bool) -> Path:
        files = {"allow_patterns": _FILES, "ignore_patterns": _SUBFOLDERS}
        return _with_weights(snapshot_download(name, revision=revision, local_files_only=cached, **files))  # type: ignore[call-overload]

    with suppress(OSError):
        return snapshot(cached=True)
    return snapshot(cached=False)


def _with_weights(folder: str) -> Path:
    if not any(Path(folder).glob("model*.safetensors")):
        raise OSError("there is no model.safetensors")
    return Path(folder)


def _digest(folder: Path) -> str:
    digest = sha256()
    for path in sorted(folder.glob("model*.safetensors")):
        with path.open("rb") as file:
            digest.update(file_digest(file, "sha256").digest())
    return digest.hexdigest()
