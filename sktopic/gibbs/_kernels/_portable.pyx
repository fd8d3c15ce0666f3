# cython: preliminary_late_includes_cy28=True
"""The sampling kernels, for any processor."""

include "all.pxi"
