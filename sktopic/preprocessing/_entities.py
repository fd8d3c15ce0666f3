"""Marking the named entities in raw text."""

import os
from collections.abc import Collection, Iterable, Mapping
from dataclasses import KW_ONLY
from numbers import Integral, Real
from typing import Any, ClassVar, Self

import narwhals.stable.v2 as nw
from sklearn.base import BaseEstimator
from sklearn.utils import Tags, TransformerTags

from sktopic._data.columns import with_lists
from sktopic._data.texts import TEXT_COLUMN, is_tokenized, require_texts, rereadable
from sktopic._utils.compat import Interval
from sktopic._utils.estimator import estimator
from sktopic._utils.progress import progress_bar
from sktopic.preprocessing._entity_finders import Finder, Mention, by_model, by_names, by_spotlight

PREFIX = "ENTITY/"


@estimator
class EntityMarker(BaseEstimator):
    """Replace each mention of a named entity by one token, such as ``ENTITY/New_York``.

    Give exactly one of `names`, `model` and `spotlight_url`. You need not call `fit`. A table
    keeps its other columns, so a later Pipeline step still gets its links.

    Parameters
    ----------
    names : collection of str, or mapping
        Names to match as whole words, case-sensitively and preferring the longest. A mapping
        gives the entity for each spelling: ``{"NYC": "New York"}``.
    model : str or path
        A Hugging Face model for token classification, such as "dslim/bert-base-NER". Code that
        comes with it is never run. It needs the ``embeddings`` extra.
    spotlight_url : str
        The ``annotate`` URL of a DBpedia Spotlight server, such as
        "http://localhost:2222/rest/annotate". Every text is sent to it.
    prefix : str
        The string that each entity's token starts with.
    confidence : float
        The minimum confidence that the model or the server must have in a mention.
    support : int
        For Spotlight, the minimum number of Wikipedia links to an entity.
    timeout : float
        For Spotlight, the seconds to wait for an answer.
    retries : int
        For Spotlight, how many times to retry, after growing pauses, if the server is busy or
        does not answer. A wait that it requests is respected, but over two minutes is an error.
    verbose : int or bool
        Whether to show a progress bar with the time left.

    References
    ----------
    P. Mendes, M. Jakob, A. García-Silva and C. Bizer, "DBpedia Spotlight", I-SEMANTICS, 2011.

    S. Terragni, PhD thesis, section 4.3.4.

    Examples
    --------
    >>> from sktopic.preprocessing import EntityMarker
    >>> EntityMarker(["New York", "York"]).transform(["From York to New York."])
    ['From ENTITY/York to ENTITY/New_York .']
    """

    names: Collection[str] | Mapping[str, str] | None = None
    _: KW_ONLY
    model: str | os.PathLike[str] | None = None
    spotlight_url: str | None = None
    prefix: str = PREFIX
    confidence: float = 0.5
    support: int = 0
    timeout: float = 30.0
    retries: int = 3
    verbose: int | bool = 0

    _parameter_constraints: ClassVar[dict[str, list[Any]]] = {
        "names": [Collection, None],
        "model": [str, os.PathLike, None],
        "spotlight_url": [str, None],
        "prefix": [str],
        "confidence": [Interval(Real, 0, 1, closed="both")],
        "support": [Interval(Integral, 0, None, closed="left")],
        "timeout": [Interval(Real, 0, 10**6, closed="right")],
        "retries": [Interval(Integral, 0, None, closed="left")],
        "verbose": ["verbose"],
    }

    def fit(self, X: Any = None, y: object = None) -> Self:
        """Check the parameters; there is nothing to learn."""
        self._validate_params()
        if sum(given is not None for given in (self.names, self.model, self.spotlight_url)) != 1:
            raise ValueError("Give EntityMarker exactly one of names, model and spotlight_url.")
        return self

    def fit_transform(self, X: Any, y: object = None) -> Any:
        """Return `transform` of X."""
        return self.transform(X)

    def transform(self, X: Any) -> Any:
        """Return the marked strings or, for a table, a copy with its ``text`` column marked."""
        self.fit()
        X = rereadable(X)
        if is_tokenized(texts := require_texts(X)):
            raise ValueError("EntityMarker needs raw strings, not lists of tokens.")
        find, marked = self._finder(), dict.fromkeys(map(str, texts), "")
        with progress_bar(len(marked), "Marking", "text", bool(self.verbose)) as bar:
            for text in marked:
                marked[text] = self._mark(text, find(text)) if text.strip() else text
                bar.update(1)
        results = [marked[str(text)] for text in texts]
        if not nw.dependencies.is_into_dataframe(X):
            return results
        table = nw.from_native(X, eager_only=True)
        return with_lists(
            table, {TEXT_COLUMN if TEXT_COLUMN in table.columns else table.columns[0]: results}
        )

    def get_feature_names_out(self, input_features: Any = None) -> Any:
        """Return the input's names, since only the text changes."""
        return input_features

    def set_output(self, *, transform: str | None = None) -> Self:
        """Do nothing: a table stays a table, and strings stay strings."""
        return self

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.transformer_tags = TransformerTags()
        tags.requires_fit = False
        tags.input_tags.string = True
        tags.input_tags.two_d_array = False
        return tags

    def _finder(self) -> Finder:
        if self.names is not None:
            return by_names(self.names)
        if self.model is not None:
            return by_model(self.model, self.confidence)
        return by_spotlight(
            str(self.spotlight_url), self.confidence, self.support, self.timeout, self.retries
        )

    def _mark(self, text: str, mentions: Iterable[Mention]) -> str:
        pieces, done = [], 0
        for start, end, entity in sorted(mentions, key=lambda mention: (mention[0], -mention[1])):
            # Skip a mention that overlaps an earlier one, or is already marked.
            if start >= done and not (self.prefix and text.endswith(self.prefix, 0, start)):
                before = " " * (start > 0 and not text[start - 1].isspace())
                after = " " * (end < len(text) and not text[end].isspace())
                pieces += [text[done:start], before, self.prefix, "_".join(entity.split()), after]
                done = end
        return "".join([*pieces, text[done:]])
