# Topic shares of new documents, by Gibbs sampling with the topics held fixed.
#
# Documents are independent then, so a batch of one token from each of eight is exact.

cdef enum:
    TOKENS_PER_FLUSH = 1024  # before float32 sums would lose their small terms

cdef float[16] ONLY_ONE = [0, 0, 0, 0, 0, 0, 0, 0, 1, 0, 0, 0, 0, 0, 0, 0]
cdef float[16] ALL_BUT_ONE = [1, 1, 1, 1, 1, 1, 1, 1, 0, 1, 1, 1, 1, 1, 1, 1]

cdef struct Visit:  # one document being sampled
    Py_ssize_t row, start, end, token
    int64_t sweep  # -1 brings the tokens in one by one, with nothing to remove
    uint64_t stream
    int32_t* counts
    const float* prior
    float* factor  # from the coupling, or ones
    float* shares  # (counts + prior) * factor
    float* partial  # expected counts that have not been flushed yet


def gather_words(const double[:, :] components, const Py_ssize_t[::1] used):
    """Return each used column's place, and `components.T[used]` as padded floats."""
    cdef Py_ssize_t i, k, width = (components.shape[0] + LANES - 1) // LANES * LANES
    places = np.empty(components.shape[1], dtype=np.int32)
    word_topic = aligned_zeros(used.shape[0] * width, np.float32).reshape(-1, width)
    cdef int32_t[::1] place_of = places
    cdef float[:, ::1] table = word_topic
    cdef Watch watch = Watch(0, <void*>None)
    with nogil:
        for i in range(used.shape[0]):
            place_of[used[i]] = <int32_t>i
            for k in range(components.shape[0]):
                table[i, k] = <float>components[k, used[i]]
            tick(&watch, 4 * width)
    return places, word_topic


@cython.final
cdef class Inference:
    """Sums each row's conditional topic probabilities over tokens and averaged sweeps.

    For one token of word w, taken out of `counts`, the NumPy equivalent is::

        p = (counts + prior) * factor * word_topic[w]
        expected[row] += p / p.sum()

    Row i of the chunk has the random stream `seeds[i]`, and its column j is the word `places[j]`.
    A coupling, if any, gives its factor at the start of each sweep.
    """

    cdef:
        int64_t[::1] starts
        int32_t[::1] words
        const float[:, ::1] word_topic
        Rows priors
        Coupling coupling
        double[:, ::1] expected
        uint16_t[::1] topics
        int64_t n_burn_in, n_sweeps
        const uint64_t[::1] seeds
        Py_ssize_t n_topics, width, next_row

    def __init__(
        self, chunk, places, word_topic, priors, coupling, expected, n_burn_in, n_sweeps, seeds
    ):
        self.list_tokens(chunk.indptr, chunk.columns, chunk.repeats, places)
        self.word_topic, self.expected = word_topic, expected
        self.priors, self.coupling = priors, coupling
        self.n_burn_in, self.n_sweeps, self.seeds = n_burn_in, n_sweeps, seeds
        self.n_topics, self.width = expected.shape[1], word_topic.shape[1]
        self.topics = np.empty(self.words.shape[0], dtype=np.uint16)

    cdef list_tokens(
        self, const int64_t[::1] indptr, const int32_t[::1] columns, const int32_t[::1] repeats,
        const int32_t[::1] places,
    ):
        """Give row i the tokens `words[starts[i]:starts[i + 1]]`."""
        cdef Py_ssize_t row, entry, token = 0
        for entry in range(repeats.shape[0]):
            token += repeats[entry]
        self.starts, self.words = np.zeros(indptr.shape[0], np.int64), np.empty(token, np.int32)
        token = 0
        with nogil:
            for row in range(indptr.shape[0] - 1):
                for entry in range(indptr[row], indptr[row + 1]):
                    for _ in range(repeats[entry]):
                        self.words[token] = places[columns[entry]]
                        token += 1
                self.starts[row + 1] = token

    def run(self, cancelled):
        """Sample every row; raise if the event `cancelled` is set."""
        cdef:
            Py_ssize_t width = self.width, batch = 0, b
            float[::1] scratch = aligned_zeros(SUMS_HEADER + 5 * BATCH * width, np.float32)
            float* sums = &scratch[SUMS_HEADER]
            Watch watch = Watch(0, <void*>cancelled)
            Visit visits[BATCH]
        with nogil:
            for b in range(BATCH):
                visits[b].shares = sums + (BATCH + 4 * b) * width
                visits[b].partial = visits[b].shares + width
                visits[b].factor = visits[b].partial + width
                visits[b].counts = <int32_t*>(visits[b].factor + width)
                batch += self.start_next_row(visits + b)
            while batch:
                if batch == 1 and visits[0].sweep >= 0:
                    self.sample_alone(visits, sums, &watch)
                elif batch == BATCH:
                    self.sample_stretch(visits, sums, &watch)
                self.sample_batch(visits, batch, sums, width, &watch)
                tick(&watch, batch * (32 + width))
                for b in reversed(range(batch)):
                    if not self.move_on(visits + b):
                        batch -= 1
                        visits[b] = visits[batch]

    cdef bint start_next_row(self, Visit* visit) noexcept nogil:
        cdef Py_ssize_t i
        visit.start = visit.end = 0
        while visit.start == visit.end:
            if self.next_row == self.expected.shape[0]:
                return False
            visit.row = self.next_row
            visit.start, visit.end = self.starts[visit.row], self.starts[visit.row + 1]
            self.next_row += 1
        visit.token, visit.sweep, visit.stream = visit.start, -1, self.seeds[visit.row]
        visit.prior = self.priors.of(visit.row)
        for i in range(self.width):
            visit.counts[i], visit.factor[i], visit.shares[i] = 0, 1, visit.prior[i]
        return True

    cdef inline bint move_on(self, Visit* visit) noexcept nogil:
        """Go to the next token, sweep or row; return whether there is one."""
        visit.token += 1
        if visit.token < visit.end:
            if <size_t>(visit.token - visit.start) % TOKENS_PER_FLUSH == 0:
                self.flush(visit)
            return True
        if visit.sweep >= self.n_burn_in:
            self.flush(visit)
        visit.token = visit.start
        visit.sweep += 1
        return visit.sweep < self.n_sweeps or self.start_next_row(visit)

    cdef void flush(self, Visit* visit) noexcept nogil:
        cdef double* expected = &self.expected[visit.row, 0]
        cdef float* partial = visit.partial
        cdef Py_ssize_t k
        for k in range(self.n_topics):
            expected[k] += partial[k]
            partial[k] = 0

    cdef int couple(self, Visit* visit, Watch* watch) except -1 nogil:
        cdef Py_ssize_t k
        self.coupling.fill(visit.row, visit.counts, visit.factor, watch)
        for k in range(self.n_topics):
            self.change(visit, k, 0)
        return 0

    cdef inline int sample_batch(
        self, Visit* visits, Py_ssize_t batch, float* sums, Py_ssize_t width, Watch* watch
    ) except -1 nogil:
        """Take a token of each visit. With no `watch`, none of them couples."""
        cdef:
            const float* phi[BATCH]
            float targets[BATCH]
            Py_ssize_t drawn[BATCH]
            Py_ssize_t b, topic
        for b in range(batch):  # remove
            phi[b] = &self.word_topic[self.words[visits[b].token], 0]
            if visits[b].sweep >= 0:
                self.change(visits + b, self.topics[visits[b].token], -1)
            if watch and self.coupling is not None and visits[b].token == visits[b].start:
                self.couple(visits + b, watch)
        for b in range(batch):  # weigh
            weigh_product(sums + b * LANES, visits[b].shares, phi[b], width)
        for b in range(batch):  # draw
            targets[b] = total_weight(sums + b * LANES) * next_uniform(&visits[b].stream)
            if visits[b].sweep >= self.n_burn_in:
                add_product(
                    visits[b].partial, visits[b].shares, phi[b],
                    reciprocal(total_weight(sums + b * LANES)), width,
                )
        pick(sums, batch, <size_t>width // LANES, NULL, targets, drawn)
        for b in range(batch):  # add
            topic = min(drawn[b], self.n_topics - 1)
            self.topics[visits[b].token] = <uint16_t>topic
            self.change(visits + b, topic, 1)
        return 0

    cdef inline Py_ssize_t plain_steps(self, const Visit* visit) noexcept nogil:
        """Return how many tokens come before the next that couples, flushes or ends a sweep."""
        cdef size_t done = visit.token - visit.start
        cdef Py_ssize_t until_flush = TOKENS_PER_FLUSH - done % TOKENS_PER_FLUSH
        if done == 0 and self.coupling is not None:
            return 0
        return min(visit.end - visit.token, until_flush) - 1

    cdef int sample_stretch(self, Visit* visits, float* sums, Watch* watch) except -1 nogil:
        """Take full batches, for as long as all their steps are plain."""
        cdef Py_ssize_t b, n_steps = TOKENS_PER_FLUSH
        for b in range(BATCH):
            n_steps = min(n_steps, self.plain_steps(visits + b))
        for _ in range(n_steps):
            # A constant width spares few topics their loops, which cost as much as their work.
            if UNROLLED and self.width == LANES:
                self.sample_batch(visits, BATCH, sums, LANES, NULL)
            elif UNROLLED and self.width == 2 * LANES:
                self.sample_batch(visits, BATCH, sums, 2 * LANES, NULL)
            elif UNROLLED and self.width == 3 * LANES:
                self.sample_batch(visits, BATCH, sums, 3 * LANES, NULL)
            else:
                self.sample_batch(visits, BATCH, sums, self.width, NULL)
            for b in range(BATCH):
                visits[b].token += 1
        return tick(watch, n_steps * BATCH * (32 + self.width))

    cdef int sample_alone(self, Visit* place, float* sums, Watch* watch) except -1 nogil:
        """Take a lone document's plain steps, and draw what batches of one would.

        No other document fills the wait for a draw. But most tokens keep their topic, and
        behind a branch the processor bets on that, and starts on the next token meanwhile.
        """
        cdef:
            Visit visit = place[0]
            Py_ssize_t last = visit.token + self.plain_steps(place)
            Py_ssize_t token, old, new, width = self.width
            const float* phi
            float total, target
            lanes before
        for token in range(visit.token, last):
            phi, old = &self.word_topic[self.words[token], 0], self.topics[token]
            before = load(visit.shares + (old & -LANES))
            set_lane(visit.shares, old, share(&visit, old, visit.counts[old] - 1))
            weigh_product(sums, visit.shares, phi, width)
            total = total_weight(sums)
            target = total * next_uniform(&visit.stream)
            if visit.sweep >= self.n_burn_in:
                add_product(visit.partial, visit.shares, phi, reciprocal(total), width)
            if falls_on(sums, target, old):
                store(visit.shares + (old & -LANES), before)
            else:
                pick(sums, 1, <size_t>width // LANES, NULL, &target, &new)
                new = min(new, self.n_topics - 1)
                self.topics[token] = <uint16_t>new
                visit.counts[old] -= 1
                visit.counts[new] += 1
                set_lane(visit.shares, new, share(&visit, new, visit.counts[new]))
        place.token, place.stream = last, visit.stream
        return tick(watch, (last - visit.token) * (32 + width))

    cdef inline void change(self, Visit* visit, Py_ssize_t topic, int32_t step) noexcept nogil:
        visit.counts[topic] += step
        visit.shares[topic] = share(visit, topic, visit.counts[topic])


cdef inline float share(const Visit* visit, Py_ssize_t topic, int32_t count) noexcept nogil:
    return (<float>count + visit.prior[topic]) * visit.factor[topic]


cdef inline bint falls_on(const float* sums, float target, Py_ssize_t k) noexcept nogil:
    """Tell, without a search, that `pick` would give k."""
    cdef Py_ssize_t lane = k & (LANES - 1)
    cdef const float* own = sums + (k - lane) * BATCH + lane
    cdef float rest = target - sums[lane - GROUP]
    return (
        <int>(count_at_most(sums - 2 * GROUP, target) == lane)
        & (<int>(k < LANES) | <int>(own[-GROUP] <= rest))
        & <int>(rest < own[0])
    )


cdef inline void set_lane(float* values, Py_ssize_t k, float value) noexcept nogil:
    """Do `values[k] = value` eight wide: a wide load must wait long after a narrow store."""
    cdef float* group = values + (k & -LANES)
    cdef Py_ssize_t shift = LANES - (k & (LANES - 1))
    store(group, add(
        mul(load(group), load(ALL_BUT_ONE + shift)), mul(splat(value), load(ONLY_ONE + shift))
    ))


cdef inline void add_product(
    float* result, const float* left, const float* right, float scale, Py_ssize_t width
) noexcept nogil:
    cdef Py_ssize_t k
    for k in range(0, width, 8):
        store(result + k, add(
            load(result + k), mul(mul(load(left + k), load(right + k)), splat(scale))
        ))
