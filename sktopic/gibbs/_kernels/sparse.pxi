# The sparse sampler: only the topics that the word uses are weighed.
#
# While the tokens of one document go by, a dense vector holds
#
#     factor[k] = (doc_count[k] + doc_prior[k]) / (totals[k] + smoothing[k])
#
# and a token's weights fall into three buckets, after Yao, Mimno and McCallum (2009):
#
#     factor * word_count                 over the word's list of topics; weighed each time
#     word_prior * doc_count * inverse    over the document's list; its total is kept up
#     word_prior * doc_prior * inverse    over all topics; summed up at each refresh
#
# Both tables are lists, so neither a token nor a document costs a pass over all topics.
# A word's entries are `count * ONE_TOKEN + topic`. But one that uses many topics has a full
# list, marked by a negative length: slot k is the count of topic k, so nothing has to be
# looked up. That bounds a token's cost on large corpora.
#
# A cell is cut between documents into stretches, and a batch is one token from each. On
# an `exact` grid there is a single stretch, and a refresh before every draw.

cdef enum:
    SPARSE_BATCHES_PER_REFRESH = 256
    STRETCHES = 3  # fewer leave the processor waiting; more leave it short of registers
    ONE_TOKEN = 1 << 16
    ROWS_A_STRETCH = 3  # of the cell's workspace

cdef struct Stretch:
    Py_ssize_t token, end
    Py_ssize_t doc  # the open document, which the other members describe
    float* factor
    int32_t* marks  # 1 + the count of each listed topic, and 0 for the others
    uint16_t* listed
    Py_ssize_t n_listed
    float doc_bucket  # without the word prior, as is the third


cdef inline float* base_factor(const Cell* cell) noexcept nogil:
    """Return the factor of a document without tokens."""
    return cell.spare


cdef inline float* base_sums(const Cell* cell) noexcept nogil:
    """Return its running sums, which have the place of a draw that no stretch makes."""
    return cell.sums + STRETCHES * LANES


@cython.final
cdef class SparseSweeps(Sweeps):
    """Sweeps whose tables are a `SparseCounts` and a `PackedCounts`."""

    cdef:
        const int64_t[::1] doc_starts, word_starts
        int32_t[::1] doc_lengths, word_lengths, doc_counts
        uint16_t[::1] doc_topics
        uint32_t[::1] word_entries

    def __init__(self, grid, docs, words, *args):
        super().__init__(grid, docs, words, *args)
        self.doc_starts, self.doc_lengths, self.doc_topics, self.doc_counts = docs.table.lists
        self.word_starts, self.word_lengths, self.word_entries = words.table.lists

    cdef int sample(self, Cell* cell) except -1 nogil:
        cdef Stretch stretches[STRETCHES]
        cdef Py_ssize_t batch = self.cut(cell, stretches, 1 if self.exact else STRETCHES)
        cdef Py_ssize_t b, n_batches
        while batch:
            self.refresh_stretches(cell, stretches, batch)
            n_batches = SPARSE_BATCHES_PER_REFRESH
            for b in range(batch):
                n_batches = min(n_batches, stretches[b].end - stretches[b].token)
            for _ in range(n_batches):
                if batch == STRETCHES:  # a constant lets the compiler unroll
                    self.sample_batch(cell, stretches, STRETCHES)
                else:
                    self.sample_batch(cell, stretches, batch)
                tick(cell.watch, batch * (64 + self.width // 2))
            for b in reversed(range(batch)):
                if stretches[b].token == stretches[b].end:
                    self.close_document(cell, stretches + b)
                    batch -= 1
                    stretches[b] = stretches[batch]
        return 0

    cdef Py_ssize_t cut(self, Cell* cell, Stretch* stretches, Py_ssize_t most) noexcept nogil:
        """Cut the cell into near-equal stretches that share no document; count them."""
        cdef Py_ssize_t n = 0, start = 0, end, row = self.width + LANES
        cdef float* rows
        while start < cell.n_tokens:
            end = start + max(1, (cell.n_tokens - start) // (most - n))
            while end < cell.n_tokens and cell.docs[end] == cell.docs[end - 1]:
                end += 1
            rows = cell.workspace + n * ROWS_A_STRETCH * row
            stretches[n] = Stretch(
                start, end, NO_DOCUMENT, rows, <int32_t*>(rows + row), <uint16_t*>(rows + 2 * row),
                0, 0,
            )
            start = end
            n += 1
        return n

    cdef void refresh_stretches(
        self, Cell* cell, Stretch* stretches, Py_ssize_t batch
    ) noexcept nogil:
        """Bring all that depends on the totals up to date, and leave no document open."""
        cdef Py_ssize_t b, k
        self.refresh(cell)
        weigh_product(base_sums(cell), &self.doc_prior[0], cell.inverse, self.width)
        for k in range(0, self.width, 8):
            store(base_factor(cell) + k, mul(load(&self.doc_prior[k]), load(cell.inverse + k)))
        for b in range(batch):
            self.close_document(cell, stretches + b)
            memcpy(stretches[b].factor, base_factor(cell), self.width * sizeof(float))

    cdef inline void sample_batch(
        self, Cell* cell, Stretch* stretches, Py_ssize_t batch
    ) noexcept nogil:
        """Sample the next token of each stretch."""
        cdef:
            float* sums = cell.sums
            uint64_t stream = cell.stream
            uint32_t* lists[STRETCHES]
            Py_ssize_t lengths[STRETCHES]
            Py_ssize_t groups[STRETCHES]
            Py_ssize_t drawn[STRETCHES]
            float targets[STRETCHES]
            Py_ssize_t b, word, slot, topic, most_groups = 0, missed = 0
            float word_bucket, other_buckets
            bint is_stale = False

        for b in range(batch):  # remove from the document
            if cell.docs[stretches[b].token] != stretches[b].doc:
                self.open_document(cell, stretches + b)
            self.remove_from_document(cell, stretches + b)
            word = cell.words[stretches[b].token]
            lists[b] = &self.word_entries[self.word_starts[word]]
            lengths[b] = self.word_lengths[word]
            self.look_ahead(cell, stretches + b)
        if self.exact:
            self.refresh_stretches(cell, stretches, 1)
            self.open_document(cell, stretches)

        for b in range(batch):  # remove from the word, and weigh
            weigh_list(
                sums + b * LANES, lists[b], lengths[b], stretches[b].factor,
                cell.topics[stretches[b].token],
            )
            groups[b] = (<size_t>llabs(lengths[b]) + LANES - 1) // LANES
            most_groups = max(most_groups, groups[b])

        for b in range(batch):  # draw
            word_bucket = total_weight(sums + b * LANES)
            other_buckets = stretches[b].doc_bucket + total_weight(base_sums(cell))
            targets[b] = (word_bucket + self.word_prior[0] * other_buckets) * next_uniform(&stream)
            missed |= <Py_ssize_t>(targets[b] >= word_bucket) << b
        cell.stream = stream
        pick(sums, batch, most_groups, groups, targets, drawn)

        for b in range(batch):  # add
            if not missed >> b & 1:
                if self.averaging:
                    self.expect_word_bucket(cell, stretches + b, sums + b * LANES, lengths[b])
                slot = min(drawn[b], llabs(lengths[b]) - 1)
                topic = topic_in(lists[b], lengths[b], slot)
                lists[b][slot] += 1 if lengths[b] < 0 else ONE_TOKEN
                self.add_to_document(cell, stretches + b, topic)
        if missed:  # last, since these move the slots that the others drew
            for b in range(batch):
                if missed >> b & 1:
                    topic = self.sample_other_buckets(cell, stretches + b)
                    is_stale |= cell.inverse[topic] > 1
            if is_stale:  # an empty topic with next to no smoothing would draw a crowd
                self.refresh_stretches(cell, stretches, batch)

    cdef inline void look_ahead(self, Cell* cell, const Stretch* stretch) noexcept nogil:
        """Ask memory for the lists of the stretch's next tokens."""
        cdef Py_ssize_t start, word
        if stretch.token + 2 < stretch.end:
            word = cell.words[stretch.token + 2]
            prefetch(&self.word_starts[word])
            prefetch(&self.word_lengths[word])
            start = self.word_starts[cell.words[stretch.token + 1]]
            prefetch(&self.word_entries[start])
            prefetch(&self.word_entries[start + 16])

    cdef void open_document(self, Cell* cell, Stretch* stretch) noexcept nogil:
        """Spread out the list of the document that a stretch has reached."""
        self.close_document(cell, stretch)
        cdef:
            Py_ssize_t doc = cell.docs[stretch.token], i, k
            const uint16_t* topics = &self.doc_topics[self.doc_starts[doc]]
            const int32_t* counts = &self.doc_counts[self.doc_starts[doc]]
            float weight, bucket = 0
        prefetch_tokens(cell, stretch.token)
        prefetch(&self.doc_topics[self.doc_starts[doc + 1]])
        prefetch(&self.doc_counts[self.doc_starts[doc + 1]])
        stretch.doc, stretch.n_listed = doc, self.doc_lengths[doc]
        for i in range(stretch.n_listed):
            k = stretch.listed[i] = topics[i]
            stretch.marks[k] = counts[i] + 1
            weight = <float>counts[i] * cell.inverse[k]
            stretch.factor[k] = weight + base_factor(cell)[k]
            bucket += weight
        stretch.doc_bucket = bucket

    cdef inline void close_document(self, Cell* cell, Stretch* stretch) noexcept nogil:
        """Write the open document's list back, and wipe its traces."""
        if stretch.doc == NO_DOCUMENT:
            return
        cdef:
            uint16_t* topics = &self.doc_topics[self.doc_starts[stretch.doc]]
            int32_t* counts = &self.doc_counts[self.doc_starts[stretch.doc]]
            Py_ssize_t i, k, length = 0
            int32_t count
        for i in range(stretch.n_listed):
            k = stretch.listed[i]
            count = stretch.marks[k] - 1
            stretch.marks[k], stretch.factor[k] = 0, base_factor(cell)[k]
            topics[length], counts[length] = <uint16_t>k, count  # the list has a slot to spare
            length += count > 0
        self.doc_lengths[stretch.doc] = <int32_t>length
        stretch.doc = NO_DOCUMENT

    cdef inline void remove_from_document(self, Cell* cell, Stretch* stretch) noexcept nogil:
        cdef float before = stretch.doc_bucket
        self.change(cell, stretch, cell.topics[stretch.token], -1)
        if stretch.doc_bucket * <float>1024 < before:  # the subtraction left mostly rounding error
            self.open_document(cell, stretch)

    cdef inline void add_to_document(
        self, Cell* cell, Stretch* stretch, Py_ssize_t k
    ) noexcept nogil:
        """Give the stretch's token topic k, and move on to the next."""
        cdef int32_t is_new = stretch.marks[k] == 0  # no branch, which could not be predicted
        stretch.listed[stretch.n_listed] = <uint16_t>k
        stretch.n_listed += is_new
        stretch.marks[k] += is_new
        self.change(cell, stretch, k, 1)
        cell.topics[stretch.token] = <uint16_t>k
        stretch.token += 1

    cdef inline void change(
        self, Cell* cell, Stretch* stretch, Py_ssize_t k, int32_t step
    ) noexcept nogil:
        """Add `step` tokens of a listed topic to the open document and to the totals."""
        cdef int32_t count = stretch.marks[k] - 1 + step
        cdef double total = cell.totals[k] + step
        stretch.marks[k], cell.totals[k] = count + 1, total
        stretch.factor[k] = (<float>count + self.doc_prior[k]) / <float>(total + cell.smoothing[k])
        stretch.doc_bucket += <float>step * cell.inverse[k]

    cdef Py_ssize_t sample_other_buckets(self, Cell* cell, Stretch* stretch) noexcept nogil:
        """Draw, add and return the topic of a token that fell outside its word's bucket."""
        cdef float base_bucket = total_weight(base_sums(cell))
        cdef float target = (stretch.doc_bucket + base_bucket) * next_uniform(&cell.stream)
        cdef Py_ssize_t word = cell.words[stretch.token], i, k = 0
        if target < stretch.doc_bucket:
            for i in range(stretch.n_listed):
                k = stretch.listed[i]
                target -= <float>(stretch.marks[k] - 1) * cell.inverse[k]
                if target < 0:
                    break
            if self.averaging:
                self.expect_document_bucket(cell, stretch)
        else:
            target = base_bucket * next_uniform(&cell.stream)
            pick(base_sums(cell), 1, self.width // LANES, NULL, &target, &k)
            k = min(k, self.n_topics - 1)
            if self.averaging:
                self.expect(stretch.doc, word, k, 1)
        self.add_to_word(word, k)
        self.add_to_document(cell, stretch, k)
        return k

    cdef inline void add_to_word(self, Py_ssize_t word, Py_ssize_t topic) noexcept nogil:
        """Count a topic that the word's list may lack, and drop the emptied ones on the way."""
        cdef:
            uint32_t* entries = &self.word_entries[self.word_starts[word]]
            Py_ssize_t old_length = self.word_lengths[word], length = 0, i
            uint32_t entry, hit, found = 0
        if old_length < 0:
            entries[topic] += 1
            return
        for i in range(old_length):
            hit = <uint16_t>entries[i] == topic
            found |= hit
            entries[length] = entry = entries[i] + hit * ONE_TOKEN
            length += entry >= ONE_TOKEN
        for i in range(length, old_length):
            entries[i] = <uint32_t>self.n_topics
        if not found:
            entries[length] = <uint32_t>(ONE_TOKEN + topic)
        self.word_lengths[word] = <int32_t>(length + 1 - found)

    # When averaging, a token adds its topic probabilities given the list that was drawn, or
    # else its new topic. That has the expectation of the whole conditional, and the draw's cost.

    cdef inline void expect(
        self, Py_ssize_t doc, Py_ssize_t word, Py_ssize_t k, float probability
    ) noexcept nogil:
        self.doc_expected[doc, k] += probability
        self.word_expected[word, k] += probability

    cdef void expect_word_bucket(
        self, Cell* cell, const Stretch* stretch, const float* sums, Py_ssize_t length
    ) noexcept nogil:
        """Read the weights off their sums: other stretches may have changed the list since."""
        cdef Py_ssize_t word = cell.words[stretch.token], i
        cdef const uint32_t* entries = &self.word_entries[self.word_starts[word]]
        cdef float scale = reciprocal(total_weight(sums))
        for i in range(llabs(length)):
            self.expect(stretch.doc, word, topic_in(entries, length, i), weight_of(sums, i) * scale)

    cdef void expect_document_bucket(self, Cell* cell, const Stretch* stretch) noexcept nogil:
        cdef float total = 0
        cdef Py_ssize_t i, k
        for i in range(stretch.n_listed):
            k = stretch.listed[i]
            total += <float>(stretch.marks[k] - 1) * cell.inverse[k]
        for i in range(stretch.n_listed):
            k = stretch.listed[i]
            self.expect(
                stretch.doc, cell.words[stretch.token], k,
                <float>(stretch.marks[k] - 1) * cell.inverse[k] / total,
            )


cdef inline Py_ssize_t topic_in(
    const uint32_t* entries, Py_ssize_t length, Py_ssize_t slot
) noexcept nogil:
    return slot if length < 0 else <uint16_t>entries[slot]


cdef inline void weigh_list(
    float* sums, uint32_t* entries, Py_ssize_t length, const float* factor, uint16_t own_topic
) noexcept nogil:
    """Take a token out of its word's list, and sum up the weights that remain."""
    cdef lanes running = splat(0), weights
    cdef Py_ssize_t k
    if length < 0:
        entries[own_topic] -= 1
        for k in range(0, -length, 8):
            running = add(running, mul(load_counts(<int32_t*>entries + k), load(factor + k)))
            store(sums + k * BATCH, running)
    else:
        for k in range(0, length, 8):
            weights = gather(factor, entries + k)
            running = add(running, mul(take_out(entries + k, own_topic), weights))
            store(sums + k * BATCH, running)
    close_sums(sums, running)
