"""Asking questions of a fitted model."""

from sktopic.inspection._assignments import assign_topics
from sktopic.inspection._chat import ChatClient
from sktopic.inspection._documents import similar_documents, top_documents
from sktopic.inspection._effects import covariate_effects
from sktopic.inspection._names.proposals import describe_topics, propose_names
from sktopic.inspection._parents import shares_by_parent
from sktopic.inspection._pyldavis import to_pyldavis
from sktopic.inspection._suggestions import suggest_edits
from sktopic.inspection._table import topic_table
from sktopic.inspection._tree import topic_tree
from sktopic.inspection._word_topics import word_topics
from sktopic.inspection._wording import words_by_group
from sktopic.inspection._words import rank_words

__all__ = [
    "ChatClient",
    "assign_topics",
    "covariate_effects",
    "describe_topics",
    "propose_names",
    "rank_words",
    "shares_by_parent",
    "similar_documents",
    "suggest_edits",
    "to_pyldavis",
    "top_documents",
    "topic_table",
    "topic_tree",
    "word_topics",
    "words_by_group",
]
