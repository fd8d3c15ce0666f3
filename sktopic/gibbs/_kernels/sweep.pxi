# The part of a sweep that all samplers share: which thread samples which cell, when.
#
# The tokens lie in a square grid of cells (see `grid.py`). A sweep is n_blocks rounds,
# and a round is one diagonal of the grid, whose cells share no document and no word.
# Each cell has its own random stream and its own copy of the topic totals, which lacks
# the changes of the n_blocks - 1 cells before it. So a cell need not wait for the round
# before it to end, and the result does not depend on who samples it. All changes are
# merged when the square ends. With several vocabularies, each has its own square and its
# own totals, and they take turns.

cdef extern from "atomics.h" nogil:
    int64_t fetch_and_increment(int64_t* counter)
    int64_t load_acquire(int64_t* counter)
    void yield_thread()

# With a token taken out of the counts, its conditional is (thesis, equation 6)
#
#     p(topic k) ~ (doc_count[k] + doc_prior[k]) * (word_count[k] + word_prior[k])
#                  / (totals[k] + smoothing[k])
#
# A cell's tokens are sorted by document, then word.
cdef struct Cell:
    Py_ssize_t n_tokens
    const int32_t* docs
    const int32_t* words
    uint16_t* topics
    double* totals
    const double* smoothing
    uint64_t stream
    float* sums  # for `pick`
    float* inverse  # 1 / (totals + smoothing), as of the last refresh
    float* spare  # a row for the sampler's own use
    float* workspace  # and 2 * BATCH rows of width + LANES, zero when the thread starts
    Watch* watch


cdef inline void prefetch_tokens(const Cell* cell, Py_ssize_t token) noexcept nogil:
    prefetch(cell.docs + token + 48)
    prefetch(cell.words + token + 48)
    prefetch(cell.topics + token + 48)


cdef inline float reciprocal(double x) noexcept nogil:
    return <float>1 / <float>x


cdef class Sweeps:
    """A run of sweeps. Any number of threads may call `work`, once each.

    `docs` and `words` are `Side`s, `totals` is updated in place, and `sweeps` is the
    range of the sweeps' numbers within the chain. `totals` and `smoothing` have a row for
    each vocabulary.
    """

    cdef:
        const int32_t[::1] docs, words
        const int64_t[::1] cell_starts, word_edges
        uint16_t[::1] topics
        int64_t[:, ::1] totals
        double[:, ::1] cell_totals, first_totals  # of each document block's latest cell
        const float[::1] doc_prior, word_prior
        double[:, ::1] doc_expected, word_expected
        const double[:, ::1] smoothing
        bint averaging, exact
        Py_ssize_t n_topics, width, n_blocks, n_vocabularies
        uint64_t seed
        int64_t first_sweep, n_cells_to_do
        int64_t cells_taken, cells_started, cells_done, squares_done
        int64_t[::1] rounds_done  # by each block of documents

    def __init__(self, grid, docs, words, totals, smoothing, seed, sweeps):
        self.docs, self.words, self.topics = grid.docs, grid.words, grid.topics
        self.cell_starts, self.word_edges = grid.cell_starts, grid.word_edges
        self.n_blocks = grid.n_blocks
        self.exact = grid.exact
        self.totals = totals
        self.n_vocabularies, self.n_topics = totals.shape
        self.doc_prior, self.word_prior = docs.prior, words.prior
        self.width = len(docs.prior)
        self.averaging = docs.expected is not None
        self.doc_expected, self.word_expected = docs.expected, words.expected
        self.smoothing = smoothing
        self.seed = seed
        self.first_sweep = sweeps.start
        self.n_cells_to_do = len(sweeps) * (len(grid.cell_starts) - 1)
        self.cell_totals = aligned_zeros(self.n_blocks * self.width, np.float64).reshape(
            self.n_blocks, self.width
        )
        self.first_totals = np.zeros((self.n_blocks, self.width))
        self.rounds_done = np.zeros(self.n_blocks, dtype=np.int64)

    def work(self, cancelled):
        """Sample cells until none is left; raise if the event `cancelled` is set."""
        cdef float[::1] scratch = aligned_zeros(
            SUMS_HEADER + (3 * BATCH + 2) * (self.width + LANES), np.float32
        )
        cdef Watch watch = Watch(0, <void*>cancelled)
        cdef int64_t ticket, block, n_cells = self.n_blocks * self.n_blocks
        with nogil:
            ticket = fetch_and_increment(&self.cells_taken)
            while ticket < self.n_cells_to_do:
                # Cells last about a millisecond, too short to sleep through.
                while not self.may_start(ticket):
                    yield_thread()
                    tick(&watch, 1024)
                self.copy_totals(ticket)
                fetch_and_increment(&self.cells_started)
                self.run_cell(ticket, &scratch[0], &watch)
                fetch_and_increment(&self.rounds_done[ticket % self.n_blocks])
                if (fetch_and_increment(&self.cells_done) + 1) % n_cells == 0:
                    for block in range(self.n_blocks):
                        self.merge_totals(block, self.vocabulary_of(ticket))
                    fetch_and_increment(&self.squares_done)
                ticket = fetch_and_increment(&self.cells_taken)

    @cython.final
    cdef bint may_start(self, int64_t ticket) noexcept nogil:
        """Cells start in order, once the last ones with their documents or words are done."""
        cdef int64_t n = self.n_blocks
        return (
            load_acquire(&self.cells_started) == ticket
            and load_acquire(&self.squares_done) == ticket // (n * n)
            and load_acquire(&self.rounds_done[ticket % n]) >= ticket // n
            and load_acquire(&self.rounds_done[(ticket + 1) % n]) >= ticket // n
        )

    @cython.final
    cdef Py_ssize_t vocabulary_of(self, int64_t ticket) noexcept nogil:
        return ticket // (self.n_blocks * self.n_blocks) % self.n_vocabularies

    cdef int run_cell(self, int64_t ticket, float* scratch, Watch* watch) except -1 nogil:
        cdef int64_t n = self.n_blocks, vocabulary = self.vocabulary_of(ticket)
        cdef int64_t sweep = self.first_sweep + ticket // (n * n * self.n_vocabularies)
        cdef int64_t doc_block = ticket % n, word_block = (doc_block + ticket // n) % n
        cdef int64_t index = (doc_block * self.n_vocabularies + vocabulary) * n + word_block
        cdef int64_t start = self.cell_starts[index]
        cdef int64_t words = vocabulary * n + word_block
        cdef Cell cell
        if sweep == self.first_sweep and ticket // n % n == 0:
            self.prepare_words(self.word_edges[words], self.word_edges[words + 1])
        cell.totals = &self.cell_totals[doc_block, 0]
        cell.smoothing = &self.smoothing[vocabulary, 0]
        cell.n_tokens = self.cell_starts[index + 1] - start
        if cell.n_tokens == 0:
            return 0
        cell.docs = &self.docs[start]
        cell.words = &self.words[start]
        cell.topics = &self.topics[start]
        cell.stream = substream(substream(self.seed, sweep), index)
        cell.sums = scratch + SUMS_HEADER
        cell.inverse = cell.sums + BATCH * self.width
        cell.spare = cell.inverse + self.width
        cell.workspace = cell.spare + self.width
        cell.watch = watch
        return self.sample(&cell)

    @cython.final
    cdef void refresh(self, Cell* cell) noexcept nogil:
        cdef Py_ssize_t k
        for k in range(self.n_topics):
            cell.inverse[k] = reciprocal(cell.totals[k] + cell.smoothing[k])

    cdef void copy_totals(self, int64_t ticket) noexcept nogil:
        cdef Py_ssize_t block = ticket % self.n_blocks, vocabulary = self.vocabulary_of(ticket), k
        self.merge_totals(block, vocabulary)
        for k in range(self.n_topics):
            self.first_totals[block, k] = self.cell_totals[block, k] = self.totals[vocabulary, k]

    cdef void merge_totals(self, Py_ssize_t block, Py_ssize_t vocabulary) noexcept nogil:
        """Add the changes of a block's latest cell, unless that has been done."""
        cdef Py_ssize_t k
        for k in range(self.n_topics):
            self.totals[vocabulary, k] += <int64_t>(
                self.cell_totals[block, k] - self.first_totals[block, k]
            )
            self.first_totals[block, k] = self.cell_totals[block, k]

    cdef void prepare_words(self, Py_ssize_t start, Py_ssize_t stop) noexcept nogil:
        """Get a block of words ready, before the first cell that has them."""

    cdef int sample(self, Cell* cell) except -1 nogil:
        """Draw a new topic for each token of the cell."""
        with gil:
            raise NotImplementedError
