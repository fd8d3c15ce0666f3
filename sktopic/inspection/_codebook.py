"""The codebook that goes with a table of coded documents."""

from collections import Counter
from copy import copy
from typing import TYPE_CHECKING, Any

import numpy as np

from sktopic.base._topics import Topics
from sktopic.inspection._assignments import DROPPED, EMPTY, NO_FIT
from sktopic.inspection._names.examples import excerpt
from sktopic.inspection._names.proposals import descriptions_of
from sktopic.inspection._reading import Reading
from sktopic.inspection._shares import PERCENTAGES, readable_names

if TYPE_CHECKING:
    import pandas as pd

N_WORDS, N_EXAMPLES = 10, 3
WITHOUT_TOPIC = {
    NO_FIT: "Unlike the documents from which the topics were learned.",
    DROPPED: "About a topic that was removed from the model.",
    EMPTY: "Without any word that the model can use.",
}


class Codebook:
    """Each topic's size and typical texts, gathered from one chunk of documents at a time."""

    def __init__(self, topics: Topics) -> None:
        self.topics, self.descriptions = topics, dict(topics.descriptions)
        self.sizes = Counter[int | str]()  # by topic, and by the reason for having none
        self.examples: dict[int, list[tuple[float, str]]] = {}

    def count(self, assigned: "pd.DataFrame") -> None:
        """Add some rows of `assign_topics` to the sizes."""
        for column in "topic", "reason":
            self.sizes.update(assigned[column].dropna().tolist())

    def quote(self, reading: Reading, assigned: "pd.DataFrame") -> None:
        """Take examples and missing descriptions from the documents that have a topic."""
        if (texts := reading.texts) is None:
            return
        top = assigned["topic"].to_numpy(int, na_value=-1)
        present = np.unique(top[top >= 0]).tolist()
        if missing := set(present) - set(self.descriptions):
            coded = copy(reading)
            coded.is_empty = top < 0
            self.descriptions |= {k: t for k, t in descriptions_of(coded).items() if k in missing}
        scores = (assigned["share"] * assigned["fit"].fillna(1)).to_numpy()
        for topic in present:
            rows, found = np.flatnonzero(top == topic), dict[str, tuple[float, str]]()
            for row in rows[np.argsort(-scores[rows], kind="stable")]:
                found.setdefault(_letters(text := excerpt(texts[row])), (scores[row], text))
                if len(found) > N_EXAMPLES:  # one may be the description
                    break
            both = [*self.examples.get(topic, []), *found.values()]
            best: dict[str, tuple[float, str]] = {}
            for score, text in sorted(both, key=lambda example: -example[0]):
                best.setdefault(_letters(text), (score, text))
            self.examples[topic] = list(best.values())[: N_EXAMPLES + 1]

    def table(self) -> "pd.DataFrame":
        """Return a row for each topic, and then one for each reason for having none."""
        import pandas as pd

        def size(key: int | str) -> dict[str, Any]:
            return {"documents": self.sizes[key], "share": self.sizes[key] / self.sizes.total()}

        rows = []
        names, lists = readable_names(self.topics), self.topics.top_words(N_WORDS)
        for topic, (name, words) in enumerate(zip(names, lists, strict=True)):
            description = self.descriptions.get(topic)
            texts = [text for _, text in self.examples.get(topic, []) if text != description]
            rows.append(
                {"topic": topic, "name": name, **size(topic), "top words": ", ".join(words)}
                | {"description": description}
                | {f"example {i}": text for i, text in enumerate(texts[:N_EXAMPLES], start=1)}
            )
        for reason, meaning in WITHOUT_TOPIC.items():
            if self.sizes[reason] or reason == NO_FIT:
                rows.append({"name": f"({reason})", **size(reason), "description": meaning})
        table = pd.DataFrame(rows).astype({"topic": "Int64"})
        table.attrs[PERCENTAGES] = ["share"]
        return table


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, text.casefold()))
