"""Editing the topics of a fitted model. Each function returns a new model."""

from sktopic.editing._adding import add_topics
from sktopic.editing._merging import drop_topics, merge_topics, reduce_topics
from sktopic.editing._model import EditedModel
from sktopic.editing._splitting import split_topic

__all__ = [
    "EditedModel",
    "add_topics",
    "drop_topics",
    "merge_topics",
    "reduce_topics",
    "split_topic",
]
