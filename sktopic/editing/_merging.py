"""Merging and dropping topics."""

from collections import Counter
from collections.abc import Iterable
from numbers import Integral
from typing import Any

import numpy as np
from sklearn.preprocessing import normalize

from sktopic._utils.messages import check_count
from sktopic.base._topics import Topics, as_shares
from sktopic.editing._edits import DROPPED, Regrouping, Shares
from sktopic.editing._model import EditedModel
from sktopic.editing._wrapping import editable, label
from sktopic.inspection._reading import Reading
from sktopic.inspection._tree import tree_of

Topic = int | str


def merge_topics(model: Any, groups: Iterable[Iterable[Topic]]) -> Any:
    """Merge each group of topics into one, whose share is the sum of theirs.

    A merged topic takes the place of its first member, and the first name that its members have.
    Its words are theirs, weighted by their sizes. The topics after a member that is gone move up.

    Parameters
    ----------
    model : estimator
        A fitted topic model, or a Pipeline or search that ends in one. It is not changed.
    groups : list of lists of int or str
        The ids or the names of the topics in each group.

    Returns
    -------
    edited : EditedModel
        The new model. It ends a Pipeline of frozen steps if more than a vectorizer came before it.

    Examples
    --------
    >>> from sktopic import SeededLDA
    >>> from sktopic.editing import merge_topics
    >>> seeds = {"cats": ["cats"], "money": ["banks"], "dogs": ["dogs"]}
    >>> model = SeededLDA(seed_words=seeds, random_state=0)
    >>> model = model.fit(["cats purr", "banks lend", "dogs bark"] * 10)
    >>> merge_topics(model, [["cats", "dogs"]]).get_feature_names_out().tolist()
    ['cats', 'money']
    """
    estimator, edited = editable(model)
    topics = Topics(estimator)
    given: list[Any] = [groups] if isinstance(groups, str | Integral) else list(groups)
    if given and all(isinstance(member, str | Integral) for member in given):
        given = [given]  # one group
    ids = [_check_ids(topics, group) for group in given]
    if lonely := [group for group in ids if len(group) < 2]:
        raise ValueError(f"Each group needs two topics or more, as in [[3, 8]], not {lonely[0]}.")
    if repeated := [k for k, n in Counter(k for group in ids for k in group).items() if n > 1]:
        raise ValueError(f"Topic {repeated[0]} is in two groups. Join them into one.")
    if ids:
        _regroup(edited, ids, [], f"Merged {_listed(topics, ids)}.")
    return estimator


def drop_topics(model: Any, topics: Iterable[Topic]) -> Any:
    """Remove topics. The shares of the others are scaled up, so that they sum to 1 again.

    `assign_topics` gives no topic to a document whose largest one was dropped. A document that
    lies mostly in dropped topics also counts as empty in tables, effects and the report.

    Parameters
    ----------
    model : estimator
        A fitted topic model, or a Pipeline or search that ends in one. It is not changed.
    topics : list of int or str
        The ids or the names of the topics. Those after them move up.

    Returns
    -------
    edited : EditedModel
        The new model, as from `merge_topics`.

    Examples
    --------
    >>> from sktopic import SeededLDA
    >>> from sktopic.editing import drop_topics
    >>> from sktopic.inspection import assign_topics
    >>> model = SeededLDA(seed_words={"pets": ["cats"], "spam": ["click"]}, random_state=0)
    >>> model = drop_topics(model.fit(["cats purr", "click now"] * 10), ["spam"])
    >>> assign_topics(model, ["cats", "click"])["reason"].tolist()
    [None, 'dropped topic']
    """
    estimator, edited = editable(model)
    view = Topics(estimator)
    if len(ids := _check_ids(view, topics)) == len(view):
        raise ValueError("That would drop every topic. Keep at least one.")
    if ids:
        _regroup(edited, [], ids, f"Dropped {', '.join(label(view, k) for k in ids)}.")
    return estimator


def reduce_topics(model: Any, X: Any, n: int) -> Any:
    """Merge the most similar topics along `topic_tree`, until `n` are left.

    Each merged topic takes the place of its member with the lowest id.

    Parameters
    ----------
    model : estimator
        A fitted topic model, or a Pipeline or search that ends in one. It is not changed.
    X : texts, token lists, table or count matrix
        The documents by which topics are compared, usually those of training.
    n : int
        The number of topics to keep.

    Returns
    -------
    edited : EditedModel
        The new model, as from `merge_topics`.

    Examples
    --------
    >>> from sktopic import SeededLDA
    >>> from sktopic.editing import reduce_topics
    >>> texts = ["My pet cat purrs.", "Banks raised loans.", "My pet dog barks."] * 10
    >>> seeds = {"cats": ["cat"], "money": ["loans"], "dogs": ["dog"]}
    >>> reduce_topics(SeededLDA(seed_words=seeds, random_state=0).fit(texts), texts, 2).edits_
    ['Reduced 3 topics to 2, by merging 0 (cats) + 2 (dogs).']
    """
    estimator, edited = editable(model)
    topics = Topics(estimator)
    if (n := check_count("n", n, 1, len(topics))) < len(topics):
        joined = tree_of(Reading(topics, X))["topics"][: len(topics) - n]
        latest = {topic: tuple(group) for group in joined for topic in group}
        groups = sorted(map(list, set(latest.values())))
        summary = f"Reduced {len(topics)} topics to {n}, by merging {_listed(topics, groups)}."
        _regroup(edited, groups, [], summary)
    return estimator


def _check_ids(topics: Topics, given: Any) -> list[int]:
    members = given if isinstance(given, Iterable) and not isinstance(given, str) else [given]
    return list(dict.fromkeys(map(topics.check_id, members)))


def _listed(topics: Topics, groups: list[list[int]]) -> str:
    return "; ".join(" + ".join(label(topics, k) for k in group) for group in groups)


def _regroup(model: EditedModel, groups: list[list[int]], dropped: list[int], summary: str) -> None:
    gone = {*dropped, *(topic for group in groups for topic in group[1:])}
    by_first = {group[0]: group for group in groups}
    sources = [by_first.get(k, [k]) for k in range(len(model.components_)) if k not in gone]
    targets = np.full(len(model.components_), DROPPED, np.int64)
    for topic, group in enumerate(sources):
        targets[group] = topic
    edit = Regrouping(summary, targets)

    def words(group: list[int]) -> Any:
        if len(group) == 1:
            return model.components_[group[0]]
        mean = as_shares(model._topic_sizes[group] + 1e-12) @ model.components_[group]
        return normalize([mean])[0] if model._is_signed else mean

    def carried(texts: dict[int, str]) -> dict[int, str]:
        return {
            new: texts[k] for new, group in enumerate(sources) for k in group[::-1] if k in texts
        }

    def mapped(rows: Any) -> Shares:
        return edit(Shares(rows, rows[:, :0]))

    model.components_ = np.array([words(group) for group in sources])
    model.topic_names_ = carried(model.topic_names_)
    model.topic_descriptions_ = carried(model.topic_descriptions_)
    model._topic_sizes = mapped(model._topic_sizes[None]).kept[0]
    if hasattr(model, "_earlier_theta"):
        model._earlier_theta = mapped(model._earlier_theta[None]).kept[0]
    shares = mapped(model.doc_topic_)
    masses = [np.square(part).sum(1) if model._is_signed else part.sum(1) for part in shares]
    model._empty_rows = np.union1d(model._empty_rows, np.flatnonzero(masses[1] > masses[0]))
    model.doc_topic_ = model._rescaled(shares)
    if model._profile is not None:
        model._profile = model._profile.regrouped(targets)
    model._edits.append(edit)
