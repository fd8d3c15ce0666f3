# Elementary functions of eight floats at a time.

# Taylor's series of exp(x), and a Chebyshev fit of log(1 + x) / x on [0, 1]; highest power first.
cdef float[6] EXP_SERIES = [1.0 / 120, 1.0 / 24, 1.0 / 6, 0.5, 1, 1]
cdef float[8] LOG_SERIES = [
    -0.00837115, 0.04349390, -0.10685003, 0.17687477,
    -0.24474774, 0.33271928, -0.49997175, 0.99999978,
]


cdef inline lanes polynomial(const float* series, Py_ssize_t n, lanes x) noexcept nogil:
    cdef lanes result = splat(series[0])
    cdef Py_ssize_t i
    for i in range(1, n):
        result = add(mul(result, x), splat(series[i]))
    return result


cdef inline lanes decay(lanes x) noexcept nogil:
    """Return `exp(maximum(x, -16))` for x <= 0, to about 1e-6."""
    cdef lanes power = polynomial(EXP_SERIES, 6, mul(maximum(x, splat(-16)), splat(1.0 / 32)))
    for _ in range(5):
        power = mul(power, power)
    return power


cdef inline lanes softplus(lanes x) noexcept nogil:
    """Return `log(1 + exp(x))`, which is `-log_expit(-x)`, to about 1e-6."""
    cdef lanes positive = maximum(x, splat(0))
    cdef lanes power = decay(add(x, mul(splat(-2), positive)))
    return add(positive, mul(power, polynomial(LOG_SERIES, 8, power)))


cdef inline float sum_of_lanes(lanes x) noexcept nogil:
    cdef float sums[LANES]
    store(sums, prefix_sums(x))
    return sums[LANES - 1]


cdef inline void exponentiate(float* logs, Py_ssize_t width) noexcept nogil:
    """Replace logs by `decay(logs - logs.max())`."""
    cdef lanes peak = load(logs)
    cdef Py_ssize_t k
    for k in range(8, width, 8):
        peak = maximum(peak, load(logs + k))
    peak = mul(largest(peak), splat(-1))
    for k in range(0, width, 8):
        store(logs + k, decay(add(load(logs + k), peak)))
