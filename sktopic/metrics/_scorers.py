"""Metrics as scikit-learn scorers."""

from collections.abc import Callable, Sized
from copy import copy
from inspect import Parameter, signature
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sktopic._data.texts import rereadable
from sktopic._utils.messages import check_count, warn
from sktopic._utils.types import Floats
from sktopic.base._topics import Topics
from sktopic.metrics._catalog import METRICS
from sktopic.metrics._corpus import Corpus, Rows, SearchedRows
from sktopic.metrics._held_out import PERPLEXITY
from sktopic.metrics._reference import Index
from sktopic.preprocessing._vocabulary import Vocabulary
from sktopic.preprocessing._word_vectors import WordVectors

# A metric asks for its inputs by the names of its parameters.
INPUTS = ("topics", "texts", "phi", "words", "theta", "labels")
OWN_INPUTS = ("view", "X", "counts")  # for built-in metrics alone
DEFAULT_TOP_N = 10


class TopicScorer:
    """The callable that `make_topic_scorer` returns."""

    def __init__(
        self,
        name: str | Callable[..., Any],
        reference: Corpus | None,
        vocabulary: Vocabulary | None,
        options: dict[str, Any],
    ) -> None:
        self._built_in = not callable(name)
        if isinstance(name, str) and name in METRICS:
            self._metric, self.name = METRICS[name], name
        elif callable(name):
            self._metric, self.name = name, getattr(name, "__name__", repr(name))
        else:
            raise ValueError(
                f"{name!r} is not a topic scorer. Choose from {', '.join(get_scorer_names())}; "
                "or pass a function."
            )
        self._reference: Corpus | SearchedRows | None = reference
        self._vocabulary = vocabulary
        self._sign = -1 if self._built_in and self.name.startswith("neg_") else 1
        parameters = signature(self._metric).parameters
        known = INPUTS + OWN_INPUTS if self._built_in else INPUTS
        self._inputs = [given for given in known if given in parameters and given not in options]
        default = parameters["top_n"].default if "top_n" in parameters else Parameter.empty
        self._top_n = options.get("top_n", DEFAULT_TOP_N if default is Parameter.empty else default)
        self._options = {k: v for k, v in options.items() if k != "top_n"}
        if "top_n" in parameters:
            self._options["top_n"] = self._top_n
        if self._built_in and "embeddings" in options:
            self._options["embeddings"] = WordVectors.of(options["embeddings"])
        self._check_options("top_n" in options)

    def __call__(self, estimator: Any, X: Any = None, y: Any = None) -> float:
        """Score a fitted model, Pipeline or search; greater is better."""
        X = X if X is None or "theta" not in self._inputs else rereadable(X)
        score = self.score_with({}, estimator, X, y)
        if self.lacks_reference:
            _warn_of_a_fold(self.name, Topics(estimator).model, X)
        return score

    @property
    def is_likelihood(self) -> bool:
        """Whether its values compare only among models that predict the same tokens."""
        return self._built_in and self.name == PERPLEXITY

    @property
    def lacks_reference(self) -> bool:
        """Whether it needs a corpus to count words in, and has only the rows that it scores."""
        inputs = set(self._inputs)
        is_coherence = inputs >= {"topics", "texts"} and not inputs & {"theta", "labels"}
        return self._reference is None and (is_coherence or "counts" in inputs)

    def counting_in(self, rows: SearchedRows) -> "TopicScorer":
        """Return a copy with this reference."""
        scorer = copy(self)
        scorer._reference = rows
        return scorer

    def score_with(self, found: dict[str, Any], estimator: Any, X: Any, y: Any) -> float:
        """Score as a call does, but keep costly inputs in `found` for the next scorer.

        All scorers that share a `found` must have the same reference and vocabulary.
        """
        view = Topics(estimator, self._vocabulary)
        if isinstance(vectors := self._options.get("embeddings"), WordVectors):
            vectors.expect(view.named_words if view.named_words is not None else ())
        inputs = {n: found[n] if n in found else self._input(n, view, X, y) for n in self._inputs}
        shared = ("theta",) if self._reference else ("theta", "texts")  # a reference caches itself
        found |= {name: inputs[name] for name in shared if name in inputs}
        if self._built_in and "theta" in inputs:
            if "is_empty" not in found:
                found["is_empty"] = _find_empty(view, X, len(inputs["theta"]))
            inputs["theta"] = _without_prior(inputs["theta"], found["is_empty"], "labels" in inputs)
        score = float(np.mean(self._metric(**inputs, **self._options)))
        if self._built_in and inputs.keys() & {"phi", "theta"}:
            # The metric refuses negative values, but signed ones may all happen to be positive.
            view.require_probabilities(self.name, "Use a measure on word lists instead.")
        if not np.isfinite(score):
            raise ValueError(f"The metric {self.name} gave {score}, which cannot be ranked.")
        return self._sign * score

    def __repr__(self) -> str:
        return f"make_topic_scorer({self.name!r})"

    def _input(self, name: str, view: Topics, X: Any, y: Any) -> Any:
        match name:
            case "topics":
                lists = view.top_words(int(self._top_n))
                if self._built_in and self._metric.__name__.endswith("_coherence"):
                    return [words for words in lists if len(words) > 1] or lists  # it needs a pair
                return lists
            case "texts":
                corpus = self._reference or Rows(X)
                return corpus.index(view) if self._built_in else corpus.tokens(view)
            case "counts":
                return view.matrix((self._reference or Rows(X)).documents)
            case "phi":
                return view.components
            case "words":
                return view.words
            case "theta":
                return view.theta(Rows(X).documents)
            case "view":
                return view
            case "X":
                return Rows(X).documents
        if y is None:
            raise ValueError(f"The metric {self.name} compares topics with labels. Pass y.")
        return y

    def _check_options(self, top_n_given: bool) -> None:
        """Check the options now, as a search would turn an error into NaN after a whole fit."""
        try:
            signature(self._metric).bind(**dict.fromkeys(self._inputs), **self._options)
        except TypeError as error:
            raise ValueError(
                f"The scorer {self.name} cannot call its metric: {error}. It supplies the "
                f"parameters named {', '.join(INPUTS)}; pass any other by keyword."
            ) from None
        if "topics" in self._inputs:
            check_count("top_n", self._top_n)
        elif top_n_given and "top_n" not in self._options:
            raise ValueError(f"The metric {self.name} uses no top words. Leave out top_n.")
        if self._built_in and self._options.get("metric") == "wess":
            raise ValueError("WESS needs more than top words. Use the scorer wess_diversity.")
        if self._built_in and "texts" in self._inputs:  # the metric checks its own options
            is_counts = isinstance(self._reference, Corpus) and self._reference.is_counts
            pair = [["a", "b"]]
            self._metric(
                pair, Index.of_counts([[1, 1]], pair[0]) if is_counts else pair, **self._options
            )
        if self._options.get("average") is False:
            raise ValueError("A scorer gives one number. For each topic's, call the function.")


def _find_empty(view: Topics, X: Any, n_documents: int) -> NDArray[np.bool_]:
    try:
        return view.is_empty(X)
    except (TypeError, ValueError):  # another library's model, which reads texts in its own way
        return np.zeros(n_documents, dtype=bool)


def _without_prior(theta: Floats, is_empty: NDArray[np.bool_], has_labels: bool) -> Floats:
    """Give empty documents no topic: a row of zeros if each row has a label, or else no row."""
    if has_labels:
        return np.where(is_empty[:, None], 0, theta)
    return theta if is_empty.all() else theta[~is_empty]


def _warn_of_a_fold(name: str, model: Any, X: Any) -> None:
    """Warn in scikit-learn's searches, which show a scorer nothing but the test fold."""
    n_rows = X.shape[0] if hasattr(X, "shape") else len(X) if isinstance(X, Sized) else np.inf
    if n_rows < 0.6 * len(getattr(model, "doc_topic_", ())):  # so with three folds or more
        warn(
            f"{name} counts words in far fewer documents than the model was fitted on, which "
            f"favours models with few topics. Use make_topic_scorer({name!r}, reference=X) with "
            "the whole corpus, or one of sktopic's searches.",
        )


def make_topic_scorer(
    name: str | Callable[..., Any],
    *,
    reference: Any = None,
    vocabulary: Vocabulary | None = None,
    **options: Any,
) -> Callable[..., float]:
    """Make a metric into a scorer for `cross_validate`, `GridSearchCV` and the like.

    The scorer takes a fitted topic model, a Pipeline with one anywhere in it, or a fitted
    search. scikit-learn's own LDA and NMF will do. It can be pickled.

    A document with no word that the model knows has only the prior as its θ, so the built-in
    metrics give it no topic. "purity" and "nmi" put such documents in a group of their own,
    and "kl_vacuous" and "kl_background" leave them out.

    Parameters
    ----------
    name : str or callable
        One of `get_scorer_names`; or your own metric, for which greater is better. Its
        parameters named ``topics``, ``texts``, ``phi``, ``words``, ``theta`` and ``labels``
        are filled in.
    reference : texts, token lists, table or count matrix, default=None
        Where coherence counts words. None means the rows being scored, and in sktopic's
        searches the rows of all folds. scikit-learn's show a scorer only the test fold, so
        give them the corpus here. Strings are split by the model's own vectorizer, and
        indexed once for a whole search. An object that only offers ``__iter__`` is
        streamed for each score, and may be larger than memory.
    vocabulary : list of str, default=None
        The words of the model's columns, if neither it nor its Pipeline knows them; and
        of the columns of a `reference` that is a matrix.
    **options
        For the metric, such as ``top_n`` or ``window_size``.

    Returns
    -------
    scorer : callable
        ``scorer(estimator, X, y=None)`` gives a finite float; greater is better.

    Examples
    --------
    >>> from sktopic import LDA
    >>> from sktopic.metrics import make_topic_scorer
    >>> texts = ["The cat chased a dog.", "Banks raised loans."] * 10
    >>> lda = LDA(n_components=2, random_state=0).fit(texts)
    >>> round(make_topic_scorer("npmi", top_n=3)(lda, texts), 6)
    1.0
    """
    return TopicScorer(name, None if reference is None else Corpus(reference), vocabulary, options)


def get_scorer_names() -> list[str]:
    """Return the names that `make_topic_scorer` takes.

    Returns
    -------
    names : list of str
        Greater is better for all; ``neg_`` marks a metric whose sign was changed.

    Examples
    --------
    >>> from sktopic.metrics import get_scorer_names
    >>> "npmi" in get_scorer_names()
    True
    """
    return sorted(METRICS)
