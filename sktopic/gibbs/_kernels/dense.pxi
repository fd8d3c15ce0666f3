# The dense sampler: every topic is weighed for every token.
#
# A cell is cut into eight stretches, and a batch is one token from each. On an `exact`
# grid a batch is a single token, and nothing is delayed.

cdef enum:
    DENSE_BATCHES_PER_REFRESH = 32
    NO_DOCUMENT = -1
    CACHED_COUNTS = 1 << 18  # a word table up to this size stays near without prefetching
    ROWS_TOGETHER = 4  # as many as the processor has registers for


cdef struct DocModifiers:  # of each token of a batch
    const float* priors[BATCH]
    const float* factors[BATCH]
    Py_ssize_t open_docs[BATCH]  # whose factors the coupling last worked out

cdef struct WordModifiers:
    const float* priors[BATCH]
    const float* factors[BATCH]


@cython.final
cdef class DenseSweeps(Sweeps):
    """Sweeps whose tables are `DenseCounts`. Plain LDA has no `by_doc` or `by_word`."""

    cdef:
        int32_t[:, ::1] doc_counts, word_counts
        Rows doc_priors, doc_factors, word_priors, word_factors
        Coupling coupling
        Response response

    def __init__(self, grid, docs, words, *args, by_doc=None, by_word=None):
        super().__init__(grid, docs, words, *args)
        self.doc_counts, self.word_counts = docs.table.counts, words.table.counts
        if by_doc is not None:
            self.doc_priors, self.doc_factors, self.coupling, self.response = by_doc
        if by_word is not None:
            self.word_priors, self.word_factors = by_word

    cdef int sample(self, Cell* cell) except -1 nogil:
        cdef DocModifiers by_doc
        cdef WordModifiers by_word
        cdef Py_ssize_t b
        self.refresh(cell)
        # NULL is a constant, so the compiler drops what a model does not use.
        if self.doc_priors is None:
            if self.word_priors is None:
                return self.sample_at_width(cell, NULL)
            return self.sample_at_width(cell, &by_word)
        for b in range(BATCH):
            by_doc.open_docs[b] = NO_DOCUMENT
        if self.word_priors is None:
            self.sample_cell(cell, &by_doc, NULL, self.width)
        else:
            self.sample_cell(cell, &by_doc, &by_word, self.width)
        for b in range(BATCH):
            self.close_document(&by_doc, b)
        return 0

    cdef inline int sample_at_width(self, Cell* cell, WordModifiers* by_word) except -1 nogil:
        # A constant width spares few topics their loops, which cost as much as their work.
        if self.width == LANES:
            return self.sample_cell(cell, NULL, by_word, LANES)
        if self.width == 2 * LANES:
            return self.sample_cell(cell, NULL, by_word, 2 * LANES)
        if self.width == 3 * LANES:
            return self.sample_cell(cell, NULL, by_word, 3 * LANES)
        return self.sample_cell(cell, NULL, by_word, self.width)

    cdef inline int sample_cell(
        self, Cell* cell, DocModifiers* by_doc, WordModifiers* by_word, Py_ssize_t width
    ) except -1 nogil:
        cdef Py_ssize_t stretch = 0 if self.exact else cell.n_tokens // BATCH
        cdef Py_ssize_t i
        for i in range(stretch):
            self.look_ahead(cell, (i % BATCH) * stretch + i)
            self.sample_batch(cell, i, stretch, BATCH, by_doc, by_word, width)
            if (i + 1) % DENSE_BATCHES_PER_REFRESH == 0:
                self.refresh(cell)
                tick(cell.watch, BATCH * DENSE_BATCHES_PER_REFRESH * self.width)
        for i in range(BATCH * stretch, cell.n_tokens):
            self.sample_batch(cell, i, 0, 1, by_doc, by_word, self.width)
            tick(cell.watch, 32 + self.width)
        return 0

    cdef inline int modify_document(
        self, Cell* cell, Py_ssize_t doc, DocModifiers* by_doc, Py_ssize_t b
    ) except -1 nogil:
        """Find a removed token's factor. A coupling's is worked out once for each visit."""
        cdef float* factor = cell.workspace + b * self.width
        if doc != by_doc.open_docs[b]:
            self.close_document(by_doc, b)
            by_doc.open_docs[b] = doc
            by_doc.priors[b] = self.doc_priors.of(doc)
            by_doc.factors[b] = self.doc_factors.of(doc)
            if self.coupling is not None:
                self.coupling.fill(doc, &self.doc_counts[doc, 0], factor, cell.watch)
                by_doc.factors[b] = factor
        if self.response is not None:
            self.response.fill(doc, &self.doc_counts[doc, 0], factor)
            by_doc.factors[b] = factor
            tick(cell.watch, self.response.cost)
        return 0

    cdef void close_document(self, DocModifiers* by_doc, Py_ssize_t b) noexcept nogil:
        cdef Py_ssize_t doc = by_doc.open_docs[b]
        if self.coupling is not None and doc != NO_DOCUMENT:
            self.coupling.show(doc, &self.doc_counts[doc, 0])

    cdef inline void look_ahead(self, Cell* cell, Py_ssize_t token) noexcept nogil:
        """Ask memory for what a stretch needs soon; there are too many for it to guess."""
        cdef const int32_t* next_docs = &self.doc_counts[cell.docs[token], 0] + self.width
        cdef Py_ssize_t k
        prefetch_tokens(cell, token)
        for k in range(0, 2 * self.width, 16):
            prefetch(next_docs + k)

    cdef inline void prefetch_word(
        self, Cell* cell, Py_ssize_t token, Py_ssize_t width
    ) noexcept nogil:
        cdef const int32_t* row = &self.word_counts[0, 0] + cell.words[token] * width
        cdef Py_ssize_t k
        for k in range(0, width, 16):
            prefetch(row + k)

    cdef inline int sample_batch(
        self, Cell* cell, Py_ssize_t first, Py_ssize_t stretch, Py_ssize_t batch,
        DocModifiers* by_doc, WordModifiers* by_word, Py_ssize_t width,
    ) except -1 nogil:
        """Sample the tokens `first + b * stretch`, for b in [0, batch)."""
        cdef:
            uint16_t* topics = cell.topics + first
            double* totals = cell.totals
            float* sums = cell.sums
            uint64_t stream = cell.stream
            Py_ssize_t last_topic = self.n_topics - 1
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
                cell.inverse[topic] = reciprocal(totals[topic] + cell.smoothing[topic])
            elif self.word_counts.shape[0] * width > CACHED_COUNTS:
                self.prefetch_word(cell, min(first + b * stretch + 1, cell.n_tokens - 1), width)
        if by_doc:
            for b in range(batch):
                self.modify_document(cell, cell.docs[first + b * stretch], by_doc, b)
        if by_word:
            for b in range(batch):
                by_word.priors[b] = self.word_priors.of(cell.words[first + b * stretch])
                by_word.factors[b] = self.word_factors.of(cell.words[first + b * stretch])

        for b in range(0, batch, 4):  # weigh
            self.weigh(
                sums, doc_rows, word_rows, cell.inverse, by_doc, by_word,
                b, min(batch, ROWS_TOGETHER), width,
            )
        for b in range(batch):
            close_sums(sums + b * LANES, load(sums + b * LANES + (width - LANES) * BATCH))
        if self.averaging:
            for b in range(batch):
                self.add_conditional(cell, first + b * stretch, by_doc, by_word, b)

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
                cell.inverse[topic] = reciprocal(totals[topic] + cell.smoothing[topic])
        cell.stream = stream
        return 0

    cdef inline void weigh(
        self, float* sums, int32_t** doc_rows, int32_t** word_rows, const float* inverse,
        const DocModifiers* by_doc, const WordModifiers* by_word,
        Py_ssize_t first, Py_ssize_t n_rows, Py_ssize_t width,
    ) noexcept nogil:
        """Sum up the conditional's weights for a few tokens, which share three loads."""
        cdef:
            const float* doc_priors = &self.doc_prior[0]
            const float* word_priors = &self.word_prior[0]
            lanes running[ROWS_TOGETHER]
            lanes doc_prior, word_prior, scale, weights
            Py_ssize_t i, b, k
        for i in range(n_rows):
            running[i] = splat(0)
        for k in range(0, width, 8):
            doc_prior, word_prior = load(doc_priors + k), load(word_priors + k)
            scale = load(inverse + k)
            for i in range(n_rows):
                b = first + i
                weights = weigh_lanes(
                    doc_rows[b], word_rows[b], doc_prior, word_prior, by_doc, by_word, b, k
                )
                running[i] = add(running[i], mul(weights, scale))
                store(sums + k * BATCH + b * LANES, running[i])

    cdef void add_conditional(
        self, Cell* cell, Py_ssize_t token,
        const DocModifiers* by_doc, const WordModifiers* by_word, Py_ssize_t b,
    ) noexcept nogil:
        """Add a removed token's topic probabilities to the expected counts of its rows."""
        cdef:
            const int32_t* doc_row = &self.doc_counts[cell.docs[token], 0]
            const int32_t* word_row = &self.word_counts[cell.words[token], 0]
            double* docs = &self.doc_expected[cell.docs[token], 0]
            double* words = &self.word_expected[cell.words[token], 0]
            float* weights = cell.spare
            float probability, scale = reciprocal(total_weight(cell.sums + b * LANES))
            Py_ssize_t k
        for k in range(0, self.width, 8):
            store(weights + k, weigh_lanes(
                doc_row, word_row, load(&self.doc_prior[k]), load(&self.word_prior[k]),
                by_doc, by_word, b, k,
            ))
        for k in range(self.n_topics):
            probability = weights[k] * cell.inverse[k] * scale
            docs[k] += probability
            words[k] += probability


cdef inline lanes weigh_lanes(
    const int32_t* doc_row, const int32_t* word_row, lanes doc_prior, lanes word_prior,
    const DocModifiers* by_doc, const WordModifiers* by_word, Py_ssize_t b, Py_ssize_t k,
) noexcept nogil:
    """Return eight topics' weights for token b of a batch, but for the totals."""
    cdef lanes docs = load_counts(doc_row + k), words = load_counts(word_row + k)
    if by_doc:
        docs = mul(add(docs, load(by_doc.priors[b] + k)), load(by_doc.factors[b] + k))
    else:
        docs = add(docs, doc_prior)
    if by_word:
        words = mul(add(words, load(by_word.priors[b] + k)), load(by_word.factors[b] + k))
    else:
        words = add(words, word_prior)
    return mul(docs, words)
