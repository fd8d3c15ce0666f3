"""A vectorizer for each language of a corpus."""

from collections.abc import Mapping
from typing import Any

from sklearn.base import clone

from sktopic._utils.messages import warn
from sktopic.preprocessing._languages import code_of, stop_words_of
from sktopic.preprocessing._vectorizer import TextVectorizer


def vectorizer_for(language: str, given: Any) -> Any:
    """Return an unfitted vectorizer: the one given for this language, or the shared one."""
    if isinstance(given, Mapping):
        if language in given:
            return clone(given[language])
        given = None
    vectorizer = TextVectorizer() if given is None else clone(given)
    if isinstance(vectorizer, TextVectorizer):
        code = code_of(language)
        if code and not stop_words_of(code):
            if isinstance(vectorizer.stop_words, str) and vectorizer.stop_words == "auto":
                warn(
                    f"No stop words are known for the language {language!r}. Give it a "
                    "vectorizer of its own.",
                )
            return vectorizer.set_params(language=None)
        vectorizer.set_params(language=code or "auto")
    return vectorizer
