"""The one view of a fitted model, which feeds metrics, tables, plots and the report."""

from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property
from numbers import Integral
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sklearn.utils import check_array

from sktopic._data.columns import EMBEDDING_COLUMN
from sktopic._data.counts import Counts
from sktopic._data.texts import find_texts, rereadable
from sktopic._utils.ranking import top_words
from sktopic._utils.types import Floats
from sktopic.base import _foreign
from sktopic.base._documents import Words, placeholder_words, text_reader
from sktopic.base._locate import find_vectorizer, is_ours, locate, pass_through, words_after
from sktopic.base._tags import tags_of
from sktopic.preprocessing._summary import placeholder_rows
from sktopic.preprocessing._vocabulary import Vocabulary, check_vocabulary


class Topics:
    """The words, weights, names and shares of the topics in a fitted model, Pipeline or search.

    Any object with ``components_`` or ``top_words`` counts as a model. `vocabulary` names its
    columns if nothing else does. Methods take X in the form that the whole estimator takes.
    """

    def __init__(self, estimator: Any, vocabulary: Vocabulary | None = None) -> None:
        self.model, self.before = locate(estimator)
        self.vocabulary, self.tags = vocabulary, tags_of(self.model)
        self.model_name = type(self.model).__name__
        self.is_ours = is_ours(self.model)
        self.is_signed = self.tags.word_weights == "signed"
        self.has_weights = hasattr(self.model, "components_")
        self._has_own_words = getattr(self.model, "_words_are_named", True)

    def __len__(self) -> int:
        return len(self.components)

    @cached_property
    def unedited(self) -> "Topics":
        """The view of the model before any edit, after the same steps."""
        if not hasattr(self.model, "edits_"):
            return self
        view = Topics(self.model.model_)
        view.before = self.before
        return view

    @property
    def components(self) -> Floats:
        """The topics × words weights, as the model keeps them."""
        return np.asarray(self._require("components_"))

    @cached_property
    def weights(self) -> Floats:
        """φ, whose rows sum to 1 unless a topic is empty, or else the signed loadings."""
        is_unscaled = self.tags.word_weights == "non_negative"
        return as_shares(self.components) if is_unscaled else self.components

    def require_probabilities(self, purpose: str, cure: str) -> None:
        """Refuse signed loadings, saying what needs probabilities and what to do instead."""
        if self.is_signed:
            raise ValueError(
                f"{purpose} needs probabilities, but {self.model_name} has signed loadings. {cure}"
            )

    @cached_property
    def named_words(self) -> Words | None:
        """The word of each column, or None if nobody knows them."""
        if self._has_own_words and hasattr(self.model, "words_"):
            return np.asarray(self.model.words_, dtype=object)
        words: Words | None = getattr(self.model, "feature_names_in_", None)
        if words is None:
            words = words_after(self.before)
        if words is None and self.vocabulary is not None:
            words = check_vocabulary(self.vocabulary)
        if words is not None and self.has_weights and len(words) != self.components.shape[1]:
            raise ValueError(
                f"There are {len(words):,} words for the {self.components.shape[1]:,} columns "
                f"of {self.model_name}. Give one word for each as vocabulary=."
            )
        return words

    @cached_property
    def words(self) -> Words:
        """The word of each column, or else the placeholders x0, x1 and so on."""
        named = self.named_words
        return placeholder_words(self.components.shape[1]) if named is None else named

    @property
    def has_words(self) -> bool:
        """Whether `top_words` gives real words, and not placeholders."""
        lists_its_words = self._has_own_words and hasattr(self.model, "top_words")
        return lists_its_words or self.named_words is not None

    def top_words(self, n: int | None) -> list[list[str]]:
        """Return each topic's `n` best words, or all of them for None."""
        n = len(self.words) if n is None and self.has_weights else n
        if self._has_own_words and hasattr(self.model, "top_words"):
            return self.model.top_words(n)
        return top_words(self.components, self.words, n)  # type: ignore[arg-type]

    @property
    def names(self) -> list[str]:
        """Each topic's feature name, such as "sport" or "lda3"."""
        if hasattr(self.model, "get_feature_names_out"):
            return list(map(str, self.model.get_feature_names_out()[: len(self)]))
        return list(map(str, range(len(self))))

    @property
    def given_names(self) -> dict[int, str]:
        """The names that the user has set, or that come from labels or seed words, by topic."""
        if not self.is_ours:
            return {}
        return dict(enumerate(map(str, self.model._topic_names()))) | self.model.topic_names_

    @property
    def descriptions(self) -> dict[int, str]:
        """The descriptions that the user has set, by topic."""
        return getattr(self.model, "topic_descriptions_", {})

    def labels(self, top_n: int = 3) -> list[str]:
        """Return each topic's id with its name, or else its top words: "3: cat, dog, pet"."""
        names, lists = self.given_names, self.top_words(top_n)
        return [f"{k}: {names.get(k) or ', '.join(words)}" for k, words in enumerate(lists)]

    def check_id(self, topic: object) -> int:
        """Return the id of a topic given by its id or its name."""
        if isinstance(topic, Integral) and 0 <= int(topic) < len(self):
            return int(topic)
        if isinstance(topic, str) and topic in self.names:
            return self.names.index(topic)
        alike = [k for k, name in enumerate(self.names) if name.lower() == str(topic).lower()]
        if isinstance(topic, str) and len(alike) == 1:
            return alike[0]
        raise ValueError(
            f"There is no topic {topic!r}. Give its name, or an id from 0 to {len(self) - 1}."
        )

    def shares(self, theta: Floats) -> Floats:
        """Return each topic's mean θ, or its part of the squared scores if they are signed."""
        return as_shares((np.square(theta) if self.is_signed else theta).sum(axis=0))

    @cached_property
    def token_shares(self) -> Floats | None:
        """Each topic's part of all training tokens, if the model has counted them."""
        sizes = getattr(self.model, "_topic_sizes", _foreign.topic_sizes(self.model))
        return None if sizes is None else as_shares(sizes)

    @cached_property
    def training_shares(self) -> Floats | None:
        """The `shares` of all training batches, or the `token_shares` if no θ was kept."""
        if not hasattr(self.model, "doc_topic_"):
            return self.token_shares
        earlier = getattr(self.model, "_earlier_theta", np.zeros(len(self)))
        latest = self.model._filled_doc_topic if self.is_ours else self.model.doc_topic_
        return self.shares(np.vstack([earlier, latest]))

    def find_tokenizer(self) -> tuple[Sequence[Any], Any]:
        """Return the steps that work on text, and the vectorizer after them or None."""
        if (position := find_vectorizer(self.before)) is not None:
            return self.before[:position], self.before[position]
        if self.is_ours:
            return self.before, text_reader(self.model, self.words)
        own = self.model if hasattr(self.model, "tokenize") else None
        return self.before, getattr(self.model, "vectorizer_", own)

    @cached_property
    def tokenizer(self) -> tuple[Sequence[Any], Any]:
        """What `find_tokenizer` returns, or no vectorizer if several work side by side."""
        with suppress(ValueError):
            return self.find_tokenizer()
        return [], None

    @property
    def encoder(self) -> Any:
        """What embeds texts as the model's documents were embedded, or None if nothing does."""
        has_one = self.is_ours and self.tags.reads_embeddings and self._has_own_words
        if not has_one or self.model._lacks_its_encoder():
            return None
        return self.model._sentence_encoder()

    def model_input(self, X: Any) -> Any:
        """Pass X through the steps before the model."""
        return pass_through(self.before, X)

    def theta(self, X: Any) -> Floats:
        """Return the documents' topic shares, or their signed scores."""
        theta = np.asarray(self._require("transform")(self.model_input(X)))
        scales = _foreign.topic_scales(self.model)
        return theta if scales is None else as_shares(theta * scales)

    def count(self, given: Any) -> Counts:
        """Count the `words` in a `model_input`, as one of our own models does."""
        return self.model._word_counts(self.model._read_documents(given))

    def matrix(self, X: Any) -> sparse.csr_array:
        """Return the documents × words matrix that the model is given for X."""
        if find_texts(given := rereadable(self.model_input(X))) is None:
            return sparse.csr_array(check_array(given, accept_sparse="csr"))
        if not self.is_ours:
            raise ValueError(
                f"It is unknown how {self.model_name} counts words. Pass a count matrix."
            )
        return self.count(given).matrix

    def is_empty(self, X: Any) -> NDArray[np.bool_]:
        """Tell which documents give the model nothing to read, so that θ is only the prior."""
        if not self.tags.reads_unknown_words:
            return (self.matrix(X) != 0).sum(axis=1) == 0
        documents = self.model._read_documents(self.model_input(X))
        texts, is_empty = documents.texts, np.zeros(documents.n_rows, dtype=bool)
        if texts is None and documents.table is None:
            return documents.counts.doc_lengths == 0
        if texts and (self.tags.reads_counts or EMBEDDING_COLUMN not in documents.columns):
            is_empty[:] = [not "".join(text).strip() for text in texts]
        if texts:
            is_empty[placeholder_rows(texts, self.tokenizer[1])] = True
        return is_empty

    def _require(self, attribute: str) -> Any:
        if not hasattr(self.model, attribute):
            raise ValueError(f"This needs `{attribute}`, which {self.model_name} lacks.")
        return getattr(self.model, attribute)


def as_shares(weights: NDArray[Any]) -> Floats:
    """Scale the last axis to sum to 1, leaving zeros as they are."""
    totals = weights.sum(axis=-1, keepdims=True, dtype=np.float64)
    return weights / np.where(totals > 0, totals, 1)
