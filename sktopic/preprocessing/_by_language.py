"""A vectorizer for each language of a corpus."""

import warnings
from collections.abc import Mapping
from typing import Any

from sklearn.base import clone

from sktopic.preprocessing._vectorizer import TextVectorizer

_SEGMENTER_OF = {"zh": "jieba", "ja": "janome"}


def vectorizer_for(language: str, given: Any) -> Any:
    """Return an unfitted vectorizer: the language's own, or the common one set to it."""
    import stopwordsiso

    if isinstance(given, Mapping):
        if language in given:
            return clone(given[language])
        given = None
    vectorizer = TextVectorizer() if given is None else clone(given)
    if isinstance(vectorizer, TextVectorizer):
        code = language.lower().replace("_", "-").partition("-")[0]
        if not (is_known := stopwordsiso.has_lang(code)) and vectorizer.stop_words == "auto":
            warnings.warn(
                f"No stop words are known for the language {language!r}. Use two-letter codes "
                "such as 'en', or give it a vectorizer of its own.",
                stacklevel=5,
            )
        vectorizer.set_params(
            language=code if is_known else None,
            tokenizer=vectorizer.tokenizer or _SEGMENTER_OF.get(code),
        )
    return vectorizer
