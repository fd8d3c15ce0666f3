"""Edge lists and constraint files, and attaching them to a corpus."""

import os
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import narwhals.stable.v2 as nw
import pandas as pd

from sktopic._data.columns import EDGE_COLUMNS, document_ids, edge_cells, with_lists
from sktopic._data.records import from_hugging_face, from_records
from sktopic._files.content import MAX_EXPANDED_BYTES, PASS_ENCODING, decode, read_bytes
from sktopic._files.delimited import split_rows
from sktopic._files.sheet import Row, plain_name
from sktopic._utils.messages import warn

# A header's cell may be one of these, or have one as a word, as `citing_paper_id` does.
SOURCES = "source", "src", "from", "citing", "id1", "id_1", "doc1", "node1"
TARGETS = "target", "dst", "to", "cited", "id2", "id_2", "doc2", "node2"
MOST_WORDS_IN_NAME = 4
KINDS = dict.fromkeys(("m", "must", "must_link"), "must_link")
KINDS |= dict.fromkeys(("c", "cannot", "cannot_link"), "cannot_link")


def read_edges(
    path: str | os.PathLike[str],
    *,
    encoding: str | None = None,
    max_expanded_bytes: int = MAX_EXPANDED_BYTES,
) -> pd.DataFrame:
    r"""Read a file with a pair of ids, or of words, on each line.

    Spaces, tabs, commas or semicolons stand between them. In a constraint file, ``M`` or
    ``C`` comes first, for must-link or cannot-link. There may be a header such as
    ``source,target`` or ``citing_id,cited_id``, and comment lines that start with ``#``.

    Parameters
    ----------
    path : path
        The file, gzipped or not.
    encoding : str, default=None
        Such as "cp1252", for a file that is not UTF-8 and has no byte-order mark.
    max_expanded_bytes : int, default=2**30
        The most that a gzipped file may expand to.

    Returns
    -------
    edges : pandas.DataFrame
        The columns ``source`` and ``target``, as text; and for a constraint file ``kind``,
        "must_link" or "cannot_link".

    Examples
    --------
    >>> from pathlib import Path
    >>> from tempfile import TemporaryDirectory
    >>> from sktopic.datasets import read_edges
    >>> with TemporaryDirectory() as folder:
    ...     _ = Path(folder, "pairs.txt").write_text("M a b\nC a 007\n", "utf-8")
    ...     read_edges(Path(folder, "pairs.txt"))
      source target         kind
    0      a      b    must_link
    1      a    007  cannot_link
    """
    path = Path(path).expanduser()
    data = read_bytes(path, max_expanded_bytes)
    return _parse(decode(data, path, encoding, PASS_ENCODING), path)


def read_utf8_edges(path: str | os.PathLike[str]) -> pd.DataFrame:
    """Read edges for a user who has no way to name an encoding."""
    path = Path(path).expanduser()
    return _parse(decode(read_bytes(path), path), path)


def _parse(text: str, path: Path) -> pd.DataFrame:
    rows = _split(text, path)
    header = next((i for i, (_, cells) in enumerate(rows[:30]) if _is_header(cells)), None)
    if header is not None and any(len(c) == len(rows[header][1]) for _, c in rows[:header]):
        header = None  # an edge between ids such as "from" and "to"
    if header is None:
        width = len(rows[0][1]) if rows else 2
        typed = width > 2 and plain_name(mark := rows[0][1][0]) in KINDS and mark not in ("m", "c")
        places = [1, 2, 0] if typed else [0, 1]
        if width > 2 and not typed and _begins_with_names(rows):
            raise _unclear_header(path, rows[0])
    else:
        names = rows[header][1]
        sources, targets = _places(names, SOURCES), _places(names, TARGETS)
        if len(sources) > 1 or len(targets) > 1:
            raise _unclear_header(path, rows[header])
        kinds = [i for i, n in enumerate(names) if plain_name(n) in ("kind", "type", "constraint")]
        width, rows, places = len(names), rows[header + 1 :], [*sources, *targets]
        first = rows[0][1] if rows else []
        if kinds and kinds[0] < len(first) and plain_name(first[kinds[0]]) in KINDS:
            places.append(kinds[0])

    edges = []
    for line, cells in rows:
        edge = [cells[i] for i in places] if len(cells) == width >= 2 else [""]
        if len(edge) == 3:
            edge[2] = KINDS.get(plain_name(edge[2]), "")
        if not all(edge):
            raise ValueError(
                f"{path}, line {line}: expected two ids{', marked M or C,' * (len(places) == 3)} "
                f"in {max(2, width)} cells, but found {str(cells)[:200]}. Mend that line, or put # "
                "before it."
            )
        edges.append(edge)
    if not edges:
        warn(f"{path} holds no pairs. Check that it was saved whole.")
    elif width > len(places):
        warn(f"{path}: only the pairs were read, not the other columns.")
    return pd.DataFrame(edges, columns=["source", "target", "kind"][: len(places)])


def _places(cells: list[str], known: tuple[str, ...]) -> list[int]:
    """Return the columns that best name one end: plainly, as its id, or else in any way."""
    names = [plain_name(re.sub(r"(?<=[a-z])(?=[A-Z])", "_", cell[:100])) for cell in cells]
    words = [name.split("_") for name in names]
    named = [
        i
        for i, parts in enumerate(words)
        # Within a title, "from" and "to" stand in the middle.
        if len(parts) <= MOST_WORDS_IN_NAME
        and {parts[0], parts[-1], *set(parts) - {"from", "to"}}.intersection(known)
    ]
    exact = [i for i, name in enumerate(names) if name in known]
    return exact or [i for i in named if {"id", "doi"}.intersection(words[i])] or named


def _is_header(cells: list[str]) -> bool:
    sources, targets = _places(cells, SOURCES), _places(cells, TARGETS)
    return bool(sources and targets) and sources != targets


def _begins_with_names(rows: list[Row]) -> bool:
    """Tell whether the first row alone is without a digit."""
    first, *later = (any(map(str.isdigit, "".join(cells))) for _, cells in rows[:30])
    return not first and bool(later) and all(later)


def _unclear_header(path: Path, row: Row) -> ValueError:
    return ValueError(
        f"{path}, line {row[0]}: it is unclear which of the columns {str(row[1])[:200]} hold the "
        "pair. In the header, name one of them source and one target."
    )


def _split(text: str, path: Path) -> list[Row]:
    if pair := re.search(r"^#[^\s,;#][^\s,;]*[\s,;][^\s,;]+$", text, flags=re.M):
        warn(
            f"{path}: lines such as {pair[0][:80]!r} were taken for comments. If they are edges, "
            "put their ids in quotes, with commas between.",
        )
    text = re.sub(r"^#.*", "", text, flags=re.M)
    # The last lines are past any title. One of them may have another mark inside an id.
    last = [line for line in text.rstrip().rsplit("\n", 20)[-20:] if line.strip()]
    marks = [mark for mark in "\t;,|" if last and mark in last[-1]]
    if marks:
        delimiter = max(marks, key=lambda mark: sum(mark in line for line in last))
        rows = split_rows(text, path, SOURCES, delimiter)
    else:
        rows = [(number, line.split()) for number, line in enumerate(text.split("\n"), start=1)]
    rows = [(line, [cell.strip() for cell in cells]) for line, cells in rows]
    for _, cells in rows:
        while cells and not cells[-1]:
            cells.pop()
    return [row for row in rows if row[1]]


def attach_edges(
    corpus: Any, links: Any = None, *, must_link: Any = None, cannot_link: Any = None
) -> Any:
    """Add links and constraints to a table, as lists of ids in each row.

    A link is listed in its source's row, and a constraint in both rows. Ids are those of the
    ``id`` column, or else the row numbers from 0. Pairs with an id that the table lacks are
    left out, with a warning. Without an ``id`` column, some pair must be of row numbers.

    Parameters
    ----------
    corpus : data frame
        The documents, in pandas or Polars. It is not changed.
    links, must_link, cannot_link : path, data frame or list of pairs, default=None
        The edges for each column. A file is read by `read_edges`, and as it has no types,
        its "12" or "12.0" is the table's 12. Pairs marked with a kind go to that kind's column.

    Returns
    -------
    corpus : data frame
        With ``id``, and the new edges added to any that it had.

    Examples
    --------
    >>> import pandas as pd
    >>> from sktopic.datasets import attach_edges
    >>> corpus = pd.DataFrame({"id": ["a", "b"], "text": ["Cats purr.", "Dogs bark."]})
    >>> attach_edges(corpus, [("a", "b")], cannot_link=[("a", "b")])
      id        text links cannot_link
    0  a  Cats purr.   [b]         [b]
    1  b  Dogs bark.    []         [a]
    """
    corpus = from_records(from_hugging_face(corpus))
    if not nw.dependencies.is_into_dataframe(corpus):
        raise ValueError(f"corpus must be a data frame, not {type(corpus).__name__}.")
    table = nw.from_native(corpus, eager_only=True)
    ids = document_ids(table)
    found: dict[str, list[dict[Any, None]]] = {}
    for column, source in zip(EDGE_COLUMNS, (links, must_link, cannot_link), strict=True):
        if source is None:
            continue
        is_file = isinstance(source, str | os.PathLike)
        edges = _triples(read_utf8_edges(source) if is_file else source, column)
        row_of = {str(id_) if is_file else id_: row for row, id_ in enumerate(ids)}
        if is_file:  # as pandas writes whole numbers, once a column has had a gap
            row_of = {f"{n}.0": row for row, n in enumerate(ids) if type(n) is int} | row_of
        unknown = [(a, b) for a, b, _ in edges if a not in row_of or b not in row_of]
        if edges and len(unknown) == len(edges) and "id" not in table.columns:
            raise _no_id_column(table, unknown, column)
        for kind in dict.fromkeys(kind for _, _, kind in edges) or [column]:
            if kind not in found:
                found[kind] = list(map(dict.fromkeys, edge_cells(table, kind)))
        for a, b, kind in edges:
            if a in row_of and b in row_of:
                found[kind][row_of[a]][ids[row_of[b]]] = None
                if kind != "links":
                    found[kind][row_of[b]][ids[row_of[a]]] = None
        if unknown:
            is_all = len(unknown) == len(edges)
            amount = "No id matches: all" if is_all else f"{len(unknown):,} of the"
            warn(
                f"{amount} {len(edges):,} pairs for {column} name an id that the corpus lacks, and "
                f"were left out. One is {unknown[0]!r}; the corpus has ids such as {ids[:3]!r}. "
                "Note that the text '12' is not the number 12.",
            )
    lists = {name: [list(cell) for cell in column] for name, column in found.items()}
    return with_lists(table, lists if "id" in table.columns else {"id": ids} | lists)


def _triples(edges: Any, column: str) -> list[tuple[Any, Any, str]]:
    if nw.dependencies.is_into_dataframe(edges):
        frame = nw.from_native(edges, eager_only=True)
        named = [name for name in ("source", "target", "kind") if name in frame.columns]
        edges = (frame.select(named) if named[:2] == ["source", "target"] else frame).iter_rows()
    triples = []
    for edge in edges:
        parts = tuple(edge) if isinstance(edge, Iterable) and not isinstance(edge, str) else ()
        if len(parts) != 2 and not (len(parts) == 3 and parts[2] in KINDS.values()):
            raise ValueError(f"{column} must hold pairs of ids, but has {edge!r}.")
        triples.append((parts[0], parts[1], (*parts, column)[2]))
    return triples


def _no_id_column(
    table: nw.DataFrame[Any], pairs: list[tuple[Any, Any]], column: str
) -> ValueError:
    named = {str(id_) for pair in pairs for id_ in pair}
    n_found = {
        name: len(named.intersection(map(str, table.get_column(name).to_list())))
        for name in table.columns
        if name not in ("text", "embedding", *EDGE_COLUMNS)
    }
    best = max(n_found, key=n_found.__getitem__, default="")
    which = f"id_column={best!r}" if n_found.get(best) else "id_column="
    return ValueError(
        f"The corpus has no column 'id', and the pairs for {column}, such as {pairs[0]!r}, are not "
        f"its row numbers. Name the column that has those ids: read it with {which}, or rename it "
        "to 'id'."
    )
