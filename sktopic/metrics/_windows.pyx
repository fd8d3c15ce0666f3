"""Exact counts of the sliding windows that hold a word, or two."""

import numpy as np

from cpython.dict cimport PyDict_GetItemWithError
from cpython.exc cimport PyErr_CheckSignals
from cpython.object cimport PyObject
from libc.stdint cimport int32_t, int64_t

from sktopic._utils.interrupt cimport Watch, tick

cdef enum:
    UNWANTED = -1


def encode(list documents, dict ids, bint learn):
    """Return the id of every token, and where each document starts.

    A token that is not in `ids` is added to it if `learn`, and otherwise gets -1.
    """
    documents = [item if type(item) is list else list(item) for item in documents]
    starts = np.zeros(len(documents) + 1, dtype=np.int64)
    np.cumsum([len(document) for document in documents], out=starts[1:])
    cdef int32_t[::1] tokens = np.empty(starts[len(documents)], dtype=np.int32)
    cdef Py_ssize_t i = 0
    cdef PyObject* known
    for document in documents:
        PyErr_CheckSignals()
        for token in <list>document:
            if not isinstance(token, str):
                raise ValueError(
                    f"Every token must be a string, but {token!r} is of type "
                    f"{type(token).__name__}. Pass lists of words."
                )
            if i == tokens.shape[0]:
                raise RuntimeError("The documents changed while they were being read.")
            known = PyDict_GetItemWithError(ids, token)
            if known != NULL:
                tokens[i] = <object>known
            elif learn:
                tokens[i] = len(ids)
                ids[token] = tokens[i]
            else:
                tokens[i] = UNWANTED
            i += 1
    return np.asarray(tokens)[:i], starts


def invert(const int32_t[::1] tokens, const int64_t[::1] doc_starts, Py_ssize_t n_words):
    """Return where each word's occurrences start, and the occurrences, in order.

    An occurrence is `document << 32 | position in the document`.
    """
    cdef int64_t[::1] cursors = np.zeros(n_words + 1, dtype=np.int64)
    cdef Watch watch = Watch(0, <void*>None)
    cdef int64_t doc, i
    with nogil:
        for i in range(tokens.shape[0]):
            cursors[tokens[i] + 1] += tokens[i] != UNWANTED
    word_starts = np.cumsum(cursors)
    cursors = word_starts.copy()
    cdef int64_t[::1] occurrences = np.empty(word_starts[n_words], dtype=np.int64)
    with nogil:
        for doc in range(doc_starts.shape[0] - 1):
            for i in range(doc_starts[doc], doc_starts[doc + 1]):
                if tokens[i] != UNWANTED:
                    occurrences[cursors[tokens[i]]] = doc << 32 | (i - doc_starts[doc])
                    cursors[tokens[i]] += 1
            tick(&watch, 8 * (doc_starts[doc + 1] - doc_starts[doc]))
    return word_starts, np.asarray(occurrences)


def find_runs(
    const int64_t[::1] starts,  # IN: where each term's occurrences start
    const int64_t[::1] occurrences,  # IN
    const int64_t[::1] first_windows,  # IN: the number of each document's first window
    int64_t window_size,
):
    """Return where each term's runs start, and the runs [first, end) of windows that hold it."""
    cdef int64_t[::1] run_starts = np.zeros(starts.shape[0], dtype=np.int64)
    cdef int64_t[:, ::1] runs = np.empty((occurrences.shape[0], 2), dtype=np.int64)
    cdef int64_t term, i, doc, position, first, end, n = 0
    with nogil:
        for term in range(starts.shape[0] - 1):
            for i in range(starts[term], starts[term + 1]):
                doc, position = occurrences[i] >> 32, occurrences[i] & 0xffffffffLL
                first = first_windows[doc] + max(0, position - window_size + 1)
                end = min(first_windows[doc] + position + 1, first_windows[doc + 1])
                if n == run_starts[term] or runs[n - 1, 1] < first:
                    runs[n, 0] = first
                    n += 1
                runs[n - 1, 1] = end
            run_starts[term + 1] = n
    return np.asarray(run_starts), np.asarray(runs)[:n]


def count_shared(
    const int64_t[::1] run_starts,
    const int64_t[:, ::1] runs,
    const int64_t[::1] left,
    const int64_t[::1] right,
):
    """Return how many windows hold both `left[p]` and `right[p]`, for each pair p."""
    cdef int64_t[::1] shared = np.zeros(left.shape[0], dtype=np.int64)
    cdef Watch watch = Watch(0, <void*>None)
    cdef int64_t pair, i, j, i_end, j_end, total, end_i, end_j
    with nogil:
        for pair in range(left.shape[0]):
            i, i_end = run_starts[left[pair]], run_starts[left[pair] + 1]
            j, j_end = run_starts[right[pair]], run_starts[right[pair] + 1]
            tick(&watch, 4 * (1 + i_end - i + j_end - j))
            total = 0
            while i < i_end and j < j_end:
                end_i, end_j = runs[i, 1], runs[j, 1]
                total += max(0, min(end_i, end_j) - max(runs[i, 0], runs[j, 0]))
                i += end_i <= end_j
                j += end_j <= end_i
            shared[pair] = total
    return np.asarray(shared)
