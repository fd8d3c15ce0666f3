"""Batches of documents, sliced whole from a sparse matrix."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn import functional

from sktopic._data.counts import entry_rows
from sktopic.neural._design import Inputs


@dataclass(frozen=True)
class Batch:
    """The non-zero counts of some documents, and their embeddings."""

    starts: Tensor  # of each document's entries, and the end of the last
    rows: Tensor
    words: Tensor
    counts: Tensor
    lengths: Tensor
    embeddings: Tensor | None
    neighbours: "Batch | None" = None
    pairs: Tensor | None = None  # two rows of both together, and whether they are linked

    @classmethod
    def of(cls, inputs: Inputs, device: str = "cpu", dtype: torch.dtype = torch.float32) -> "Batch":
        """Put documents on a device."""
        bags, rows = inputs.bags, entry_rows(inputs.bags)
        lengths = np.bincount(rows, bags.data, minlength=len(inputs))
        integers = partial(torch.tensor, dtype=torch.int64, device=device)
        floats = partial(torch.tensor, dtype=dtype, device=device)
        places = integers(bags.indptr), integers(rows), integers(bags.indices)
        embeddings = None if inputs.embeddings is None else floats(inputs.embeddings)
        return cls(*places, floats(bags.data), floats(lengths), embeddings)

    def __len__(self) -> int:
        return len(self.lengths)

    def times(self, by_word: Tensor, as_shares: bool = False) -> Tensor:
        """Return ``counts @ by_word``; `as_shares` first divides each row by its sum."""
        return functional.embedding_bag(
            self.words,
            by_word,
            self.starts,
            mode="sum",
            per_sample_weights=self.counts / self.lengths[self.rows] if as_shares else self.counts,
            include_last_offset=True,
        )


@dataclass(frozen=True)
class Batches:
    """Batches of near-equal size, since batch normalisation fails on a single document."""

    inputs: Inputs
    rows: NDArray[np.intp]
    size: int
    device: str
    shuffler: np.random.Generator | None

    def __len__(self) -> int:
        return max(1, min(-(-len(self.rows) // self.size), len(self.rows) // 2))

    def __iter__(self) -> Iterator[tuple[Batch, None]]:
        rows = self.rows if self.shuffler is None else self.shuffler.permutation(self.rows)
        links = self.inputs.links
        if links is not None:  # held-out documents must not come in as neighbours
            links = (links * np.isin(np.arange(len(self.inputs)), rows)).tocsr()
            links.eliminate_zeros()
        for part in np.array_split(rows, len(self)):
            if links is None:
                yield Batch.of(self.inputs.take(part), self.device), None
            else:
                yield self._with_neighbours(part, links), None

    def _with_neighbours(self, part: NDArray[np.intp], links: Any) -> Batch:
        """Add a neighbour of each document that has any, and pair it with another row too."""
        rng = self.shuffler or np.random.default_rng(0)
        batch, degrees = Batch.of(self.inputs.take(part), self.device), np.diff(links.indptr)[part]
        if not len(sources := np.flatnonzero(degrees)):
            return batch
        neighbours = links.indices[links.indptr[part[sources]] + rng.integers(degrees[sources])]
        others = (sources + rng.integers(1, max(2, len(part)), len(sources))) % len(part)
        ends = np.tile(sources, 2), np.append(len(part) + np.arange(len(sources)), others)
        rows = np.append(part, neighbours)
        pairs = np.column_stack([*ends, links[rows[ends[0]], rows[ends[1]]]])
        return replace(
            batch,
            neighbours=Batch.of(self.inputs.take(neighbours), self.device),
            pairs=torch.tensor(pairs, dtype=torch.int64, device=self.device),
        )
