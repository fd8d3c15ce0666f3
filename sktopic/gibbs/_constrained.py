"""The models with constraints between words."""

import re
from collections.abc import Collection
from dataclasses import KW_ONLY
from numbers import Real
from typing import Any, ClassVar, Literal

import numpy as np
from scipy import sparse

from sktopic._utils.compat import HasMethods, Interval, StrOptions
from sktopic._utils.estimator import estimator
from sktopic._utils.messages import warn
from sktopic.base import TopicTags
from sktopic.base._documents import Documents, Words
from sktopic.base._tags import unmet_parameters
from sktopic.gibbs._base import GibbsTopicModel
from sktopic.gibbs._knowledge.word_constraints import WordPotential, word_edges
from sktopic.gibbs._rtm import RTM
from sktopic.gibbs._sampler.factors import Factor
from sktopic.preprocessing import TextVectorizer
from sktopic.preprocessing._entities import PREFIX

_GROUPS = [Collection, HasMethods("select"), None]


@estimator
class ConstrainedLDA(GibbsTopicModel):
    """LDA with constraints on which words should share a topic, and which should not.

    A token's weight for a topic is multiplied by that topic's count of each must-linked word,
    and divided by that of each cannot-linked one. The constraints are soft, and act in `fit`.

    Parameters
    ----------
    must_link : list of groups of words, or table
        Words that should share topics: pairs, or larger groups, of which every pair is
        linked. A word outside the vocabulary is left out, with a warning.
    cannot_link : list of groups of words, or table
        Words to keep in different topics. A pair may not be in both.
    constraint_floor : float
        λ. Counts below it are treated as λ, so a larger value weakens the constraints.

    Attributes
    ----------
    n_constraints_ : int
        The number of pairs that were used.

    References
    ----------
    Y. Yang, D. Downey and J. Boyd-Graber, "Efficient methods for incorporating knowledge into
    topic models", EMNLP, 2015.

    S. Terragni, PhD thesis, equation 16.

    Examples
    --------
    >>> from sktopic import ConstrainedLDA
    >>> texts = ["cat purrs", "dog barks", "bank lends", "shop sells"] * 20
    >>> together = [("cat", "dog"), ("bank", "shop")]
    >>> model = ConstrainedLDA(2, must_link=together, cannot_link=[("cat", "bank")], random_state=0)
    >>> sorted(sorted(words) for words in model.fit(texts).top_words(4))
    [['bank', 'lends', 'sells', 'shop'], ['barks', 'cat', 'dog', 'purrs']]
    """

    _: KW_ONLY
    must_link: Any = None
    cannot_link: Any = None
    constraint_floor: float = 1.0

    _parameter_constraints: ClassVar[dict[str, list[Any]]] = {
        **GibbsTopicModel._parameter_constraints,
        "must_link": _GROUPS,
        "cannot_link": _GROUPS,
        "constraint_floor": [Interval(Real, 1e-10, 1e10, closed="both")],
    }
    _search_space: ClassVar[dict[str, Any]] = {
        **GibbsTopicModel._search_space,
        "constraint_floor": (1.0, 100.0, "log-uniform"),
    }

    def _factors(self, documents: Documents, n_topics: int, seed: int) -> list[Factor]:
        factors, self.n_constraints_ = super()._factors(documents, n_topics, seed), 0
        if unmet_parameters(self):
            return factors
        words = documents.require_words("to apply must_link and cannot_link")
        edges = word_edges(self.must_link, self.cannot_link, words, self.vectorizer_)
        edges = self._applicable(edges, words)
        self.n_constraints_ = edges.nnz // 2
        if edges.nnz:
            factors.append(WordPotential(edges, float(self.constraint_floor)))
        return factors

    def _applicable(self, edges: sparse.csr_array, words: Words) -> sparse.csr_array:
        """Return the constraints that the model's potential uses."""
        return edges

    def __sklearn_tags__(self) -> TopicTags:
        tags = super().__sklearn_tags__()
        tags.needs_one_of = ["must_link", "cannot_link"]
        return tags


@estimator
class EntityConstrainedLDA(ConstrainedLDA):
    """LDA with constraints among named entities, or between them and words.

    An entity is a token with a prefix, as `EntityMarker` writes it; the default vectorizer
    keeps it whole, up to the next space. `word_constraints` finds the constraints from embeddings.

    Parameters
    ----------
    potential : {"entity_entity", "entity_word"}
        Which constraints are used: those between two entities, or those between an entity
        and an ordinary word.
    entity_prefix : str
        What an entity's token starts with.

    References
    ----------
    S. Terragni, D. Nozza, E. Fersini and E. Messina, "Which matters most? Comparing the
    impact of concept and document relationships in topic models", Insights from Negative
    Results in NLP, 2020.

    S. Terragni, PhD thesis, equations 53 and 54.

    Examples
    --------
    >>> from sktopic import EntityConstrainedLDA
    >>> texts = ["ENTITY/Rome is old.", "ENTITY/Italy is sunny.", "Banks raised loans."] * 10
    >>> pairs = [("ENTITY/Rome", "ENTITY/Italy"), ("ENTITY/Rome", "sunny")]
    >>> EntityConstrainedLDA(2, must_link=pairs).fit(texts).n_constraints_
    1
    """

    _: KW_ONLY
    potential: Literal["entity_entity", "entity_word"] = "entity_entity"
    entity_prefix: str = PREFIX

    _parameter_constraints: ClassVar[dict[str, list[Any]]] = {
        **ConstrainedLDA._parameter_constraints,
        "potential": [StrOptions({"entity_entity", "entity_word"})],
        "entity_prefix": [str],
    }
    _search_space: ClassVar[dict[str, Any]] = {
        **ConstrainedLDA._search_space,
        "potential": ["entity_entity", "entity_word"],
    }

    def _default_vectorizer(self) -> Any:
        return TextVectorizer(keep_whole=re.compile(re.escape(self.entity_prefix) + r"\S+"))

    def _applicable(self, edges: sparse.csr_array, words: Words) -> sparse.csr_array:
        is_entity = np.array([word.startswith(self.entity_prefix) for word in words], dtype=int)
        pairs, wanted = edges.tocoo(), 2 if self.potential == "entity_entity" else 1
        if not is_entity.any():
            raise ValueError(
                f"No word of the vocabulary starts with entity_prefix={self.entity_prefix!r}. Mark "
                "the texts with EntityMarker; a vectorizer of your own must keep the marks whole."
            )
        kept = is_entity[pairs.row] + is_entity[pairs.col] == wanted
        if edges.nnz and not kept.any():
            warn(
                f"None of the constraints is of the kind potential={self.potential!r}, so none is "
                "used."
            )
        return sparse.csr_array((pairs.data[kept], (pairs.row[kept], pairs.col[kept])), edges.shape)


@estimator
class EntityConstrainedRTM(EntityConstrainedLDA, RTM):
    """`RTM` for the links between documents, with the constraints of `EntityConstrainedLDA`.

    References
    ----------
    S. Terragni, PhD thesis, equations 52 to 54.

    Examples
    --------
    >>> from sktopic import EntityConstrainedRTM
    >>> from sktopic.datasets import attach_edges
    >>> import pandas as pd
    >>> texts = ["ENTITY/Rome is old.", "ENTITY/Italy is sunny.", "Banks raised loans."]
    >>> corpus = attach_edges(pd.DataFrame({"text": texts}), [(0, 1)])
    >>> model = EntityConstrainedRTM(2, must_link=[("ENTITY/Rome", "ENTITY/Italy")]).fit(corpus)
    >>> model.n_links_, model.n_constraints_
    (1, 1)
    """

    _parameter_constraints: ClassVar[dict[str, list[Any]]] = {
        **RTM._parameter_constraints,
        **EntityConstrainedLDA._parameter_constraints,
    }
    _search_space: ClassVar[dict[str, Any]] = {
        **RTM._search_space,
        **EntityConstrainedLDA._search_space,
    }
