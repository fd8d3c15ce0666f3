"""From sequences of word ids to the arrays of a CSR matrix."""

import numpy as np

from libc.stdint cimport int32_t, int64_t

from sktopic._utils.interrupt cimport Watch, tick

cdef enum:
    LONGEST_SHORT_ROW = 32  # up to here, calling NumPy takes longer than sorting


cdef inline void insertion_sort(int32_t* values, Py_ssize_t size) noexcept:
    cdef Py_ssize_t i, j
    cdef int32_t value
    for i in range(1, size):
        value, j = values[i], i
        while j and values[j - 1] > value:
            values[j] = values[j - 1]
            j -= 1
        values[j] = value


def count_rows(const int32_t[::1] ids, const int64_t[::1] ends, const int32_t[::1] columns):
    """Return data, sorted indices and indptr; row d counts `columns[ids[ends[d]:ends[d + 1]]]`.

    Negative ids and columns are left out.
    """
    data, indices = np.empty(ids.shape[0], np.int32), np.empty(ids.shape[0], np.int32)
    indptr = np.zeros(ends.shape[0], np.int64)
    cdef:
        int32_t[::1] repeats = data, found = indices
        int64_t[::1] starts = indptr
        Py_ssize_t row, i, start, stop, size = 0
        Watch watch = Watch(0, <void*>None)
    for row in range(ends.shape[0] - 1):
        start = stop = size
        for i in range(ends[row], ends[row + 1]):
            if ids[i] >= 0 and columns[ids[i]] >= 0:
                found[stop] = columns[ids[i]]
                stop += 1
        if stop - start > LONGEST_SHORT_ROW:
            indices[start:stop].sort()
        elif stop > start:
            insertion_sort(&found[start], stop - start)
        for i in range(start, stop):
            if size > start and found[i] == found[size - 1]:
                repeats[size - 1] += 1
            else:
                found[size], repeats[size] = found[i], 1
                size += 1
        starts[row + 1] = size
        tick(&watch, 1000 + 20 * (ends[row + 1] - ends[row]))
    index_type = np.int32 if size < 2**31 else np.int64
    return data[:size].copy(), indices[:size].astype(index_type), indptr.astype(index_type)
