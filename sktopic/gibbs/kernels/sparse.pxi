# The sparse sampler: only the topics that the word uses are weighed.
#
# While the tokens of one document go by, a dense vector holds
#
#     factor[k] = (doc_count[k] + doc_prior[k]) / (totals[k] + smoothing[k])
#
# and a token's weights fall into two buckets: `factor * word_count`, over the word's
# short list of topics, and `factor * word_prior`, whose total is kept up to date so that
# it is only opened when the draw lands in it. After Yao, Mimno and McCallum (2009).
#
# A word that uses many topics has a full list, marked by a negative length: topic k is in
# slot k, so nothing has to be looked up. That bounds a token's cost on large corpora.
#
# A cell is cut between documents into stretches, and a batch is one token from each. On
# an `exact` grid there is a single stretch, and nothing is delayed.

cdef enum:
    SPARSE_BATCHES_PER_REFRESH = 256
    STRETCHES = 4  # more would push the factors out of the nearest cache

cdef struct Stretch:
    Py_ssize_t token, end
    Py_ssize_t doc  # the document that the next three members describe
    int32_t* counts
    float* factor
    float prior_bucket


@cython.final
cdef class SparseSweeps(Sweeps):
    """Sweeps whose word table is a `SparseCounts`."""

    cdef:
        const int64_t[::1] starts
        int32_t[::1] lengths, list_counts
        uint16_t[::1] list_topics

    def __init__(self, grid, docs, words, *args):
        super().__init__(grid, docs, words, *args)
        self.starts, self.lengths = words.table.starts, words.table.lengths
        self.list_topics, self.list_counts = words.table.topics, words.table.counts

    cdef int sample(self, Cell* cell) except -1 nogil:
        cdef Stretch stretches[STRETCHES]
        cdef Py_ssize_t batch = self.cut(cell, stretches, 1 if self.exact else STRETCHES)
        cdef Py_ssize_t b, n_batches
        while batch:
            n_batches = SPARSE_BATCHES_PER_REFRESH
            for b in range(batch):
                n_batches = min(n_batches, stretches[b].end - stretches[b].token)
                stretches[b].doc = NO_DOCUMENT
            for _ in range(n_batches):
                if self.exact:
                    self.sample_batch(cell, stretches, 1, True)
                elif batch == STRETCHES:  # a constant lets the compiler unroll
                    self.sample_batch(cell, stretches, STRETCHES, False)
                else:
                    self.sample_batch(cell, stretches, batch, False)
                tick(cell.watch, batch * (64 + self.width // 2))
            self.refresh(cell)
            for b in reversed(range(batch)):
                if stretches[b].token == stretches[b].end:
                    batch -= 1
                    stretches[b] = stretches[batch]
        return 0

    cdef Py_ssize_t cut(self, Cell* cell, Stretch* stretches, Py_ssize_t most) noexcept nogil:
        """Cut the cell into near-equal stretches that share no document; count them."""
        cdef Py_ssize_t n = 0, start = 0, end
        while start < cell.n_tokens:
            end = start + max(1, (cell.n_tokens - start) // (most - n))
            while end < cell.n_tokens and cell.docs[end] == cell.docs[end - 1]:
                end += 1
            stretches[n].token, stretches[n].end = start, end
            stretches[n].factor = cell.factors + n * self.width
            start = end
            n += 1
        return n

    cdef inline void sample_batch(
        self, Cell* cell, Stretch* stretches, Py_ssize_t batch, bint exact
    ) noexcept nogil:
        """Sample the next token of each stretch."""
        cdef:
            float* sums = cell.sums
            uint64_t stream = cell.stream
            int32_t* lengths = &self.lengths[0]
            uint16_t* topics[STRETCHES]
            int32_t* counts[STRETCHES]
            Py_ssize_t words[STRETCHES]
            Py_ssize_t groups[STRETCHES]
            Py_ssize_t drawn[STRETCHES]
            float targets[STRETCHES]
            bint in_list[STRETCHES]
            Py_ssize_t b, k, token, topic, slot, length, last, emptied, source, most_groups = 0
            const float* factor
            float list_bucket
            lanes running

        for b in range(batch):  # remove
            token = stretches[b].token
            if cell.docs[token] != stretches[b].doc:
                self.open_document(cell, stretches + b)
            words[b] = cell.words[token]
            topics[b] = &self.list_topics[self.starts[words[b]]]
            counts[b] = &self.list_counts[self.starts[words[b]]]
            topic = cell.topics[token]
            self.change_document(cell, stretches + b, topic, -1, exact)
            self.look_ahead(cell, stretches + b)
        for b in range(batch):
            topic = cell.topics[stretches[b].token]
            last = lengths[words[b]] - 1
            if last < 0:
                counts[b][topic] -= 1
                continue
            slot = find(topics[b], last + 1, <uint16_t>topic)
            counts[b][slot] -= 1
            # If that was the topic's last token, the list's last entry takes its slot.
            # Without a branch, which could not be predicted.
            emptied = counts[b][slot] == 0
            source = slot + ((last - slot) & -emptied)
            topics[b][slot], counts[b][slot] = topics[b][source], counts[b][source]
            counts[b][last] &= <int32_t>(emptied - 1)
            lengths[words[b]] -= <int32_t>emptied

        for b in range(batch):  # weigh
            groups[b] = (<size_t>llabs(lengths[words[b]]) + LANES - 1) // LANES
            most_groups = max(most_groups, groups[b])
            factor, running = stretches[b].factor, splat(0)
            if lengths[words[b]] < 0:
                for k in range(0, groups[b] * LANES, 8):
                    running = add(running, mul(load_counts(counts[b] + k), load(factor + k)))
                    store(sums + b * LANES + k * BATCH, running)
            else:
                for k in range(0, groups[b] * LANES, 8):
                    running = add(
                        running, mul(load_counts(counts[b] + k), gather(factor, topics[b] + k))
                    )
                    store(sums + b * LANES + k * BATCH, running)
            close_sums(sums + b * LANES, running)

        for b in range(batch):  # draw
            list_bucket = total_weight(sums + b * LANES)
            targets[b] = (list_bucket + stretches[b].prior_bucket) * next_uniform(&stream)
            in_list[b] = (targets[b] < list_bucket) & (list_bucket > 0)
        pick(sums, batch, most_groups, groups, targets, drawn)
        if self.averaging:
            for b in range(batch):
                if in_list[b]:
                    self.add_list_bucket(cell, stretches + b, total_weight(sums + b * LANES))

        for b in range(batch):  # add
            length = lengths[words[b]]
            if in_list[b]:
                slot = min(drawn[b], llabs(length) - 1)
                topic = slot if length < 0 else topics[b][slot]
            else:
                slot = topic = self.draw_prior_bucket(cell, stretches + b, next_uniform(&stream))
                if length >= 0:
                    slot = min(find(topics[b], length, <uint16_t>topic), length)
                    topics[b][slot] = <uint16_t>topic
                    lengths[words[b]] += slot == length
            counts[b][slot] += 1
            cell.topics[stretches[b].token] = <uint16_t>topic
            self.change_document(cell, stretches + b, topic, 1, exact)
            stretches[b].token += 1
        cell.stream = stream

    cdef inline void look_ahead(self, Cell* cell, const Stretch* stretch) noexcept nogil:
        """Ask memory for the lists of the stretch's next tokens."""
        cdef Py_ssize_t start, word
        if stretch.token + 2 < stretch.end:
            prefetch_tokens(cell, stretch.token)
            word = cell.words[stretch.token + 2]
            prefetch(&self.starts[word])
            prefetch(&self.lengths[word])
            start = self.starts[cell.words[stretch.token + 1]]
            prefetch(&self.list_topics[start])
            prefetch(&self.list_topics[start + 31])
            prefetch(&self.list_counts[start])
            prefetch(&self.list_counts[start + 16])

    cdef void open_document(self, Cell* cell, Stretch* stretch) noexcept nogil:
        """Work out the factor of the document that a stretch has reached."""
        stretch.doc = cell.docs[stretch.token]
        stretch.counts = &self.doc_counts[stretch.doc, 0]
        cdef:
            const int32_t* counts = stretch.counts
            const float* doc_prior = &self.doc_prior[0]
            const float* word_prior = &self.word_prior[0]
            const float* inverse = cell.inverse
            float* factors = stretch.factor
            lanes factor, running = splat(0)
            Py_ssize_t k
        for k in range(0, self.width, 8):
            factor = mul(add(load_counts(counts + k), load(doc_prior + k)), load(inverse + k))
            prefetch_once(counts + self.width + k)  # the next row is likely the next needed
            store(factors + k, factor)
            running = add(running, mul(factor, load(word_prior + k)))
        close_sums(cell.sums, running)
        stretch.prior_bucket = total_weight(cell.sums)

    cdef inline void change_document(
        self, Cell* cell, Stretch* stretch, Py_ssize_t k, int32_t step, bint exact
    ) noexcept nogil:
        """Add `step` tokens of topic k to the open document and to the totals."""
        cdef float bucket = stretch.prior_bucket, before = stretch.factor[k], after
        cdef int32_t count = stretch.counts[k] + step
        stretch.counts[k] = count
        cell.totals[k] += step
        if exact:
            cell.inverse[k] = reciprocal(cell.totals[k] + cell.smoothing[k])
        after = (<float>count + self.doc_prior[k]) * cell.inverse[k]
        stretch.factor[k] = after
        if exact:
            stretch.prior_bucket += (after - before) * self.word_prior[k]
        else:  # the same, but with nothing to wait for
            stretch.prior_bucket += <float>step * (cell.inverse[k] * self.word_prior[k])
        if (exact or step < 0) and stretch.prior_bucket * 1024 < bucket:
            self.open_document(cell, stretch)  # the subtraction left mostly rounding error

    # When averaging, a token adds its topic probabilities given the bucket that was drawn.
    # That has the expectation of the whole conditional, and costs no more than the draw.

    cdef Py_ssize_t draw_prior_bucket(
        self, Cell* cell, const Stretch* stretch, float uniform
    ) noexcept nogil:
        cdef const float* prior = &self.word_prior[0]
        cdef Py_ssize_t topic
        weigh_product(cell.sums, stretch.factor, prior, self.width)
        cdef float total = total_weight(cell.sums), target = total * uniform
        pick(cell.sums, 1, self.width // LANES, NULL, &target, &topic)
        if self.averaging:
            self.add_expected(cell, stretch.token, stretch.factor, prior, total)
        return min(topic, self.n_topics - 1)

    cdef void add_list_bucket(self, Cell* cell, const Stretch* stretch, float total) noexcept nogil:
        cdef:
            Py_ssize_t word = cell.words[stretch.token], i
            const uint16_t* topics = &self.list_topics[self.starts[word]]
            const int32_t* counts = &self.list_counts[self.starts[word]]
            double* docs = &self.doc_expected[stretch.doc, 0]
            double* words = &self.word_expected[word, 0]
            float probability, scale = reciprocal(total)
        for i in range(llabs(self.lengths[word])):
            probability = <float>counts[i] * stretch.factor[topics[i]] * scale
            docs[topics[i]] += probability
            words[topics[i]] += probability
