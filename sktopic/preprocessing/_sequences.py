"""Documents as one flat array of word ids."""

from array import array
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import count, pairwise, repeat
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from sktopic._data.counts import unchecked_csr
from sktopic.preprocessing._counting import count_rows
from sktopic.preprocessing._vocabulary import check_words

GAP = -1  # marks where a token was removed; no phrase spans it


class Sequences(NamedTuple):
    """Document d is ``ids[ends[d]:ends[d + 1]]``, and id i is ``words[i]``."""

    ids: NDArray[np.int32]
    ends: NDArray[np.int64]
    words: list[str]

    @classmethod
    def of_tokens(cls, documents: Iterable[Sequence[str]]) -> "Sequences":
        """Take lists of tokens as they are."""
        known: dict[str, int] = defaultdict(count().__next__)
        ids, ends = array("i"), array("q", [0])
        for tokens in documents:
            try:
                ids.extend(map(known.__getitem__, tokens))
            except TypeError:  # an unhashable token
                check_words(tokens, "token")
                raise
            ends.append(len(ids))
        check_words(known, "token")
        return cls(np.asarray(ids), np.asarray(ends), list(map(str, known)))

    def without(self, dropped: NDArray[np.bool_]) -> "Sequences":
        """Leave out the tokens that a mask marks."""
        ends = self.ends - np.searchsorted(np.flatnonzero(dropped), self.ends)
        return Sequences(self.ids[~dropped], ends, self.words)

    def counts(self, columns: Mapping[str, int] | None = None) -> sparse.csr_array:
        """Return the documents × words matrix: of the words in `columns`, or else of all."""
        if columns is None:
            places = np.arange(len(self.words), dtype=np.int32)
        else:
            places = np.fromiter(map(columns.get, self.words, repeat(GAP)), np.int32)
        shape = len(self.ends) - 1, len(self.words if columns is None else columns)
        if places.max(initial=GAP) >= shape[1]:
            raise ValueError(
                "The columns of vocabulary_ are not 0, 1, 2, ... To change the words, pass "
                "vocabulary= and fit again."
            )
        return unchecked_csr(*count_rows(self.ids, self.ends, places), shape)

    def token_lists(self) -> list[list[str]]:
        """Return each document's words."""
        ids, ends, words = self.without(self.ids == GAP)
        tokens = np.array(words, dtype=object)[ids]
        return [tokens[start:stop].tolist() for start, stop in pairwise(ends.tolist())]
