"""Making a table of passages from a table of long documents."""

from collections import Counter
from copy import deepcopy
from typing import Any

import narwhals.stable.v2 as nw
import numpy as np

from sktopic._data.columns import (
    EDGE_COLUMNS,
    EMBEDDING_COLUMN,
    PARENT_COLUMN,
    PASSAGE_COLUMN,
    document_ids,
    with_lists,
)
from sktopic._data.reading_options import KEY, is_reading
from sktopic._data.texts import TEXT_COLUMN, is_missing, require_texts, rereadable
from sktopic._utils.messages import check_count, name_some, warn
from sktopic.preprocessing._breaks import cut

DEFAULT_MAX_WORDS = 150
ID_COLUMNS = "id", PARENT_COLUMN, PASSAGE_COLUMN


def split_documents(X: Any, max_words: int = DEFAULT_MAX_WORDS) -> Any:
    """Cut long documents into passages, which keep their document's id and columns.

    Whole speeches or books give topics of era and style; their passages give subjects. A cut
    falls between paragraphs if it can, or else between sentences, clauses or words. A document's
    passages add up to its text exactly. A short or empty document is one passage.

    Parameters
    ----------
    X : texts, token lists or table
        The documents. Passages are cut further, and keep their ``parent_id``.
    max_words : int, default=150
        The most words in a passage, stop words included. No cut leaves fewer than a quarter of
        this. Two Chinese or Japanese characters count as a word, and so do four Thai letters.

    Returns
    -------
    passages : table
        A table of the same kind as `X`; for a list, a pandas one. ``parent_id`` is the
        document's ``id``, or else its row number. ``passage`` counts from 0 in each document,
        and ``id`` joins the two, as in "7#0". The other columns are copied, except for
        ``embedding`` and the links, which are true only of a whole document. A column whose
        name is needed gets ``_`` added to it.

    See Also
    --------
    sktopic.inspection.shares_by_parent : Sums the passages' topic shares for each document.

    Examples
    --------
    >>> from sktopic.preprocessing import split_documents
    >>> speeches = [{"text": "Taxes must fall. Mr. Lee wants more ships.", "year": 1901}]
    >>> split_documents(speeches, max_words=6)
        id  parent_id  passage                       text  year
    0  0#0          0        0          Taxes must fall.   1901
    1  0#1          0        1  Mr. Lee wants more ships.  1901
    """
    max_words = check_count("max_words", max_words)
    texts = require_texts(X := rereadable(X))
    table = _as_table(X, texts)
    pieces = [cut(text, max_words) for text in texts]
    sizes = np.array(list(map(len, pieces)), dtype=np.intp)
    rows = np.repeat(np.arange(len(sizes)), sizes)

    renamed: dict[str, str] = {}
    if holds_passages(table):
        parents = parent_ids(table)
        firsts = _renumbered(parents, table[PASSAGE_COLUMN].to_list(), sizes)
    else:
        parents, firsts = document_ids(table), np.zeros_like(sizes)
        renamed = {
            name: _free_name(name, table) for name in ID_COLUMNS[1:] if name in table.columns
        }
    numbers = (firsts - sizes.cumsum() + sizes)[rows] + np.arange(len(rows))
    parents = [parents[row] for row in rows]
    ids = [f"{parent}#{number}" for parent, number in zip(parents, numbers, strict=True)]
    if len(set(ids)) < len(ids):
        repeated = Counter(ids).most_common(1)[0][0]
        raise ValueError(f"Several passages would have the id {repeated!r}. Give each row its own.")

    if left_out := [name for name in (EMBEDDING_COLUMN, *EDGE_COLUMNS) if name in table.columns]:
        warn(
            f"The passages do not inherit {name_some(left_out)}, which would be true only of "
            "whole documents. If the model needs that, attach it to the passages."
        )
    table = table.drop(left_out).rename(renamed)
    order = list(dict.fromkeys([*ID_COLUMNS, *table.columns]))
    # A stand-in for the text, or each passage would first get a copy of its whole document.
    table = nw.maybe_reset_index(table.with_columns(nw.lit(0).alias(TEXT_COLUMN))[rows.tolist(), :])
    own = dict(zip(ID_COLUMNS, (ids, parents, numbers.tolist()), strict=True))
    passages = with_lists(table, own | {TEXT_COLUMN: [piece for own in pieces for piece in own]})
    if not table.implementation.is_pandas():
        return nw.from_native(passages, eager_only=True).select(order).to_native()
    passages = passages[order]
    passages.attrs = _attrs_of(X, max_words)
    return passages


def holds_passages(table: nw.DataFrame[Any]) -> bool:
    """Tell whether a table's rows are numbered parts of documents."""
    has_both = PARENT_COLUMN in table.columns and PASSAGE_COLUMN in table.columns
    return has_both and table[PASSAGE_COLUMN].dtype.is_numeric()


def parent_ids(table: nw.DataFrame[Any]) -> list[Any]:
    """Return the document of each passage."""
    parents, seen = table[PARENT_COLUMN].to_list(), set()
    for row, cells in enumerate(zip(parents, table[PASSAGE_COLUMN].to_list(), strict=True)):
        if cells[0] == "" or any(map(is_missing, cells)):
            raise ValueError(
                f"Row {row} lacks its {PARENT_COLUMN!r} or its {PASSAGE_COLUMN!r}. Give every "
                "passage both, or rename these columns if the rows are not passages."
            )
        if cells in seen:
            raise ValueError(
                f"Two rows are passage {cells[1]} of the parent {cells[0]!r}, as when tables that "
                "were split apart are joined. Join the documents first, or give them distinct ids."
            )
        seen.add(cells)
    return parents


def _as_table(X: Any, texts: list[Any]) -> nw.DataFrame[Any]:
    import pandas as pd

    if not nw.dependencies.is_into_dataframe(X) or len(nw.from_native(X).columns) == 0:
        X = pd.DataFrame({TEXT_COLUMN: pd.Series(texts, dtype=object)})
    table = nw.from_native(X, eager_only=True)
    if TEXT_COLUMN not in table.columns:  # so it is the only one
        table = table.rename({table.columns[0]: TEXT_COLUMN})
    if isinstance(X, pd.DataFrame):  # a named index is a column, and perhaps the ids
        levels = [name for name in X.index.names if name is not None and name not in table.columns]
        table = nw.from_native(table.to_native().reset_index(levels or None, drop=not levels))
    return table


def _renumbered(parents: list[Any], numbers: list[Any], sizes: Any) -> Any:
    """Move each passage's number up by the new passages before it in its document."""
    firsts, n_new = np.array(numbers, dtype=np.intp), Counter[Any]()
    for row in np.argsort(firsts, kind="stable"):
        firsts[row] += n_new[parents[row]]
        n_new[parents[row]] += sizes[row] - 1
    return firsts


def _free_name(name: str, table: nw.DataFrame[Any]) -> str:
    while name in table.columns:
        name += "_"
    return name


def _attrs_of(X: Any, max_words: int) -> dict[Any, Any]:
    """Copy a table's notes, so that a model remembers how its file was read and split."""
    attrs = deepcopy(getattr(X, "attrs", {}))
    if is_reading(attrs.get(KEY)):
        attrs[KEY]["split"] = min(max_words, attrs[KEY].get("split", max_words))
        for name in ID_COLUMNS:  # or a file of results would head them as the documents' file did
            attrs.get("headings", {}).pop(name, None)
    return attrs
