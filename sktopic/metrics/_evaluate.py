"""One table of metrics for several models."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from inspect import signature
from typing import TYPE_CHECKING, Any

from sktopic._data.texts import rereadable
from sktopic._utils.progress import progress_bar
from sktopic.base._locate import locate
from sktopic.metrics._catalog import METRICS
from sktopic.metrics._checks import check_topics
from sktopic.metrics._corpus import Corpus
from sktopic.metrics._given import WordLists, is_estimator
from sktopic.metrics._held_out import PERPLEXITY, require_same_tokens
from sktopic.metrics._scorers import TopicScorer
from sktopic.preprocessing._vocabulary import Vocabulary
from sktopic.preprocessing._word_vectors import WordVectors

if TYPE_CHECKING:
    import pandas as pd


def evaluate(
    models: Any,
    X: Any = None,
    y: Any = None,
    *,
    metrics: Sequence[str] | Mapping[str, str | Callable[..., float]] | None = None,
    reference: Any = None,
    vocabulary: Vocabulary | None = None,
    verbose: bool = False,
    **options: Any,
) -> "pd.DataFrame":
    """Score several fitted models on the same documents.

    Parameters
    ----------
    models : dict, list or one model
        Fitted models, Pipelines or searches. In a dict, which gives them names, any may
        also be plain lists of top words, for which the reference must be token lists.
    X : texts, token lists, table or count matrix, default=None
        The documents, for metrics that need any.
    y : array of shape (n_documents,), default=None
        Their classes, for "purity" and "nmi". A document with no word that a model knows has
        no topic in it.
    metrics : list of str or dict, default=None
        Names from `get_scorer_names`, or a dict from column names to such names or to
        scorers. None means "npmi", "topic_diversity" and "inverted_rbo", and with `y` "nmi".
        "neg_perplexity" is refused for models that know different words of `X`.
    reference : texts, token lists, table or count matrix, default=None
        Where coherence counts words; None for `X`. Strings are split by each model's own
        vectorizer; pass token lists for counts that are the same for all.
    vocabulary : list of str, default=None
        The words of the columns, for models that do not know them.
    verbose : bool, default=False
        Whether to show a progress bar.
    **options
        Such as ``top_n``, ``window_size`` or ``embeddings``; each goes to the metrics
        that take it.

    Returns
    -------
    table : pandas.DataFrame
        A row for each model and a column for each metric; greater is better.

    Examples
    --------
    >>> from sktopic.metrics import evaluate
    >>> texts = [["cat", "dog"], ["bank", "loan"]]
    >>> models = {"good": texts, "bad": [["cat", "loan"], ["cat", "bank"]]}
    >>> evaluate(models, texts).round(2)
           npmi  topic_diversity  inverted_rbo
    model
    good   1.00             1.00          1.00
    bad   -0.95             0.75          0.45
    """
    import pandas as pd

    X = None if X is None else rereadable(X)
    named = _by_name(models)
    if metrics is None:
        has_theta = y is not None and not any(isinstance(m, WordLists) for m in named.values())
        metrics = ["npmi", "topic_diversity", "inverted_rbo", *["nmi"] * has_theta]
    if not isinstance(metrics, Mapping):
        metrics = {name: name for name in ([metrics] if isinstance(metrics, str) else metrics)}
    corpus = None if reference is None else Corpus(reference)
    scorers = _scorers(metrics, corpus, vocabulary, options)
    table = pd.DataFrame(
        index=pd.Index(named, name="model", tupleize_cols=False), columns=list(scorers), dtype=float
    )
    with progress_bar(table.size, "Scoring", "score", verbose) as bar:
        for row, (name, model) in enumerate(named.items()):
            found: dict[str, Any] = {}
            for column, (metric, scorer) in enumerate(scorers.items()):
                try:
                    table.iat[row, column] = scorer(found, model, X, y)
                except ValueError as error:
                    raise ValueError(f"Cannot score {name!r} by {metric}: {error}") from error
                bar.update(1)
    likelihoods = (m == PERPLEXITY or getattr(m, "is_likelihood", False) for m in metrics.values())
    if len(named) > 1 and any(likelihoods):
        require_same_tokens({name: (model, X) for name, model in named.items()})
    return table


def _scorers(
    metrics: Any, corpus: Corpus | None, vocabulary: Vocabulary | None, options: dict[str, Any]
) -> dict[str, Callable[..., float]]:
    if "embeddings" in options:
        options["embeddings"] = WordVectors.of(options["embeddings"])
    scorers, unused = {}, set(options)
    for column, metric in metrics.items():
        if callable(metric):
            scorer: Callable[..., float] = partial(_score_alone, metric)
        else:
            takes = signature(METRICS[metric]).parameters if metric in METRICS else ()
            given = {key: value for key, value in options.items() if key in takes}
            scorer = TopicScorer(metric, corpus, vocabulary, given).score_with
            unused -= given.keys()
        scorers[getattr(column, "name", column)] = scorer
    if unused:
        raise ValueError(f"None of the metrics {list(scorers)} takes {', '.join(sorted(unused))}.")
    return scorers


def _score_alone(scorer: Callable[..., float], found: object, *arguments: Any) -> float:
    return scorer(*arguments)


def _by_name(models: Any) -> dict[Any, Any]:
    if isinstance(models, Mapping):
        return {
            name: model if is_estimator(model) else WordLists(check_topics(model, None))
            for name, model in models.items()
        }
    models = [models] if is_estimator(models) else list(models)
    names = [type(locate(model).model).__name__ for model in models]
    return {
        f"{name} {i}" if names.count(name) > 1 else name: model
        for i, (name, model) in enumerate(zip(names, models, strict=True))
    }
