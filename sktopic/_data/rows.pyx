"""Loops over the rows of a CSR matrix. Their randomness depends on a row's own words alone."""

import numpy as np

from libc.stdint cimport int32_t, int64_t, uint64_t

from sktopic._utils.interrupt cimport Watch, tick
from sktopic._utils.random cimport next_bits, substream


def row_sums(const int64_t[::1] indptr, const int32_t[::1] repeats):
    """Return each row's number of tokens."""
    lengths = np.zeros(indptr.shape[0] - 1, dtype=np.int64)
    cdef int64_t[::1] sums = lengths
    cdef Py_ssize_t row, entry
    for row in range(sums.shape[0]):
        for entry in range(indptr[row], indptr[row + 1]):
            sums[row] += repeats[entry]
    return lengths


def is_canonical(const int64_t[::1] indptr, const int32_t[::1] columns, const int32_t[::1] repeats):
    """Tell whether each row's columns ascend, and no entry is zero."""
    cdef Py_ssize_t row, entry
    for row in range(indptr.shape[0] - 1):
        for entry in range(indptr[row], indptr[row + 1]):
            if not repeats[entry] or (entry > indptr[row] and columns[entry] <= columns[entry - 1]):
                return False
    return True


def row_seeds(
    const int64_t[::1] indptr, const int32_t[::1] columns, const int32_t[::1] repeats,
    uint64_t seed,
):
    """Return a seed for each row of a CSR matrix with sorted indices."""
    cdef uint64_t[::1] seeds = np.full(indptr.shape[0] - 1, seed, dtype=np.uint64)
    cdef Py_ssize_t row, entry
    with nogil:
        for row in range(seeds.shape[0]):
            for entry in range(indptr[row], indptr[row + 1]):
                seeds[row] = substream(seeds[row], <uint64_t>columns[entry] << 32 | repeats[entry])
    return np.asarray(seeds)


def random_half(const int64_t[::1] indptr, const int32_t[::1] repeats, const uint64_t[::1] seeds):
    """Choose half of each row's tokens, rounded down; return how many of each entry."""
    cdef int32_t[::1] chosen = np.zeros(repeats.shape[0], dtype=np.int32)
    cdef Watch watch = Watch(0, <void*>None)
    cdef Py_ssize_t row, entry
    cdef uint64_t stream, left, wanted
    with nogil:
        for row in range(seeds.shape[0]):
            stream, left = seeds[row], 0
            for entry in range(indptr[row], indptr[row + 1]):
                left += repeats[entry]
            wanted = left // 2
            for entry in range(indptr[row], indptr[row + 1]):
                for _ in range(repeats[entry]):
                    if (next_bits(&stream) >> 32) * left >> 32 < wanted:
                        chosen[entry] += 1
                        wanted -= 1
                    left -= 1
                    tick(&watch, 4)
    return np.asarray(chosen)
