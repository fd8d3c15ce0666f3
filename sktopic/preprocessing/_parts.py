"""Counting a corpus one part at a time; a corpus in memory is one part."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from typing import Any

import narwhals.stable.v2 as nw
import numpy as np
from scipy import sparse

from sktopic._data.texts import Texts, batches, is_tokenized, require_texts
from sktopic._utils.progress import progress_bar
from sktopic.preprocessing._detection import Sample
from sktopic.preprocessing._phrases import N_PASSES, Pairs, count_pairs, join_pairs
from sktopic.preprocessing._rules import Rules, needs_sample
from sktopic.preprocessing._sequences import Sequences
from sktopic.preprocessing._spellings import count_spellings, fold_spelling, respell, spellings_of
from sktopic.preprocessing._tally import Frequencies, Tally
from sktopic.preprocessing._text_reader import TextReader

Total = Callable[[Callable[[Texts], Tally]], Tally]
"""Applies a function to every part of a corpus, and adds up the results."""
NO_SAMPLE = Sample({}, 0, {})


class Part:
    """A part of a corpus, which is tokenised once. Phrases are joined as they are learned."""

    def __init__(self, reader: TextReader, texts: Texts, sample: Sample = NO_SAMPLE) -> None:
        self._reader, self._sample, self._n_joined = reader, sample, 0
        self._is_raw, self._spellings = not is_tokenized(texts), Counter[str]()
        read: Any = reader.read if self._is_raw else Sequences.of_tokens
        self.sequences = read(_shown(texts) if reader.settings.verbose else texts)

    @classmethod
    def to_learn_from(
        cls, settings: Any, given: frozenset[str], rules: Rules | None, texts: Texts
    ) -> "Part":
        """Read a part by the corpus's rules or, until those are known, by rules of its own."""
        sample = NO_SAMPLE if rules else sample_of(settings, texts)
        rules = rules or Rules.of(settings, sample)
        part = cls(reader := TextReader(settings, rules, given, spellings_of(given)), texts, sample)
        if not given:  # which spelling is the commonest is known only at the end
            part._spellings = count_spellings(part.sequences, reader.findings.with_sharp_s)
            part.sequences = respell(part.sequences, {w: fold_spelling(w) for w in part._spellings})
        return part

    def join(self, phrases: Sequence[Pairs]) -> Sequences:
        """Return the documents with the phrases of these passes joined."""
        for pairs in phrases[self._n_joined :] if self._is_raw else ():
            self.sequences = join_pairs(self.sequences, pairs, self._reader.stop_words)
        self._n_joined = len(phrases)
        return self.sequences

    def tally(self, phrases: Sequence[Pairs]) -> Tally:
        """Count what is needed next: pairs while phrases are being learned, and then words."""
        settings, (ids, ends, words) = self._reader.settings, self.join(phrases)
        totals = np.bincount(ids + 1, minlength=len(words) + 1)[1:]  # a gap is -1
        found, n_filled = Frequencies(words, totals, np.zeros_like(totals)), 0
        if self._is_raw and settings.phrases and len(phrases) < N_PASSES:
            found = Frequencies(words, totals, found.documents, *count_pairs(self.sequences))
        elif settings.vocabulary is None:
            found = found._replace(documents=np.bincount(self.counts.indices, minlength=len(words)))
            n_filled = int(np.count_nonzero(np.diff(self.counts.indptr)))
        n_strings, n_token_lists = (len(ends) - 1, 0) if self._is_raw else (0, len(ends) - 1)
        return Tally(
            (found,),
            n_strings,
            n_token_lists,
            n_filled,
            frozenset(self._reader.findings.removed_by),
            self._spellings,
            self._sample,
            frozenset([self._reader.rules.findings] if n_strings else []),
        )

    @cached_property
    def counts(self) -> sparse.csr_array:
        """The counts of all words, once the last phrases are joined."""
        return self.sequences.counts()


def sample_of(settings: Any, texts: Texts) -> Sample:
    """Return a sample for language detection, or an empty one if the rules need none."""
    return Sample.of(texts) if not is_tokenized(texts) and needs_sample(settings) else NO_SAMPLE


def tally_texts(
    settings: Any,
    given: frozenset[str],
    rules: Rules | None,
    phrases: Sequence[Pairs],
    texts: Texts,
) -> Tally:
    """Read one part, and count it."""
    return Part.to_learn_from(settings, given, rules, require_texts(texts)).tally(phrases)


def total_of_stream(stream: Iterable[Any], verbose: bool) -> Total:
    """Return a function that makes one pass over a stream of documents or tables."""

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


def _shown(texts: Texts) -> Iterator[Any]:
    with progress_bar(len(texts), "Reading", "document", True) as bar:
        for document in texts:
            yield document
            bar.update(1)
