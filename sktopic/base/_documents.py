"""The input convention: from counts, texts, token lists or a table, to documents."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from copy import copy
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import Any, NamedTuple

import narwhals.stable.v2 as nw
import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sklearn.base import clone
from sklearn.exceptions import DataConversionWarning
from sklearn.utils.validation import check_array, validate_data

from sktopic._data.columns import EMBEDDING_COLUMN
from sktopic._data.counts import Counts
from sktopic._data.texts import (
    NoTextColumnError,
    Texts,
    find_texts,
    is_tokenized,
    rereadable,
    table_of,
)
from sktopic._utils.estimator import forget
from sktopic._utils.memory import require_memory
from sktopic._utils.messages import name_some, warn
from sktopic.base._tags import declared_columns, tags_of
from sktopic.preprocessing import TextVectorizer
from sktopic.preprocessing._growing import grown
from sktopic.preprocessing._sequences import Sequences
from sktopic.preprocessing._vocabulary import check_vocabulary
from sktopic.preprocessing._word_vectors import WordVectors

Words = NDArray[np.object_]
BYTES_PER_WORD = 128  # its name, and its place in a few arrays


class Embeddings(NamedTuple):
    """The documents' vectors, and whether each document is blank."""

    vectors: NDArray[np.float32]
    is_blank: NDArray[np.bool_]
    sizes: NDArray[np.int64] | None = None  # each document's number of vectors, if not one


@dataclass
class Documents:
    """What a model is given. Each form of the documents is worked out once, if it is asked for."""

    X: Any
    words: Words | None  # None if the columns have no names
    count: Callable[[], Counts]
    y: Any = None
    declared: Sequence[str] = ()  # the columns that the model's tags name
    embed: Callable[["Documents"], "Embeddings"] | None = None
    is_whole: bool = True  # False if the counts cover only half of each text, to score the rest

    @cached_property
    def counts(self) -> Counts:
        """The checked documents × words matrix."""
        return self.count()

    @cached_property
    def texts(self) -> Texts | None:
        """The raw texts or lists of tokens, if X has any."""
        with suppress(NoTextColumnError):  # a table of embeddings alone
            return None if self.X is None else find_texts(self.X)
        return None

    @cached_property
    def embeddings(self) -> "Embeddings":
        """A vector for each document, if the model has an `EmbeddingMixin`."""
        assert self.embed is not None
        return self.embed(self)

    @cached_property
    def table(self) -> nw.DataFrame[Any] | None:
        """X, if it is a table, and not a frame of counts."""
        return table_of(self.X)

    @property
    def n_rows(self) -> int:
        """The number of documents."""
        if self.table is not None:
            return len(self.table)
        shape = (len(self.X),) if isinstance(self.X, Sequence) else getattr(self.X, "shape", ())
        return (shape or self.counts.shape)[0]

    def column(self, name: str) -> list[Any] | None:
        """Return a column that the model has declared, if X has it."""
        assert name in self.declared, f"The model's tags lack the column {name!r}."
        return self.columns[name].to_list() if name in self.columns else None

    @property
    def columns(self) -> dict[str, nw.Series[Any]]:
        """The declared columns that X has, in its order."""
        if (table := self.table) is None:
            return {}
        return {name: table.get_column(name) for name in table.columns if name in self.declared}

    def halves(self, rows: slice, seen: Counts) -> "Documents":
        """Return some rows with the `seen` counts, without texts or embeddings of the rest."""
        halves = replace(self, X=None, count=lambda: seen, is_whole=False)
        if self.table is not None:
            kept = [name for name in self.columns if name != EMBEDDING_COLUMN]
            number = nw.generate_temporary_column_name(8, self.table.columns)  # keeps the length
            halves.table = self.table[rows].with_row_index(number).select(number, *kept)
        return halves

    def require_words(self, purpose: str) -> Words:
        """Return the words, or say why they are needed."""
        if self.words is None:
            raise ValueError(
                f"The columns of X have no words, which are needed {purpose}. Pass texts, with "
                "any vectorizer as vectorizer=; or name the columns with vocabulary=."
            )
        return self.words

    def word_vectors(self, source: Any, fate: str) -> NDArray[np.float64]:
        """Return a vector for each word. An unknown word gets zeros; `fate` ends the warning."""
        n_words = self.counts.shape[1]
        if hasattr(source, "loc") and all(isinstance(word, str) for word in source.index):
            source = dict(zip(source.index, source.to_numpy(), strict=True))  # pandas, by word
        if isinstance(source, list | tuple) or hasattr(source, "shape"):
            matrix = check_array(source, dtype=np.float64, input_name="embeddings")
            if len(matrix) != n_words or not matrix.any():
                raise ValueError(
                    f"embeddings has {len(matrix):,} rows, but must have one for each of the "
                    f"{n_words:,} words, and not only zeros. Or pass a dict from words to vectors."
                )
            return matrix
        words = self.require_words("to look their embeddings up")
        found = WordVectors(source).look_up(words, "drop", fate)
        zeros = np.zeros_like(next(iter(found.values())))
        return np.array([found.get(word, zeros) for word in words])


def learn_documents(model: Any, X: Any, y: Any) -> Documents:
    """Read training data.

    Sets the model's ``vectorizer_``, and for a matrix scikit-learn's ``n_features_in_``
    and ``feature_names_in_``.
    """
    X = rereadable(X)
    counts, words = _learn_counts(model, X)
    counts = as_read_by(model, counts)
    return Documents(X, words, lambda: counts, y, declared_columns(model))


def read_documents(model: Any, X: Any) -> Documents:
    """Read new documents against a fitted model's words, whichever form it was fitted on."""
    X = rereadable(X)
    words = model.words_ if model._words_are_named else None
    declared = declared_columns(model)
    return Documents(X, words, lambda: as_read_by(model, _count(model, X)), declared=declared)


def as_read_by(model: Any, counts: Counts) -> Counts:
    """Return counts as this model takes them, and warn if it does not take weights as they are."""
    if counts.weights is None:
        return counts
    if rounds_weights(model):
        counts = counts.rounded()
        fate = "rounds, as the release that fitted it did. Fit it again"
    elif tags_of(model).reads_weights:
        return counts
    else:
        fate = "turns into counts in the same proportions. True counts suit it better"
    warn(
        f"X holds weights such as TF-IDF, which this {type(model).__name__} {fate}: pass raw "
        "text, or use CountVectorizer in place of TfidfVectorizer.",
        DataConversionWarning,
    )
    return counts


def rounds_weights(model: Any) -> bool:
    """Tell whether a model was fitted by a release that rounded weights, and keeps its θ."""
    return bool(getattr(model, "_rounds_weights", True))


def grow_words(model: Any, X: Any) -> None:
    """Give a fitted model's `vectorizer_` and `words_` the new words of some texts."""
    if model.vectorizer_ is None or (texts := find_texts(X)) is None:
        raise ValueError("grow_vocabulary needs texts, from the first batch on, and not counts.")
    if model.vocabulary is not None or getattr(model.vectorizer_, "vocabulary", None) is not None:
        raise ValueError("A given vocabulary cannot grow. Leave it out, or grow_vocabulary.")
    model.vectorizer_ = grown(model.vectorizer_, texts)
    model.words_ = np.asarray(model.vectorizer_.get_feature_names_out(), dtype=object)


def _learn_counts(model: Any, X: Any) -> tuple[Counts, Words | None]:
    words = None if model.vocabulary is None else check_vocabulary(model.vocabulary)
    if (texts := find_texts(X)) is not None:
        if not texts:
            raise ValueError("X has no documents. Pass at least one.")
        forget(model, "n_features_in_", "feature_names_in_")
        model.vectorizer_, matrix = fit_vectorizer(unfitted_vectorizer(model, words), texts)
        words = np.asarray(model.vectorizer_.get_feature_names_out(), dtype=object)
        return check_matrix(matrix, model), words

    counts = check_matrix(X, model)
    validate_data(model, X, skip_check_array=True)
    n_words = counts.shape[1]
    require_memory(BYTES_PER_WORD * n_words, f"A vocabulary of {n_words:,}", "Drop rare words.")
    if words is None:
        words = getattr(model, "feature_names_in_", None)
    elif len(words) != n_words:
        raise ValueError(
            f"vocabulary has {len(words):,} words, but X has {n_words:,} columns. "
            "Give one word for each column, in order."
        )
    elif list(getattr(model, "feature_names_in_", words)) != words.tolist():
        raise ValueError(
            "vocabulary differs from the names of X's columns. Leave it out, or rename them."
        )
    model.vectorizer_ = None
    return counts, words


def _count(model: Any, X: Any) -> Counts:
    if (texts := find_texts(X)) is None:
        if model.vectorizer_ is None:
            validate_data(model, X, reset=False, skip_check_array=True, ensure_2d=False)
        counts = check_matrix(X, model)
        _check_columns(model, X, counts.shape[1])
        return counts
    if not model._words_are_named:
        raise ValueError(
            f"This {type(model).__name__} was fitted on a matrix whose columns have no words, "
            "so it cannot read text. Pass counts, or fit it with vocabulary=."
        )
    return count_texts(text_reader(model, model.words_), model.words_, texts)


def count_texts(vectorizer: Any, words: Words, texts: Texts) -> Counts:
    """Count strings or lists of tokens with a fitted vectorizer, whose words these are."""
    if not texts:
        return Counts.check(sparse.csr_array((0, len(words)), dtype=np.int32))
    if is_tokenized(texts) and not _reads_tokens(vectorizer):
        columns = {word: i for i, word in enumerate(words)}
        return Counts.check(Sequences.of_tokens(texts).counts(columns))
    matrix = vectorizer.transform(texts)
    is_ours = type(vectorizer) is TextVectorizer
    return Counts.of_whole_numbers(matrix) if is_ours else check_matrix(matrix)


def placeholder_words(n_words: int) -> Words:
    """Return x0, x1 and so on, for columns whose words are unknown."""
    return np.array([f"x{i}" for i in range(n_words)], dtype=object)


def column_words(X: Any) -> list[str] | None:
    """Return the names of a data frame's columns, if all of them are strings."""
    names = list(getattr(X, "columns", ()))
    return names if names and all(isinstance(name, str) for name in names) else None


def text_reader(model: Any, words: Words) -> Any:
    """Return a fitted vectorizer for a fitted model: its own, or one for these words."""
    if model.vectorizer_ is not None:
        return model.vectorizer_
    if model.vectorizer is None:
        settings = tuple(vars(model._default_vectorizer()).items())
        return _default_reader(settings, tuple(words.tolist()))
    return fit_vectorizer(unfitted_vectorizer(model, words), [""])[0]


@lru_cache(maxsize=2)  # checking the words takes far longer than reading a text
def _default_reader(settings: tuple[tuple[str, Any], ...], words: tuple[str, ...]) -> Any:
    return TextVectorizer(**dict(settings)).set_params(vocabulary=list(words)).fit([""])


def find_columns(named: Iterable[str], words: Words, vectorizer: Any, what: str) -> dict[str, int]:
    """Return the column of each word, as given or as the vectorizer spells it; warn of the rest."""
    columns, wanted = {word: i for i, word in enumerate(words)}, list(dict.fromkeys(named))
    spellings = {word: word for word in wanted}
    missing = [word for word in wanted if word not in columns]
    if missing and any(hasattr(vectorizer, name) for name in ("tokenize", "build_analyzer")):
        spellings |= zip(missing, map(" ".join, tokenize(vectorizer, missing)), strict=True)
    found = {word: columns[spelt] for word, spelt in spellings.items() if spelt in columns}
    if unknown := [word for word in wanted if word not in found]:
        warn(
            f"{len(unknown):,} of the {len(wanted):,} {what} are not in the vocabulary, and are "
            f"left out: {name_some(unknown)}."
        )
    return found


def tokenize(vectorizer: Any, texts: Texts) -> Sequence[Sequence[str]]:
    """Split texts as a fitted vectorizer does, into single words in their order."""
    if hasattr(vectorizer, "tokenize"):
        return vectorizer.tokenize(texts)
    if is_tokenized(texts) and not _reads_tokens(vectorizer):
        return texts
    if not hasattr(vectorizer, "build_analyzer"):
        raise ValueError(
            f"{type(vectorizer).__name__} has neither `tokenize` nor `build_analyzer`, so the "
            "order of words is unknown. Pass the reference as lists of tokens."
        )
    if getattr(vectorizer, "analyzer", None) == "word":
        vectorizer = copy(vectorizer).set_params(ngram_range=(1, 1))
    return list(map(vectorizer.build_analyzer(), texts))


def _reads_tokens(vectorizer: Any) -> bool:
    """Tell whether a vectorizer is known, or was set up by its user, to take token lists."""
    if isinstance(vectorizer, TextVectorizer):
        return True
    analyzer = getattr(vectorizer, "analyzer", None)
    try:
        return callable(analyzer) and all(isinstance(t, str) for t in analyzer(["a", "b"]))
    except (AttributeError, TypeError):
        return False


def unfitted_vectorizer(model: Any, words: Words | None) -> Any:
    """Return a new vectorizer as a model's parameters ask, for these words if given."""
    vectorizer = (
        model._default_vectorizer() if model.vectorizer is None else clone(model.vectorizer)
    )
    return vectorizer if words is None else vectorizer.set_params(vocabulary=words.tolist())


def fit_vectorizer(vectorizer: Any, texts: Texts) -> tuple[Any, Any]:
    """Return the fitted vectorizer and the counts, for strings or lists of tokens."""
    if not is_tokenized(texts) or _reads_tokens(vectorizer):
        return vectorizer, vectorizer.fit_transform(texts)
    if not all(hasattr(vectorizer, name) for name in _NO_SPLITTING):
        raise ValueError(
            f"It is unknown how to give lists of tokens to a {type(vectorizer).__name__}. "
            "Pass strings, or use a TextVectorizer or a CountVectorizer."
        )
    # A CountVectorizer: let it count and prune the tokens, and split strings later on.
    splitting = {name: getattr(vectorizer, name) for name in _NO_SPLITTING}
    matrix = vectorizer.set_params(**_NO_SPLITTING).fit_transform(texts)
    return vectorizer.set_params(**splitting), matrix


_NO_SPLITTING = {
    "analyzer": list,
    "ngram_range": (1, 1),
    "preprocessor": None,
    "stop_words": None,
    "token_pattern": None,
    "tokenizer": None,
}


def check_matrix(X: Any, model: Any = None) -> Counts:
    """Validate any numeric matrix; the model is named in errors."""
    if sparse.issparse(X) and X.ndim == 2 and X.format not in ("csr", "csc", "coo"):
        X = X.tocoo()  # the other formats hide their values from the check for NaN
    if sparse.issparse(X) and X.ndim == 2 and X.dtype.kind in "iu" and all(X.shape):
        return Counts.check(X)  # scikit-learn would find nothing, and outlast a short document
    return Counts.check(check_array(X, accept_sparse=True, estimator=model, input_name="X"))


def _check_columns(model: Any, X: Any, n_columns: int) -> None:
    if n_columns != len(model.words_):
        raise ValueError(
            f"X has {n_columns} features, but {type(model).__name__} is expecting "
            f"{len(model.words_)} features as input: a column for each of its `words_`."
        )
    names = column_words(X)
    if names and model._words_are_named and names != model.words_.tolist():
        raise ValueError("The columns of X are not the model's `words_`, in their order.")
