"""What runs on a worker: its partitions' chains, and its copy of the word-topic counts."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from distributed import get_worker
from numpy.typing import NDArray

from sktopic._data.counts import Counts
from sktopic._utils.seeds import draw_seed
from sktopic._utils.threads import Team
from sktopic._utils.types import Floats
from sktopic.gibbs._sampler.chain import Chain, ChainState, Expected
from sktopic.gibbs._sampler.grid import Grid
from sktopic.gibbs._sampler.plan import plan
from sktopic.gibbs._sampler.tables import DenseCounts, Tally

SWEEPS_TO_CATCH_UP = 30
FIXED_POINT = 2**16  # expected counts are sent as integers, so the order of sums cannot matter


class LostError(Exception):
    """A task ran where its partitions are not."""


class Changes(NamedTuple):
    """A bit for each count that tells whether it changed, and the changes in the narrowest type."""

    bits: NDArray[np.uint8]
    values: NDArray[Any]

    @classmethod
    def of(cls, table: NDArray[Any]) -> "Changes":
        """Pack a table of whole numbers."""
        changed = table.ravel() != 0
        values = table.ravel()[np.flatnonzero(changed)]
        largest = max(int(values.max(initial=0)), -int(values.min(initial=0)))
        return cls(np.packbits(changed), values.astype(np.min_scalar_type(-largest - 1)))

    @property
    def n_bytes(self) -> int:
        """The number of bytes that are sent."""
        return self.bits.nbytes + self.values.nbytes

    def add_to(self, table: NDArray[Any]) -> None:
        """Unpack into a contiguous table."""
        changed = np.unpackbits(self.bits, count=table.size).view(bool)
        table.reshape(-1)[np.flatnonzero(changed)] += self.values


class Setting(NamedTuple):
    """What all partitions of a fit have in common."""

    key: str
    n_topics: int
    sampler: str
    seed: int
    word_totals: NDArray[np.int64]


class Order(NamedTuple):
    """The client's instructions for one round."""

    changes: Changes  # since the last round
    sweep: int
    alpha: Floats
    beta: float
    averaging: bool


class Report(NamedTuple):
    """What a worker's sweep did. The last two are there only when averaging."""

    changes: Changes
    expected_words: Changes | None
    expected_docs: dict[int, Floats]  # of each partition's sampled documents


class Part(Chain):
    """A partition's chain. Its word table counts the whole corpus, and lasts for one sweep."""

    def __init__(
        self, counts: Counts, number: int, sampled: slice, setting: Setting, team: Team
    ) -> None:
        columns, counts = counts.compact()
        word_totals, self.sampled = counts.word_totals(), sampled
        layout = plan(counts, word_totals, setting.n_topics, setting.sampler)
        grid = Grid(counts, word_totals, layout)
        grid.vocabulary_sizes = np.array([len(setting.word_totals)])
        self.columns = columns[grid.column_of_word]
        self.word_sizes = setting.word_totals[self.columns]
        seed = draw_seed(np.random.default_rng([setting.seed, number]))
        super().__init__(grid, ChainState.random(grid, setting.n_topics, seed), layout.sparse, team)

    def recount(self) -> None:
        """Count the documents' topics."""
        grid = self.grid
        self.doc_table = self._doc_table_kind(grid.doc_sizes, self.n_topics)
        self.doc_table.count(grid.docs, grid.topics)

    def own_counts(self) -> NDArray[np.int32]:
        """Count the topics of this partition's words."""
        grid = self.grid
        return DenseCounts(grid.word_sizes, self.n_topics).count(grid.words, grid.topics).to_array()

    def catch_up(self, counts: NDArray[np.int32], order: Order) -> None:
        """Fit the tokens to the topics as they were when the partition was lost."""
        chain = Chain(self.grid, self.state(), False, self.team)
        chain.totals += counts.sum(axis=0)
        chain.word_table.assign(chain.word_table.to_array() + counts[self.columns])
        chain.advance(SWEEPS_TO_CATCH_UP, order.alpha, order.beta)
        self.recount()

    def sweep(
        self, counts: NDArray[np.int32], totals: NDArray[np.int64], order: Order
    ) -> tuple[NDArray[np.int32], Expected | None]:
        """Return the changes to the counts of `columns`, and the expected counts if asked for."""
        before, expected = counts[self.columns], None
        self.word_table = self._word_table_kind(self.word_sizes, self.n_topics).assign(before)
        self.totals, self.n_sweeps = totals.copy(), order.sweep
        if order.averaging:
            by_doc = np.zeros((len(self.grid.doc_sizes), self.n_topics))
            expected = Expected(by_doc, np.zeros(before.shape))
        self.advance(1, order.alpha, order.beta, expected)
        changes = self.word_table.to_array() - before
        del self.word_table
        return changes, expected


@dataclass
class Host:
    """One worker's share of one fit. Its partitions take turns, each on all its threads."""

    team: Team
    counts: NDArray[np.int32]
    parts: dict[int, Part] = field(default_factory=dict)

    def sweep(self, numbers: list[int], order: Order) -> Report:
        """Sweep these partitions, each from the counts that the round began with."""
        order.changes.add_to(self.counts)
        totals, changes = self.counts.sum(axis=0, keepdims=True, dtype=np.int64), 0 * self.counts
        by_word, by_doc = np.zeros(changes.shape, np.int64) if order.averaging else None, {}
        for number in numbers:
            part = self.parts[number]
            own_changes, expected = part.sweep(self.counts, totals, order)
            changes[part.columns] += own_changes
            if expected and by_word is not None:
                by_word[part.columns] += np.rint(FIXED_POINT * expected.words).astype(np.int64)
                by_doc[number] = expected.docs[part.sampled].copy()
        return Report(Changes.of(changes), None if by_word is None else Changes.of(by_word), by_doc)

    def tally(self, numbers: list[int]) -> Tally:
        """Summarise these partitions' documents."""
        return Tally.merge([self.parts[n].doc_table.tally(self.team.cancelled) for n in numbers])

    def start_over(self, numbers: list[int]) -> Changes:
        """Return these partitions' counts, and forget the others', which the next order brings."""
        self.counts[:], own = 0, 0 * self.counts
        for part in map(self.parts.__getitem__, numbers):
            own[part.columns] += part.own_counts()
        return Changes.of(own)


# Chains change in place, so they are kept out of Dask's store, which may copy or replay values.
_HOSTS: dict[tuple[str, str], Host] = {}


def open_part(
    setting: Setting, number: int, sampled: slice, counts: Counts, last: Order | None
) -> None:
    """Start a partition's chain on this worker. `last` brings the whole counts, after a loss."""
    worker, shape = get_worker(), (len(setting.word_totals), setting.n_topics)
    new = Host(Team.for_jobs(worker.state.nthreads), np.zeros(shape, dtype=np.int32))
    host = _HOSTS.setdefault((setting.key, worker.address), new)
    part = Part(counts, number, sampled, setting, host.team)
    if last is not None:
        last.changes.add_to(whole := np.zeros(shape, dtype=np.int32))
        part.catch_up(whole, last)
    host.parts[number] = part


def ask(key: str, method: str, numbers: list[int], *arguments: Any) -> Any:
    """Call a method of this worker's host."""
    host = _HOSTS.get((key, get_worker().address))
    if host is None or not host.parts.keys() >= set(numbers):
        raise LostError
    return getattr(host, method)(numbers, *arguments)


def parts_held(key: str, dask_worker: Any) -> list[int]:
    """Return the numbers of a fit's partitions that this worker has."""
    host = _HOSTS.get((key, dask_worker.address))
    return [] if host is None else list(host.parts)


def close(key: str, dask_worker: Any) -> None:
    """Stop a fit's sweeps here, and free its memory."""
    if host := _HOSTS.pop((key, dask_worker.address), None):
        host.team.cancelled.set()
