# Lets a loop that runs without the GIL notice Ctrl-C, in any thread.

from cpython.exc cimport PyErr_CheckSignals
from libc.stdint cimport int64_t

cdef enum:
    WORK_BETWEEN_CHECKS = 1 << 24  # simple operations: some tens of milliseconds

cdef struct Watch:
    int64_t work
    void* cancelled  # a threading.Event that the caller keeps alive, or None


cdef inline int _check(Watch* watch) except -1 with gil:
    watch.work = 0
    # Signals reach the main thread alone; the others hear through the event.
    PyErr_CheckSignals()
    if <object>watch.cancelled is not None and (<object>watch.cancelled).is_set():
        raise InterruptedError("another thread stopped")
    return 0


cdef inline int tick(Watch* watch, int64_t work) except -1 nogil:
    """Record work done, and now and then raise if the job is to stop."""
    watch.work += work
    if watch.work >= WORK_BETWEEN_CHECKS:
        _check(watch)
    return 0
