"""The sampling kernels, built with AVX2. Import only if `_cpu.has_avx2()`."""

include "all.pxi"
