# Draw indices in proportion to their weights, a batch at a time and without a scan.
#
# Weights come in groups of eight, and each of the eight lanes keeps its own running
# sum. One comparison finds the lane and a binary search the group within it. In NumPy:
#
#     by_lane = weights.reshape(-1, 8).T.ravel()
#     lane, group = divmod(np.searchsorted(by_lane.cumsum(), target, "right"), n_groups)
#     index = 8 * group + lane
#
# A single draw is a chain of steps that each wait for the last. Every sampler therefore
# takes each step for a whole batch of tokens before the next.

cdef extern from "lanes.h" nogil:
    ctypedef struct lanes:
        pass
    lanes splat(float x)
    lanes load(const float* p)
    lanes load_counts(const int32_t* p)
    lanes load_narrow_counts(const uint16_t* p)
    lanes gather(const float* table, const uint32_t* at)  # table[at[:8] % 2**16]
    lanes add(lanes a, lanes b)
    lanes subtract(lanes a, lanes b)
    lanes mul(lanes a, lanes b)
    lanes divide(lanes a, lanes b)
    lanes maximum(lanes a, lanes b)
    lanes if_at_most(lanes a, lanes b, lanes x)  # where(a <= b, x, 0)
    lanes largest(lanes a)  # [a.max()] * 8
    lanes prefix_sums(lanes a)
    lanes shift_up(lanes a)  # [0, *a[:7]]
    void transpose(const float* p, lanes* columns)  # columns[:8] = p[:64].reshape(8, 8).T
    void store(float* p, lanes a)
    void add_to_doubles(double* p, lanes a)  # p[:8] += a
    int count_at_most(const float* p, float x)  # (p[:8] <= x).sum()
    # entries[:8] -= 2**16 * (entries[:8] % 2**16 == topic); return entries[:8] // 2**16
    lanes take_out(uint32_t* entries, uint16_t topic)
    void prefetch(const void* address)
    bint UNROLLED  # whether this build has loops of their own for few topics

cdef enum:
    LANES = 8  # spelt 8 as the step of a range, where Cython needs a literal
    BATCH = 8
    GROUP = BATCH * LANES  # from one group of a draw's sums to its next
    SUMS_HEADER = 2 * GROUP

# A batch's running sums are interleaved: draw b has `sums + b * LANES`, and its weight k
# is at `[k * BATCH]` for k a multiple of 8. One group further back lie the lower edges of
# its lanes, and two groups back their upper edges.


cdef inline void close_sums(float* sums, lanes lane_totals) noexcept nogil:
    """Record where each lane of one draw starts and ends."""
    cdef lanes ends = prefix_sums(lane_totals)
    store(sums - GROUP, shift_up(ends))
    store(sums - 2 * GROUP, ends)


cdef inline float total_weight(const float* sums) noexcept nogil:
    return (sums - 2 * GROUP)[LANES - 1]


cdef inline float weight_of(const float* sums, size_t index) noexcept nogil:
    """Return one weight of a draw, as the sums have rounded it."""
    sums += index // LANES * GROUP + index % LANES
    return sums[0] - (sums[-GROUP] if index >= LANES else <float>0)


cdef inline void weigh_product(
    float* sums, const float* left, const float* right, Py_ssize_t width
) noexcept nogil:
    """Sum up the weights `left * right` for one draw."""
    cdef lanes running = splat(0)
    cdef Py_ssize_t k
    for k in range(0, width, 8):
        running = add(running, mul(load(left + k), load(right + k)))
        store(sums + k * BATCH, running)
    close_sums(sums, running)


cdef inline void pick(
    const float* sums,  # IN
    Py_ssize_t batch,
    Py_ssize_t n_groups,  # of the longest draw
    const Py_ssize_t* own_groups,  # IN: of each draw, or NULL if all are as long
    float* targets,  # IN, spoilt: each in [0, its total weight)
    Py_ssize_t* drawn,  # OUT
) noexcept nogil:
    """Find the index that each target falls on.

    About once in 2**24 draws rounding gives an index among the padding, so the caller
    must cap it.
    """
    cdef Py_ssize_t b, lane
    cdef const float* edges
    for b in range(batch):
        edges = sums + b * LANES - GROUP
        lane = count_at_most(edges - GROUP, targets[b]) & (LANES - 1)
        targets[b] -= edges[lane]
        drawn[b] = b * LANES + lane
    search_lanes(sums, batch, n_groups, own_groups, targets, drawn)


cdef inline void next_bits_of_batch(uint64_t* stream, int32_t* bits) noexcept nogil:
    """Give each draw of a batch 24 random bits."""
    cdef uint64_t both
    cdef Py_ssize_t b
    for b in range(0, BATCH, 2):
        both = next_bits(stream)
        bits[b], bits[b + 1] = <int32_t>(both >> 40), <int32_t>(<uint32_t>both >> 8)


cdef inline void pick_together(
    const float* sums,  # IN: of a full batch of equally long draws, not closed
    Py_ssize_t n_groups,
    const int32_t* bits,  # IN
    float* totals,  # OUT: each draw's total weight
    Py_ssize_t* drawn,  # OUT: to be capped, as for `pick`
) noexcept nogil:
    """Draw a whole batch. To find the lanes, each draw takes one element of a vector."""
    cdef lanes sizes[LANES]
    cdef lanes ends[LANES]
    cdef float targets[BATCH]
    cdef float found[BATCH]
    cdef lanes target, passed = splat(0), n_passed = splat(0)
    cdef Py_ssize_t lane, b
    transpose(sums + (n_groups - 1) * GROUP, sizes)
    ends[0] = sizes[0]
    for lane in range(1, LANES):
        ends[lane] = add(ends[lane - 1], sizes[lane])
    target = mul(ends[LANES - 1], mul(load_counts(bits), splat(1.0 / (1 << 24))))
    for lane in range(LANES - 1):
        passed = add(passed, if_at_most(ends[lane], target, sizes[lane]))
        n_passed = add(n_passed, if_at_most(ends[lane], target, splat(1)))
    store(totals, ends[LANES - 1])
    store(targets, subtract(target, passed))
    store(found, n_passed)
    for b in range(BATCH):
        drawn[b] = b * LANES + <Py_ssize_t>found[b]
    search_lanes(sums, BATCH, n_groups, NULL, targets, drawn)


cdef inline void search_lanes(
    const float* sums, Py_ssize_t batch, Py_ssize_t n_groups, const Py_ssize_t* own_groups,
    const float* targets,  # IN: counted from the start of each draw's lane
    Py_ssize_t* drawn,  # IN: the place of the lane's first sum; OUT: the index
) noexcept nogil:
    cdef Py_ssize_t left[BATCH]
    cdef Py_ssize_t b, half, step
    if own_groups:
        for b in range(batch):
            left[b] = own_groups[b]
    while n_groups > 1:
        half = n_groups >> 1
        n_groups -= half
        for b in range(batch):
            if own_groups:
                half = left[b] >> 1
                left[b] -= half
            step = half * GROUP
            drawn[b] += step & -<Py_ssize_t>(sums[drawn[b] + step - GROUP] <= targets[b])
    for b in range(batch):
        drawn[b] = <size_t>drawn[b] // GROUP * LANES + (drawn[b] & (LANES - 1))


cdef aligned_zeros(Py_ssize_t size, dtype):
    """Allocate on cache lines of its own: no split loads, no false sharing."""
    cdef Py_ssize_t n_bytes = size * np.dtype(dtype).itemsize
    raw = np.zeros(n_bytes + 192, dtype=np.uint8)
    start = -raw.ctypes.data % 64
    return raw[start:start + n_bytes].view(dtype)
