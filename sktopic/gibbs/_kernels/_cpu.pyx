"""What this processor can run."""

cdef extern from *:
    """
    #if defined(_MSC_VER) && defined(_M_X64)
    #include <intrin.h>
    static int cpu_has_avx2(void) {
        int info[4];
        __cpuid(info, 1);
        /* The operating system must save the wide registers too. */
        if (!(info[2] >> 27 & 1) || !(info[2] >> 28 & 1) || (_xgetbv(0) & 6) != 6) return 0;
        __cpuidex(info, 7, 0);
        return info[1] >> 5 & 1;
    }
    #elif defined(__x86_64__)
    #define cpu_has_avx2() (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("popcnt"))
    #else
    #define cpu_has_avx2() 0
    #endif
    """
    bint cpu_has_avx2()


def has_avx2():
    """Return whether AVX2 instructions can run here."""
    return cpu_has_avx2()
