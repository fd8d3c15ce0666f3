"""Reading a user's corpus, in whichever format it is."""

import os
import re
import warnings
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from sktopic._files.content import MAX_EXPANDED_BYTES, decode, read_bytes
from sktopic._files.delimited import split_rows
from sktopic._files.sheet import has_name, looks_like_names, plain_name
from sktopic.datasets._bags import LDAC_START, UCI_START, read_ldac, read_uci, read_vocabulary
from sktopic.datasets._columns import TEXT_NAMES, Columns, to_corpus
from sktopic.datasets._folders import octis_file, read_folder, read_octis
from sktopic.datasets._records import read_json, read_json_lines, read_parquet
from sktopic.datasets._sheets import read_workbook, to_columns

if TYPE_CHECKING:
    import pandas as pd

FORMATS = (
    "csv",
    "tsv",
    "xlsx",
    "json",
    "jsonl",
    "parquet",
    "lines",
    "folder",
    "octis",
    "ldac",
    "uci",
)
_BY_SUFFIX = {
    f".{name}": name for name in ("csv", "tsv", "xlsx", "json", "jsonl", "parquet", "ldac", "uci")
}
_BY_SUFFIX |= {
    ".tab": "tsv",
    ".xlsm": "xlsx",
    ".ndjson": "jsonl",
    ".pq": "parquet",
    ".lda-c": "ldac",
}
_UNREADABLE = {
    b"%PDF": "a PDF file. Extract its text first",
    b"\xd0\xcf\x11\xe0": "an old Office file, or one with a password. Save it as xlsx or CSV",
    b"PK\x03\x04": "an archive or an Office document. Unpack it, or save it as text or xlsx",
}


def read_corpus(
    path: str | os.PathLike[str],
    *,
    text_column: str | None = None,
    format: str | None = None,
    encoding: str | None = None,
    delimiter: str | None = None,
    header_row: int | None = None,
    column_names: Sequence[str] | None = None,
    sheet: str | None = None,
    vocabulary: str | os.PathLike[str] | Sequence[str] | None = None,
    max_expanded_bytes: int = MAX_EXPANDED_BYTES,
) -> "pd.DataFrame":
    r"""Read documents from a file or a folder, into a table that every model takes.

    Files may be gzipped, and as people really save them: in UTF-16 or Windows-1252, with
    semicolons, with a title above the header. A broken line is reported with its number.

    Parameters
    ----------
    path : path
        A CSV, TSV, xlsx, JSON, JSON Lines or Parquet file; a text file with one document a
        line; an LDA-C or UCI bag of words; a folder of text files, whose subfolders are
        labels; or a folder in OCTIS's layout.
    text_column : str, default=None
        The column with the documents. None takes the one named "text", or the only one
        that could be meant.
    format : str, default=None
        "csv", "tsv", "xlsx", "json", "jsonl", "parquet", "lines", "folder", "octis", "ldac"
        or "uci". None goes by the name and the content.
    encoding : str, default=None
        None detects it, and warns where that is a guess.
    delimiter : str, default=None
        What is between the cells of a CSV file. None detects comma, semicolon, tab or bar.
    header_row : int, default=None
        The line of a CSV file or a sheet, from 1, that has the header. None finds it.
    column_names : list of str, default=None
        The columns of a CSV file or a sheet that has no header.
    sheet : str, default=None
        The sheet of a workbook that has several.
    vocabulary : path or list of str, default=None
        The words of a bag-of-words file, one a line. None looks beside the file.
    max_expanded_bytes : int, default=2**30
        The most that a compressed file, a workbook or a bag of words may expand to.

    Returns
    -------
    corpus : pandas.DataFrame
        A row for each document, with the column ``text`` and the file's others, their names
        in lower case. An empty text is "". Columns of nothing but plain numbers are numeric;
        "NA", "null" and "007" stay text.

    Examples
    --------
    >>> from pathlib import Path
    >>> from tempfile import TemporaryDirectory
    >>> from sktopic.datasets import read_corpus
    >>> with TemporaryDirectory() as folder:
    ...     path = Path(folder, "survey.csv")
    ...     _ = path.write_text("Spring survey\nAge;Answer\n31;Too slow, too dear\n")
    ...     read_corpus(path)
       age                text
    0   31  Too slow, too dear
    """
    path, limit = Path(path).expanduser(), max_expanded_bytes
    if format not in (None, *FORMATS):
        raise ValueError(f"format must be one of {', '.join(FORMATS)}, not {format!r}.")
    if delimiter is not None and (len(delimiter) != 1 or delimiter in '"\r\n'):
        raise ValueError(f"delimiter must be one character, such as ';', not {delimiter!r}.")
    if isinstance(column_names, str):
        raise ValueError(f"column_names must be a list, such as [{column_names!r}].")
    if not path.exists():
        raise FileNotFoundError(f"There is no file or folder at {path}.")
    if path.is_dir():
        if format == "folder" or (corpus_file := octis_file(path)) is None:
            return to_corpus(read_folder(path, encoding, limit), path, text_column, typed=True)
        path, format = corpus_file, "octis"

    data = read_bytes(path, limit)
    names = TEXT_NAMES if text_column is None else {plain_name(text_column)}
    format = format or _BY_SUFFIX.get(Path(path.name.lower().removesuffix(".gz")).suffix)
    if format == "parquet" or data[:4] == data[-4:] == b"PAR1":
        return to_corpus(read_parquet(data, path, limit), path, text_column, typed=True)
    if format == "xlsx" or (data.startswith(b"PK\x03\x04") and b"xl/workbook.xml" in data):
        rows = read_workbook(data, path, sheet, names, limit)
        return to_corpus(
            to_columns(rows, path, names, column_names, header_row), path, text_column, False
        )
    for mark, problem in _UNREADABLE.items():
        if data.startswith(mark):
            raise ValueError(f"{path} is {problem}.")

    text = decode(data, path, encoding)
    del data
    has_table_options = (text_column, delimiter, header_row, column_names) != (None,) * 4
    columns: Columns
    match format := format or _sniff(text, has_table_options):
        case "csv" | "tsv":
            if format == "tsv" and _BY_SUFFIX.get(path.suffix.lower()) != "tsv" and "\t" in text:
                delimiter = delimiter or "\t"
            columns = to_columns(
                split_rows(text, path, names, delimiter), path, names, column_names, header_row
            )
        case "json":
            columns = read_json(text, path, names, limit)
        case "jsonl":
            columns = read_json_lines(text, path, limit)
        case "ldac" | "uci":
            source = Path(vocabulary) if isinstance(vocabulary, str | os.PathLike) else vocabulary
            words = read_vocabulary(source, path, limit)
            columns = [
                ("text", (read_ldac if format == "ldac" else read_uci)(text, words, path, limit))
            ]
        case "octis":
            columns = read_octis(text, path)
        case "lines":
            columns = [("text", _read_lines(text, path))]
        case _:
            raise ValueError(f"{path} is a file, not a folder. Leave out format='folder'.")
    return to_corpus(columns, path, text_column, typed=format in ("json", "jsonl"))


def _sniff(text: str, has_table_options: bool) -> str:
    """Tell the formats apart that have no suffix of their own."""
    head = text[:100_000] + "\n"
    if UCI_START.match(head):
        return "uci"
    if LDAC_START.match(head) and re.fullmatch(r"[\d\s:]*", head[:1000]):
        return "ldac"
    if re.match(r'\s*(?:\[\s*)?\{\s*"', head):
        return "json"
    lines = [line for line in head.split("\n") if line.strip()][:50] or [""]
    rows = [re.split(r"[\t;,|]", line.replace('"', "")) for line in lines[:5]]
    has_header = any(
        len(cells) > 1
        and has_name(cells, ["text"] if i else TEXT_NAMES)
        and looks_like_names(cells)
        for i, cells in enumerate(rows)
    )
    n_tabs, n_lines = Counter(line.strip().count("\t") for line in lines).most_common(1)[0]
    has_tab_columns = n_tabs > 0 and n_lines > max(1, 0.7 * len(lines))
    is_table = has_table_options or has_header or has_tab_columns or lines[0].startswith("sep=")
    return "csv" if is_table else "lines"


def _read_lines(text: str, path: Path) -> list[str]:
    lines = text.rstrip().split("\n") if text.strip() else []
    if blank := [number for number, line in enumerate(lines, start=1) if not line.strip()]:
        warnings.warn(
            f"{path}: {len(blank):,} empty line(s) were left out, the first being line "
            f"{blank[0]}. Labels kept by line number in another file no longer line up.",
            stacklevel=3,
        )
    return [line.strip() for line in lines if line.strip()]
