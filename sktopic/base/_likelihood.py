"""Held-out document completion: infer θ from half of a document, and predict the rest."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sklearn.utils.validation import check_is_fitted

from sktopic._data.counts import Chunk, Counts
from sktopic._data.rows import random_half, row_seeds
from sktopic._utils.messages import warn
from sktopic._utils.threads import using
from sktopic.base._documents import Documents
from sktopic.base._model import BaseTopicModel
from sktopic.base._tags import TopicTags

SPLIT_SEED = 0  # not the model's seed, so that all models are asked the same questions
FLOATS_AT_ONCE = 2**18


Predictor = Callable[[Counts, slice, sparse.coo_array], NDArray[np.float64]]
"""From the seen halves of some rows, the log-probability of each held-out entry."""


class LikelihoodMixin(BaseTopicModel):
    """Gives `score` and `perplexity` to a model whose θ and φ are probabilities of words.

    Take it only if ``θ @ φ`` is the model's prediction of a document's words.

    References
    ----------
    H. Wallach, I. Murray, R. Salakhutdinov and D. Mimno, "Evaluation methods for topic models",
    ICML, 2009, section 5.

    Examples
    --------
    >>> from sktopic import LDA, NMF
    >>> from sktopic.base import LikelihoodMixin
    >>> isinstance(LDA(), LikelihoodMixin), isinstance(NMF(), LikelihoodMixin)
    (True, False)
    """

    @property
    def _word_probabilities(self) -> NDArray[np.float64]:
        """φ, over the columns of the counts that `_read_documents` gives."""
        return self.components_

    def _predictor(self, documents: Documents) -> Predictor:
        """Return how to predict held-out words: by default, from the seen ones' θ and φ."""

        def predict(seen: Counts, rows: slice, held_out: Any) -> NDArray[np.float64]:
            theta = self._infer(documents.halves(rows, seen))
            return log_mixture(theta, self._word_probabilities, held_out)

        return predict

    def score(self, X: Any, y: object = None) -> float:
        """Return the mean log-probability of held-out tokens; greater is better.

        Each document's known tokens are split in two at random, in the same way for every
        model. θ is inferred from one half, and the other half is scored. Documents with
        fewer than two known tokens are skipped, with a warning. Compare only models that
        have the same vocabulary. Of weights such as TF-IDF, each word goes whole into one half,
        and counts by its weight.

        Parameters
        ----------
        X : texts, token lists, table or count matrix
            Documents that the model was not fitted on.
        y : ignored
            Present for use in a Pipeline.

        Returns
        -------
        score : float
            In nats per token.
        """
        with using(self):
            check_is_fitted(self)
            documents = self._read_documents(X)
            return mean_log_probability(documents.counts, self._predictor(documents))

    def perplexity(self, X: Any) -> float:
        """Return ``exp(-score(X))``; lower is better, and guessing gives the vocabulary's size.

        Parameters
        ----------
        X : texts, token lists, table or count matrix
            Documents that the model was not fitted on.

        Returns
        -------
        perplexity : float
            At least 1.
        """
        return float(np.exp(-self.score(X)))

    def __sklearn_tags__(self) -> TopicTags:
        tags = super().__sklearn_tags__()
        tags.has_likelihood = True
        return tags


def mean_log_probability(counts: Counts, predict: Predictor) -> float:
    """Return the mean log-probability of the held-out tokens."""
    n_documents = counts.shape[0]
    lengths = counts.doc_lengths if counts.weights is None else np.diff(counts.weights.indptr)
    n_short = int(np.count_nonzero(lengths < 2))
    if n_short == n_documents:
        raise ValueError(
            "No document has two or more tokens that the model knows, so none can be split "
            "into a half to read and a half to predict. Score longer documents."
        )
    if n_short:
        warn(
            f"{n_short:,} of {n_documents:,} documents have fewer than two known tokens, and "
            "do not count towards the score."
        )

    total, n_held_out = 0.0, 0.0
    for rows, seen, held_out in _halves(counts):
        entries = held_out.tocoo()
        total += float(np.sum(entries.data * predict(Counts.check(seen), rows, entries)))
        n_held_out += float(entries.data.sum())
    return total / n_held_out


def _halves(counts: Counts) -> Iterator[tuple[slice, sparse.csr_array, sparse.csr_array]]:
    for chunk in counts.chunks():
        if counts.weights is None:
            seen, held_out = split_in_halves(chunk.sorted(), counts.shape[1])
            dtype = counts.matrix.dtype  # a model meets the type that `transform` gives it
            yield chunk.rows, seen.astype(dtype) if dtype.kind == "f" else seen, held_out
        else:
            # A weight may stand for one occurrence, which must not be both seen and predicted.
            words = chunk._replace(repeats=np.ones_like(chunk.repeats))
            seen, held_out = split_in_halves(words, counts.shape[1])
            weights = counts.weights[chunk.rows]
            yield chunk.rows, weights * seen, weights * held_out


def log_mixture(
    theta: NDArray[np.float64], components: NDArray[np.float64], entries: sparse.coo_array
) -> NDArray[np.float64]:
    """Return ``log(θ[document] @ components[:, word])`` for each entry."""
    probabilities = np.empty(entries.nnz)
    step = max(1, FLOATS_AT_ONCE // len(components))
    for start in range(0, entries.nnz, step):
        part = slice(start, start + step)
        shares, words = theta[entries.row[part]], components.T[entries.col[part]]
        probabilities[part] = np.einsum("ik,ik->i", shares, words)
    return np.log(probabilities)


def split_in_halves(chunk: Chunk, n_words: int) -> tuple[sparse.csr_array, sparse.csr_array]:
    """Deal each row's tokens at random into a half that is seen and one that is held out."""
    seeds = row_seeds(chunk.indptr, chunk.columns, chunk.repeats, SPLIT_SEED)
    held_out = random_half(chunk.indptr, chunk.repeats, seeds)

    def as_matrix(repeats: NDArray[np.int32]) -> sparse.csr_array:
        entries = repeats, chunk.columns, chunk.indptr.astype(np.int32)  # all that KMeans takes
        matrix = sparse.csr_array(entries, (len(seeds), n_words), copy=True)
        matrix.eliminate_zeros()
        return matrix

    return as_matrix(chunk.repeats - held_out), as_matrix(held_out)
