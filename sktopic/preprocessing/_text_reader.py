"""Reading raw texts: each is repaired, skipped if a placeholder, and analysed in its language."""

from array import array
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

import numpy as np

from sktopic.preprocessing._analyzer import Analyzer, Findings
from sktopic.preprocessing._detection import languages_of
from sktopic.preprocessing._repairs import repair
from sktopic.preprocessing._rules import Rules
from sktopic.preprocessing._scanning import REPAIRS, UNGARBLING, needs_of
from sktopic.preprocessing._sequences import Sequences
from sktopic.preprocessing._spellings import fold_spelling, respell

Codes = tuple[str, ...]
_kept: ContextVar[dict[str, Any] | None] = ContextVar("kept", default=None)


@contextmanager
def reading_once() -> Iterator[None]:
    """Keep the words of the largest corpus that is read, so that a fit and a report share them.

    Meanwhile, no vectorizer's settings may change.
    """
    token = _kept.set({"job": None, "n_texts": 0})
    try:
        yield
    finally:
        _kept.reset(token)


class TextReader:
    """Reads with a `TextVectorizer`'s settings and rules. No filter applies to `spared` words.

    It reads one batch of documents.
    """

    def __init__(
        self,
        settings: Any,
        rules: Rules,
        spared: Collection[str] = (),
        spellings: Mapping[str, str] | None = None,
    ) -> None:
        self.settings, self.rules, self.spared = settings, rules, spared
        self.spellings, self.findings = spellings, Findings(array("i"), {}, set(), set())
        self._analyzers: dict[Codes, Analyzer] = {}
        self.main_languages = rules.languages if rules.cues is None else rules.languages[:1]
        # This also checks the settings.
        self.stop_words = self.analyzer(rules.languages).stop_words

    def analyzer(self, languages: Codes) -> Analyzer:
        """Return the analyzer for texts in these languages."""
        if languages not in self._analyzers:
            self._analyzers[languages] = Analyzer(
                self.settings, self.rules, languages, self.spared, self.findings
            )
        return self._analyzers[languages]

    def read(self, texts: Iterable[str], words_in: Codes | None = None) -> Sequences:
        """Return the documents' words in order, with a gap wherever something was left out.

        With `words_in`, the texts are fragments of one document in those languages.
        """
        if (kept := _kept.get()) is not None and words_in is None and isinstance(texts, list):
            job = texts, self.settings, self.rules.key, self.spared
            if len(texts) > kept["n_texts"]:
                kept.update(words=self._read(texts, None), findings=self.findings)
                kept.update(job=job, n_texts=len(texts))
            if job == kept["job"]:
                self.findings = kept["findings"]
                return self._respelt(kept["words"])
        return self._respelt(self._read(texts, words_in))

    def _read(self, texts: Iterable[str], words_in: Codes | None) -> Sequences:
        sequence, ends = self.findings.sequence, array("q", [0])
        damage = REPAIRS | UNGARBLING if self.settings.fix_text else 0
        are_whole, is_placeholder = words_in is None, self.rules.placeholders.match
        is_mixed = are_whole and self.rules.cues is not None
        add = self.analyzer(words_in or self.rules.languages).add
        for text in map(str, texts):
            if (needs := needs_of(text)) & damage:
                needs = needs_of(text := repair(text))
            if not (are_whole and is_placeholder(text)):
                (self.analyzer(self._languages_of(text)).add if is_mixed else add)(text, needs)
            ends.append(len(sequence))
        ids = np.frombuffer(sequence, dtype=np.int32)
        return Sequences(ids, np.asarray(ends), list(self.findings.ids))

    def read_words(self, words: Iterable[str], languages: Codes) -> list[list[str]]:
        """Return what some words become within a document in these languages."""
        own = TextReader(self.settings, self.rules, self.spared, self.spellings)
        return own.read(words, languages).token_lists()

    def languages_of(self, texts: Iterable[str]) -> list[Codes]:
        """Return the languages in which each document is read."""
        is_mixed = self.rules.cues is not None
        return list(map(self._languages_of, self._repaired(texts) if is_mixed else texts))

    def find_placeholders(self, texts: Iterable[str]) -> list[bool]:
        """Tell which documents are placeholders."""
        return list(map(self.rules.placeholders.match, self._repaired(texts)))

    def _repaired(self, texts: Iterable[str]) -> Iterable[str]:
        return map(repair, texts) if self.settings.fix_text else texts

    def _languages_of(self, text: str) -> Codes:
        languages, cues = self.rules.languages, self.rules.cues
        return languages if cues is None else languages_of(text, languages, cues)

    def _respelt(self, sequences: Sequences) -> Sequences:
        if not self.spellings:
            return sequences
        spelt = [*self.findings.with_sharp_s, *filter(self.spellings.get, sequences.words)]
        known = ((word, self.spellings.get(fold_spelling(word), word)) for word in spelt)
        return respell(sequences, {old: new for old, new in known if old != new})
