"""From the topic shares of passages to those of their documents."""

from collections.abc import Collection
from itertools import chain
from typing import TYPE_CHECKING, Any

import narwhals.stable.v2 as nw
import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from sktopic._data.columns import EDGE_COLUMNS, EMBEDDING_COLUMN, PARENT_COLUMN, PASSAGE_COLUMN
from sktopic._data.texts import TEXT_COLUMN, require_texts, rereadable, table_of
from sktopic._utils.types import Floats
from sktopic.base._topics import Topics, as_shares
from sktopic.inspection._assignments import DROPPED, EMPTY, NO_FIT
from sktopic.inspection._reading import Reading
from sktopic.inspection._shares import Coded, input_for
from sktopic.preprocessing._breaks import count_words
from sktopic.preprocessing._splitting import holds_passages, parent_ids

if TYPE_CHECKING:
    import pandas as pd


def shares_by_parent(estimator: Any, X: Any) -> "pd.DataFrame":
    """Return the topic shares of whole documents: the mean of their passages', by length.

    A passage's length is its number of the model's words, or of all words for a model that
    reads unknown ones. An empty passage therefore counts for nothing.

    Parameters
    ----------
    estimator : estimator
        A fitted topic model, Pipeline or search.
    X : table
        Passages, as from `sktopic.preprocessing.split_documents`.

    Returns
    -------
    shares : pandas.DataFrame
        A row for each ``parent_id``, in the order of `X`, and a column for each topic.

    Examples
    --------
    >>> from sktopic import SeededLDA
    >>> from sktopic.inspection import shares_by_parent
    >>> from sktopic.preprocessing import split_documents
    >>> texts = ["Cats chase dogs. Banks raise loans. Cats chase dogs."] * 10
    >>> passages = split_documents(texts, max_words=3)
    >>> model = SeededLDA(seed_words={"pets": ["cats"], "money": ["loans"]}, random_state=0)
    >>> shares_by_parent(model.fit(passages), passages).loc[0].round(1).to_dict()
    {'pets': 0.7, 'money': 0.3}
    """
    import pandas as pd

    table = table_of(X := rereadable(X))
    if table is None or not holds_passages(table):
        raise ValueError(
            f"X must be a table of passages, with the columns {PARENT_COLUMN!r} and "
            f"{PASSAGE_COLUMN!r}. Make it with sktopic.preprocessing.split_documents."
        )
    owners, parents = pd.factorize(pd.Series(parent_ids(table)))
    theta = _mean_theta(Reading(Topics(estimator), input_for(estimator, X)), X, owners)
    return pd.DataFrame(theta, parents.rename(PARENT_COLUMN), Topics(estimator).names)


def coded_parents(
    coded: Coded, reading: Reading, threshold: float, keep: Collection[str] = ()
) -> tuple[Coded, Collection[str]]:
    """Return the documents of some passages, and `keep` or else the columns that those agree on."""
    import pandas as pd

    passages = coded.corpus
    owners, ids = pd.factorize(pd.Series(parent_ids(nw.from_native(passages, eager_only=True))))
    firsts = np.unique(owners, return_index=True)[1]

    def is_shared(name: str) -> bool:
        if name in (PARENT_COLUMN, PASSAGE_COLUMN, EMBEDDING_COLUMN, *EDGE_COLUMNS):
            return False
        cells = passages[name].reset_index(drop=True)
        return name in ("id", TEXT_COLUMN) or cells.equals(
            cells[firsts[owners]].set_axis(cells.index)
        )

    shared = list(filter(is_shared, passages))
    if unshared := [name for name in keep if name not in (*shared, PARENT_COLUMN)]:
        raise ValueError(
            f"The passages of a document differ in {unshared[0]!r}, so it cannot be kept."
        )
    pieces: list[list[Any]] = [[] for _ in firsts]
    texts = passages[TEXT_COLUMN].tolist()
    for row in np.argsort(passages[PASSAGE_COLUMN].to_numpy(), kind="stable"):
        pieces[owners[row]].append(texts[row])
    whole = ["".join(own) if isinstance(own[0], str) else list(chain(*own)) for own in pieces]
    parents = passages.iloc[firsts].reset_index(drop=True).assign(id=ids, text=whole)
    parents = parents.drop(columns=[PARENT_COLUMN, PASSAGE_COLUMN])
    parents.attrs = passages.attrs
    theta = _mean_theta(reading, passages, owners)
    mixtures = as_shares(np.square(theta)) if reading.topics.is_signed else theta
    assigned = _assigned(coded, owners, mixtures, threshold)
    return Coded(coded.estimator, parents, theta, assigned), keep or shared


def _assigned(
    coded: Coded, owners: NDArray[np.intp], mixtures: Floats, threshold: float
) -> "pd.DataFrame":
    """Give a document no topic if most of its words are in passages that have none."""
    import pandas as pd

    reasons, fits = (coded.assigned[name].to_numpy() for name in ("reason", "fit"))
    lengths = np.maximum(list(map(count_words, require_texts(coded.corpus))), 1)
    lengths *= reasons != EMPTY
    totals, unfit, dropped = (
        np.bincount(owners, lengths * part) for part in (1, reasons == NO_FIT, reasons == DROPPED)
    )
    is_left = 2 * (dropped + unfit * (threshold > 0)) > totals
    reason = np.where(unfit > dropped, NO_FIT, DROPPED).astype(object)
    reason[totals == 0] = EMPTY
    is_left |= unfit + dropped == totals
    reason[~is_left] = None
    # The median over its words, which is below the threshold if most of them are.
    words = pd.DataFrame({"owner": owners, "fit": fits, "n": lengths}).sort_values("fit")
    is_late = 2 * words.groupby("owner")["n"].cumsum() > totals[words["owner"]]
    return pd.DataFrame(
        {
            "topic": pd.Series(mixtures.argmax(axis=1), dtype="Int64").mask(is_left),
            "share": np.where(is_left, np.nan, mixtures.max(axis=1)),
            "fit": words[is_late].groupby("owner")["fit"].min().reindex(range(len(totals))),
            "reason": pd.Series(reason, dtype=object),
        }
    )


def _mean_theta(reading: Reading, X: Any, owners: NDArray[np.intp]) -> Floats:
    if reading.topics.tags.reads_unknown_words:
        lengths = np.array(list(map(count_words, require_texts(X)))) * ~reading.is_empty
    else:
        lengths = reading.lengths
    weights = lengths + (np.bincount(owners, lengths) == 0)[owners]  # an empty one gets the prior
    weights = weights / np.bincount(owners, weights)[owners]
    return sparse.csr_array((weights, (owners, np.arange(len(owners))))) @ reading.theta
