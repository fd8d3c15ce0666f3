"""How well documents fit a model: learning its profile, and comparing new documents with it."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from sktopic._data.counts import Counts
from sktopic._utils.clusters import Vectors, members
from sktopic._utils.threads import catch_warnings, one_blas_thread
from sktopic._utils.types import Floats
from sktopic.base._documents import Documents, text_reader, tokenize
from sktopic.base._profiles import MOST_SCORES, Bags, VectorProfile, WordProfile
from sktopic.base._tags import tags_of
from sktopic.preprocessing._sequences import Sequences

# The default thresholds. Wording drifts from one file to the next more than meaning does.
THRESHOLD_BY_WORDS, THRESHOLD_BY_VECTORS = 0.03, 0.05
FEWEST_BY_WORDS, MOST_BY_WORDS, MOST_BY_VECTORS = 100, 50_000, 6000  # documents in a profile
MOST_ENTRIES = 500_000


def default_threshold(model: Any) -> float:
    """Return the fit below which a document gets no topic, until the user moves it."""
    return THRESHOLD_BY_VECTORS if tags_of(model).reads_embeddings else THRESHOLD_BY_WORDS


def learn_profile(model: Any, documents: Documents, earlier: Any = None) -> Any:
    """Return the profile of the documents that a model has just learned, added to any earlier."""
    rng, rows = np.random.default_rng(0), np.delete(np.arange(documents.n_rows), model._empty_rows)
    if not len(rows):
        return earlier
    if tags_of(model).reads_embeddings:
        vectors = document_vectors(documents, sample := rng.permutation(rows)[:MOST_BY_VECTORS])
        with one_blas_thread():
            profile = earlier or VectorProfile.about(vectors)
            profile = profile.updated(vectors, model.doc_topic_[sample].argmax(axis=1))
    else:
        # Texts without a known word are scored too, since new ones like them will come.
        most = MOST_ENTRIES * documents.n_rows // max(1, documents.counts.matrix.nnz)
        sample = rng.permutation(documents.n_rows)[: np.clip(most, FEWEST_BY_WORDS, MOST_BY_WORDS)]
        known, every = known_words(model, documents, sample), None
        if earlier is None or earlier.reads_texts:
            every = all_words(model, documents, sample[:MOST_SCORES])
        groups = np.abs(model.doc_topic_[sample]).argmax(axis=1)
        profile = earlier or WordProfile.empty(every is not None)
        profile = profile.extended(known, groups)
        if every is not None or not profile.reads_texts:
            scored = Bags(known.counts[:MOST_SCORES], known.words)
            profile = profile.calibrated(scored, every or scored, groups[:MOST_SCORES])
    return replace(profile, n_documents=profile.n_documents + len(rows))


def document_fits(model: Any, documents: Documents, unknown: Callable[[], Any]) -> Floats:
    """Return each document's fit, from 0 to 1, or NaN if the model cannot tell.

    For a model that learned from counts, `unknown` tells what `WordProfile.fits` takes as such.
    """
    profile = model._profile
    if profile is None or not documents.n_rows:
        return np.full(documents.n_rows, np.nan)
    if isinstance(profile, VectorProfile):
        return profile.fits(document_vectors(documents))
    bags = all_words(model, documents) if profile.reads_texts else None
    return profile.fits(bags) if bags else profile.fits(known_words(model, documents), unknown())


def document_vectors(documents: Documents, rows: Any = slice(None)) -> Vectors:
    """Return one embedding for each of some documents: the sum of its passages'."""
    vectors, _, sizes = documents.embeddings
    if sizes is None or len(vectors) == len(sizes):
        return vectors[rows]
    return members(np.repeat(np.arange(len(sizes)), sizes))[rows] @ vectors


def known_words(model: Any, documents: Documents, rows: Any = slice(None)) -> Bags:
    """Count the model's words in some documents."""
    counts = Counts.of_whole_numbers(model._word_counts(documents).matrix[rows])
    return Bags(counts.floats(np.float32), model.words_)


def all_words(model: Any, documents: Documents, rows: Any = None) -> Bags | None:
    """Count the known and the unknown words of some texts, if the model can split them."""
    if (texts := documents.texts) is None:
        return None
    reader = text_reader(model, model.words_)
    if not any(hasattr(reader, name) for name in ("tokenize", "build_analyzer")):
        return None
    chosen: Any = texts if rows is None else [texts[row] for row in rows]
    with catch_warnings(action="ignore"):  # counting the texts has given them
        tokens = Sequences.of_tokens(tokenize(reader, chosen))
    return Bags(tokens.counts().astype(np.float32), tokens.words)
