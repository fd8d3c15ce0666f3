"""Counting a corpus one part at a time; a corpus in memory is one part."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from typing import Any

import narwhals.stable.v2 as nw
import numpy as np
from scipy import sparse

from sktopic._progress import progress_bar
from sktopic._texts import Texts, batches, is_tokenized, require_texts
from sktopic.preprocessing._analyzer import Analyzer
from sktopic.preprocessing._phrases import N_PASSES, Pairs, count_pairs, join_pairs
from sktopic.preprocessing._sequences import GAP, Sequences
from sktopic.preprocessing._tally import Frequencies, Tally

Total = Callable[[Callable[[Texts], Tally]], Tally]
"""Applies a function to every part of a corpus, and adds up the results."""


class Part:
    """Some documents, read once, in which the phrases are joined as they become known."""

    def __init__(self, analyzer: Analyzer, texts: Texts) -> None:
        self._analyzer, self._n_joined = analyzer, 0
        self._is_raw = not is_tokenized(texts)
        read = analyzer.read if self._is_raw else Sequences.of_tokens
        self.sequences = read(_shown(texts, bool(analyzer.settings.verbose)))

    def join(self, phrases: Sequence[Pairs]) -> Sequences:
        """Return the documents after these passes of joining."""
        for pairs in phrases[self._n_joined :] if self._is_raw else ():
            self.sequences = join_pairs(self.sequences, pairs, self._analyzer.stop_words)
        self._n_joined = len(phrases)
        return self.sequences

    def tally(self, phrases: Sequence[Pairs]) -> Tally:
        """Count what is needed next: pairs while phrases are being learned, and then words."""
        settings, (ids, ends, words) = self._analyzer.settings, self.join(phrases)
        totals = np.bincount(ids[ids != GAP], minlength=len(words))
        found = Frequencies(words, totals, np.zeros_like(totals))
        if self._is_raw and settings.phrases and len(phrases) < N_PASSES:
            found = Frequencies(words, totals, found.documents, *count_pairs(self.sequences))
        elif settings.vocabulary is None:
            found = found._replace(documents=np.bincount(self.counts.indices, minlength=len(words)))
        n_strings, n_token_lists = (len(ends) - 1, 0) if self._is_raw else (0, len(ends) - 1)
        removed_by = frozenset(self._analyzer.lexicon.removed_by)
        return Tally((found,), n_strings, n_token_lists, removed_by)

    @cached_property
    def counts(self) -> sparse.csr_array:
        """The counts of all words, once the last phrases are joined."""
        return self.sequences.counts()


def tally_texts(
    settings: Any, spared: frozenset[str], phrases: Sequence[Pairs], texts: Texts
) -> Tally:
    """Read one part, and count it."""
    return Part(Analyzer(settings, spared), require_texts(texts)).tally(phrases)


def total_of_stream(stream: Iterable[Any], verbose: bool) -> Total:
    """Return how to make a pass over a stream of documents, or of tables."""

    def total(function: Callable[[Texts], Tally]) -> Tally:
        tally = function([])
        with progress_bar(None, "Counting words", "document", verbose) as bar:
            for part in batches(_documents_of(stream)):
                try:
                    tally += function(part)
                except ValueError as error:
                    error.add_note(f"This batch starts at document {tally.n_documents:,}.")
                    raise
                bar.update(len(part))
        return tally

    return total


def _documents_of(stream: Iterable[Any]) -> Iterator[Any]:
    for item in stream:
        if isinstance(item, str | list) or not nw.dependencies.is_into_dataframe(item):
            yield item
        else:
            yield from require_texts(item)


def _shown(texts: Texts, verbose: bool) -> Iterator[Any]:
    with progress_bar(len(texts), "Reading", "document", verbose) as bar:
        for document in texts:
            yield document
            bar.update(1)
