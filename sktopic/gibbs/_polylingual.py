"""The polylingual topic model."""

from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, replace
from typing import Any, ClassVar

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse
from sklearn.preprocessing import normalize
from sklearn.utils.validation import check_is_fitted

from sktopic._data.counts import Counts
from sktopic._data.texts import is_missing, require_texts, rereadable, table_of
from sktopic._utils.estimator import estimator, forget
from sktopic._utils.messages import check_option, name_some, warn
from sktopic._utils.ranking import top_words
from sktopic._utils.saved import Array, saved
from sktopic._utils.types import Floats
from sktopic.base import TopicTags
from sktopic.base._documents import Documents, as_read_by, fit_vectorizer, rounds_weights
from sktopic.gibbs._base import GibbsTopicModel
from sktopic.gibbs._knowledge.languages import Languages, stack
from sktopic.gibbs._sampler.factors import Factor
from sktopic.preprocessing._by_language import vectorizer_for

MAX_LANGUAGES = 1000


@saved(_stacked_components=[None, Array("topics stacked", least=0, most=1)])
@estimator
class PolylingualLDA(GibbsTopicModel):
    """Topics in several languages at once, learned from documents that are aligned.

    X is a table with a row for each text, its language and its group. The texts of a group,
    such as translations or articles on one subject, share their θ. A group may lack languages.
    `transform` treats each text separately. If no language is given, it assumes the one whose
    vocabulary has most of the text's words.

    Parameters
    ----------
    language_column : str
        The column of languages. ISO 639-1 codes such as "de" select their stop words, and "zh"
        and "ja" their segmenters.
    group_column : str
        The column in which aligned texts have the same value. A text without one is unaligned.
    vectorizer : transformer, or dict from language to transformer
        A clone is fitted for each language. A shared `TextVectorizer` is told each one's language.

    Attributes
    ----------
    languages_ : list of str
        The languages, in sorted order.
    language_components_ : dict from str to ndarray of shape (n_components, n_language_words)
        Each language's φ. Rows sum to 1.
    language_words_ : dict from str to ndarray of shape (n_language_words,)
        The word of each column of `language_components_`.
    components_ : ndarray of shape (n_components, n_words)
        φ over the words of all languages, each language weighted by its share of the topic.

    References
    ----------
    D. Mimno, H. Wallach, J. Naradowsky, D. Smith and A. McCallum, "Polylingual topic models",
    EMNLP, 2009.

    S. Terragni, PhD thesis, section 3.3.

    Examples
    --------
    >>> import pandas as pd
    >>> from sktopic import PolylingualLDA
    >>> pairs = pd.DataFrame([("cat dog", "Katze Hund"), ("tax loan", "Steuer Kredit")] * 10)
    >>> table = pairs.set_axis(["en", "de"], axis=1).reset_index(names="group")
    >>> table = table.melt("group", var_name="language", value_name="text")
    >>> model = PolylingualLDA(2, random_state=0).fit(table)
    >>> topic = model.transform(["a cat"]).argmax()
    >>> sorted(model.top_words(2, language="de")[topic])
    ['hund', 'katze']
    """

    _: KW_ONLY
    language_column: str = "language"
    group_column: str = "group"

    _parameter_constraints: ClassVar[dict[str, list[Any]]] = {
        **GibbsTopicModel._parameter_constraints,
        "language_column": [str],
        "group_column": [str],
        "vectorizer": [*GibbsTopicModel._parameter_constraints["vectorizer"], Mapping],
    }

    def _learn_documents(self, X: Any, y: object) -> Documents:
        X = rereadable(X)
        table, wanted = table_of(X), [self.language_column, self.group_column]
        absent = [name for name in wanted if table is None or name not in table.columns]
        problem = f"X has no column {' or '.join(map(repr, absent))}"
        cure = "Pass a table with both, or name others as language_column and group_column."
        if table is None or absent:
            if absent != wanted or isinstance(self.vectorizer, Mapping):
                raise ValueError(f"{problem}. {cure}")
            if table is not None:
                warn(f"{problem}, so this is plain LDA. {cure}")
            self.languages_: list[str] = []
            return super()._learn_documents(X, y)
        if self.vocabulary is not None:
            raise ValueError("Each language has its own vocabulary: give it to its vectorizer.")

        texts, names = require_texts(X), self._names(table)
        if None in names:
            raise ValueError(f"Row {names.index(None)} has no language. Fill it in, or drop it.")
        self.languages_ = sorted(map(str, set(names)))
        if not 0 < len(self.languages_) <= MAX_LANGUAGES:
            raise ValueError(
                f"The column {self.language_column!r} has {len(self.languages_):,} languages, "
                f"but there must be 1 to {MAX_LANGUAGES:,}. Check language_column."
            )
        if isinstance(self.vectorizer, Mapping) and (
            strays := [name for name in self.vectorizer if name not in self.languages_]
        ):
            warn(
                f"No text is in {name_some(strays)}, so that vectorizer is not used. The "
                f"languages are {name_some(self.languages_)}."
            )
        numbers, vectorizers, counts = pd.Index(self.languages_).get_indexer(names), {}, []
        for number, language in enumerate(self.languages_):
            own = [texts[row] for row in np.flatnonzero(numbers == number)]
            try:
                fitted = fit_vectorizer(vectorizer_for(language, self.vectorizer), own)
            except ValueError as error:
                raise ValueError(f"In the texts of language {language!r}: {error}") from error
            vectorizers[language] = fitted[0]
            counts.append(fitted[1])
        forget(self, "n_features_in_", "feature_names_in_")
        self.vectorizer_ = Languages(vectorizers)
        stacked = as_read_by(self, Counts.check(stack(counts, numbers)))
        return Documents(X, self.vectorizer_.get_feature_names_out(), lambda: stacked, y, wanted)

    def _read_documents(self, X: Any) -> Documents:
        documents = super()._read_documents(X)
        if not self.languages_:
            return documents
        if (texts := documents.texts) is None:
            raise ValueError(
                "This PolylingualLDA has a vocabulary for each language, so it needs texts or "
                "lists of tokens, not counts."
            )
        names = self._names(documents.table) or [None] * len(texts)
        if unseen := sorted(map(str, set(names) - {None, *self.languages_})):
            raise ValueError(
                f"No training document was in {name_some(unseen)}. The model knows "
                f"{name_some(self.languages_)}."
            )
        numbers = pd.Index(self.languages_).get_indexer(names)
        if len(unnamed := np.flatnonzero(numbers < 0)):
            numbers[unnamed] = self.vectorizer_.guess(
                [texts[row] for row in unnamed], rounds_weights(self)
            )
        return replace(
            documents,
            count=lambda: as_read_by(self, Counts.check(self.vectorizer_.count(texts, numbers))),
        )

    def _names(self, table: Any) -> list[str | None]:
        if table is None or self.language_column not in table.columns:
            return []
        cells = table.get_column(self.language_column).to_list()
        return [None if is_missing(cell) or cell == "" else str(cell) for cell in cells]

    def _vocabulary_sizes(self) -> Sequence[int]:
        return np.diff(self.vectorizer_.starts).tolist() if self.languages_ else ()

    def _tempers_random_start(self, factors: Sequence[Factor]) -> bool:
        return len(self.languages_) > 1  # clusters would part unaligned texts by language

    def _fit(self, documents: Documents) -> None:
        if not self.languages_:
            super()._fit(documents)
            self._stacked_components: Floats | None = None
            return
        groups = _number_groups(documents.column(self.group_column) or [])
        members = sparse.csr_array((np.ones_like(groups), (groups, np.arange(len(groups)))))
        n_pairs = len(set(zip(groups, self._names(documents.table), strict=True)))
        if n_pairs == members.shape[0] and len(self.languages_) > 1:
            raise ValueError(
                f"No two texts share a value of {self.group_column!r} across languages, so "
                "nothing ties these together. Give translations the same one."
            )
        aligned = Counts.check(members @ documents.counts.matrix)
        super()._fit(Documents(None, None, lambda: aligned))
        by_language = np.split(self.components_, self.vectorizer_.starts[1:-1], axis=1)
        self._stacked_components = np.hstack([normalize(phi, norm="l1") for phi in by_language])
        self.components_ = self.components_ @ self.vectorizer_.merger()
        self.doc_topic_ = self.doc_topic_[groups]

    @property
    def _word_probabilities(self) -> Floats:
        return self.components_ if self._stacked_components is None else self._stacked_components

    @property
    def language_components_(self) -> dict[str, Floats]:
        """Each language's φ."""
        check_is_fitted(self)
        cuts = np.cumsum(self._vocabulary_sizes(), dtype=int)[:-1]
        return dict(zip(self.languages_, np.split(self._word_probabilities, cuts, 1), strict=False))

    @property
    def language_words_(self) -> dict[str, NDArray[np.object_]]:
        """Each language's words."""
        check_is_fitted(self)
        vocabularies = self.vectorizer_.vocabularies if self.languages_ else []
        return dict(zip(self.languages_, vocabularies, strict=True))

    def top_words(self, n: int = 10, *, language: str | None = None) -> list[list[str]]:
        """Return each topic's most probable words.

        Parameters
        ----------
        n : int, default=10
            How many words for each topic.
        language : str, default=None
            One of `languages_`. None mixes them all.

        Returns
        -------
        topics : list of list of str
            One list for each topic, most probable word first.
        """
        if language is None:
            return super().top_words(n)
        components = self.language_components_
        check_option("language", language, self.languages_)
        return top_words(components[language], self.language_words_[language], n)

    def __sklearn_tags__(self) -> TopicTags:
        tags = super().__sklearn_tags__()
        tags.column_parameters = ["language_column", "group_column"]
        return tags


def _number_groups(cells: list[Any]) -> NDArray[np.intp]:
    """Return each row's group, from 0; a row without one gets its own."""
    groups, names = pd.factorize(pd.Series(cells, dtype=object).replace("", None))
    groups[groups < 0] = len(names) + np.arange(np.sum(groups < 0))
    return groups
