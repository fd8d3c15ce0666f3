/* Eight floats at a time: AVX2 where the module is built for it, plain C elsewhere.
 *
 * Both versions do the same IEEE operations in the same order, with no fused
 * multiply-add, so they give the same bits and hence the same chain. */
#ifndef SKTOPIC_LANES_H
#define SKTOPIC_LANES_H

#include <stdint.h>

#define LANES 8

/* The kernels are specialised by inlining them with constant arguments. */
#if defined(__GNUC__)
#undef CYTHON_INLINE
#define CYTHON_INLINE inline __attribute__((always_inline))
#endif

#if defined(__GNUC__)
#define LANE_OP static inline __attribute__((always_inline))
#define prefetch(address) __builtin_prefetch(address)
#else
#define LANE_OP static __forceinline
#define prefetch(address) ((void)(address))
#endif

#ifdef SKTOPIC_AVX2
#include <immintrin.h>

typedef __m256 lanes;

LANE_OP lanes splat(float x) { return _mm256_set1_ps(x); }
LANE_OP lanes load(const float *p) { return _mm256_loadu_ps(p); }
LANE_OP void store(float *p, lanes a) { _mm256_storeu_ps(p, a); }
LANE_OP lanes add(lanes a, lanes b) { return _mm256_add_ps(a, b); }
LANE_OP lanes mul(lanes a, lanes b) { return _mm256_mul_ps(a, b); }
LANE_OP lanes divide(lanes a, lanes b) { return _mm256_div_ps(a, b); }
LANE_OP lanes maximum(lanes a, lanes b) { return _mm256_max_ps(a, b); }

LANE_OP lanes largest(lanes a) {
    a = maximum(a, _mm256_permute_ps(a, 0xb1));
    a = maximum(a, _mm256_permute_ps(a, 0x4e));
    return maximum(a, _mm256_permute2f128_ps(a, a, 0x01));
}

LANE_OP lanes load_counts(const int32_t *p) {
    return _mm256_cvtepi32_ps(_mm256_loadu_si256((const __m256i *)p));
}

LANE_OP lanes gather(const float *table, const uint32_t *at) {
    /* Quicker than the gather instruction, which some processors run very slowly. */
#define PAIR(i) \
    _mm256_blend_ps(splat(table[(uint16_t)at[i]]), splat(table[(uint16_t)at[i + 1]]), 0xaa)
    return _mm256_blend_ps(_mm256_blend_ps(PAIR(0), PAIR(2), 0xcc),
                           _mm256_blend_ps(PAIR(4), PAIR(6), 0xcc), 0xf0);
#undef PAIR
}

LANE_OP lanes prefix_sums(lanes a) {
    a = add(a, _mm256_castsi256_ps(_mm256_slli_epi64(_mm256_castps_si256(a), 32)));
    a = add(a, _mm256_shuffle_ps(_mm256_setzero_ps(), a, 0x55));
    __m256 ends = _mm256_permute_ps(a, 0xff);
    return add(a, _mm256_permute2f128_ps(ends, ends, 0x08));
}

LANE_OP lanes shift_up(lanes a) {
    a = _mm256_permutevar8x32_ps(a, _mm256_setr_epi32(0, 0, 1, 2, 3, 4, 5, 6));
    return _mm256_blend_ps(a, _mm256_setzero_ps(), 1);
}

LANE_OP int count_at_most(const float *p, float x) {
    return _mm_popcnt_u32(_mm256_movemask_ps(_mm256_cmp_ps(load(p), splat(x), _CMP_LE_OQ)));
}

/* A whole store: a load that follows a narrower one has to wait for it. */
LANE_OP lanes take_out(uint32_t *entries, uint16_t topic) {
    __m256i all = _mm256_loadu_si256((const __m256i *)entries);
    __m256i hits = _mm256_cmpeq_epi16(all, _mm256_set1_epi16((short)topic));
    all = _mm256_add_epi32(all, _mm256_slli_epi32(hits, 16));
    _mm256_storeu_si256((__m256i *)entries, all);
    return _mm256_cvtepi32_ps(_mm256_srli_epi32(all, 16));
}

#else

typedef struct { float v[LANES]; } lanes;

#define EACH_LANE for (int i = 0; i < LANES; i++)

LANE_OP lanes splat(float x) { lanes r; EACH_LANE r.v[i] = x; return r; }
LANE_OP lanes load(const float *p) { lanes r; EACH_LANE r.v[i] = p[i]; return r; }
LANE_OP void store(float *p, lanes a) { EACH_LANE p[i] = a.v[i]; }
LANE_OP lanes add(lanes a, lanes b) { EACH_LANE a.v[i] += b.v[i]; return a; }
LANE_OP lanes mul(lanes a, lanes b) { EACH_LANE a.v[i] *= b.v[i]; return a; }
LANE_OP lanes divide(lanes a, lanes b) { EACH_LANE a.v[i] /= b.v[i]; return a; }

LANE_OP lanes largest(lanes a) {
    float peak = a.v[0];
    EACH_LANE peak = a.v[i] > peak ? a.v[i] : peak;
    return splat(peak);
}

LANE_OP lanes maximum(lanes a, lanes b) {
    EACH_LANE a.v[i] = a.v[i] > b.v[i] ? a.v[i] : b.v[i];
    return a;
}

LANE_OP lanes load_counts(const int32_t *p) {
    lanes r;
    EACH_LANE r.v[i] = (float)p[i];
    return r;
}

LANE_OP lanes gather(const float *table, const uint32_t *at) {
    lanes r;
    EACH_LANE r.v[i] = table[(uint16_t)at[i]];
    return r;
}

LANE_OP lanes prefix_sums(lanes a) {
    for (int half = 1; half < LANES; half *= 2)
        EACH_LANE if (i & half) a.v[i] += a.v[(i & -half) - 1];
    return a;
}

LANE_OP lanes shift_up(lanes a) {
    lanes r;
    EACH_LANE r.v[i] = i ? a.v[i - 1] : 0;
    return r;
}

LANE_OP int count_at_most(const float *p, float x) {
    int n = 0;
    EACH_LANE n += p[i] <= x;
    return n;
}

LANE_OP lanes take_out(uint32_t *entries, uint16_t topic) {
    lanes r;
    EACH_LANE entries[i] -= (uint32_t)((entries[i] & 0xffff) == topic) << 16;
    EACH_LANE r.v[i] = (float)(int32_t)(entries[i] >> 16);
    return r;
}

#endif
#endif
