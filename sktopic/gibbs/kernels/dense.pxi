# The dense sampler: every topic is weighed for every token.
#
# A cell is cut into eight stretches, and a batch is one token from each. On an `exact`
# grid a batch is a single token, and nothing is delayed.

cdef enum:
    DENSE_BATCHES_PER_REFRESH = 32
    ROWS_TOGETHER = 4  # as many as the processor has registers for


@cython.final
cdef class DenseSweeps(Sweeps):
    """Sweeps whose word table is a `DenseCounts`."""

    cdef int32_t[:, ::1] word_counts

    def __init__(self, grid, docs, words, *args):
        super().__init__(grid, docs, words, *args)
        self.word_counts = words.table.counts

    cdef int sample(self, Cell* cell) except -1 nogil:
        cdef Py_ssize_t stretch = 0 if self.exact else cell.n_tokens // BATCH
        cdef Py_ssize_t i
        for i in range(stretch):
            self.look_ahead(cell, (i % BATCH) * stretch + i)
            self.sample_batch(cell, i, stretch, BATCH)
            if (i + 1) % DENSE_BATCHES_PER_REFRESH == 0:
                self.refresh(cell)
                tick(cell.watch, BATCH * DENSE_BATCHES_PER_REFRESH * self.width)
        for i in range(BATCH * stretch, cell.n_tokens):
            self.sample_batch(cell, i, 0, 1)
            tick(cell.watch, 32 + self.width)
        return 0

    cdef inline void look_ahead(self, Cell* cell, Py_ssize_t token) noexcept nogil:
        """Ask memory for what a stretch needs soon; there are too many for it to guess."""
        cdef const int32_t* next_docs = &self.doc_counts[cell.docs[token], 0] + self.width
        cdef Py_ssize_t k
        prefetch_tokens(cell, token)
        for k in range(0, 2 * self.width, 16):
            prefetch(next_docs + k)

    cdef inline void sample_batch(
        self, Cell* cell, Py_ssize_t first, Py_ssize_t stretch, Py_ssize_t batch
    ) noexcept nogil:
        """Sample the tokens `first + b * stretch`, for b in [0, batch)."""
        cdef:
            uint16_t* topics = cell.topics + first
            double* totals = cell.totals
            float* sums = cell.sums
            uint64_t stream = cell.stream
            Py_ssize_t width = self.width, last_topic = self.n_topics - 1
            int32_t* doc_rows[BATCH]
            int32_t* word_rows[BATCH]
            float targets[BATCH]
            Py_ssize_t drawn[BATCH]
            Py_ssize_t b, topic

        for b in range(batch):  # remove
            topic = topics[b * stretch]
            doc_rows[b] = &self.doc_counts[0, 0] + cell.docs[first + b * stretch] * width
            word_rows[b] = &self.word_counts[0, 0] + cell.words[first + b * stretch] * width
            doc_rows[b][topic] -= 1
            word_rows[b][topic] -= 1
            totals[topic] -= 1
            if batch == 1:
                cell.inverse[topic] = reciprocal(totals[topic] + self.smoothing)

        for b in range(0, batch, 4):  # weigh
            self.weigh(
                sums + b * LANES, doc_rows + b, word_rows + b, cell.inverse,
                min(batch, ROWS_TOGETHER),
            )
        for b in range(batch):
            close_sums(sums + b * LANES, load(sums + b * LANES + (width - LANES) * BATCH))
        if self.averaging:
            for b in range(batch):
                self.add_conditional(cell, first + b * stretch, total_weight(sums + b * LANES))

        for b in range(batch):  # draw
            targets[b] = total_weight(sums + b * LANES) * next_uniform(&stream)
        pick(sums, batch, <size_t>width // LANES, NULL, targets, drawn)

        for b in range(batch):  # add
            topic = min(drawn[b], last_topic)
            topics[b * stretch] = <uint16_t>topic
            doc_rows[b][topic] += 1
            word_rows[b][topic] += 1
            totals[topic] += 1
            if batch == 1:
                cell.inverse[topic] = reciprocal(totals[topic] + self.smoothing)
        cell.stream = stream

    cdef inline void weigh(
        self, float* sums, int32_t** doc_rows, int32_t** word_rows, const float* inverse,
        Py_ssize_t n_rows,
    ) noexcept nogil:
        """Sum up the conditional's weights for a few tokens, which share three loads."""
        cdef:
            const float* doc_priors = &self.doc_prior[0]
            const float* word_priors = &self.word_prior[0]
            lanes running[ROWS_TOGETHER]
            lanes doc_prior, word_prior, scale, weights
            Py_ssize_t b, k
        for b in range(n_rows):
            running[b] = splat(0)
        for k in range(0, self.width, 8):
            doc_prior, word_prior = load(doc_priors + k), load(word_priors + k)
            scale = load(inverse + k)
            for b in range(n_rows):
                weights = mul(
                    add(load_counts(doc_rows[b] + k), doc_prior),
                    add(load_counts(word_rows[b] + k), word_prior),
                )
                running[b] = add(running[b], mul(weights, scale))
                store(sums + k * BATCH + b * LANES, running[b])

    cdef void add_conditional(self, Cell* cell, Py_ssize_t token, float total) noexcept nogil:
        """Add a removed token's topic probabilities to the expected counts of its rows."""
        cdef:
            const int32_t* doc_row = &self.doc_counts[cell.docs[token], 0]
            const int32_t* word_row = &self.word_counts[cell.words[token], 0]
            const float* doc_prior = &self.doc_prior[0]
            const float* word_prior = &self.word_prior[0]
            float* weights = cell.factors
            Py_ssize_t k
        for k in range(0, self.width, 8):
            store(weights + k, mul(
                add(load_counts(doc_row + k), load(doc_prior + k)),
                add(load_counts(word_row + k), load(word_prior + k)),
            ))
        self.add_expected(cell, token, weights, cell.inverse, total)
