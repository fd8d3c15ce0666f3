"""Fetching the files of public data sets, from pinned commits and with checksums."""

import os
from functools import cache
from hashlib import sha256
from importlib.resources import files
from io import BytesIO
from pathlib import Path

from sktopic._files.atomic import atomic_write
from sktopic._utils.http import with_retries

DataHome = str | os.PathLike[str] | None
TIMEOUT_SECONDS = 30
RETRIES = 3
# The files that have no checksum, with the count of documents in their publisher's metadata.
ROWS = {"octis/20NewsGroup/corpus.tsv": 16_309}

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
    """Return each file's SHA-256, or None for those in `ROWS`."""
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


def fetch_file(data_home: DataHome, download_if_missing: bool, verbose: bool, name: str) -> Path:
    """Return the path of a sound copy. A failed download leaves nothing behind."""
    path, url = resolve_home(data_home) / name, url_of(name)
    fault = _fault(name, path.read_bytes()) if path.is_file() else "is missing"
    if fault is None:
        return path
    cure = f"Download {url} by other means, and save it as {path}."
    if not download_if_missing:
        raise OSError(f"{name} {fault}, and download_if_missing is False. {cure}")
    try:
        content = with_retries(lambda: _download(url, verbose), RETRIES)
    except OSError as error:
        raise OSError(f"{name} {fault}, and could not be downloaded ({error}). {cure}") from error
    if fault := _fault(name, content):
        raise OSError(f"The download of {name} {fault}. {cure}")
    path.parent.mkdir(parents=True, exist_ok=True)
    with atomic_write(path) as file:
        file.write(content)
    return path


def _download(url: str, verbose: bool) -> bytes:
    import pooch

    content = BytesIO()  # the files have some megabytes each
    pooch.HTTPDownloader(progressbar=verbose, timeout=TIMEOUT_SECONDS)(url, content, None)
    return content.getvalue()


def _fault(name: str, content: bytes) -> str | None:
    """Say what is wrong with a file's content, if anything is."""
    if digest := checksums()[name]:
        return None if sha256(content).hexdigest() == digest else "does not match its checksum"
    labels = [row.rpartition(b"\t")[2] for row in content.splitlines()]
    if len(labels) != ROWS[name]:
        return f"has {len(labels):,} row(s), not {ROWS[name]:,}"
    return None if labels[-1] in labels[:-1] else "is cut off in its last row"
