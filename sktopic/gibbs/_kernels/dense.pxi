# The dense sampler: every topic is weighed for every token.
#
# A cell is cut into eight stretches, and a batch is one token from each. On an `exact`
# grid a batch is a single token, and nothing is delayed.
#
# The words' side of the weights is kept ready as floats, beside their counts. The functions
# below are inlined with a constant `Variant`, and the compiler drops what that does not use.

cdef enum:
    DENSE_BATCHES_PER_REFRESH = 32
    NO_DOCUMENT = -1
    ROWS_TOGETHER = 4  # as many as the processor has registers for

cdef struct DocModifiers:  # of each token of a batch
    const float* priors[BATCH]
    const float* factors[BATCH]
    Py_ssize_t open_docs[BATCH]  # whose factors the coupling last worked out

cdef struct Variant:
    Py_ssize_t batch, width
    Py_ssize_t count_bytes  # of the documents' counts: 2 or 4
    DocModifiers* by_doc  # or NULL; these need counts of 4 bytes

cdef struct Batch:  # its tokens' rows of the tables, their topics, and their random bits
    char* doc_counts[BATCH]
    int32_t* word_counts[BATCH]
    float* word_weights[BATCH]
    Py_ssize_t topics[BATCH]
    int32_t bits[BATCH]


@cython.final
cdef class DenseSweeps(Sweeps):
    """Sweeps whose tables are `DenseCounts`. Plain LDA has no `by_doc` or `by_word`."""

    cdef:
        char[:, ::1] doc_counts
        Py_ssize_t count_bytes
        int32_t[:, ::1] word_counts
        float[:, ::1] word_weights  # (word_counts + prior) * factor
        Rows doc_priors, doc_factors, word_priors, word_factors
        Coupling coupling
        Response response

    def __init__(self, grid, docs, words, *args, by_doc=None, by_word=None):
        super().__init__(grid, docs, words, *args)
        self.doc_counts = docs.table.counts.view(np.int8)
        self.count_bytes = docs.table.counts.itemsize
        self.word_counts, self.word_weights = words.table.counts, words.table.weights
        if by_doc is not None:
            self.doc_priors, self.doc_factors, self.coupling, self.response = by_doc
        if by_word is not None:
            self.word_priors, self.word_factors = by_word

    cdef void prepare_words(self, Py_ssize_t start, Py_ssize_t stop) noexcept nogil:
        cdef const float* prior = &self.word_prior[0]
        cdef const float* factor = NULL
        cdef Py_ssize_t word, k
        cdef lanes weights
        for word in range(start, stop):
            if self.word_priors is not None:
                prior, factor = self.word_priors.of(word), self.word_factors.of(word)
            for k in range(0, self.width, 8):
                weights = add(load_counts(&self.word_counts[word, k]), load(prior + k))
                if factor:
                    weights = mul(weights, load(factor + k))
                store(&self.word_weights[word, k], weights)

    cdef int sample(self, Cell* cell) except -1 nogil:
        cdef Batch rows
        cdef DocModifiers modifiers
        cdef DocModifiers* by_doc = NULL if self.doc_priors is None else &modifiers
        cdef Py_ssize_t stretch = 0 if self.exact else cell.n_tokens // BATCH, b, token
        cdef Variant alone = Variant(1, self.width, self.count_bytes, by_doc)
        self.refresh(cell)
        for b in range(BATCH):
            modifiers.open_docs[b] = NO_DOCUMENT
        if by_doc:
            sample_stretches(self, cell, stretch, Variant(BATCH, self.width, 4, &modifiers))
        elif self.count_bytes == 4:
            sample_stretches(self, cell, stretch, Variant(BATCH, self.width, 4, NULL))
        # A constant width spares few topics their loops, which cost as much as their work.
        elif UNROLLED and self.width == LANES:
            sample_stretches(self, cell, stretch, Variant(BATCH, LANES, 2, NULL))
        elif UNROLLED and self.width == 2 * LANES:
            sample_stretches(self, cell, stretch, Variant(BATCH, 2 * LANES, 2, NULL))
        elif UNROLLED and self.width == 3 * LANES:
            sample_stretches(self, cell, stretch, Variant(BATCH, 3 * LANES, 2, NULL))
        else:
            sample_stretches(self, cell, stretch, Variant(BATCH, self.width, 2, NULL))
        self.catch_up(cell)
        for token in range(BATCH * stretch, cell.n_tokens):
            find_rows(self, cell, &rows, token, 0, alone)
            remove_and_weigh(self, cell, &rows, token, 0, alone)
            draw_and_add(self, cell, &rows, token, 0, alone)
            tick(cell.watch, 32 + self.width)
        for b in range(BATCH):
            self.close_document(&modifiers, b)
        return 0

    cdef void catch_up(self, Cell* cell) noexcept nogil:
        """Add the batches' changes to the totals, and refresh."""
        cdef int32_t* changes = pending_changes(cell, self.width)
        cdef Py_ssize_t k
        for k in range(self.n_topics):
            cell.totals[k] += changes[k]
            changes[k] = 0
        self.refresh(cell)

    cdef int modify_document(
        self, Cell* cell, Py_ssize_t doc, DocModifiers* by_doc, Py_ssize_t b
    ) except -1 nogil:
        """Find a removed token's factor. A coupling's is worked out once for each visit."""
        cdef float* factor = cell.workspace + b * self.width
        cdef const int32_t* counts = <int32_t*>&self.doc_counts[doc, 0]
        if doc != by_doc.open_docs[b]:
            self.close_document(by_doc, b)
            by_doc.open_docs[b] = doc
            by_doc.priors[b] = self.doc_priors.of(doc)
            by_doc.factors[b] = self.doc_factors.of(doc)
            if self.coupling is not None:
                self.coupling.fill(doc, counts, factor, cell.watch)
                by_doc.factors[b] = factor
        if self.response is not None:
            self.response.fill(doc, counts, factor)
            by_doc.factors[b] = factor
            tick(cell.watch, self.response.cost)
        return 0

    cdef void close_document(self, DocModifiers* by_doc, Py_ssize_t b) noexcept nogil:
        cdef Py_ssize_t doc = by_doc.open_docs[b]
        if self.coupling is not None and doc != NO_DOCUMENT:
            self.coupling.show(doc, <int32_t*>&self.doc_counts[doc, 0])

    cdef void modify_word(self, Py_ssize_t word, Py_ssize_t k) noexcept nogil:
        self.word_weights[word, k] = (
            <float>self.word_counts[word, k] + self.word_priors.of(word)[k]
        ) * self.word_factors.of(word)[k]

    cdef void add_conditional(
        self, Cell* cell, Py_ssize_t token, const float* sums, float total
    ) noexcept nogil:
        """Add a token's topic probabilities, read off their sums, to its rows' expected counts."""
        cdef:
            Py_ssize_t k, n_topics = self.n_topics, later = min(token + 1, cell.n_tokens - 1)
            Py_ssize_t last = self.width - LANES
            double* docs = &self.doc_expected[cell.docs[token], 0]
            double* words = &self.word_expected[cell.words[token], 0]
            const double* later_docs = &self.doc_expected[cell.docs[later], 0]
            const double* later_words = &self.word_expected[cell.words[later], 0]
            lanes before = splat(0), scale = splat(reciprocal(total)), shares
            float rest[LANES]
        for k in range(0, last, 8):
            prefetch(later_docs + k)
            prefetch(later_words + k)
            shares = mul(subtract(load(sums + k * BATCH), before), scale)
            before = load(sums + k * BATCH)
            add_to_doubles(docs + k, shares)
            add_to_doubles(words + k, shares)
        prefetch(later_docs + n_topics - 1)
        prefetch(later_words + n_topics - 1)
        store(rest, mul(subtract(load(sums + last * BATCH), before), scale))
        for k in range(last, n_topics):  # these rows have no padding
            docs[k] += rest[k - last]
            words[k] += rest[k - last]


cdef inline int sample_stretches(
    DenseSweeps self, Cell* cell, Py_ssize_t stretch, Variant variant
) except -1 nogil:
    cdef Batch rows[2]
    cdef Py_ssize_t i
    if stretch:
        find_rows(self, cell, rows, 0, stretch, variant)
    for i in range(stretch):
        prefetch_tokens(cell, (i & (BATCH - 1)) * stretch + i)
        remove_and_weigh(self, cell, rows + (i & 1), i, stretch, variant)
        find_rows(self, cell, rows + (~i & 1), min(i + 1, stretch - 1), stretch, variant)
        draw_and_add(self, cell, rows + (i & 1), i, stretch, variant)
        if (i + 1) % DENSE_BATCHES_PER_REFRESH == 0:
            self.catch_up(cell)
            tick(cell.watch, BATCH * DENSE_BATCHES_PER_REFRESH * self.width)
    return 0


# The next four take the tokens `first + b * stretch`, for b in [0, batch).

cdef inline void find_rows(
    DenseSweeps self, Cell* cell, Batch* rows, Py_ssize_t first, Py_ssize_t stretch,
    Variant variant,
) noexcept nogil:
    """Find the tokens' rows, and ask memory for them, since it cannot guess so many."""
    cdef:
        char* doc_counts = &self.doc_counts[0, 0]
        int32_t* word_counts = &self.word_counts[0, 0]
        float* word_weights = &self.word_weights[0, 0]
        const int32_t* docs = cell.docs
        const int32_t* words = cell.words
        const uint16_t* topics = cell.topics
        Py_ssize_t b, k, token, width = variant.width
    for b in range(variant.batch):
        token = first + b * stretch
        rows.doc_counts[b] = doc_counts + docs[token] * width * variant.count_bytes
        rows.word_counts[b] = word_counts + words[token] * width
        rows.word_weights[b] = word_weights + words[token] * width
        rows.topics[b] = topics[token]
    if variant.batch == BATCH:
        for b in range(BATCH):
            prefetch(rows.word_counts[b] + rows.topics[b])
        for k in range(0, width * variant.count_bytes, 64):
            for b in range(BATCH):
                prefetch(rows.doc_counts[b] + k)
        for k in range(0, width, 16):
            for b in range(BATCH):
                prefetch(rows.word_weights[b] + k)


cdef inline int remove_and_weigh(
    DenseSweeps self, Cell* cell, Batch* rows, Py_ssize_t first, Py_ssize_t stretch,
    Variant variant,
) except -1 nogil:
    cdef Py_ssize_t b
    if variant.batch == BATCH:
        next_bits_of_batch(&cell.stream, rows.bits)
    change_counts(self, cell, rows, first, stretch, -1, variant)
    if variant.by_doc:
        for b in range(variant.batch):
            self.modify_document(cell, cell.docs[first + b * stretch], variant.by_doc, b)
    for b in range(0, variant.batch, 4):
        weigh_dense(cell, &self.doc_prior[0], rows, b, min(variant.batch, ROWS_TOGETHER), variant)
    return 0


cdef inline void draw_and_add(
    DenseSweeps self, Cell* cell, Batch* rows, Py_ssize_t first, Py_ssize_t stretch,
    Variant variant,
) noexcept nogil:
    cdef Py_ssize_t b, n_groups = <size_t>variant.width // LANES, last_topic = self.n_topics - 1
    cdef uint16_t* topics = cell.topics + first
    cdef float totals[BATCH]
    cdef float target
    if variant.batch == BATCH:
        pick_together(cell.sums, n_groups, rows.bits, totals, rows.topics)
    else:
        close_sums(cell.sums, load(cell.sums + (n_groups - 1) * GROUP))
        totals[0] = total_weight(cell.sums)
        target = totals[0] * next_uniform(&cell.stream)
        pick(cell.sums, 1, n_groups, NULL, &target, rows.topics)
    for b in range(variant.batch):
        rows.topics[b] = min(rows.topics[b], last_topic)
        topics[b * stretch] = <uint16_t>rows.topics[b]
    if self.averaging:
        for b in range(variant.batch):
            self.add_conditional(cell, first + b * stretch, cell.sums + b * LANES, totals[b])
    change_counts(self, cell, rows, first, stretch, 1, variant)


cdef inline void change_counts(
    DenseSweeps self, Cell* cell, Batch* rows, Py_ssize_t first, Py_ssize_t stretch, int32_t step,
    Variant variant,
) noexcept nogil:
    """Add `step` tokens of each one's topic to its rows, and to the totals."""
    cdef float word_prior = self.word_prior[0]
    cdef int32_t* changes = pending_changes(cell, self.width)
    cdef Py_ssize_t b, k
    for b in range(variant.batch):
        k = rows.topics[b]
        rows.word_counts[b][k] += step
        rows.word_weights[b][k] = <float>rows.word_counts[b][k] + word_prior
        if variant.count_bytes == 2:
            (<uint16_t*>rows.doc_counts[b])[k] += step
        else:
            (<int32_t*>rows.doc_counts[b])[k] += step
        if variant.batch == 1:
            cell.totals[k] += step
            cell.inverse[k] = reciprocal(cell.totals[k] + cell.smoothing[k])
        else:
            changes[k] += step
    if self.word_priors is not None:
        for b in range(variant.batch):
            self.modify_word(cell.words[first + b * stretch], rows.topics[b])


cdef inline int32_t* pending_changes(const Cell* cell, Py_ssize_t width) noexcept nogil:
    """Return what the totals have gained since the last refresh."""
    return <int32_t*>(cell.workspace + BATCH * width)


cdef inline void weigh_dense(
    Cell* cell, const float* doc_priors, const Batch* rows, Py_ssize_t first, Py_ssize_t n_rows,
    Variant variant,
) noexcept nogil:
    """Sum up the conditional's weights for a few tokens, which share two loads."""
    cdef:
        float* sums = cell.sums + first * LANES
        const float* inverse = cell.inverse
        lanes running[ROWS_TOGETHER]
        lanes doc_prior = load(doc_priors), scale = load(inverse), weights
        Py_ssize_t i, k
    for i in range(n_rows):
        running[i] = mul(weigh_lanes(rows, first + i, 0, doc_prior, variant), scale)
        store(sums + i * LANES, running[i])
    for k in range(8, variant.width, 8):
        doc_prior, scale = load(doc_priors + k), load(inverse + k)
        for i in range(n_rows):
            weights = weigh_lanes(rows, first + i, k, doc_prior, variant)
            running[i] = add(running[i], mul(weights, scale))
            store(sums + k * BATCH + i * LANES, running[i])


cdef inline lanes weigh_lanes(
    const Batch* rows, Py_ssize_t b, Py_ssize_t k, lanes doc_prior, Variant variant
) noexcept nogil:
    """Return eight topics' weights for token b of a batch, but for the totals."""
    cdef DocModifiers* by_doc = variant.by_doc
    cdef lanes docs
    if variant.count_bytes == 2:
        docs = load_narrow_counts(<uint16_t*>rows.doc_counts[b] + k)
    else:
        docs = load_counts(<int32_t*>rows.doc_counts[b] + k)
    if by_doc:
        docs = mul(add(docs, load(by_doc.priors[b] + k)), load(by_doc.factors[b] + k))
    else:
        docs = add(docs, doc_prior)
    return mul(docs, load(rows.word_weights[b] + k))
