"""The transformer from texts to a count matrix."""

from collections.abc import Collection, Iterator, Sequence
from numbers import Integral
from typing import Any, ClassVar, Literal, Self

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from sktopic._compat import Interval, RealNotInt, StrOptions
from sktopic._texts import Texts, is_tokenized, require_texts
from sktopic.preprocessing._tokens import english_stop_words, split_words
from sktopic.preprocessing._vocabulary import (
    Vocabulary,
    check_vocabulary,
    check_words,
    count_all,
    count_known,
)

FrequencyLimit = int | float | Literal["auto"]
_FREQUENCY_LIMIT = [
    StrOptions({"auto"}),
    Interval(Integral, 1, None, closed="left"),
    Interval(RealNotInt, 0, 1, closed="both"),
]
FEWEST_DOCUMENTS_TO_PRUNE = 50


class TextVectorizer(TransformerMixin, BaseEstimator, auto_wrap_output_keys=None):  # type: ignore[call-arg]
    """Count the words of raw texts, with defaults that suit topic models.

    A word starts with a letter of any script, and may go on with digits and underscores
    ("co2", "new_york"). Web and e-mail addresses, numbers, punctuation and endings such as
    "'s" are dropped. Lists of tokens are counted as they are: only limits that you set on
    `min_df`, `max_df` and `max_features` apply to them.

    Parameters
    ----------
    lowercase : bool, default=True
        Whether to put words in lower case.
    stop_words : "english", collection of str or None, default="english"
        Words to leave out, in any case. The English list has function words and words
        such as "said" and "thing", but none that could name a subject.
    min_length : int, default=2
        The fewest characters in a word.
    min_df : int, float or "auto", default="auto"
        Leave out words found in fewer documents than this number, or this share. "auto"
        is 1 below 50 documents, then 2, 3 from 500, and 5 from 5,000.
    max_df : int, float or "auto", default="auto"
        Leave out words found in more documents than this number, or this share. "auto"
        is 0.5 from 50 documents on. Either "auto" gives way if it would remove more than
        half of the tokens.
    max_features : int, default=None
        Keep only this many words, the most frequent.
    vocabulary : list of str or mapping, default=None
        Count exactly these words, in this order; no limit applies.

    Attributes
    ----------
    vocabulary_ : dict of str to int
        Each word's column. Learned words are in alphabetical order.

    References
    ----------
    S. Terragni, PhD thesis, section 6.2.1.

    Examples
    --------
    >>> from sktopic.preprocessing import TextVectorizer
    >>> vectorizer = TextVectorizer()
    >>> counts = vectorizer.fit_transform(["The cat's toys", "A cat, and 2 dogs!"])
    >>> vectorizer.get_feature_names_out().tolist()
    ['cat', 'dogs', 'toys']
    >>> counts.toarray().tolist()
    [[1, 0, 1], [1, 1, 0]]
    """

    _parameter_constraints: ClassVar[dict[str, list[Any]]] = {
        "lowercase": ["boolean"],
        "stop_words": [StrOptions({"english"}), "array-like", set, frozenset, None],
        "min_length": [Interval(Integral, 1, None, closed="left")],
        "min_df": _FREQUENCY_LIMIT,
        "max_df": _FREQUENCY_LIMIT,
        "max_features": [Interval(Integral, 1, None, closed="left"), None],
        "vocabulary": [Collection, None],
    }

    def __init__(
        self,
        *,
        lowercase: bool = True,
        stop_words: Literal["english"] | Collection[str] | None = "english",
        min_length: int = 2,
        min_df: FrequencyLimit = "auto",
        max_df: FrequencyLimit = "auto",
        max_features: int | None = None,
        vocabulary: Vocabulary | None = None,
    ) -> None:
        self.lowercase = lowercase
        self.stop_words = stop_words
        self.min_length = min_length
        self.min_df = min_df
        self.max_df = max_df
        self.max_features = max_features
        self.vocabulary = vocabulary

    def fit(self, X: Any, y: object = None) -> Self:
        """Learn the vocabulary of strings, token lists or a table's ``text`` column."""
        self.fit_transform(X)
        return self

    def fit_transform(self, X: Any, y: object = None) -> sparse.csr_array:
        """Learn the vocabulary, and return the documents × words matrix of counts."""
        self._validate_params()
        texts = require_texts(X)
        if self.vocabulary is not None:
            self.vocabulary_ = _columns(check_vocabulary(self.vocabulary).tolist())
            return self.transform(texts)
        counts, words = count_all(self._split(texts))
        kept = sorted(self._select(counts, words, is_tokenized(texts)), key=words.__getitem__)
        self.vocabulary_ = _columns([str(words[column]) for column in kept])
        counts = counts[:, kept]
        counts.sort_indices()
        return counts

    def transform(self, X: Any) -> sparse.csr_array:
        """Return the documents × words matrix of counts, ignoring unknown words."""
        check_is_fitted(self)
        return count_known(self._split(require_texts(X)), self.vocabulary_)

    def tokenize(self, X: Any) -> list[list[str]]:
        """Return each document's words in order, as coherence measures need them.

        Stop words and short words are left out. Rare and common words keep their places.

        Examples
        --------
        >>> TextVectorizer().tokenize(["It's a long way to Tipperary."])
        [['long', 'tipperary']]
        """
        self._validate_params()
        texts = require_texts(X)
        documents = self._split(texts)
        if is_tokenized(texts):
            return [list(tokens) for tokens in documents]
        known = getattr(self, "vocabulary_", {})
        stop_words = self._stop_words()
        return [
            [
                word
                for word in tokens
                if word in known
                or (len(word) >= self.min_length and word.lower() not in stop_words)
            ]
            for tokens in documents
        ]

    def get_feature_names_out(self, input_features: object = None) -> NDArray[np.object_]:
        """Return the words, in column order."""
        check_is_fitted(self)
        return np.array(list(self.vocabulary_), dtype=object)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.string = True
        tags.input_tags.two_d_array = False
        return tags

    def _tokenization_key(self) -> dict[str, Any]:
        """Return all that `tokenize` depends on, so that its result can be reused."""
        stop_words = self._stop_words()
        known = getattr(self, "vocabulary_", ())
        return {
            "lowercase": self.lowercase,
            "min_length": self.min_length,
            "stop_words": sorted(stop_words),
            "spared": [w for w in known if len(w) < self.min_length or w.lower() in stop_words],
        }

    def _split(self, texts: Texts) -> Iterator[Sequence[str]]:
        return (
            split_words(text, self.lowercase) if isinstance(text, str) else text for text in texts
        )

    def _stop_words(self) -> frozenset[str]:
        if isinstance(self.stop_words, str):
            return english_stop_words()
        words = () if self.stop_words is None else self.stop_words
        check_words(words, "stop word")
        return frozenset(word.lower() for word in words)

    def _select(self, counts: sparse.csr_array, words: list[str], tokenized: bool) -> list[int]:
        """Return the columns to keep, or say which setting left none."""
        if not words:
            raise ValueError(
                "The documents have no tokens at all: they are empty, or hold only numbers "
                "and punctuation. Check that you passed the right column."
            )
        n_documents = counts.shape[0]
        totals = counts.sum(axis=0, dtype=np.int64)
        frequencies = np.bincount(counts.indices, minlength=len(words))
        keep = np.ones(len(words), dtype=bool)

        def narrow(allowed: Any, setting: str, cure: str) -> None:
            np.logical_and(keep, allowed, out=keep)
            if not keep.any():
                raise ValueError(
                    f"No words are left in the vocabulary of {n_documents:,} documents: "
                    f"{setting} removed the last. Pass TextVectorizer({cure}), which is a "
                    "model's `vectorizer` parameter."
                )

        if not tokenized:
            stop_words = self._stop_words()
            long_enough = [len(word) >= self.min_length for word in words]
            narrow(long_enough, f"min_length={self.min_length}", "min_length=1")
            narrow([w.lower() not in stop_words for w in words], "stop_words", "stop_words=None")
        automatic = []
        for name, within, loosest, limit in (
            ("min_df", np.greater_equal, 1, _auto_min_df(n_documents)),
            ("max_df", np.less_equal, 1.0, 0.5),
        ):
            setting = getattr(self, name)
            if setting != "auto":
                allowed = within(frequencies, _in_documents(setting, n_documents))
                narrow(allowed, f"{name}={setting}", f"{name}={loosest}")
            elif not tokenized and n_documents >= FEWEST_DOCUMENTS_TO_PRUNE:
                automatic.append(within(frequencies, _in_documents(limit, n_documents)))
        for allowed in automatic:
            if 2 * totals[keep & allowed].sum() >= totals[keep].sum():
                keep &= allowed

        kept = np.flatnonzero(keep).tolist()
        if self.max_features is not None:
            kept.sort(key=lambda column: (-totals[column], words[column]))
        return kept[: self.max_features]


def _auto_min_df(n_documents: int) -> int:
    return 2 if n_documents < 500 else 3 if n_documents < 5000 else 5


def _in_documents(limit: float, n_documents: int) -> float:
    return limit if isinstance(limit, Integral) else float(limit) * n_documents


def _columns(words: list[str]) -> dict[str, int]:
    return {word: column for column, word in enumerate(words)}
