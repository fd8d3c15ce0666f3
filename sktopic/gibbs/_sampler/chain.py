"""A Markov chain over the topics of all tokens."""

from dataclasses import dataclass
from numbers import Integral
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sktopic._utils.saved import Array, Sizes, saved
from sktopic._utils.threads import Team
from sktopic.gibbs._kernels import _bookkeeping, load_kernels
from sktopic.gibbs._sampler.grid import Grid
from sktopic.gibbs._sampler.modifiers import Modifiers
from sktopic.gibbs._sampler.tables import DenseCounts, Table, Tally, padded_floats, table_kinds


@saved(
    "ChainState",
    topics=Array("tokens", np.uint16),
    n_topics=Integral,
    n_sweeps=Integral,
    seed=Integral,
)
@dataclass(frozen=True)
class ChainState:
    """The state needed to continue a chain, besides the corpus and the priors."""

    topics: NDArray[np.uint16]  # as `Grid.export_topics` orders them
    n_topics: int
    n_sweeps: int
    seed: int
    fingerprint: int

    @classmethod
    def random(cls, grid: Grid, n_topics: int, seed: int) -> "ChainState":
        """Give each token a topic at random."""
        topics = np.empty_like(grid.topics)
        _bookkeeping.random_topics(topics, n_topics, seed)
        return cls(topics, n_topics, 0, seed, grid.fingerprint)

    def _is_in_range(self, sizes: Sizes) -> bool:
        return self.topics.max(initial=0) < self.n_topics and 0 <= self.n_sweeps < 2**62


class Expected(NamedTuple):
    """Sums of the tokens' conditional topic probabilities, by document and by word."""

    docs: NDArray[np.float64]
    words: NDArray[np.float64]  # in the grid's numbering


class Side(NamedTuple):
    """What a sweep needs to know about the documents, or about the words."""

    table: Table
    prior: NDArray[np.float32]
    expected: NDArray[np.float64] | None


class Chain:
    """Holds the count tables, and updates them by collapsed Gibbs sweeps."""

    def __init__(self, grid: Grid, state: ChainState, sparse: bool, team: Team) -> None:
        self.grid, self.team = grid, team
        self.n_topics, self.n_sweeps, self.seed = state.n_topics, state.n_sweeps, state.seed
        self._helpers = Team(1) if grid.exact else team  # a small table is not worth a thread
        self.is_sparse = sparse
        grid.import_topics(state.topics)

        kernels = load_kernels()
        self._sweeps = kernels.SparseSweeps if sparse else kernels.DenseSweeps
        self._doc_table_kind, self._word_table_kind = table_kinds(sparse)
        self.recount()

    def recount(self) -> None:
        """Build the tables from the topics of the grid's tokens."""
        grid, n_topics = self.grid, self.n_topics
        self.doc_table = self._doc_table_kind(grid.doc_sizes, n_topics)
        self.word_table = self._word_table_kind(grid.word_sizes, n_topics)
        # In turn, since a sparse table copies the topics, and the caller may hold a copy too.
        self.doc_table.count(grid.docs, grid.topics)
        self.word_table.count(grid.words, grid.topics)
        self.totals = grid.vocabulary_totals(n_topics)

    @property
    def doc_counts(self) -> NDArray[np.int32]:
        """The documents × topics counts, to be read only."""
        return self.doc_table.to_array()

    def advance(
        self,
        n_sweeps: int,
        alpha: NDArray[np.float64],
        beta: float,
        expected: Expected | None = None,
        modifiers: Modifiers | None = None,
    ) -> None:
        """Sweep, adding each token's conditional probabilities to `expected` if given."""
        doc_sums, word_sums = expected or (None, None)
        docs = Side(self.doc_table, padded_floats(alpha), doc_sums)
        words = Side(self.word_table, padded_floats(np.full(self.n_topics, beta)), word_sums)
        sweeps = range(self.n_sweeps, self.n_sweeps + n_sweeps)
        modifiers = modifiers or Modifiers()
        smoothing = modifiers.smoothing(self.grid, beta, self.n_topics)
        extra = modifiers.for_sweeps(self.grid, self.doc_table, alpha, beta)
        if "by_doc" in extra and isinstance(self.doc_table, DenseCounts):
            self.doc_table.widen()
        run = self._sweeps(
            self.grid, docs, words, self.totals, smoothing, self.seed, sweeps, **extra
        )
        self.team.map(run.work, [self.team.cancelled] * min(self.team.size, self.grid.n_blocks))
        self.n_sweeps += n_sweeps

    def take_stock(self) -> list[Tally]:
        """Tally the document and the word table.

        From here the chain goes on exactly as one rebuilt from `state` would.
        """

        def tally(table: Table) -> Tally:
            table.tidy(self.team.cancelled)
            return table.tally(self.team.cancelled)

        return self._helpers.map(tally, [self.doc_table, self.word_table])

    def state(self) -> ChainState:
        """Return a snapshot from which the chain can be continued."""
        topics = self.grid.export_topics()
        return ChainState(topics, self.n_topics, self.n_sweeps, self.seed, self.grid.fingerprint)
