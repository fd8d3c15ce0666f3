"""Which documents are independent of each other, and how much each one counts."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import narwhals.stable.v2 as nw
import numpy as np
from numpy.typing import NDArray

from sktopic._data.columns import PARENT_COLUMN
from sktopic._data.texts import is_missing
from sktopic._utils.messages import name_some
from sktopic._utils.types import Floats
from sktopic.inspection._reading import Reading
from sktopic.preprocessing._breaks import count_words
from sktopic.preprocessing._splitting import holds_passages, parent_ids

if TYPE_CHECKING:
    import pandas as pd


class Sample(NamedTuple):
    """The rows that are analysed, and for each of them its cluster and weight."""

    rows: NDArray[np.intp]
    clusters: NDArray[np.intp]
    weights: Floats
    given_weights: Floats  # before a document's weight is divided among its passages

    @property
    def n_clusters(self) -> int:
        """The number of independent units."""
        return int(self.clusters.max()) + 1


def sample_of(reading: Reading, covariates: Any, cluster: Any, weights: Any) -> Sample:
    """Leave out the empty documents. Passages share their parent's cluster and its weight."""
    import pandas as pd

    n_rows = len(reading.is_empty)
    frames = (pd.DataFrame(t) if isinstance(t, dict) else t for t in (covariates, reading.X))
    tables = [nw.from_native(t, eager_only=True) for t in frames if _is_table(t)]
    given = np.ones(n_rows) if weights is None else _weights(_column(weights, "weights", tables))
    groups = np.arange(n_rows)
    passages = next(filter(holds_passages, tables), None)
    if passages is not None:
        groups = pd.factorize(pd.Series(parent_ids(passages)))[0]
    elif cluster is None:  # passages whose numbers were left out of the table
        parents = (t[PARENT_COLUMN] for t in tables if PARENT_COLUMN in t.columns)
        if any(not column.null_count() and column.n_unique() > 1 for column in parents):
            cluster = PARENT_COLUMN
    clusters = groups if cluster is None else _clusters(_column(cluster, "cluster", tables))
    for name, values in ("weights", given), ("cluster", clusters):
        if len(values) != n_rows:
            raise ValueError(f"X has {n_rows:,} documents, but {name} {len(values):,} values.")
    rows = np.flatnonzero(~reading.is_empty & (given > 0))
    if not len(rows):
        raise ValueError(
            "No document has both a word that the model knows and a weight above 0. Check X."
        )
    given, parts = given[rows] / given[rows].max(), np.ones(len(rows))
    if passages is not None:
        lengths = np.maximum(_lengths(reading)[rows], 1)
        parts = lengths / np.bincount(groups[rows], lengths)[groups[rows]]
    return Sample(rows, pd.factorize(clusters[rows])[0], given * parts, given)


def _is_table(table: Any) -> bool:
    return not isinstance(table, list) and nw.dependencies.is_into_dataframe(table)


def _lengths(reading: Reading) -> NDArray[Any]:
    """Return the lengths by which `shares_by_parent` weighs passages."""
    if not reading.topics.tags.reads_unknown_words:
        return reading.lengths
    texts = reading.texts
    return np.array(list(map(count_words, texts))) if texts else np.ones(len(reading.is_empty))


def _column(given: Any, name: str, tables: Sequence[nw.DataFrame[Any]]) -> "pd.Series":
    """Return the column that is named, or the values that are given."""
    import pandas as pd

    if isinstance(given, str):
        table = next((table for table in tables if given in table.columns), None)
        if table is None:
            known = list(dict.fromkeys(column for table in tables for column in table.columns))
            raise ValueError(
                f"There is no column {given!r} for {name}. Name one of {name_some(known)}, or "
                "give a value for each document."
            )
        cells = table[given].to_list()
    elif np.ndim(given) == 1:
        indices = (nw.maybe_get_index(table) for table in tables)
        index = next((index for index in indices if index is not None), None)
        is_comparable = isinstance(given, pd.Series) and index is not None
        if is_comparable and not given.index.equals(index) and given.index.isin(index).all():
            raise ValueError(f"X and {name} have different indices. Put their rows in one order.")
        cells = list(given)
    else:
        raise ValueError(f"{name} must name one column, or hold a value for each document.")
    is_blank = [is_missing(cell) or (isinstance(cell, str) and not cell.strip()) for cell in cells]
    if any(is_blank):
        raise ValueError(
            f"{name} is missing in {sum(is_blank):,} row(s), first in row {is_blank.index(True)}. "
            "Drop those rows, or fill them in."
        )
    return pd.Series(cells)


def _weights(column: "pd.Series") -> Floats:
    import pandas as pd

    weights = pd.to_numeric(column, errors="coerce").to_numpy(dtype=float)
    if not (is_sound := np.isfinite(weights) & (weights >= 0)).all() or column.dtype.kind in "mM":
        row = is_sound.argmin()
        raise ValueError(
            f"weights must be numbers from 0 up, but row {row} has {column.tolist()[row]!r:.80}."
        )
    return weights


def _clusters(column: "pd.Series") -> NDArray[np.intp]:
    """Return codes. A name that is typed in two ways must not pass for two clusters."""
    import pandas as pd

    from sktopic._data.covariates import category_key

    names = column.map(lambda c: category_key(c) if isinstance(c, str) else c)
    return pd.factorize(names)[0]
