"""Latent Dirichlet allocation."""

from numbers import Integral, Real
from typing import Any, ClassVar, Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from sktopic._compat import Interval, StrOptions
from sktopic._documents import Documents
from sktopic._seeds import RandomStateLike, draw_seed
from sktopic._threads import Team
from sktopic.base import BaseTopicModel
from sktopic.gibbs._chain import Chain, ChainState
from sktopic.gibbs._grid import Grid
from sktopic.gibbs._inference import add_prior_and_normalize, infer_shares
from sktopic.gibbs._plan import MAX_TOPICS, plan
from sktopic.gibbs._priors import LARGEST_PRIOR, SMALLEST_PRIOR
from sktopic.gibbs._training import Priors, train
from sktopic.preprocessing._vocabulary import Vocabulary

FIRST_ALPHA_SUM, FIRST_BETA = 5.0, 0.01  # where learning starts
_PRIOR = [StrOptions({"auto"}), Interval(Real, SMALLEST_PRIOR, LARGEST_PRIOR, closed="both")]


class LDA(BaseTopicModel):
    """Latent Dirichlet allocation, fitted by collapsed Gibbs sampling.

    Each document is a mixture θ of topics, and each topic a distribution φ over words. Both
    are estimated from the tokens' conditional topic probabilities, averaged over the end
    of the chain. One seed gives one model, with any number of threads.

    Parameters
    ----------
    n_components : int, default=10
        The number of topics, at most 65,535.
    doc_topic_prior : "auto", float or array of shape (n_components,), default="auto"
        α; the smaller, the fewer topics in a document. "auto" learns a value for each
        topic, every tenth sweep from the twentieth on. Anything else stays fixed.
    topic_word_prior : "auto" or float, default="auto"
        β; the smaller, the fewer words in a topic. "auto" learns one value for all.
    max_iter : int, default=1000
        The number of sweeps over the corpus.
    max_doc_update_iter : int, default=50
        The number of sweeps over each document in `transform` and `score`.
    sampler : {"auto", "dense", "sparse"}, default="auto"
        Both draw from the same distribution. The sparse one is faster with many topics,
        and "auto" takes it from 200 on.
    vectorizer : transformer, default=None
        Turns texts into counts; a clone is fitted. None means ``TextVectorizer()``.
    vocabulary : list of str or mapping, default=None
        The words of a count matrix's columns. With texts, the only words to count.
    warm_start : bool, default=False
        Whether `fit` continues the last chain for `max_iter` more sweeps. The documents
        and `n_components` must be the same.
    n_jobs : int, default=None
        The number of threads. None means 1, and -1 one for each core.
    verbose : int or bool, default=0
        Whether to show a progress bar with the time left.
    random_state : int, RandomState, Generator or None, default=None
        The seed. None takes a fresh one from the operating system.

    Attributes
    ----------
    components_ : ndarray of shape (n_components, n_words)
        φ. Rows sum to 1.
    doc_topic_ : ndarray of shape (n_documents, n_components)
        θ of the training documents, from the training chain. `transform` samples them
        afresh, and so differs a little.
    words_ : ndarray of shape (n_words,)
        The word of each column of `components_`.
    doc_topic_prior_ : ndarray of shape (n_components,)
        α, as given or learned.
    topic_word_prior_ : float
        β, as given or learned.
    log_likelihood_ : ndarray of shape (n_records,)
        log p(words, topics) per token, after every tenth sweep and the last. It levels off
        as the chain settles. To compare models, use `score`.
    log_likelihood_iter_ : ndarray of shape (n_records,)
        The sweep of each record.
    n_iter_ : int
        The length of the chain in sweeps, with those before a warm start.
    sampler_ : str
        The sampler that was used.
    vectorizer_ : transformer or None
        The fitted vectorizer, if the model was fitted on text.
    n_features_in_ : int
        The number of columns, if the model was fitted on a matrix.
    feature_names_in_ : ndarray of shape (n_words,)
        Their names, if it was a data frame.

    References
    ----------
    D. Blei, A. Ng and M. Jordan, "Latent Dirichlet allocation", JMLR, 2003.

    T. Griffiths and M. Steyvers, "Finding scientific topics", PNAS, 2004.

    S. Terragni, PhD thesis, section 2.4.

    Examples
    --------
    >>> from sktopic import LDA
    >>> texts = ["The cat chased a dog.", "Banks raised their loan rates."] * 10
    >>> lda = LDA(n_components=2, random_state=0).fit(texts)
    >>> sorted(sorted(words) for words in lda.top_words(3))[1]
    ['cat', 'chased', 'dog']
    >>> bool(lda.transform(["A dog and a cat"]).max() > 0.9)
    True
    """

    _parameter_constraints: ClassVar[dict[str, list[Any]]] = {
        **BaseTopicModel._parameter_constraints,
        "n_components": [Interval(Integral, 1, MAX_TOPICS, closed="both")],
        "doc_topic_prior": [*_PRIOR, "array-like"],
        "topic_word_prior": _PRIOR,
        "max_iter": [Interval(Integral, 1, 10**12, closed="both")],
        "max_doc_update_iter": [Interval(Integral, 1, 10**12, closed="both")],
        "sampler": [StrOptions({"auto", "dense", "sparse"})],
        "warm_start": ["boolean"],
    }

    _search_space: ClassVar[dict[str, Any]] = {
        **BaseTopicModel._search_space,
        "doc_topic_prior": (1e-4, 10.0, "log-uniform"),
        "topic_word_prior": (1e-4, 10.0, "log-uniform"),
    }

    def __init__(
        self,
        n_components: int = 10,
        *,
        doc_topic_prior: Literal["auto"] | float | ArrayLike = "auto",
        topic_word_prior: Literal["auto"] | float = "auto",
        max_iter: int = 1000,
        max_doc_update_iter: int = 50,
        sampler: Literal["auto", "dense", "sparse"] = "auto",
        vectorizer: Any = None,
        vocabulary: Vocabulary | None = None,
        warm_start: bool = False,
        n_jobs: int | None = None,
        verbose: int | bool = 0,
        random_state: RandomStateLike = None,
    ) -> None:
        self.n_components = n_components
        self.doc_topic_prior = doc_topic_prior
        self.topic_word_prior = topic_word_prior
        self.max_iter = max_iter
        self.max_doc_update_iter = max_doc_update_iter
        self.sampler = sampler
        self.vectorizer = vectorizer
        self.vocabulary = vocabulary
        self.warm_start = warm_start
        self.n_jobs = n_jobs
        self.verbose = verbose
        self.random_state = random_state

    _state: ChainState
    doc_topic_prior_: NDArray[np.float64]
    topic_word_prior_: float
    log_likelihood_: NDArray[np.float64]
    log_likelihood_iter_: NDArray[np.int64]

    def _fit(self, documents: Documents) -> None:
        counts, n_topics = documents.counts, int(self.n_components)
        resuming = bool(self.warm_start) and hasattr(self, "_state")
        if resuming and self._state.n_topics != n_topics:
            raise _cannot_resume(f"n_components was {self._state.n_topics}, and is {n_topics}")
        priors = self._starting_priors(n_topics, resuming)
        word_totals = counts.word_totals()
        layout = plan(counts, word_totals, n_topics, self.sampler)
        grid = Grid(counts, word_totals, layout)
        if not resuming:
            self._state = ChainState.random(grid, n_topics, draw_seed(self.random_state))
        elif self._state.fingerprint != grid.fingerprint:
            raise _cannot_resume("X is not the corpus that it ran on")

        with Team.for_jobs(self.n_jobs) as team:
            chain = Chain(grid, self._state, layout.sparse, team)
            expected, trace = train(chain, priors, int(self.max_iter), bool(self.verbose))
        self._state = chain.state()

        self.doc_topic_ = add_prior_and_normalize(expected.docs, priors.alpha, axis=1)
        grid.to_column_order(expected.words)
        self.components_ = add_prior_and_normalize(expected.words, priors.beta, axis=0).T
        self.doc_topic_prior_, self.topic_word_prior_ = priors.alpha, priors.beta
        if resuming:
            trace = dict(zip(self.log_likelihood_iter_, self.log_likelihood_, strict=True)) | trace
        self.log_likelihood_iter_ = np.array(list(trace))
        self.log_likelihood_ = np.array(list(trace.values()))
        self.n_iter_ = self._state.n_sweeps
        self.sampler_ = "sparse" if layout.sparse else "dense"

    def _infer(self, documents: Documents) -> NDArray[np.float64]:
        with Team.for_jobs(self.n_jobs) as team:
            return infer_shares(
                documents.counts,
                self.components_,
                self.doc_topic_prior_,
                int(self.max_doc_update_iter),
                self._state.seed,
                team,
                bool(self.verbose),
            )

    def _starting_priors(self, n_topics: int, resuming: bool) -> Priors:
        if not isinstance(self.doc_topic_prior, str):
            alpha = _check_alpha(self.doc_topic_prior, n_topics)
        elif resuming:
            alpha = self.doc_topic_prior_
        else:
            alpha = np.full(n_topics, FIRST_ALPHA_SUM / n_topics)
        if not isinstance(self.topic_word_prior, str):
            beta = float(self.topic_word_prior)
        else:
            beta = self.topic_word_prior_ if resuming else FIRST_BETA
        return Priors(
            alpha,
            beta,
            learn_alpha=isinstance(self.doc_topic_prior, str),
            learn_beta=isinstance(self.topic_word_prior, str),
        )


def _check_alpha(prior: ArrayLike, n_topics: int) -> NDArray[np.float64]:
    alpha = np.asarray(prior)
    if alpha.dtype.kind not in "fiub" or alpha.shape not in ((), (n_topics,)):
        raise ValueError(
            f"doc_topic_prior must be one number, or one for each of the {n_topics} topics, "
            f"but has shape {alpha.shape} and type {alpha.dtype}."
        )
    if not np.all((alpha >= SMALLEST_PRIOR) & (alpha <= LARGEST_PRIOR)):
        raise ValueError(
            f"Every doc_topic_prior must lie between {SMALLEST_PRIOR:g} and {LARGEST_PRIOR:g}, "
            f"but they range from {alpha.min():g} to {alpha.max():g}."
        )
    return np.full(n_topics, alpha, dtype=np.float64)


def _cannot_resume(reason: str) -> ValueError:
    return ValueError(
        f"warm_start cannot continue the chain: {reason}. Set warm_start=False to start afresh."
    )
