# What other models add to LDA's conditional (see `factors.py`).

cdef extern from "math.h" nogil:
    float expf(float x)
    float logf(float x)

cdef enum:
    EDGES_PER_FLUSH = 64  # before float32 sums would lose their small terms

# A factor runs from exp(LOG_PEAK + LOG_FLOOR) to exp(LOG_PEAK), so that with any priors the
# product of a document's and a word's neither overflows nor vanishes.
cdef float LOG_PEAK = 14, LOG_FLOOR = -41
FACTOR_RANGE = LOG_PEAK, LOG_FLOOR


@cython.final
cdef class Rows:
    """A vector over the topics for each document, or each word: `table[index[row]]`."""

    cdef const int32_t[::1] index
    cdef const float[:, ::1] table

    def __init__(self, index, table):
        self.index, self.table = index, table

    cdef inline const float* of(self, Py_ssize_t row) noexcept nogil:
        return &self.table[self.index[row], 0]


cdef class Term:
    """One kind of edge between documents, and what each shows of itself to its neighbours.

    `edges` is a CSR matrix of 1 and -1, from the documents being sampled to their neighbours.
    """

    cdef:
        const int64_t[::1] starts
        const int32_t[::1] neighbours
        const float[::1] signs
        float[:, ::1] shown
        Py_ssize_t n_topics, width
        Term next

    def __init__(self, edges, n_topics):
        self.starts = edges.indptr.astype(np.int64, copy=False)
        self.neighbours = edges.indices.astype(np.int32, copy=False)
        self.signs = edges.data.astype(np.float32, copy=False)
        self.n_topics, self.width = n_topics, (n_topics + LANES - 1) // LANES * LANES
        self.shown = aligned_zeros(edges.shape[1] * self.width, np.float32).reshape(-1, self.width)

    cdef void show(self, Py_ssize_t row, const float* counts, float length) noexcept nogil:
        """Record what the edges need of a neighbour's topic counts."""

    cdef void add_logs(
        self, Py_ssize_t row, const int32_t* counts, float length, double* logs
    ) noexcept nogil:
        """Add a document's log-factor, up to a constant; by default `edges @ shown`."""
        cdef const float* shown = &self.shown[0, 0]
        cdef const float* signs = &self.signs[0]
        cdef const int32_t* neighbours = &self.neighbours[0]
        cdef Py_ssize_t start = self.starts[row], end, edge, k, width = self.width
        cdef lanes running
        while start < self.starts[row + 1]:
            end = min(start + EDGES_PER_FLUSH, self.starts[row + 1])
            for k in range(0, width, 8):
                running = splat(0)
                for edge in range(start, end):
                    running = add(
                        running, mul(splat(signs[edge]), load(shown + neighbours[edge] * width + k))
                    )
                accumulate(logs + k, running, 1)
            start = end


@cython.final
cdef class CountPotential(Term):
    """Equation 44: `edges @ log(maximum(floor, counts))`."""

    cdef float floor

    def __init__(self, edges, n_topics, floor):
        super().__init__(edges, n_topics)
        self.floor = floor

    cdef void show(self, Py_ssize_t row, const float* counts, float length) noexcept nogil:
        cdef Py_ssize_t k
        for k in range(self.n_topics):
            self.shown[row, k] = logf(counts[k] / self.floor) if counts[k] > self.floor else 0


@cython.final
cdef class SharePotential(Term):
    """Equation 46: `edges @ log(1 + shares)`."""

    cdef void show(self, Py_ssize_t row, const float* counts, float length) noexcept nogil:
        cdef Py_ssize_t k
        for k in range(self.n_topics):
            self.shown[row, k] = logf(1 + counts[k] / length) if counts[k] > 0 else 0


@cython.final
cdef class SigmoidLinks(Term):
    """Equation 21, raised to the power `weight`. An edge of -1 is an observed non-link.

    For one edge to a neighbour with these `shares`, the NumPy equivalent is::

        pulls = coefficients * shares / length
        logs += weight * log_expit(sign * (offset + pulls @ counts + pulls))

    Each edge also stands for some non-links that are not listed (see `NonLinkMoments`)::

        typical = mean_square / mean
        pulls = coefficients * typical / length
        before = strangers.offset + pulls * counts
        numbers = strangers.per_edge * mean / typical
        logs += weight * numbers * (log_expit(-before - pulls) - log_expit(-before))

    Unless these moments are given, they follow the neighbours as they change.
    """

    cdef:
        const float[::1] coefficients, offsets
        float[::1] steps  # what one token of each topic adds to `coefficients * shares`
        double[:, ::1] moments
        float per_edge, stranger_offset
        double weight, share_of_one

    def __init__(self, edges, n_topics, coefficients, offsets, weight, strangers):
        super().__init__(edges, n_topics)
        padding = 0, self.width - n_topics
        self.coefficients = np.pad(coefficients.astype(np.float32), padding)
        self.steps = np.zeros(self.width, dtype=np.float32)
        self.offsets = offsets.astype(np.float32)
        self.weight = weight
        self.per_edge, self.stranger_offset, moments = strangers
        self.moments = np.zeros((2, self.width))
        if moments is not None:
            self.moments = np.pad(moments, [(0, 0), padding])
        self.share_of_one = 1.0 / edges.shape[1] if moments is None else 0

    cdef void show(self, Py_ssize_t row, const float* counts, float length) noexcept nogil:
        cdef Py_ssize_t k
        cdef double old, new
        for k in range(self.n_topics):
            old = self.shown[row, k]
            self.shown[row, k] = counts[k] / length
            new = self.shown[row, k]
            self.moments[0, k] += self.share_of_one * (new - old)
            self.moments[1, k] += self.share_of_one * (new * new - old * old)

    cdef void add_logs(
        self, Py_ssize_t row, const int32_t* counts, float length, double* logs
    ) noexcept nogil:
        cdef Py_ssize_t start = self.starts[row], end = self.starts[row + 1], k
        cdef lanes step = splat(1 / length)
        for k in range(0, self.width, 8):
            store(&self.steps[k], mul(load(&self.coefficients[k]), step))
        self.add_strangers(counts, self.weight * self.per_edge * (end - start), logs)
        while start < end:
            self.add_edges(start, min(start + EDGES_PER_FLUSH, end), counts, logs)
            start += EDGES_PER_FLUSH

    cdef void add_edges(
        self, Py_ssize_t start, Py_ssize_t end, const int32_t* counts, double* logs
    ) noexcept nogil:
        cdef:
            const float* shown = &self.shown[0, 0]
            const float* steps = &self.steps[0]
            const int32_t* neighbours = &self.neighbours[start]
            Py_ssize_t i, k, width = self.width
            float logits[EDGES_PER_FLUSH]
            lanes running, pulls
        for i in range(end - start):
            running = splat(0)
            for k in range(0, width, 8):
                pulls = mul(load(steps + k), load(shown + neighbours[i] * width + k))
                running = add(running, mul(pulls, load_counts(counts + k)))
            logits[i] = self.offsets[start + i] + sum_of_lanes(running)
        for k in range(0, width, 8):
            running = splat(0)
            for i in range(end - start):
                pulls = mul(load(steps + k), load(shown + neighbours[i] * width + k))
                running = add(running, softplus(
                    mul(splat(-self.signs[start + i]), add(splat(logits[i]), pulls))
                ))
            accumulate(logs + k, running, -self.weight)

    cdef void add_strangers(self, const int32_t* counts, double n, double* logs) noexcept nogil:
        cdef float typical[LANES]
        cdef float numbers[LANES]
        cdef double mean, mean_square
        cdef Py_ssize_t k, lane
        cdef lanes pulls, before, change
        for k in range(0, self.width, 8):
            for lane in range(LANES):
                mean = max(self.moments[0, k + lane], 1e-12)  # rounding can leave less than 0
                mean_square = min(max(self.moments[1, k + lane], mean * mean), mean)
                typical[lane] = <float>mean_square / <float>mean
                numbers[lane] = <float>mean / typical[lane]
            pulls = mul(load(&self.steps[k]), load(typical))
            before = add(splat(self.stranger_offset), mul(pulls, load_counts(counts + k)))
            change = add(softplus(add(before, pulls)), mul(splat(-1), softplus(before)))
            accumulate(logs + k, mul(load(numbers), change), -n)


cdef inline void accumulate(double* logs, lanes values, double weight) noexcept nogil:
    cdef float stored[LANES]
    cdef Py_ssize_t lane
    store(stored, values)
    for lane in range(LANES):
        logs[lane] += weight * stored[lane]


@cython.final
cdef class Coupling:
    """The product of some terms, as a factor for each document. One thread may use it."""

    cdef:
        Term first
        const int64_t[::1] lengths
        double[::1] logs
        float[::1] counts

    def __init__(self, terms, lengths, neighbour_counts, neighbour_lengths):
        cdef Term term
        for term in terms:
            term.next, self.first = self.first, term
        self.lengths = lengths
        self.logs = np.zeros(self.first.width)
        self.counts = np.zeros(self.first.width, dtype=np.float32)
        cdef const float[:, ::1] table = np.ascontiguousarray(neighbour_counts, dtype=np.float32)
        cdef const int64_t[::1] totals = neighbour_lengths
        cdef Py_ssize_t row
        for term in terms:
            for row in range(table.shape[0]):
                term.show(row, &table[row, 0], <float>max(1, totals[row]))

    cdef void show(self, Py_ssize_t row, const int32_t* counts) noexcept nogil:
        """Let a document's neighbours see its new counts."""
        cdef Py_ssize_t k
        cdef void* term = <void*>self.first
        for k in range(self.first.n_topics):
            self.counts[k] = <float>counts[k]
        while term != <void*>None:
            (<Term>term).show(row, &self.counts[0], <float>self.lengths[row])
            term = <void*>(<Term>term).next

    cdef int fill(
        self, Py_ssize_t row, const int32_t* counts, float* factor, Watch* watch
    ) except -1 nogil:
        """Work out a document's factor, given its counts without the token being sampled."""
        cdef double* logs = &self.logs[0]
        cdef Py_ssize_t k, n_edges, n_topics = self.first.n_topics
        cdef void* term = <void*>self.first
        for k in range(self.first.width):
            logs[k] = 0
        while term != <void*>None:
            n_edges = (<Term>term).starts[row + 1] - (<Term>term).starts[row]
            if n_edges:
                (<Term>term).add_logs(row, counts, <float>self.lengths[row], logs)
                tick(watch, 8 * n_edges * n_topics)
            term = <void*>(<Term>term).next
        cdef double peak = logs[0]
        for k in range(n_topics):
            peak = max(peak, logs[k])
        for k in range(n_topics):
            factor[k] = expf(LOG_PEAK + max(LOG_FLOOR, <float>(logs[k] - peak)))
        return 0
