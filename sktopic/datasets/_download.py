"""Fetching the files of public data sets, from pinned commits and with checksums."""

import os
from functools import cache
from importlib.resources import files
from pathlib import Path

DataHome = str | os.PathLike[str] | None
TIMEOUT_SECONDS = 30

# From the start of a file's name here to its folder upstream; the first match counts.
_GITHUB = "https://raw.githubusercontent.com"
_SOURCES = {
    "octis/": "MIND-Lab/OCTIS/8f9a0ac5a12e3b72ecd77dcba4f181c77e4595f1/preprocessed_datasets/",
    "sttm/": "qiang2100/STTM/5573ed45095c162591f5d82e58e60bb8fd93ed08/dataset/",
    "wiki20k/": "vinid/data/835ce8d8fa42d7b51c963e2430777f6acbe96c00/",
    "networks/cora_processed/all_links.txt": (
        "MIND-Lab/Constrained-RTM/e70a9fb8c56bcdc74d33180eaf3424096d1cf71f/cora/link_train.txt"
    ),
    "networks/": "MIND-Lab/EC-RTM/601f2276865dab67e08c8557e9a5368d280eea37/",
}


@cache
def checksums() -> dict[str, str | None]:
    """Return each file's SHA-256, or None where only its commit is pinned."""
    lines = files(__package__).joinpath("checksums.txt").read_text(encoding="ascii").splitlines()
    return {name: None if digest == "-" else digest for name, digest in map(str.split, lines)}


def url_of(name: str) -> str:
    """Return where a file comes from: upstream, or the mirror that the user has set."""
    if mirror := os.environ.get("SKTOPIC_DATA_MIRROR"):
        return f"{mirror.rstrip('/')}/{name}"
    prefix = next(prefix for prefix in _SOURCES if name.startswith(prefix))
    return f"{_GITHUB}/{_SOURCES[prefix]}{name.removeprefix(prefix)}"


def resolve_home(data_home: DataHome) -> Path:
    """Return the folder that keeps the data sets."""
    return Path(data_home or os.environ.get("SKTOPIC_DATA") or "~/sktopic_data").expanduser()


def fetch_file(name: str, data_home: DataHome, download_if_missing: bool, verbose: bool) -> Path:
    """Return the path of a sound copy. A failed download leaves nothing behind."""
    import pooch

    path, digest, url = resolve_home(data_home) / name, checksums()[name], url_of(name)
    if path.is_file() and (digest is None or pooch.file_hash(str(path)) == digest):
        return path
    state = "does not match its checksum" if path.exists() else "is missing"
    cure = f"Download {url} by other means, and save it as {path}."
    if not download_if_missing:
        raise OSError(f"{name} {state}, and download_if_missing is False. {cure}")
    downloader = pooch.HTTPDownloader(progressbar=verbose, timeout=TIMEOUT_SECONDS)
    logger = pooch.get_logger()
    was_disabled, logger.disabled = logger.disabled, not verbose
    try:
        pooch.retrieve(url, digest, path.name, path.parent, downloader=downloader)
    except ValueError as error:
        raise OSError(f"The download of {name} does not match its checksum. {cure}") from error
    except OSError as error:
        raise OSError(f"{name} {state}, and could not be downloaded ({error}). {cure}") from error
    finally:
        logger.disabled = was_disabled
    return path
