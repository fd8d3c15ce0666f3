"""The E-step: each document's posterior of η, and the counts that each topic is expected to have.

Rows of 32-bit floats are padded with zeros to a multiple of four.
"""

import numpy as np

cimport cython
from libc.math cimport exp, fabs, log, sqrt
from libc.stdint cimport int32_t, int64_t
from libc.string cimport memcpy, memset

from sktopic._utils.interrupt cimport Watch, tick


cdef extern from "quads.h" nogil:
    ctypedef struct quad:
        pass
    quad splat(float x)
    quad load(const float* p)
    void store(float* p, quad a)
    quad add_product(quad sum, quad a, quad b)
    float total(quad a)

cdef enum:
    BATCH = 64  # words whose rows stay in the fastest cache
    STEPS_PER_HESSIAN = 3
    MOST_HALVINGS = 8

cdef double LONGEST_STEP = 3  # in any coordinate of η
cdef double LEAST_SHARE = 1e-12  # keeps the products of 32-bit floats from vanishing
cdef double LEAST_PIVOT = 0.25  # of the prior's: a flatter posterior is near a saddle

cdef struct Row:
    const int32_t* columns
    const int32_t* counts
    Py_ssize_t size
    const float* table  # has a row for each column
    Py_ssize_t width


cdef void _mix(
    const Row* row, Py_ssize_t start, Py_ssize_t n, const float* own, float* out
) noexcept nogil:
    """Give the probability θ·φ of each entry in a batch."""
    cdef Py_ssize_t u, j
    cdef const float* other
    cdef quad products
    for u in range(n):
        other, products = row.table + row.columns[start + u] * row.width, splat(0)
        for j in range(0, row.width, 4):
            products = add_product(products, load(own + j), load(other + j))
        out[u] = total(products) + <float>1e-30


cdef double _share_out(
    const Row* row, const float* own, double* out, bint with_logs
) noexcept nogil:
    """Divide a row's tokens among the topics, and return their log-likelihood if asked."""
    cdef float[BATCH] weights
    cdef const float* others[BATCH]
    cdef float[4] sums
    cdef Py_ssize_t batch, start, n, u, j, i
    cdef double logs = 0, product = 1
    cdef double[5] powers = [1, 0, 0, 0, 0]
    cdef quad even, odd
    memset(out, 0, row.width * sizeof(double))
    for batch in range((row.size + BATCH - 1) // BATCH):
        start = batch * BATCH
        n = min(<Py_ssize_t>BATCH, row.size - start)
        _mix(row, start, n, own, weights)
        if with_logs:
            for u in range(n):
                # Many words share one logarithm, with no branch on a small count.
                i, powers[1] = row.counts[start + u], weights[u]
                powers[2] = powers[1] * powers[1]
                powers[3], powers[4] = powers[2] * powers[1], powers[2] * powers[2]
                if <size_t>i > 4:
                    logs += i * log(weights[u])
                    continue
                product *= powers[i]
                if product < 1e-180:
                    logs, product = logs + log(product), 1
        for u in range(n):
            weights[u] = row.counts[start + u] / weights[u]
            others[u] = row.table + row.columns[start + u] * row.width
        if n % 2:
            weights[n], others[n] = 0, row.table
        for j in range(0, row.width, 4):
            even = odd = splat(0)
            for u in range(0, n, 2):
                even = add_product(even, splat(weights[u]), load(others[u] + j))
                odd = add_product(odd, splat(weights[u + 1]), load(others[u + 1] + j))
            store(sums, add_product(even, odd, splat(1)))
            for i in range(4):
                out[j + i] += <double>sums[i] * own[j + i]
    return logs + log(product)


def expect(
    const int64_t[::1] indptr,
    const int32_t[::1] columns,
    const int32_t[::1] counts,
    const float[:, ::1] own,
    const float[:, ::1] table,
    double[:, ::1] out,
    cancelled,
):
    """Divide each row's tokens among the topics, in proportion to ``own[row] * table[column]``.

    Rows are documents, with θ as `own` and φ as `table`, or words, with the two exchanged.
    """
    cdef Watch watch = Watch(0, <void*>cancelled)
    cdef Row row
    cdef Py_ssize_t i
    with nogil:
        for i in range(own.shape[0]):
            row = _row(indptr, columns, counts, table, i)
            _share_out(&row, &own[i, 0], &out[i, 0], False)
            tick(&watch, (row.size + 1) * row.width)


cdef inline Row _row(
    const int64_t[::1] indptr,
    const int32_t[::1] columns,
    const int32_t[::1] counts,
    const float[:, ::1] table,
    Py_ssize_t i,
) noexcept nogil:
    cdef Row row = Row(NULL, NULL, indptr[i + 1] - indptr[i], &table[0, 0], table.shape[1])
    if row.size:
        row.columns, row.counts = &columns[indptr[i]], &counts[indptr[i]]
    return row


cdef inline void _add_scaled(double* to, const double* x, double by, Py_ssize_t n) noexcept nogil:
    cdef Py_ssize_t i
    for i in range(n):
        to[i] += by * x[i]


cdef inline void _combine(
    double* out, const double* rows, const double* by, Py_ssize_t stride, int n_rows, int n
) noexcept nogil:
    """Set `out` to the sum of some rows, weighted by a column, for at least `n` places."""
    cdef int block, i
    cdef const double* row
    cdef double a, b, c, d, x
    for block in range((n + 3) >> 2):
        a = b = c = d = 0
        for i in range(n_rows):
            row, x = rows + i * stride + 4 * block, by[i * stride]
            a, b, c, d = a + x * row[0], b + x * row[1], c + x * row[2], d + x * row[3]
        out[4 * block], out[4 * block + 1], out[4 * block + 2], out[4 * block + 3] = a, b, c, d


@cython.final
@cython.auto_pickle(False)
cdef class Laplace:
    """Finds the modes of documents' posteriors under one prior covariance, for one thread.

    η has a coordinate for each topic, and sums to zero. `precision` must have the vector of ones
    as an eigenvector, with the eigenvalue 1.
    """

    cdef Py_ssize_t k
    cdef Row row
    cdef Watch watch
    cdef object cancelled
    cdef double length
    cdef const double* mean
    cdef const float[:, ::1] phi
    cdef const double[:, ::1] precision
    cdef double[::1] floors, theta, expected, step, before, offset, sums
    cdef readonly double[::1] gradient  # at the last point that was tried
    cdef double[:, ::1] factor, inverse
    cdef float[::1] shares
    cdef float[:, ::1] batch, products

    def __init__(self, const float[:, ::1] phi, const double[:, ::1] precision, cancelled):
        k, width = precision.shape[0], phi.shape[1]
        if precision.shape[1] != k or width != k + (4 - k % 4) % 4:
            raise ValueError("The topics and their covariance differ in size.")
        self.k, self.phi, self.precision = k, phi, precision
        self.cancelled, self.watch = cancelled, Watch(0, <void*>cancelled)
        self.floors = LEAST_PIVOT * np.linalg.cholesky(precision).diagonal() ** 2
        self.theta, self.expected, self.gradient = np.zeros((3, width))
        self.step, self.before, self.offset, self.sums = np.zeros((4, width))
        self.factor, self.inverse = np.zeros((2, k, k + 3))  # with room for `_combine`
        self.shares = np.zeros(width, np.float32)
        self.batch = np.zeros((BATCH, width), np.float32)
        self.products = np.zeros((width, width), np.float32)

    def fit(
        self,
        const int64_t[::1] indptr,
        const int32_t[::1] columns,
        const int32_t[::1] counts,
        const double[:, ::1] means,
        double[:, ::1] eta,
        int most_hessians,
        double tolerance,
        double safe,
        double[:, ::1] covariances=None,
    ):
        """Move each row of `eta` towards its mode, by Newton's method.

        Add the posterior covariances to the lower triangle of `covariances`; the sum is right but
        for a constant in all its cells. Return the documents' log evidence, less the prior's
        normaliser.
        """
        cdef Py_ssize_t d, u
        cdef double evidence = 0
        if not means.shape[1] == eta.shape[1] == self.k:
            raise ValueError("The topics and their prior differ in size.")
        with nogil:
            for d in range(eta.shape[0]):
                self.row = _row(indptr, columns, counts, self.phi, d)
                self.mean, self.length = &means[d, 0], 0
                for u in range(self.row.size):
                    self.length += self.row.counts[u]
                evidence -= self._minimise(&eta[d, 0], most_hessians, tolerance, safe)
                if covariances is not None:
                    evidence -= 0.5 * self._add_inverse(&covariances[0, 0])
        return evidence

    cdef double _minimise(
        self, double* eta, int most_hessians, double tolerance, double safe
    ) except? -1 nogil:
        cdef double loss = self._evaluate(eta), trial, size, slope, longest
        cdef Py_ssize_t i, k = self.k
        cdef int _round, _step, _halving
        for _round in range(most_hessians):
            self._factorise()
            for _step in range(STEPS_PER_HESSIAN):
                slope = self._solve()
                if not slope > tolerance:
                    return loss
                longest = 0
                for i in range(k):
                    longest = max(longest, fabs(self.step[i]))
                if longest < safe:  # so near the mode that the loss is as good as quadratic
                    _add_scaled(eta, &self.step[0], -1, k)
                    return loss - slope / 2
                size = min(1.0, LONGEST_STEP / longest)
                memcpy(&self.before[0], eta, k * sizeof(double))
                for _halving in range(MOST_HALVINGS):
                    for i in range(k):
                        eta[i] = self.before[i] - size * self.step[i]
                    trial = self._evaluate(eta)
                    # The last term allows for the rounding of 32-bit floats.
                    if trial <= loss - 0.1 * size * slope + 1e-7 * self.length:
                        break
                    size *= 0.4
                else:
                    memcpy(eta, &self.before[0], k * sizeof(double))
                    return loss
                loss = trial
        return loss

    cdef double _evaluate(self, const double* eta) except? -1 nogil:
        """Return minus the log posterior, and keep θ, the expected counts and the gradient."""
        cdef Py_ssize_t i, k = self.k
        cdef double peak = eta[0], mass = 0, loss
        cdef double* gradient = &self.gradient[0]
        for i in range(k):
            peak = max(peak, eta[i])
        for i in range(k):
            self.theta[i] = exp(eta[i] - peak)
            mass += self.theta[i]
        memset(gradient, 0, k * sizeof(double))
        for i in range(k):
            self.theta[i] /= mass
            self.shares[i] = <float>max(self.theta[i], LEAST_SHARE)
            self.offset[i] = eta[i] - self.mean[i]
            _add_scaled(gradient, &self.precision[i, 0], self.offset[i], k)
        loss = -_share_out(&self.row, &self.shares[0], &self.expected[0], True)
        mass = 0  # the document's length but for rounding, which must not tilt the gradient
        for i in range(k):
            mass += self.expected[i]
        for i in range(k):
            loss += 0.5 * self.offset[i] * gradient[i]
            gradient[i] += mass * self.theta[i] - self.expected[i]
        tick(&self.watch, (self.row.size + k) * k)
        return loss

    cdef int _multiply_out(self) except -1 nogil:
        """Fill the upper triangle of `products` with Σ c r rᵀ, for the words' topic shares r."""
        cdef const Row* row = &self.row
        cdef Py_ssize_t batch, start, n, u, i, j, width = row.width
        cdef float[BATCH] weights
        cdef float* rows = &self.batch[0, 0]
        cdef float* shares = &self.shares[0]
        cdef float* at
        cdef const float* r
        cdef quad a, b, c, d, x
        memset(&self.products[0, 0], 0, width * width * sizeof(float))
        for batch in range((row.size + BATCH - 1) // BATCH):
            start = batch * BATCH
            n = min(<Py_ssize_t>BATCH, row.size - start)
            _mix(row, start, n, shares, weights)
            for u in range(n):
                r = row.table + row.columns[start + u] * width
                x = splat(<float>sqrt(row.counts[start + u]) / weights[u])
                for j in range(0, width, 4):
                    a = add_product(splat(0), load(shares + j), load(r + j))
                    # The first term keeps products from the slow, subnormal numbers.
                    store(rows + u * width + j, add_product(splat(1e-15), a, x))
            for i in range(0, width, 4):
                for j in range(i, width, 4):
                    at = &self.products[i, j]
                    a, b = load(at), load(at + width)
                    c, d = load(at + 2 * width), load(at + 3 * width)
                    for u in range(n):
                        r = rows + u * width
                        x = load(r + j)
                        a, b = add_product(a, x, splat(r[i])), add_product(b, x, splat(r[i + 1]))
                        c = add_product(c, x, splat(r[i + 2]))
                        d = add_product(d, x, splat(r[i + 3]))
                    store(at, a)
                    store(at + width, b)
                    store(at + 2 * width, c)
                    store(at + 3 * width, d)
            tick(&self.watch, n * width * width // 4)
        return 0

    cdef int _factorise(self) except -1 nogil:
        """Factorise the Hessian, with as much of its concave part as leaves it clearly convex."""
        cdef int attempt
        self._multiply_out()
        for attempt in range(4):
            tick(&self.watch, self.k * self.k * self.k // 2)
            if self._cholesky(1 - attempt * attempt / 9.0, attempt == 3):
                break
        return 0

    cdef bint _cholesky(self, double concave, bint is_last) noexcept nogil:
        """Set `factor` to the upper triangular U for which UᵀU is the Hessian, if there is one."""
        cdef Py_ssize_t i, j, k = self.k
        cdef double* u
        cdef double* sums = &self.sums[0]
        cdef const double* prior = &self.precision[0, 0]
        cdef const float* products = &self.products[0, 0]
        cdef const double* theta = &self.theta[0]
        cdef double pivot, own
        # The words say nothing of η's sum. Curvature there does no harm, and outweighs rounding.
        cdef double flat = self.length / (k * k)
        for i in range(k):
            u, own = &self.factor[i, 0], self.length * theta[i]
            _combine(sums, &self.factor[0, i], &self.factor[0, i], k + 3, i, k - i)
            for j in range(i, k):
                u[j] = prior[i * k + j] + flat - own * theta[j] - sums[j - i]
                u[j] += concave * products[i * self.row.width + j]
            u[i] += own - concave * self.expected[i]
            if not u[i] > self.floors[i]:
                if not is_last:
                    return False
                u[i] = self.floors[i]
            pivot = 1 / sqrt(u[i])
            for j in range(i, k):
                u[j] *= pivot
        return True

    cdef double _solve(self) noexcept nogil:
        """Set `step` to H⁻¹ times the gradient, and return its product with the gradient."""
        cdef Py_ssize_t i, j, k = self.k
        cdef double* step = &self.step[0]
        cdef double slope = 0, rest
        memcpy(step, &self.gradient[0], k * sizeof(double))
        for i in range(k):
            step[i] /= self.factor[i, i]
            slope += step[i] * step[i]
            _add_scaled(step + i + 1, &self.factor[i, i] + 1, -step[i], k - i - 1)
        for i in range(k - 1, -1, -1):
            rest = step[i]
            for j in range(k - 1, i, -1):
                rest -= self.factor[i, j] * step[j]
            step[i] = rest / self.factor[i, i]
        return slope

    cdef double _add_inverse(self, double* out) noexcept nogil:
        """Add H⁻¹ to the lower triangle of `out`, and return log |H|."""
        cdef Py_ssize_t i, j, k = self.k
        cdef double* sums = &self.sums[0]
        cdef double* row
        cdef double scale, log_determinant = -log(1 + self.length / k)
        for i in range(k):
            row, scale = &self.inverse[i, 0], 1 / self.factor[i, i]  # a row of (Uᵀ)⁻¹
            _combine(sums, &self.inverse[0, 0], &self.factor[0, i], k + 3, i, i)
            for j in range(i):
                row[j] = -scale * sums[j]
            row[i] = scale
            log_determinant -= 2 * log(scale)
        for i in range(k):
            _combine(sums, &self.inverse[i, 0], &self.inverse[i, i], k + 3, k - i, i + 1)
            _add_scaled(out + i * k, sums, 1, i + 1)
        return log_determinant
