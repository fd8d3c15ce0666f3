"""SemanticTM."""

from collections.abc import Iterator, Mapping, Sequence
from copy import copy
from dataclasses import KW_ONLY
from itertools import pairwise
from numbers import Integral
from typing import Any, ClassVar, Literal, Self

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sklearn.utils.validation import check_is_fitted

from sktopic._data.columns import check_embeddings
from sktopic._utils.clusters import Labels, Vectors, members
from sktopic._utils.compat import Interval, StrOptions
from sktopic._utils.estimator import RUN_CONSTRAINTS, estimator
from sktopic._utils.memory import require_memory
from sktopic._utils.messages import check_count, name_some, warn
from sktopic._utils.progress import progress_bar
from sktopic._utils.saved import Array, Sizes, are_below, saved
from sktopic._utils.seeds import RandomStateLike, draw_seed
from sktopic._utils.threads import Team, one_blas_thread, using
from sktopic._utils.types import Floats
from sktopic.base import TopicTags
from sktopic.base._documents import Documents, count_texts, text_reader
from sktopic.base._embeddings import EmbeddingMixin
from sktopic.base._model import shares_or_even
from sktopic.preprocessing._vocabulary import Vocabulary
from sktopic.semantic._levels import FREE, Levels, claim
from sktopic.semantic._passages import Passages, split
from sktopic.semantic._summary import Sample, Summary
from sktopic.semantic._topics import Classifier, word_distributions

MAX_TOPICS = 500
PASSAGES_AT_ONCE = 2048


@saved(
    _summary=Summary,
    _classifier=Classifier,
    _claims=Array("clusters", np.int64, least=FREE),
    _memberships=Array("documents clusters", np.float32, least=0, container=sparse.csr_array),
    _described=list,
    levels_=list,
    n_components_="topics",
)
@estimator
class SemanticTM(EmbeddingMixin):
    """Topics as clusters of passages that are alike in their meaning and in their words.

    It suits short, raw texts best, and finds the number of topics itself. A long document is
    split into passages, and its θ is the mixture of theirs. It embeds texts with the
    ``embeddings`` extra. With an ``embedding`` column it needs no PyTorch.

    Parameters
    ----------
    n_components : "auto" or int
        The number of topics, at most 500. "auto" takes the number at which the topics stand
        apart best.
    descriptions : list of str, or dict
        A phrase for each topic that you expect, such as "lost or stolen cards". These topics come
        first and are named by their phrases, or by the keys of a dict, whose values may be lists
        of phrases. The rest are found freely.
    n_jobs : int
        The number of threads. None means all that may be used. The encoder has its own.
    verbose : int or bool
        Whether to show progress bars with the time left.

    Attributes
    ----------
    components_ : ndarray of shape (n_topics, n_words)
        Each topic's distribution over the words that its documents hold. It favours those that set
        the topic apart, so it does not predict a text's words, and the model has no perplexity.
    n_components_ : int
        The number of topics.
    levels_ : list of int
        Good numbers of topics for this corpus, the best first. See `with_n_topics`.

    References
    ----------
    X. Zhang, H. Liu, Q. Li and X.-M. Wu, "Attributed graph clustering via adaptive graph
    convolution", IJCAI, 2019.

    T. Zhang, R. Ramakrishnan and M. Livny, "BIRCH: an efficient data clustering method for very
    large databases", SIGMOD, 1996.

    Examples
    --------
    >>> from sktopic import SemanticTM
    >>> from sktopic.datasets import attach_embeddings
    >>> texts = ["The cat chased a dog.", "Banks raised loans."] * 20
    >>> corpus = attach_embeddings(texts, [[1, 0], [0, 1]] * 20)  # or leave it to the encoder
    >>> model = SemanticTM(random_state=0).fit(corpus)
    >>> sorted(sorted(words) for words in model.top_words())
    [['banks', 'loans', 'raised'], ['cat', 'chased', 'dog']]
    """

    n_components: Literal["auto"] | int = "auto"
    _: KW_ONLY
    descriptions: Sequence[str] | Mapping[str, str | Sequence[str]] | None = None
    vectorizer: Any = None
    vocabulary: Vocabulary | None = None
    n_jobs: int | None = None
    verbose: int | bool = 0
    random_state: RandomStateLike = None

    _parameter_constraints: ClassVar[dict[str, list[Any]]] = {
        **EmbeddingMixin._parameter_constraints,
        **RUN_CONSTRAINTS,
        "n_components": [StrOptions({"auto"}), Interval(Integral, 1, MAX_TOPICS, closed="both")],
        "descriptions": [list, tuple, Mapping, None],
    }
    _search_space: ClassVar[dict[str, Any]] = {"n_components": (5, 150)}

    def with_n_topics(self, n_topics: int) -> Self:
        """Return the model at a coarser or a finer level, at once and without the documents.

        Its `doc_topic_` is estimated from the small cluster of each training passage. For the
        exact shares, call `transform`.

        Parameters
        ----------
        n_topics : int
            The number of topics, such as one of `levels_`.

        Returns
        -------
        model : SemanticTM
            A new fitted model. The names and descriptions that you set are not carried over.

        Examples
        --------
        >>> from sktopic import SemanticTM
        >>> from sktopic.datasets import attach_embeddings
        >>> texts = ["cats purr", "dogs bark", "banks lend"] * 20
        >>> corpus = attach_embeddings(texts, [[3, 1, 0], [3, 0, 1], [-3, 0, 0]] * 20)
        >>> model = SemanticTM(3, random_state=0).fit(corpus).with_n_topics(2)
        >>> [sorted(words) for words in model.top_words()]
        [['bark', 'cats', 'dogs', 'purr'], ['banks', 'lend']]
        """
        with using(self), one_blas_thread():
            check_is_fitted(self)
            model, summary = copy(self), self._summary
            levels = Levels(summary, self._claims)
            model.n_components = check_count("n_topics", n_topics, 1, min(levels.most, MAX_TOPICS))
            model._make_topics(levels, model.n_components)
            tfidf = sparse.csr_array(summary.tfidf / summary.sizes[:, None], dtype=np.float32)
            shares = model._classifier.shares(summary.vectors @ summary.basis.T, tfidf)
        model.doc_topic_, model.topic_names_ = shares_or_even(self._memberships @ shares), {}
        model.topic_descriptions_ = {}
        model._check_finite(model.components_, model.doc_topic_)
        return model

    @property
    def _lists_only_held_words(self) -> bool:
        return True

    def _fit(self, documents: Documents) -> None:
        self._described, phrases = self._check_descriptions()
        seed, passages = draw_seed(self.random_state), Passages.of(documents, self.vectorizer_)
        sample = Sample.of(passages, np.random.default_rng([seed, 0]))
        asked = None if self.n_components == "auto" else int(self.n_components)
        described, phrase_counts = self._read_phrases(phrases, documents)
        with (
            one_blas_thread(),
            Team.for_jobs(self.n_jobs) as team,
            progress_bar(len(sample.owners), "Clustering", "passage", bool(self.verbose)) as bar,
        ):
            self._summary = Summary.of(sample, asked or len(phrases), seed, team, bar.update)
            self._claims = self._claim(described, phrase_counts)
            levels = Levels(self._summary, self._claims)
            self.levels_: list[int] = levels.best()
            if asked and asked > levels.most:
                warn(
                    f"X has only {levels.most:,} distinct document(s), so the model has as many "
                    f"topics, and not {asked:,}. Ask for fewer, or for n_components='auto'."
                )
            self._make_topics(levels, min(asked or self.levels_[0], levels.most))
            self.doc_topic_ = self._shares(passages, team)
            self._memberships = self._nearest_clusters(passages, team)

    def _check_descriptions(self) -> tuple[list[str], list[str]]:
        """Return the described topics' names, and their phrases."""
        given = self.descriptions or []
        values: Any = given.values() if isinstance(given, Mapping) else given
        names = list(given)
        phrases = [", ".join(map(str, v)) if isinstance(v, list | tuple) else v for v in values]
        if strays := [t for t in names + phrases if not (isinstance(t, str) and t.strip())]:
            raise ValueError(f"Each description must be a phrase of text, not {strays[0]!r}.")
        if len(set(phrases)) < len(phrases):
            raise ValueError("Two of the descriptions are the same. Give each topic its own.")
        return names, phrases

    def _read_phrases(self, phrases: list[str], documents: Documents) -> tuple[Vectors, Any]:
        """Return the descriptions' embeddings, and their counts."""
        if not phrases:
            return np.zeros((0, 1), np.float32), None
        words = documents.require_words("to match descriptions")
        if self._lacks_its_encoder():
            raise ValueError(
                "descriptions must be embedded as your own embeddings were. Name the model that "
                "made those, as in encoder='sentence-transformers/all-MiniLM-L6-v2'."
            )
        vectors = self._sentence_encoder().transform(phrases)
        counts = count_texts(text_reader(self, words), words, phrases).floats()
        return check_embeddings(vectors, len(phrases), "The encoder's embeddings"), counts

    def _claim(self, described: Vectors, counts: Any) -> Labels:
        if len(described) > len(self._summary):
            raise ValueError(
                f"There are {len(described):,} descriptions, but X has only "
                f"{len(self._summary):,} distinct documents with words. Give fewer."
            )
        claims, matches = claim(self._summary, described)
        unlike = np.flatnonzero(matches < self._summary.least_similarity)
        # A phrase is never much like a long passage, so a shared word vouches for a match too.
        if weak := [
            k for k in unlike if not (self._summary.counts[claims == k] @ counts[[k]].T).nnz
        ]:
            names = name_some([self._described[topic] for topic in weak])
            warn(
                f"No group of documents is much like {names}, so such a topic holds something "
                "else. Reword or remove its description."
            )
        return claims.astype(np.int64)

    def _make_topics(self, levels: Levels, n_topics: int) -> None:
        if n_topics < levels.fewest:
            raise ValueError(
                f"{len(self._described):,} topics are described, and the other documents need one "
                f"too. Ask for at least {levels.fewest:,} topics, or for n_components='auto'."
            )
        n_words = self._summary.counts.shape[1]
        require_memory(48 * n_topics * n_words, f"{n_topics:,} topics", "Drop rare words.")
        topics, self.n_components_ = levels.partition(n_topics), n_topics
        self.components_ = word_distributions(self._summary, topics)
        self._classifier = Classifier.of(self._summary, topics)

    def _infer(self, documents: Documents) -> Floats:
        if not documents.n_rows or (documents.texts and not any(documents.texts)):  # no encoder
            return shares_or_even(np.zeros((documents.n_rows, self.n_components_)))
        reader = text_reader(self, self.words_) if documents.texts else None
        with Team.for_jobs(self.n_jobs) as team:
            return self._shares(Passages.of(documents, reader), team)

    def _shares(self, passages: Passages, team: Team) -> Floats:
        summary, is_used = self._summary, passages.has_words
        if len(wordless := np.flatnonzero(~is_used & ~passages.is_blank[passages.owners])):
            # Without a known word, only a text that resembles the corpus is read by its meaning.
            directions = np.einsum("ia,ka->ik", summary.basis, summary.unit_vectors)
            for rows in np.array_split(wordless, 1 + len(wordless) // PASSAGES_AT_ONCE):
                centred = summary.centred(passages.vectors[passages.vector_rows[rows]])
                similarities = np.einsum("ij,jk->ik", centred, directions).max(axis=1)
                is_used[rows] = similarities > summary.least_similarity
        mixer, n_documents = passages.mixer(is_used), len(passages.is_blank)
        require_memory(
            8 * n_documents * self.n_components_, "The topic shares", "Use fewer topics."
        )
        theta = np.empty((n_documents, self.n_components_))

        def fill(block: tuple[slice, slice]) -> None:
            documents, rows = block
            centred = summary.centred(passages.vectors[passages.vector_rows[rows]])
            shares = self._classifier.shares(centred, summary.weighted(passages.counts[rows]))
            theta[documents] = shares_or_even(mixer[documents][:, rows] @ shares)

        team.map(fill, _blocks(passages))
        return theta

    def _nearest_clusters(self, passages: Passages, team: Team) -> sparse.csr_array:
        """Return the share of each document that lies in each small cluster."""
        summary = self._summary
        directions = summary.basis @ summary.unit_vectors.T
        by_word = sparse.csr_array(summary.unit_tfidf.T)

        def nearest(block: tuple[slice, slice]) -> Labels:
            centred = summary.centred(passages.vectors[passages.vector_rows[block[1]]])
            words = summary.weighted(passages.counts[block[1]]) @ by_word
            return (centred @ directions + words.toarray()).argmax(axis=1)

        clusters = members(np.concatenate(team.map(nearest, _blocks(passages))))
        clusters.resize(len(summary), clusters.shape[1])
        is_read = np.ptp(self.doc_topic_, axis=1)[passages.owners] > 0
        return sparse.csr_array(
            passages.mixer(passages.has_words | is_read) @ clusters.T, dtype="f"
        )

    def _passages(self, text: Any) -> list[Any]:
        return split(text)

    def _keep_empty_rows(self, lengths: NDArray[Any]) -> None:
        super()._keep_empty_rows(self._memberships.sum(axis=1))

    def _topic_names(self) -> list[Any]:
        return self._described

    def _is_in_range(self, sizes: Sizes) -> bool:
        n_described = len(self._described)
        is_claimed = set(self._claims.tolist()) - {FREE} == set(range(n_described))
        is_plain = all(type(n) is str for n in self._described) and are_below(self.levels_, 2**31)
        return is_claimed and is_plain and n_described <= sizes["topics"]

    def __sklearn_tags__(self) -> TopicTags:
        tags = super().__sklearn_tags__()
        tags.finds_n_topics, tags.reads_unknown_words = self.n_components == "auto", True
        return tags


def _blocks(passages: Passages) -> Iterator[tuple[slice, slice]]:
    """Yield some whole documents at a time, with their passages."""
    starts = passages.starts
    cuts = np.unique(np.searchsorted(starts, [*range(0, starts[-1], PASSAGES_AT_ONCE), starts[-1]]))
    return ((slice(a, b), slice(starts[a], starts[b])) for a, b in pairwise(cuts))
