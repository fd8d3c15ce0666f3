"""The table of documents and their topics, which the command line and the dashboard hand out."""

from collections.abc import Collection
from contextlib import suppress
from itertools import chain
from typing import TYPE_CHECKING, Any

from sklearn.exceptions import NotFittedError

from sktopic._utils.types import Floats
from sktopic.base._locate import locate
from sktopic.base._topics import Topics
from sktopic.preprocessing._splitting import ID_COLUMNS

if TYPE_CHECKING:
    import pandas as pd


def shares_table(
    estimator: Any, corpus: "pd.DataFrame", keep: Collection[str] = (), theta: Floats | None = None
) -> "pd.DataFrame":
    """Return a row for each document: its own columns, its largest topic, and its shares.

    If `keep` is given, only those columns and the ids are copied. Pass `theta` if it is known.
    """
    import pandas as pd

    ids = ID_COLUMNS if all(name in corpus for name in ID_COLUMNS) else ["id"]
    kept = [c for c in corpus if c in ids or (c in keep if keep else c != "embedding")]
    topics, X = Topics(estimator), input_for(estimator, corpus)
    theta = topics.theta(X) if theta is None else theta
    prior = topics.theta(input_for(estimator, corpus[:1].assign(text="")))
    has_text = [bool("".join(text).strip()) for text in corpus["text"]]
    has_text &= (theta != prior).any(axis=1)
    top = pd.Series(theta.argmax(axis=1), corpus.index, dtype="Int64").where(has_text)
    results = [("top_topic", top)]
    if getattr(topics.model, "topic_names_", None):
        results.append(("top_topic_name", top.map(dict(enumerate(topics.names)))))
    if hasattr(estimator, "predict"):
        with suppress(NotFittedError):  # it was fitted without responses
            results.append(("prediction", estimator.predict(X)))
    own = [(heading, corpus[name]) for name, heading in headings(corpus).items() if name in kept]
    columns: dict[str, Any] = {}
    for name, values in chain(own, results, zip(topics.names, theta.T, strict=True)):
        while name in columns:
            name += "_"
        columns[name] = values
    return pd.DataFrame(columns)


def input_for(estimator: Any, corpus: "pd.DataFrame") -> Any:
    """Return the corpus as an estimator takes it: scikit-learn's vectorizers take no table."""
    needs_texts = any(hasattr(step, "build_analyzer") for step in locate(estimator).before)
    return corpus["text"] if needs_texts else corpus


def headings(corpus: "pd.DataFrame") -> dict[str, str]:
    """Return the heading that each column had in the file."""
    return {column: corpus.attrs.get("headings", {}).get(column, column) for column in corpus}
