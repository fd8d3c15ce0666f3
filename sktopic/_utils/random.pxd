# SplitMix64 (Steele, Lea and Flood, 2014). A stream is named by a few integers,
# so no generator state has to be stored or shared between threads.

from libc.stdint cimport int32_t, uint64_t


cdef inline uint64_t next_bits(uint64_t* stream) noexcept nogil:
    stream[0] += 0x9e3779b97f4a7c15ULL
    cdef uint64_t x = stream[0]
    x = (x ^ (x >> 30)) * 0xbf58476d1ce4e5b9ULL
    x = (x ^ (x >> 27)) * 0x94d049bb133111ebULL
    return x ^ (x >> 31)


cdef inline uint64_t substream(uint64_t stream, uint64_t name) noexcept nogil:
    stream = next_bits(&stream) ^ name
    return next_bits(&stream)


cdef inline float next_uniform(uint64_t* stream) noexcept nogil:
    """Return one of the 2**24 evenly spaced floats in [0, 1)."""
    return <float><int32_t>(next_bits(stream) >> 40) * <float>(1.0 / 16777216.0)
