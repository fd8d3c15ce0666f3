# The likelihood of each document's response, as a factor for each token (see `_responses.py`).

cdef enum:
    CLASSES_ON_STACK = 1024

MAX_CLASSES = CLASSES_ON_STACK


cdef class Response:
    """Holds nothing that changes, so any number of threads may use it."""

    cdef int64_t cost  # of one token, for `tick`

    cdef void fill(self, Py_ssize_t doc, const int32_t* counts, float* factor) noexcept nogil:
        """Work out a token's factor, given its document's counts without it."""


@cython.final
cdef class NormalResponse(Response):
    """A response of variance 1 whose mean is `coefficients @ counts * scales[doc]`.

    A scale is 1 / length, or 0 without a response. The NumPy equivalent is::

        factor = exp(-(targets[doc] - scales[doc] * (coefficients @ counts + coefficients))**2 / 2)
    """

    cdef const float[::1] coefficients, targets, scales

    def __init__(self, coefficients, targets, scales):
        self.coefficients = pad_with_last(coefficients)
        self.targets, self.scales = targets.astype(np.float32), scales.astype(np.float32)
        self.cost = coefficients.size

    cdef void fill(self, Py_ssize_t doc, const int32_t* counts, float* factor) noexcept nogil:
        cdef const float* coefficients = &self.coefficients[0]
        cdef Py_ssize_t k, width = self.coefficients.shape[0]
        cdef float mean = self.scales[doc] * dot(coefficients, counts, width)
        cdef lanes residual = splat(self.targets[doc] - mean), step
        for k in range(0, width, 8):
            step = mul(load(coefficients + k), splat(self.scales[doc]))
            store(factor + k, mul(step, add(residual, mul(step, splat(-0.5)))))
        exponentiate(factor, width)


@cython.final
cdef class SoftmaxResponse(Response):
    """A class, or -1 for none, whose logits are `counts @ coefficients / length`.

    The NumPy equivalent is::

        factor = softmax((counts @ coefficients + coefficients) / length, axis=1)[:, classes[doc]]

    What one token multiplies each class's odds by is tabulated for every length.
    """

    cdef:
        const float[:, ::1] coefficients  # classes x topics
        const float[:, :, ::1] gains  # lengths x classes x topics
        const int32_t[::1] classes, length_ids
        const float[::1] scales

    def __init__(self, coefficients, classes, lengths, length_ids):
        self.coefficients = pad_with_last(coefficients.T)
        self.classes, self.length_ids = classes.astype(np.int32), length_ids.astype(np.int32)
        self.scales = (1 / lengths).astype(np.float32)
        below_peak = pad_with_last(coefficients.T - coefficients.max(axis=1))
        self.gains = np.exp(np.maximum(np.multiply.outer(self.scales, below_peak), -16))
        self.cost = coefficients.size

    cdef void fill(self, Py_ssize_t doc, const int32_t* counts, float* factor) noexcept nogil:
        cdef:
            Py_ssize_t n_classes = self.gains.shape[1], width = self.gains.shape[2], c, k
            const float* gains = &self.gains[self.length_ids[doc], 0, 0]
            float odds[CLASSES_ON_STACK + LANES]
            lanes running
        if self.classes[doc] < 0:
            for k in range(0, width, 8):
                store(factor + k, splat(1))
            return
        self.weigh_classes(counts, self.scales[self.length_ids[doc]], odds)
        for k in range(0, width, 8):
            running = splat(0)
            for c in range(n_classes):
                running = add(running, mul(splat(odds[c]), load(gains + c * width + k)))
            store(factor + k, divide(load(gains + self.classes[doc] * width + k), running))

    cdef inline void weigh_classes(
        self, const int32_t* counts, float scale, float* odds
    ) noexcept nogil:
        cdef const float* coefficients = &self.coefficients[0, 0]
        cdef Py_ssize_t c, n_classes = self.gains.shape[1], width = self.gains.shape[2]
        odds[0] = 0  # for the compiler, which cannot know that there are classes
        for c in range(n_classes):
            odds[c] = scale * dot(coefficients + c * width, counts, width)
        store(odds + n_classes, splat(odds[0]))
        exponentiate(odds, n_classes)


cdef inline float dot(const float* weights, const int32_t* counts, Py_ssize_t width) noexcept nogil:
    cdef lanes running = splat(0)
    cdef Py_ssize_t k
    for k in range(0, width, 8):
        running = add(running, mul(load(weights + k), load_counts(counts + k)))
    return sum_of_lanes(running)


cdef pad_with_last(values):
    """Fill the last axis up to whole lanes in a way that changes no maximum."""
    padding = [(0, 0)] * (values.ndim - 1) + [(0, -np.size(values, -1) % LANES)]
    return np.ascontiguousarray(np.pad(values, padding, mode="edge"), dtype=np.float32)
