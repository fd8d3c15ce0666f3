"""The one line that says what was read."""

from pathlib import Path
from typing import Any

import pandas as pd

from sktopic._data.texts import require_texts
from sktopic._utils.messages import warn
from sktopic.base import BaseTopicModel
from sktopic.base._documents import unfitted_vectorizer
from sktopic.base._topics import Topics
from sktopic.cli._terminal import note
from sktopic.preprocessing import TextVectorizer
from sktopic.preprocessing._languages import check_languages, name_languages
from sktopic.preprocessing._summary import Summary

MOST_PLACEHOLDERS, LONGEST_HEADING = 5, 80


class Announcer:
    """Summarises a file's tables as the estimator, fitted or not, will read them."""

    def __init__(self, path: Path, estimator: Any) -> None:
        self.path, self.vectorizer = path, _vectorizer_of(estimator)
        self.is_fitted = not is_unfitted(estimator)
        self.summary, self.column = Summary.of([], None), "text"

    def add(self, table: pd.DataFrame) -> None:
        """Take in the next table."""
        self.summary += Summary.of(require_texts(table), self.vectorizer)
        self.column = table.attrs.get("headings", {}).get("text", "text")

    def announce(self) -> None:
        """Print the line, and warn if a fitted model is for another language."""
        summary, column = self.summary, " ".join(self.column.split())
        column = column[: LONGEST_HEADING - 3] + "..." if len(column) > LONGEST_HEADING else column
        facts = [f"column {column!r}"]
        if languages := self._languages():
            facts.append(f"in {name_languages(languages)}")
        facts.append(f"{summary.n_blank:,} empty")
        line = f"Read {summary.n_documents:,} documents from {self.path}: {', '.join(facts)}"
        note(f"{line}{self._placeholders()}.")
        known = getattr(self.vectorizer, "languages_", None)
        if known and languages and languages[0] not in known:
            warn(
                f"{self.path} is in {name_languages(languages)}, but the model knows the words "
                f"of {name_languages(known)} texts.",
            )

    def _languages(self) -> tuple[str, ...]:
        """Return the languages that the user named, or else those detected in the file."""
        if not self.summary.sample.n_documents:
            return ()
        if not isinstance(self.vectorizer, TextVectorizer):
            return self.summary.sample.languages
        if not self.is_fitted:
            return check_languages(self.vectorizer.language) or self.summary.sample.languages
        # A few short texts show no language, and are then taken for English.
        return self.summary.sample.clear_languages or tuple(self.vectorizer.languages_)

    def _placeholders(self) -> str:
        if not (found := self.summary.placeholders):
            return ""
        listed = [f"{text!r} {n:,}" for text, n in found.most_common(MOST_PLACEHOLDERS)]
        if (n_others := len(found) - MOST_PLACEHOLDERS) > 0:
            listed.append(f"and {n_others:,} other{'s' * (n_others > 1)}")
        cure = "" if self.is_fitted else "; --keep-placeholders counts them"
        return f", {found.total():,} set aside as placeholders ({', '.join(listed)}{cure})"


def is_unfitted(estimator: Any) -> bool:
    """Tell a model that a command is about to fit from one that it has loaded."""
    return isinstance(estimator, BaseTopicModel) and not hasattr(estimator, "components_")


def _vectorizer_of(estimator: Any) -> Any:
    if is_unfitted(estimator):
        return unfitted_vectorizer(estimator, None)
    try:
        return Topics(estimator).find_tokenizer()[1]
    except ValueError:  # it has several, or is no topic model, which its command will say
        return None
