"""Finding groups of documents that are new to a model, and not merely its usual misfits."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.cluster.hierarchy import fcluster, linkage
from sklearn.preprocessing import normalize

from sktopic._utils.clusters import Labels, members
from sktopic.inspection._features import Points, cosines, divide, nearest, sampled

OLD, UNSURE = 0, -1  # labels; the new groups are numbered from 1
N_NEIGHBOURS = 6
JOINING = 0.35  # the least mean cosine in a group, against that of a document and its neighbours
TWIN_SIMILARITY = 0.6
MOST_JOINED = 4000
LEAST_MISFITS = 0.4  # of a group
FEWEST, LEAST_SHARE, FEWEST_IN_TRAINING = 6, 0.01, 12


def least_size(n_documents: int, n_trained: int) -> int:
    """Return the size of the smallest new subject.

    A larger file holds more of each subject that training missed by chance, so a subject must be
    common enough that training would have met it often.
    """
    share = max(LEAST_SHARE, FEWEST_IN_TRAINING / max(n_trained, 1))
    return max(FEWEST, round(min(share, 0.05) * n_documents))


def new_groups(
    points: Points, is_odd: NDArray[np.bool_], is_misfit: NDArray[np.bool_], least: int, n: Any
) -> Labels:
    """Label each point. A new group is a dense region of odd documents, and many are misfits."""
    labels, rows = np.where(is_odd, UNSURE, OLD), np.arange(len(is_odd))
    if not (n_neighbours := min(N_NEIGHBOURS, len(rows) - 1)):
        return labels
    odd = np.flatnonzero(is_odd)
    neighbours, similarities = nearest(points, odd, n_neighbours)
    is_core = (is_odd[neighbours] & (similarities > 0)).mean(axis=1) >= 0.5
    core = sampled(odd[is_core], MOST_JOINED)
    if n is not None:
        core = core if len(core) >= FEWEST * n else sampled(odd, MOST_JOINED)
        labels[core] = 1 + divide(points[core], n) if len(core) >= n else UNSURE
    elif len(core) >= FEWEST:
        distances = 1 - cosines(points[core], points[core])[np.triu_indices(len(core), 1)]
        reach = 1 - JOINING * similarities[is_core].mean()
        groups = fcluster(linkage(distances.clip(0), "average"), reach, "distance")
        sizes, n_misfits = np.bincount(groups), np.bincount(groups, is_misfit[core])
        is_new = (n_misfits >= LEAST_MISFITS * sizes) & (
            n_misfits * is_core.sum() >= least * len(core)
        )
        for number, group in enumerate(np.argsort(-sizes * is_new, kind="stable")[: is_new.sum()]):
            labels[core[groups == group]] = 1 + number
    return _with_neighbours(points, labels, n_neighbours) if labels.max() > OLD else labels


def without_twins(points: Points, labels: Labels, old_topics: Points) -> Labels:
    """Give back the groups that are only the worst-fitting documents of a broad old topic."""
    centres = normalize(members(labels.clip(OLD)) @ points)
    is_new = cosines(centres, old_topics).max(axis=1) < TWIN_SIMILARITY
    is_new[OLD] = False
    return np.where(labels > OLD, (np.cumsum(is_new) * is_new)[labels], labels)


def _with_neighbours(points: Points, labels: Labels, n_neighbours: int) -> Labels:
    """Let a group take the documents that it surrounds, and leave those at its edge undecided."""
    rest = np.flatnonzero(labels <= OLD)
    neighbours, similarities = nearest(points, rest, n_neighbours)
    votes = np.zeros((len(rest), labels.max() + 1))
    np.add.at(votes, (np.arange(len(rest))[:, None], labels[neighbours].clip(0)), similarities > 0)
    shares, best = votes[:, 1:].max(axis=1) / n_neighbours, 1 + votes[:, 1:].argmax(axis=1)
    is_odd, labels = labels[rest] == UNSURE, labels.copy()
    is_edge = shares > np.where(is_odd, 0, 0.2)
    labels[rest] = np.where(
        shares > np.where(is_odd, 0.4, 0.6), best, np.where(is_edge, UNSURE, OLD)
    )
    return labels
