"""Folders: of text files, or in OCTIS's layout."""

import os
import warnings
from collections.abc import Iterator
from pathlib import Path

from sktopic._files.content import Text, decode, read_bytes
from sktopic.datasets._pieces import Columns, Cutter, Pieces

TEXT_SUFFIXES = ("", ".htm", ".html", ".markdown", ".md", ".rst", ".tex", ".text", ".txt")
_CLUTTER = ("__MACOSX", "desktop.ini", "Thumbs.db")
_ONE_ENCODING = ", or pass encoding= if all files in the folder have the same one"


def read_folder(cutter: Cutter, encoding: str | None) -> Pieces:
    """Read each text file as a document, with its first subfolder as the label."""
    folder, ids = cutter.path, _text_files(cutter.path)
    has_labels = any(len(parts) > 1 for parts in ids)

    def pieces() -> Iterator[Columns]:
        for piece in cutter.cut(ids, lambda _: 0):
            texts, growth = [], 0
            for path in (folder.joinpath(*parts) for parts in piece):
                data = read_bytes(path, cutter.limit)
                cutter.check(growth := growth + len(data) - path.stat().st_size)
                texts.append(decode(data, path, encoding, _ONE_ENCODING))
            columns: Columns = [("id", ["/".join(parts) for parts in piece]), ("text", texts)]
            labels = [parts[0] if len(parts) > 1 else None for parts in piece]
            yield [*columns, ("label", labels)] if has_labels else columns

    return pieces


def _text_files(folder: Path) -> list[tuple[str, ...]]:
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
        warnings.warn(f"{message} They were left out.", stacklevel=5)
    return sorted(path.relative_to(folder).parts for path in files)


def octis_file(folder: Path) -> Path | None:
    """Return the corpus of a folder in OCTIS's layout, or None for any other."""
    return next(filter(Path.is_file, [folder / "corpus.tsv", folder / "corpus.tsv.gz"]), None)


def read_octis(text: Text, cutter: Cutter) -> Pieces:
    """Read lines of text, partition and label, of which the last two may be absent."""

    def rows() -> Iterator[list[str]]:
        width = 0
        for number, line in enumerate(text.lines(), start=1):
            if line.isspace():
                continue
            cells = line.removesuffix("\n").split("\t")
            width = width or min(3, len(cells))
            if len(cells) != width or (width > 1 and cells[1] not in ("train", "val", "test")):
                raise ValueError(
                    f"{text.path}, line {number}: expected the text, then train, val or test, "
                    "then any label, between tabs, as on the other lines. If this is not an "
                    "OCTIS corpus, name the file and not its folder."
                )
            yield cells

    def pieces() -> Iterator[Columns]:
        for piece in cutter.cut(rows(), lambda cells: len(cells[0])):
            columns = map(list, zip(*piece, strict=True))
            yield list(zip(["text", "split", "label"], columns, strict=False))

    return pieces


def _is_visible(name: str) -> bool:
    return not name.startswith((".", "~$")) and name not in _CLUTTER


def _raise(error: OSError) -> None:
    raise error
