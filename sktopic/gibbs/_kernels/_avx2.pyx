# cython: preliminary_late_includes_cy28=True
"""The sampling kernels, built with AVX2. Import only if `_cpu.has_avx2()`."""

include "all.pxi"
