"""The vectors of topics' top words."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from sktopic._utils.messages import name_some
from sktopic._utils.types import Floats
from sktopic.preprocessing._word_vectors import UnknownVector, WordVectors


def topic_vectors(
    topics: Sequence[list[str]], embeddings: Any, unknown: UnknownVector, fewest: int
) -> list[Floats]:
    """Return a words × dimensions matrix for each topic, without its unknown words."""
    vectors = WordVectors.of(embeddings).look_up((w for words in topics for w in words), unknown)
    known = [[vectors[word] for word in words if word in vectors] for words in topics]
    for words, rows in zip(topics, known, strict=True):
        if len(rows) < fewest:
            raise ValueError(
                f"The topic {name_some(words)} has {len(rows)} word(s) with a vector, but this "
                f"measure needs {fewest}. Use embeddings with the model's vocabulary."
            )
    return [np.array(rows) for rows in known]
