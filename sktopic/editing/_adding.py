"""Adding topics for the documents that fit none."""

from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sklearn.preprocessing import normalize

from sktopic._utils.clusters import Labels, members, unit
from sktopic._utils.messages import check_count
from sktopic._utils.threads import one_blas_thread
from sktopic.base._fits import all_words, document_vectors
from sktopic.base._profiles import Bags, VectorProfile, stem_of
from sktopic.base._topics import Topics, as_shares
from sktopic.editing._edits import Addition, Gate
from sktopic.editing._model import EditedModel
from sktopic.editing._novelty import OLD, UNSURE, least_size, new_groups, without_twins
from sktopic.editing._wrapping import editable, label
from sktopic.inspection._assignments import DROPPED, EMPTY, NO_FIT, assignments, check_threshold
from sktopic.inspection._features import Features, Points, WordFeatures, features_of, sampled
from sktopic.inspection._reading import Reading

MOST_ADDED = 100
LENIENCE = 4  # times the threshold, since words alone put much of a new subject just above it
N_STAND_INS, LONGEST_STAND_IN = 2000, 200
LEAST_BURST = 0.1  # of a document's tokens
NEARLY_NEVER = 1e-9  # a new word in an old topic, against its rarest; 0 makes divergences infinite
SMOOTHING = 0.01  # the share of a new topic that is spread over the corpus's words


def add_topics(
    model: Any, X: Any, n: Literal["auto"] | int = "auto", *, threshold: float | None = None
) -> Any:
    """Find new topics among the documents that fit none, and add them with their new words.

    The old topics keep their ids, names and words. A document that is clearly not about a new
    topic keeps its shares. A new topic is a group of similar documents, most of which fit no topic
    or share words that the model has never seen. It has at least 6 different documents, and at
    least 1 % of `X`, so the scattered misfits that every file has add nothing.

    Parameters
    ----------
    model : estimator
        A fitted topic model, or a Pipeline or search that ends in one. It is not changed.
    X : texts, token lists, table or count matrix
        A whole new file, with its ordinary documents, which show where a new topic ends.
    n : "auto" or int, default="auto"
        The number of topics to add, at most 100. "auto" adds as many as it finds, perhaps none.
    threshold : float, default=None
        As for `assign_topics`.

    Returns
    -------
    edited : EditedModel
        The new model, as from `merge_topics`. The new topics come last, the largest first.

    Examples
    --------
    >>> from sktopic import LDA
    >>> from sktopic.editing import add_topics
    >>> old = ["cats purr", "banks lend"] * 10
    >>> new = [f"rain on {day}" for day in "Mon Tue Wed Thu Fri Sat Sun".split()]
    >>> add_topics(LDA(2, random_state=0).fit(old), old + new).top_words(1)[2:]
    [['rain']]
    """
    estimator, edited = editable(model)
    wanted = None if isinstance(n, str) and n == "auto" else check_count("n", n, 1, MOST_ADDED)
    reading = Reading(Topics(estimator), X)
    table = assignments(reading, threshold := check_threshold(reading.topics, threshold))
    reasons = table["reason"].to_numpy()
    bags = _with_unknown_words(edited, reading)
    rows = _distinct(bags.counts, np.flatnonzero(reasons != EMPTY), edited._reads_embeddings)
    bags, reasons = Bags(bags.counts[rows], bags.words), reasons[rows]
    least = least_size(len(rows), getattr(edited._profile, "n_documents", len(edited.doc_topic_)))
    is_misfit = ((reasons == NO_FIT) | _has_burst(edited, bags, least)) & (reasons != DROPPED)
    doubt = 0 if edited._reads_embeddings else LENIENCE * threshold
    is_odd = is_misfit | ((table["fit"].to_numpy()[rows] < doubt) & (reasons != DROPPED))

    with one_blas_thread():
        features, given = _features(edited, reading, rows, bags.counts)
        labels = (
            new_groups(features(given), is_odd, is_misfit, least, wanted)
            if is_odd.any()
            else 0 * rows
        )
        if wanted is None and (labels > OLD).any() and not edited._reads_embeddings:
            labels = without_twins(features(given), labels, _old_topics(edited, features, bags))
        if (n_found := labels.max(initial=OLD)) < (wanted or 0):
            raise ValueError(
                f"Only {is_odd.sum():,} different document(s) of X fit no topic, which is too few "
                f"for {wanted} new one(s). Ask for fewer, or raise the threshold."
            )
        if n_found:
            bags = _with_new_words(edited, bags, labels > OLD)
            features, given = _features(edited, reading, rows, bags.counts)
            _add(edited, reading, bags, features, given, labels)
    return estimator


def _with_unknown_words(model: EditedModel, reading: Reading) -> Bags:
    """Count the model's words, and after them the others that the texts have."""
    known = sparse.csr_array(reading.counts, dtype=np.float32)
    if not model._words_are_named or (every := all_words(model.model_, reading.documents)) is None:
        return Bags(known, model.words_)
    old = {*model.words_, *getattr(model._profile, "common_words", ())}
    columns = [column for column, word in enumerate(every.words) if word not in old]
    words = np.concatenate([model.words_, np.array(every.words, dtype=object)[columns]])
    return Bags(sparse.hstack([known, every.counts[:, columns]], format="csr"), words)


def _distinct(counts: sparse.csr_array, rows: Labels, keeps_wordless: bool) -> Labels:
    """Return a sample of the rows without copies, since one message sent ten times is no topic."""
    digests = counts[rows] @ np.random.default_rng(0).random(counts.shape[1])
    is_first = (digests == 0) & keeps_wordless
    is_first[np.unique(digests.round(9), return_index=True)[1]] = True
    return sampled(rows[is_first])


def _has_burst(model: EditedModel, bags: Bags, least: int) -> NDArray[np.bool_]:
    """Tell which documents have unknown words that are too frequent to have been missed."""
    stems = set(map(stem_of, model.words_))
    is_frequent = np.bincount(bags.counts.indices, minlength=len(bags.words)) >= least
    is_frequent[is_frequent] = [
        stem_of(w) not in stems for w in np.asarray(bags.words)[is_frequent]
    ]
    shares = bags.counts @ is_frequent / np.maximum(bags.counts.sum(axis=1), 1)
    return shares >= LEAST_BURST


def _features(
    model: EditedModel, reading: Reading, rows: Labels, counts: sparse.csr_array
) -> tuple[Features, Any]:
    if model._reads_embeddings:
        return features_of(reading)[0], document_vectors(reading.documents, rows)
    is_shared = np.bincount(counts.indices, minlength=counts.shape[1]) > 1
    return WordFeatures.idf(counts, np.where(is_shared, 1, 0.5)), counts


def _with_new_words(model: EditedModel, bags: Bags, is_new: NDArray[np.bool_]) -> Bags:
    """Keep the unknown words that recur, and mostly in the new topics' documents."""
    inside, outside = (bags.counts[rows].sign().sum(axis=0) for rows in (is_new, ~is_new))
    is_kept = (inside >= 2) & (inside > outside)
    is_kept[: len(model.words_)] = True
    return Bags(bags.counts[:, is_kept], np.asarray(bags.words)[is_kept])


def _old_topics(model: EditedModel, features: Features, bags: Bags) -> Points:
    """Return the mean of each old topic's stand-ins."""
    points = _stand_ins(model, features, bags)
    return normalize(members(np.arange(points.shape[0]) % len(model.model_.components_)) @ points)


def _stand_ins(model: EditedModel, features: Features, bags: Bags) -> Points:
    """Return points for the old topics, which X may lack: prototypes, or texts drawn from them."""
    if not isinstance(features, WordFeatures):
        is_known = isinstance(model._profile, VectorProfile)
        return unit(model._profile.prototypes) if is_known else -unit(features.centre[None])
    rng, weights = np.random.default_rng(0), np.abs(model.model_.components_)
    lengths = rng.choice(bags.counts.sum(axis=1).astype(int), max(N_STAND_INS, len(weights)))
    owners = np.repeat(np.arange(len(lengths)), lengths.clip(1, LONGEST_STAND_IN))
    columns = np.zeros_like(owners)
    for topic, row in enumerate(as_shares(weights + 1e-300)):
        own = owners % len(weights) == topic
        columns[own] = rng.choice(len(row), own.sum(), p=row)
    return features(
        sparse.csr_array((np.ones(len(owners)), (owners, columns)), (len(lengths), len(features)))
    )


def _add(
    model: EditedModel, reading: Reading, bags: Bags, features: Features, given: Any, labels: Labels
) -> None:
    points, old, is_sure = features(given), _stand_ins(model, features, bags), labels != UNSURE
    stack = sparse.vstack if sparse.issparse(points) else np.vstack
    classes = np.concatenate([labels[is_sure], np.full(old.shape[0], OLD)])
    gate = Gate.learn(features, stack([points[is_sure], old]), classes)
    probabilities = gate.of_points(points)
    labels = np.where(labels > OLD, labels, probabilities.argmax(axis=1))

    # A word weighs by its count in the topic, and by how much of its use lies there.
    uses = (bags.counts.T @ np.eye(len(gate))[labels]).T
    words = as_shares(uses[1:] ** 2 / np.maximum(uses.sum(axis=0), 1))
    n_old, n_words = len(model.components_), len(bags.words)
    padded = np.pad(model.components_, [(0, 0), (0, n_words - len(model.words_))])
    if not model._is_signed and model.components_.all():
        padded[:, len(model.words_) :] = NEARLY_NEVER * model.components_.min(axis=1, keepdims=True)
        words = as_shares(words + SMOOTHING * padded.mean(axis=0))
    words = normalize(words) if model._is_signed else words
    model.components_, model.words_ = np.vstack([padded, words]), np.asarray(bags.words)

    if isinstance(model._profile, VectorProfile):
        model._profile = model._profile.extended(given[labels > OLD])
    elif model._profile is not None:
        groups = model._profile.frequencies.shape[0] + labels[labels > OLD] - 1
        model._profile = model._profile.extended(
            Bags(bags.counts[labels > OLD], bags.words), groups
        )

    scale = np.median(np.linalg.norm(model.doc_topic_, axis=1)) or 1 if model._is_signed else 1
    added = ", ".join(label(Topics(model), k) for k in range(n_old, len(model.components_)))
    model._edits.append(Addition(f"Added {added}.", gate, float(scale)))
    _count_in(model, reading, len(words))


def _count_in(model: EditedModel, reading: Reading, n_added: int) -> None:
    """Count X among the training documents, so that the new topics have a size."""
    model.doc_topic_ = np.pad(model.doc_topic_, [(0, 0), (0, n_added)])
    if hasattr(model, "_earlier_theta"):
        model._earlier_theta = np.pad(model._earlier_theta, (0, n_added))
    theta = model._infer(reading.documents)
    model._take_batch(theta, reading.is_empty & ~theta[:, -n_added:].any(axis=1))
    new = np.asarray(Topics(model).training_shares)[-n_added:]
    model._topic_sizes = np.append(as_shares(model._topic_sizes) * (1 - new.sum()), new)
