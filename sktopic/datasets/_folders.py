"""Folders: of text files, or in OCTIS's layout."""

import os
import warnings
from pathlib import Path

from sktopic._files.content import check_expansion, decode, read_bytes
from sktopic.datasets._columns import Columns

TEXT_SUFFIXES = ("", ".htm", ".html", ".markdown", ".md", ".rst", ".tex", ".text", ".txt")
_CLUTTER = ("__MACOSX", "desktop.ini", "Thumbs.db")


def read_folder(folder: Path, encoding: str | None, limit: int) -> Columns:
    """Read each text file as a document, with its first subfolder as the label."""
    files: list[Path] = []
    skipped: list[Path] = []
    for parent, subfolders, names in os.walk(folder, onerror=_raise):
        subfolders[:] = filter(_is_visible, subfolders)
        skipped += [path for name in subfolders if (path := Path(parent, name)).is_symlink()]
        for path in (Path(parent, name) for name in filter(_is_visible, names)):
            suffix = Path(path.name.lower().removesuffix(".gz")).suffix
            is_text = path.is_file() and (suffix in TEXT_SUFFIXES or suffix[1:].isdigit())
            (files if is_text else skipped).append(path)
    if skipped:
        names = [path.relative_to(folder).as_posix() for path in sorted(skipped)[:5]]
        message = f"{len(skipped):,} item(s) in {folder} are not plain text files, such as {names}."
        if not files:
            raise ValueError(
                f"{message} Convert them to text; or for a table, name the file itself."
            )
        warnings.warn(f"{message} They were left out.", stacklevel=3)

    ids = sorted(path.relative_to(folder).parts for path in files)
    texts, growth = [], 0
    for path in (folder.joinpath(*parts) for parts in ids):
        data = read_bytes(path, limit)
        growth += len(data) - path.stat().st_size
        check_expansion(folder, growth, limit)
        texts.append(decode(data, path, encoding))
    columns: Columns = [("id", ["/".join(parts) for parts in ids]), ("text", texts)]
    labels = [parts[0] if len(parts) > 1 else None for parts in ids]
    return [*columns, ("label", labels)] if any(labels) else columns


def octis_file(folder: Path) -> Path | None:
    """Return the corpus of a folder in OCTIS's layout, or None for any other."""
    return next(filter(Path.is_file, [folder / "corpus.tsv", folder / "corpus.tsv.gz"]), None)


def read_octis(text: str, path: Path) -> Columns:
    """Read lines of text, partition and label, of which the last two may be absent."""
    lines = [(i, line.split("\t")) for i, line in enumerate(text.split("\n"), 1) if line.strip()]
    width = min(3, len(lines[0][1])) if lines else 0
    for number, cells in lines:
        if len(cells) != width or (width > 1 and cells[1] not in ("train", "val", "test")):
            raise ValueError(
                f"{path}, line {number}: expected the text, then train, val or test, then any "
                "label, between tabs, as on the other lines. If this is not an OCTIS corpus, "
                "name the file and not its folder."
            )
    names = ["text", "split", "label"][:width]
    return [(name, [cells[i] for _, cells in lines]) for i, name in enumerate(names)]


def _is_visible(name: str) -> bool:
    return not name.startswith((".", "~$")) and name not in _CLUTTER


def _raise(error: OSError) -> None:
    raise error
