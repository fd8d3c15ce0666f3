"""``sktopic cache``, and the folder in which the commands keep embeddings between runs."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import click

from sktopic.cli._terminal import show

VARIABLE = "SKTOPIC_EMBEDDING_CACHE"  # which every `SentenceEncoder` reads, in workers too
FILES = "embeddings-v*.sqlite*"


def cache_folder() -> Path | None:
    """Return the folder for embeddings, or None if they are not to be kept."""
    if VARIABLE in os.environ:
        return Path(os.environ[VARIABLE]).expanduser() if os.environ[VARIABLE] else None
    home = os.path.expanduser("~")  # noqa: PTH111, since pathlib raises where there is none
    return Path(home, "sktopic_embeddings") if os.access(home, os.W_OK) else None


@contextmanager
def keeping_embeddings() -> Iterator[None]:
    """Let sentence encoders use the folder while a command runs."""
    is_ours = VARIABLE not in os.environ
    os.environ.setdefault(VARIABLE, str(cache_folder() or ""))
    try:
        yield
    finally:
        if is_ours:
            del os.environ[VARIABLE]


@click.command()
@click.option("--clear", is_flag=True, help="Delete the embeddings.")
def cache(clear: bool) -> None:
    """Show or clear the stored embeddings.

    The other commands keep each text's embedding, so that no text is embedded twice. They keep
    them in ~/sktopic_embeddings, which only you can read. Set SKTOPIC_EMBEDDING_CACHE to another
    folder, or to nothing to keep none.
    """
    if (folder := cache_folder()) is None:
        show(f"No embeddings are kept. To keep them, set {VARIABLE} to a folder.")
        return
    files = list(folder.glob(FILES))
    megabytes = sum(file.stat().st_size for file in files) / 1e6
    if clear:
        for file in files:
            file.unlink()
    show(f"{'Deleted' if clear else 'There are'} {megabytes:,.1f} MB of embeddings in {folder}")
