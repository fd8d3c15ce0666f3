/* The kernels are specialised by inlining them with constant arguments, so `cdef inline` must
 * always inline. Cython's own helpers, which follow the module's code, must not: that would
 * double the time to compile. */
#if defined(__GNUC__)
#pragma push_macro("CYTHON_INLINE")
#undef CYTHON_INLINE
#define CYTHON_INLINE inline __attribute__((always_inline))
#define stop_forced_inlining() _Pragma("pop_macro(\"CYTHON_INLINE\")")
#else
#define stop_forced_inlining()
#endif
