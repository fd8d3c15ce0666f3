"""Laying tokens out and counting them: everything around the sweep that loops over tokens."""

import numpy as np

cimport cython
from libc.stdint cimport int32_t, int64_t, uint16_t, uint32_t, uint64_t

from sktopic._utils.interrupt cimport Watch, tick
from sktopic._utils.random cimport next_bits, substream

cdef enum:
    TOKEN_WORK = 16  # a token's worth of scattered memory access, for `tick`
    SMALL = 64  # counts below this are tallied in a histogram

ctypedef fused count_t:  # only for cdef functions, which need no code to choose at run time
    uint16_t
    int32_t


def deal(const int64_t[::1] sizes, Py_ssize_t n_blocks):
    """Give each item in turn to the lightest block, and return the items' blocks."""
    cdef int32_t[::1] blocks = np.empty(sizes.shape[0], dtype=np.int32)
    cdef int64_t[::1] loads = np.zeros(n_blocks, dtype=np.int64)
    cdef Watch watch = Watch(0, <void*>None)
    cdef Py_ssize_t i, block, lightest
    for i in range(sizes.shape[0]):
        lightest = 0
        for block in range(1, n_blocks):
            if loads[block] < loads[lightest]:
                lightest = block
        blocks[i] = <int32_t>lightest
        loads[lightest] += sizes[i]
        tick(&watch, n_blocks)
    return np.asarray(blocks)


def place_tokens(
    Py_ssize_t first_doc,
    const int64_t[::1] indptr,  # IN
    const int32_t[::1] columns,  # IN
    const int32_t[::1] repeats,  # IN
    const int32_t[::1] word_of_column,  # IN
    int64_t[::1] cursors,  # IN and OUT: each word's next free place
    int32_t[::1] docs,  # OUT
    int32_t[::1] words,  # OUT
):
    """Write out the tokens of some rows of a CSR matrix, grouped by word.

    Returns a hash of the entries, additive over rows and blind to their order.
    """
    cdef Watch watch = Watch(0, <void*>None)
    cdef Py_ssize_t row, entry
    cdef int64_t place
    cdef int32_t word
    cdef uint64_t digest = 0
    with nogil:
        for row in range(indptr.shape[0] - 1):
            for entry in range(indptr[row], indptr[row + 1]):
                word = word_of_column[columns[entry]]
                digest += substream(first_doc + row, columns[entry]) * repeats[entry]
                for place in range(cursors[word], cursors[word] + repeats[entry]):
                    docs[place] = <int32_t>(first_doc + row)
                    words[place] = word
                    tick(&watch, TOKEN_WORK)
                cursors[word] += repeats[entry]
    return digest


def sort_tokens(int32_t[::1] keys, int32_t[::1] values, int32_t low, int32_t high):
    """Sort both arrays in place, stably, by keys that lie in [low, high)."""
    cdef int64_t[::1] cursors = np.zeros(high - low + 1, dtype=np.int64)
    cdef const int32_t[::1] old_values = np.array(values)
    cdef Watch watch = Watch(0, <void*>None)
    cdef Py_ssize_t i, key
    with nogil:
        for i in range(keys.shape[0]):
            cursors[keys[i] - low + 1] += 1
            tick(&watch, TOKEN_WORK)
        for key in range(high - low):
            cursors[key + 1] += cursors[key]
        for i in range(keys.shape[0]):
            values[cursors[keys[i] - low]] = old_values[i]
            cursors[keys[i] - low] += 1
            tick(&watch, TOKEN_WORK)
        i = 0
        for key in range(high - low):
            while i < cursors[key]:
                keys[i] = <int32_t>(low + key)
                i += 1
                tick(&watch, 1)


def random_topics(uint16_t[::1] topics, uint64_t n_topics, uint64_t seed):
    """Fill `topics` with uniform draws."""
    cdef Watch watch = Watch(0, <void*>None)
    cdef Py_ssize_t i
    with nogil:
        for i in range(topics.shape[0]):
            topics[i] = <uint16_t>((next_bits(&seed) >> 32) * n_topics >> 32)
            tick(&watch, 2)


def group_topics(
    const int32_t[::1] rows, const uint16_t[::1] topics, int64_t[::1] cursors,
    uint16_t[::1] grouped, cancelled=None,
):
    """Copy each token's topic to its row's next place in `grouped`."""
    cdef Watch watch = Watch(0, <void*>cancelled)
    cdef Py_ssize_t i
    with nogil:
        for i in range(rows.shape[0]):
            grouped[cursors[rows[i]]] = topics[i]
            cursors[rows[i]] += 1
            tick(&watch, TOKEN_WORK)


def ungroup_topics(
    const int32_t[::1] rows, uint16_t[::1] topics, int64_t[::1] cursors,
    const uint16_t[::1] grouped,
):
    """Undo `group_topics`."""
    cdef Watch watch = Watch(0, <void*>None)
    cdef Py_ssize_t i
    with nogil:
        for i in range(rows.shape[0]):
            topics[i] = grouped[cursors[rows[i]]]
            cursors[rows[i]] += 1
            tick(&watch, TOKEN_WORK)


def take_rows(double[:, ::1] matrix, const int32_t[::1] order):
    """Do `matrix[:] = matrix[order]` for a permutation, one cycle at a time."""
    cdef unsigned char[::1] done = np.zeros(order.shape[0], dtype=np.uint8)
    cdef Watch watch = Watch(0, <void*>None)
    cdef Py_ssize_t first, row, source, k
    with nogil:
        for first in range(order.shape[0]):
            row = first
            while not done[row]:
                done[row], source = True, order[row]
                if source != first:
                    for k in range(matrix.shape[1]):
                        matrix[row, k], matrix[source, k] = matrix[source, k], matrix[row, k]
                row = source
                tick(&watch, TOKEN_WORK + matrix.shape[1])


def count_dense(const int32_t[::1] rows, const uint16_t[::1] topics, counts):
    """Do `np.add.at(counts, (rows, topics), 1)`."""
    if counts.itemsize == 2:
        count_into[uint16_t](rows, topics, counts)
    else:
        count_into[int32_t](rows, topics, counts)


cdef count_into(const int32_t[::1] rows, const uint16_t[::1] topics, count_t[:, ::1] counts):
    cdef Watch watch = Watch(0, <void*>None)
    cdef Py_ssize_t i
    with nogil:
        for i in range(rows.shape[0]):
            counts[rows[i], topics[i]] += 1
            tick(&watch, TOKEN_WORK)


def count_sparse(
    const uint16_t[::1] grouped,  # IN: the tokens' topics, row after row
    const int64_t[::1] row_sizes,  # IN
    const int64_t[::1] starts,  # IN
    int32_t[::1] lengths,  # OUT
    uint16_t[::1] topics,  # OUT
    int32_t[::1] counts,  # OUT
    Py_ssize_t n_topics,
    cancelled,
):
    """List each row's topics with their counts, in order of first appearance."""
    cdef int32_t[::1] spread = np.zeros(n_topics, dtype=np.int32)
    cdef Watch watch = Watch(0, <void*>cancelled)
    cdef Py_ssize_t row, slot, end, token = 0
    cdef uint16_t topic
    with nogil:
        for row in range(row_sizes.shape[0]):
            end = starts[row]
            for _ in range(row_sizes[row]):
                topic = grouped[token]
                token += 1
                topics[end] = topic  # the list has a slot to spare
                end += spread[topic] == 0
                spread[topic] += 1
                tick(&watch, 4)
            lengths[row] = <int32_t>(end - starts[row])
            for slot in range(starts[row], end):
                counts[slot] = spread[topics[slot]]
                spread[topics[slot]] = 0


def pack_lists(
    const int64_t[::1] starts,  # IN, as are the next three: a `SparseCounts`
    const int32_t[::1] lengths,
    const uint16_t[::1] topics,
    const int32_t[::1] counts,
    const int64_t[::1] packed_starts,  # IN
    const int32_t[::1] packed_lengths,  # IN: negative for a full list
    uint32_t[::1] entries,  # OUT
    uint32_t n_topics,
    cancelled,
):
    """Write lists out as `PackedCounts` holds them."""
    cdef Watch watch = Watch(0, <void*>cancelled)
    cdef Py_ssize_t row, slot, start
    with nogil:
        for row in range(lengths.shape[0]):
            start = packed_starts[row]
            for slot in range(start, packed_starts[row + 1]):
                entries[slot] = 0 if packed_lengths[row] < 0 else n_topics
            for slot in range(starts[row], starts[row] + lengths[row]):
                if packed_lengths[row] < 0:
                    entries[start + topics[slot]] = counts[slot]
                else:
                    entries[start] = <uint32_t>counts[slot] << 16 | topics[slot]
                    start += 1
            tick(&watch, 1 + packed_starts[row + 1] - packed_starts[row])


@cython.final
cdef class Tally:
    """How many rows hold each count of each topic: all that likelihood and priors need."""

    cdef int64_t[:, ::1] small
    cdef int32_t[::1] large_topics, large_counts
    cdef Py_ssize_t n_large

    def __init__(self, Py_ssize_t n_topics, int64_t n_tokens):
        self.small = np.zeros((SMALL, n_topics), dtype=np.int64)
        self.large_topics = np.empty(n_tokens // SMALL, dtype=np.int32)
        self.large_counts = np.empty(n_tokens // SMALL, dtype=np.int32)

    cdef inline void add(self, Py_ssize_t topic, int32_t count) noexcept nogil:
        if count < SMALL:
            self.small[count, topic] += 1
        else:
            self.large_topics[self.n_large] = <int32_t>topic
            self.large_counts[self.n_large] = count
            self.n_large += 1

    def add_dense(self, counts, cancelled):
        if counts.itemsize == 2:
            tally_dense[uint16_t](self, counts, cancelled)
        else:
            tally_dense[int32_t](self, counts, cancelled)

    def add_sparse(
        self, const int64_t[::1] starts, const int32_t[::1] lengths,
        const uint16_t[::1] topics, const int32_t[::1] counts, cancelled,
    ):
        cdef Watch watch = Watch(0, <void*>cancelled)
        cdef Py_ssize_t row, slot
        with nogil:
            for row in range(lengths.shape[0]):
                for slot in range(starts[row], starts[row] + lengths[row]):
                    self.add(topics[slot], counts[slot])
                tick(&watch, 1 + lengths[row])

    def result(self):
        """Return the topics, the positive counts, and the number of rows with each pair."""
        small = np.asarray(self.small)[1:]
        counts, topics = np.nonzero(small)
        return (
            np.concatenate([topics, np.asarray(self.large_topics)[:self.n_large]]),
            np.concatenate([counts + 1, np.asarray(self.large_counts)[:self.n_large]]),
            np.concatenate([small[counts, topics], np.ones(self.n_large, dtype=np.int64)]),
        )


cdef tally_dense(Tally tally, count_t[:, ::1] counts, cancelled):
    """List a row's topics first, since a branch on each count could not be predicted."""
    cdef uint16_t[::1] listed = np.empty(counts.shape[1] + 1, dtype=np.uint16)
    cdef Watch watch = Watch(0, <void*>cancelled)
    cdef Py_ssize_t row, i, topic, n_listed, n_topics = tally.small.shape[1]
    with nogil:
        for row in range(counts.shape[0]):
            n_listed = 0
            for topic in range(n_topics):
                listed[n_listed] = <uint16_t>topic
                n_listed += counts[row, topic] != 0
            for i in range(n_listed):
                tally.add(listed[i], counts[row, listed[i]])
            tick(&watch, n_topics)
