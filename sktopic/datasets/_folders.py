"""Folders: of text files, of literature exports, or in OCTIS's layout."""

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from sktopic._data.reading_options import suffix_of
from sktopic._files.content import Content, Text, decode, read_bytes
from sktopic._utils.messages import warn
from sktopic.datasets._literature import BY_SUFFIX, read_records, recognise
from sktopic.datasets._literature._records import Record
from sktopic.datasets._pieces import Columns, Cutter, Pieces

TEXT_SUFFIXES = ("", ".htm", ".html", ".markdown", ".md", ".rst", ".tex", ".text", ".txt")
_CLUTTER = ("__MACOSX", "desktop.ini", "Thumbs.db")
_ONE_ENCODING = ", or pass encoding= if all files in the folder have the same one"

Parts = tuple[str, ...]  # of a path within the folder


def read_folder(cutter: Cutter, ids: list[Parts], encoding: str | None) -> Pieces:
    """Read each text file as a document, with its first subfolder as the label."""
    folder = cutter.path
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


def read_exports(cutter: Cutter, exports: dict[Parts, str], encoding: str | None) -> list[Record]:
    """Read the records of all exports, each with its file, and its first subfolder as the label."""
    records, growth = [], 0
    for parts, format in exports.items():
        data = read_bytes(path := cutter.path.joinpath(*parts), cutter.limit)
        cutter.check(growth := growth + len(data) - path.stat().st_size)
        text = Text.of(Content(path, data), encoding, _ONE_ENCODING)
        place = {"file": "/".join(parts), "label": parts[0] if len(parts) > 1 else ""}
        records += [record | place for record in read_records(text, format, cutter)]
    return records


def list_files(
    folder: Path, encoding: str | None, finds_exports: bool
) -> tuple[list[Parts], dict[Parts, str]]:
    """Return the text files, or else the literature exports with their formats.

    Whichever are more are the corpus: a bibliography may lie among papers, or notes among exports.
    """
    files: list[Path] = []
    exports: dict[Path, str] = {}
    skipped: list[Path] = []
    for parent, subfolders, names in os.walk(folder, onerror=_raise):
        subfolders[:] = filter(_is_visible, subfolders)
        skipped += [path for name in subfolders if (path := Path(parent, name)).is_symlink()]
        for path in (Path(parent, name) for name in filter(_is_visible, names)):
            suffix = suffix_of(path)
            if not path.is_file():
                skipped.append(path)
            elif finds_exports and (format := _export_format(path, suffix, encoding)):
                exports[path] = format
            else:
                (files if _is_text(suffix) else skipped).append(path)
    if exports and len(exports) >= len(files):
        kind, skipped, files = "literature exports", skipped + files, []
    else:
        kind, skipped, exports = "plain text files", skipped + list(exports), {}
    if skipped:
        names = [path.relative_to(folder).as_posix() for path in sorted(skipped)[:5]]
        message = f"{len(skipped):,} item(s) in {folder} are not {kind}, such as {names}."
        if not (files or exports):
            raise ValueError(
                f"{message} Convert them to text; or for a table, name the file itself."
            )
        warn(f"{message} They were left out.")
    formats = sorted((path.relative_to(folder).parts, format) for path, format in exports.items())
    return sorted(path.relative_to(folder).parts for path in files), dict(formats)


def _is_text(suffix: str) -> bool:
    return suffix in TEXT_SUFFIXES or suffix[1:].isdigit()


def _export_format(path: Path, suffix: str, encoding: str | None) -> str | None:
    if not (_is_text(suffix) or suffix in (*BY_SUFFIX, ".csv", ".tab", ".tsv")):
        return None
    # Latin-1 takes any byte, so that an export in an unknown encoding is refused, not left out.
    with suppress(ValueError):
        if format := recognise(Text.of(Content(path), encoding or "latin-1")):
            return format
    return BY_SUFFIX.get(suffix)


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
