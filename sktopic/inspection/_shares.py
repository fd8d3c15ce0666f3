"""The table of documents and their topics, which the command line and the dashboard hand out."""

from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from sklearn.exceptions import NotFittedError

from sktopic._utils.types import Floats
from sktopic.base._locate import locate
from sktopic.base._topics import Topics
from sktopic.inspection._assignments import assignments
from sktopic.inspection._reading import Reading
from sktopic.preprocessing._splitting import ID_COLUMNS

if TYPE_CHECKING:
    import pandas as pd

PERCENTAGES = "percentages"  # in a table's attrs: the columns that a sheet shows as such


def shares_table(estimator: Any, corpus: "pd.DataFrame", **known: Floats) -> "pd.DataFrame":
    """Return a row for each document: its own columns, its topic, and its shares.

    Pass the ``theta`` and the ``fits`` of a `Reading` if they are known.
    """
    reading = Reading(Topics(estimator), input_for(estimator, corpus))
    vars(reading).update(known)
    return Coded(estimator, corpus, reading.theta, assignments(reading)).table()


@dataclass(frozen=True)
class Coded:
    """Some documents, with their θ and their rows of `assign_topics`."""

    estimator: Any
    corpus: "pd.DataFrame"
    theta: Floats
    assigned: "pd.DataFrame"

    def table(self, keep: Collection[str] = (), for_people: bool = False) -> "pd.DataFrame":
        """Return the `shares_table`. If `keep` is given, only those columns and the ids are copied.

        For people, the topic stands next to the text, and an unnamed one is called by its words.
        """
        import pandas as pd

        corpus, topics = self.corpus, Topics(self.estimator)
        ids = ID_COLUMNS if all(name in corpus for name in ID_COLUMNS) else ["id"]
        kept = [c for c in corpus if c in ids or (c in keep if keep else c != "embedding")]
        own = [heading for name, heading in headings(corpus).items() if name in kept]
        names = readable_names(topics) if for_people else topics.names
        results = self._results(names if for_people or topics.given_names else None)

        columns: dict[str, Any] = {}
        values = [*(corpus[name] for name in kept), *results.values(), *self.theta.T]
        for name, cells in zip([*own, *results, *names], values, strict=True):
            while name in columns:
                name += "_"
            columns[name] = cells
        if not for_people:
            return pd.DataFrame(columns)
        order, end = list(columns), len(kept) + len(results)
        added, shares = dict(zip(results, order[len(kept) : end], strict=True)), order[end:]
        first = [added.pop(name) for name in ("top_topic_name", "top_topic_share")]
        at = kept.index("text") + 1 if "text" in kept else len(kept)
        order = [*order[:at], *first, *added.values(), *order[at : len(kept)], *shares]
        table = pd.DataFrame({name: columns[name] for name in order})
        table.attrs[PERCENTAGES] = [first[1], added["topic_fit"], *shares * (not topics.is_signed)]
        return table

    def _results(self, names: list[str] | None) -> dict[str, Any]:
        assigned = self.assigned.set_axis(self.corpus.index)
        results = {"top_topic": assigned["topic"]}
        if names is not None:
            results["top_topic_name"] = assigned["topic"].map(dict(enumerate(names)))
        results["top_topic_share"], results["no_topic_reason"] = (
            assigned["share"],
            assigned["reason"],
        )
        results["topic_fit"] = assigned["fit"]
        if hasattr(self.estimator, "predict"):
            with suppress(NotFittedError):  # it was fitted without responses
                X = input_for(self.estimator, self.corpus)
                results["prediction"] = self.estimator.predict(X)
        return results


def readable_names(topics: Topics) -> list[str]:
    """Return each topic's name, or else its id with its top words."""
    given = topics.given_names
    return [given.get(topic, label) for topic, label in enumerate(topics.labels())]


def input_for(estimator: Any, corpus: "pd.DataFrame") -> Any:
    """Return the corpus as an estimator takes it: scikit-learn's vectorizers take no table."""
    needs_texts = any(hasattr(step, "build_analyzer") for step in locate(estimator).before)
    return corpus["text"] if needs_texts else corpus


def headings(corpus: "pd.DataFrame") -> dict[str, str]:
    """Return the heading that each column had in the file."""
    return {column: corpus.attrs.get("headings", {}).get(column, column) for column in corpus}
