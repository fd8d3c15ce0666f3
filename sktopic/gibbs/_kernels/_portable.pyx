"""The sampling kernels, for any processor."""

include "all.pxi"
