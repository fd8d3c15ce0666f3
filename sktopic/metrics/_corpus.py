"""Documents to score a model on, read in the way that the model reads them."""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from sktopic._data.texts import (
    NoTextColumnError,
    batches,
    find_texts,
    is_stream,
    is_tokenized,
    require_texts,
    rereadable,
)
from sktopic._utils.memo import Memo, identify
from sktopic.base._documents import column_words, tokenize
from sktopic.base._locate import pass_through
from sktopic.base._topics import Topics
from sktopic.metrics._reference import Index
from sktopic.preprocessing._vocabulary import check_vocabulary

# Vectorizer parameters that choose or weigh columns, and leave the tokens as they are.
_NOT_ABOUT_TOKENS = {"max_df", "max_features", "min_df", "ngram_range"}
_NOT_ABOUT_TOKENS |= {"binary", "dtype", "norm", "smooth_idf", "sublinear_tf", "use_idf"}
MOST_INDICES = 10  # each fold has its own, if the tokeniser learns phrases


class Corpus:
    """A fixed reference. It is tokenised and indexed once for each way of tokenising."""

    def __init__(self, documents: Any) -> None:
        self._memo = Memo()
        # A collection that only offers iteration is read afresh for each score.
        self.streamed = is_stream(documents) and not isinstance(documents, Iterator)
        self.documents = documents if self.streamed else rereadable(documents)
        try:
            texts = None if self.streamed else find_texts(self.documents)
        except NoTextColumnError:  # a Pipeline may know which column to take
            self.is_counts = self._is_tokenized = False
            return
        if texts == []:
            raise ValueError("The reference has no documents.")
        self.is_counts = texts is None and not self.streamed
        self._is_tokenized = is_tokenized(texts or [])
        if self._is_tokenized or (texts and isinstance(self.documents, Sequence)):
            self.documents = texts  # a copy, which the caller cannot change

    def tokens(self, topics: Topics) -> Any:
        """Return token lists, or a stream of them."""
        if self.streamed:
            return (tokens for part in batches(self.documents) for tokens in _tokens(topics, part))
        return _tokens(topics, self.documents)

    def index(self, topics: Topics) -> Any:
        """Return what `pair_probabilities` counts in."""
        if self.streamed:
            return self.tokens(topics)
        if self.is_counts:
            words = self._column_words(topics)
            return _remember(self._memo, words, lambda: Index.of_counts(self.documents, words))
        _require_words(topics)
        key = None if self._is_tokenized else _tokenizer_key(topics)
        return _remember(self._memo, key, lambda: Index.of_tokens(self.tokens(topics)))

    def _column_words(self, topics: Topics) -> list[str]:
        if names := column_words(self.documents):
            _require_words(topics)
            return names
        if topics.vocabulary is not None:
            return check_vocabulary(topics.vocabulary).tolist()
        if topics.before or getattr(topics.model, "vectorizer_", None) is not None:
            raise ValueError(
                "The reference is a matrix without names, and its columns need not be this "
                "model's. Name them with vocabulary=, or give texts as the reference."
            )
        return topics.words.tolist()


class Rows:
    """The rows being scored, as the reference."""

    def __init__(self, X: Any) -> None:
        if X is None:
            raise ValueError("This metric needs documents. Pass X, or give a reference.")
        self.documents = rereadable(X)

    def tokens(self, topics: Topics) -> Any:
        """Return token lists."""
        steps, vectorizer = topics.find_tokenizer()
        return _split(topics, vectorizer, pass_through(steps, self.documents))

    def index(self, topics: Topics) -> Any:
        """Return what `pair_probabilities` counts in."""
        steps, vectorizer = topics.find_tokenizer()
        prepared = rereadable(pass_through(steps, self.documents))
        if find_texts(prepared) is None:
            return Index.of_counts(topics.model_input(self.documents), topics.words)
        return self._index_texts(topics, vectorizer, prepared)

    def _index_texts(self, topics: Topics, vectorizer: Any, prepared: Any) -> Any:
        return _split(topics, vectorizer, prepared)


class SearchedRows(Rows):
    """All the rows of a search, as the reference of each of its folds."""

    def __init__(self, X: Any) -> None:
        super().__init__(X)
        self._memo = Memo()

    def _index_texts(self, topics: Topics, vectorizer: Any, prepared: Any) -> Any:
        _require_words(topics)
        key = _tokenizer_key(topics)
        return _remember(
            self._memo, key, lambda: Index.of_tokens(_split(topics, vectorizer, prepared))
        )


def _remember(memo: Memo, key: object, make: Callable[[], Index]) -> Index:
    with memo.lock:
        indices = memo.items.setdefault("indices", deque(maxlen=MOST_INDICES))
        for known, index in indices:
            if known == key:
                return index
        indices.append((key, index := make()))
    return index


def _tokens(topics: Topics, documents: Any) -> Sequence[Sequence[str]]:
    """Split a reference as the model's input is split, unless it is token lists already."""
    _require_words(topics)
    if isinstance(documents, list) and is_tokenized(texts := require_texts(documents, "reference")):
        return texts
    return Rows(documents).tokens(topics)


def _split(topics: Topics, vectorizer: Any, documents: Any) -> Sequence[Sequence[str]]:
    texts = require_texts(documents, "The reference")
    _require_words(topics)
    if vectorizer is not None:
        return tokenize(vectorizer, texts)
    if texts and not is_tokenized(texts):
        raise ValueError(
            f"There is no vectorizer in or before {topics.model_name}, so it is unknown "
            "how to split strings. Pass lists of tokens."
        )
    return texts


def _require_words(topics: Topics) -> None:
    if not topics.has_words:
        raise ValueError(
            f"The columns of this {topics.model_name} have no words to look for in "
            "text. Score the whole Pipeline with its vectorizer, or pass vocabulary=."
        )


def _tokenizer_key(topics: Topics) -> object:
    """Return a value that is equal only for models that split strings alike."""
    steps, vectorizer = topics.find_tokenizer()
    if hasattr(vectorizer, "_tokenization_key"):
        settings = vectorizer._tokenization_key()
    elif type(vectorizer).__module__.startswith("sklearn."):
        settings = vectorizer.get_params()
        ignored = _NOT_ABOUT_TOKENS if settings.get("analyzer") == "word" else ()
        settings = {name: value for name, value in settings.items() if name not in ignored}
    else:
        settings = {"vectorizer": vectorizer}  # compared whole, with its fitted state
    return type(vectorizer), identify(steps), {k: identify(v) for k, v in settings.items()}
