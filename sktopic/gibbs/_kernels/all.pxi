# The kernels are written once and compiled twice, as `_portable` and `_avx2`.

import numpy as np

cimport cython
from libc.stdint cimport int32_t, int64_t, uint16_t, uint32_t, uint64_t
from libc.stdlib cimport llabs
from libc.string cimport memcpy

from sktopic._utils.interrupt cimport Watch, tick
from sktopic._utils.random cimport next_bits, next_uniform, substream

cdef extern from "inlining.h":  # with only a function here, Cython includes it late
    void stop_forced_inlining()

include "draw.pxi"
include "functions.pxi"
include "factors.pxi"
include "responses.pxi"
include "sweep.pxi"
include "dense.pxi"
include "sparse.pxi"
include "infer.pxi"

stop_forced_inlining()
