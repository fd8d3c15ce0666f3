/* Eight floats at a time: AVX2 where the module is built for it; else two vectors of four, which
 * GCC and Clang turn into NEON or SSE2; else plain C.
 *
 * All versions do the same IEEE operations in the same order, with no fused
 * multiply-add, so they give the same bits and hence the same chain. */
#ifndef SKTOPIC_LANES_H
#define SKTOPIC_LANES_H

#include <stdint.h>

#define LANES 8

/* On x86-64 the build without AVX2 is only a fallback, and not worth the time to specialise. */
#if defined(SKTOPIC_AVX2) || !(defined(__x86_64__) || defined(_M_X64))
#define UNROLLED 1
#else
#define UNROLLED 0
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
LANE_OP lanes subtract(lanes a, lanes b) { return _mm256_sub_ps(a, b); }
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

LANE_OP lanes load_narrow_counts(const uint16_t *p) {
    return _mm256_cvtepi32_ps(_mm256_cvtepu16_epi32(_mm_loadu_si128((const __m128i *)p)));
}

LANE_OP lanes if_at_most(lanes a, lanes b, lanes x) {
    return _mm256_and_ps(_mm256_cmp_ps(a, b, _CMP_LE_OQ), x);
}

LANE_OP void add_to_doubles(double *p, lanes a) {
    __m256d low = _mm256_cvtps_pd(_mm256_castps256_ps128(a));
    __m256d high = _mm256_cvtps_pd(_mm256_extractf128_ps(a, 1));
    _mm256_storeu_pd(p, _mm256_add_pd(_mm256_loadu_pd(p), low));
    _mm256_storeu_pd(p + 4, _mm256_add_pd(_mm256_loadu_pd(p + 4), high));
}

LANE_OP void transpose_half(const float *p, lanes *columns) {
#define ROWS(i) _mm256_insertf128_ps( \
    _mm256_castps128_ps256(_mm_loadu_ps(p + 8 * i)), _mm_loadu_ps(p + 8 * (i + 4)), 1)
    lanes a = _mm256_unpacklo_ps(ROWS(0), ROWS(1)), b = _mm256_unpacklo_ps(ROWS(2), ROWS(3));
    lanes c = _mm256_unpackhi_ps(ROWS(0), ROWS(1)), d = _mm256_unpackhi_ps(ROWS(2), ROWS(3));
#undef ROWS
    columns[0] = _mm256_shuffle_ps(a, b, 0x44), columns[1] = _mm256_shuffle_ps(a, b, 0xee);
    columns[2] = _mm256_shuffle_ps(c, d, 0x44), columns[3] = _mm256_shuffle_ps(c, d, 0xee);
}

LANE_OP void transpose(const float *p, lanes *columns) {
    transpose_half(p, columns);
    transpose_half(p + 4, columns + 4);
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

#elif defined(__GNUC__) && !defined(SKTOPIC_PLAIN_C)
#include <string.h>
#if defined(__ARM_NEON)
#include <arm_neon.h>
#elif defined(__SSE2__)
#include <emmintrin.h>
#endif

typedef float floats __attribute__((vector_size(16)));
typedef int32_t ints __attribute__((vector_size(16)));
typedef uint32_t bits __attribute__((vector_size(16)));
typedef struct { floats low, high; } lanes;

/* Four of the eight elements of a and b. */
#ifdef __clang__
#define SHUFFLE(a, b, ...) __builtin_shufflevector(a, b, __VA_ARGS__)
#else
#define SHUFFLE(a, b, ...) __builtin_shuffle(a, b, (ints){__VA_ARGS__})
#endif

LANE_OP floats four(float x) { return (floats){x, x, x, x}; }
LANE_OP ints load_four(const void *p) { ints r; memcpy(&r, p, sizeof r); return r; }
LANE_OP floats four_at(const float *p) { return (floats)load_four(p); }
LANE_OP floats to_floats(ints a) { return __builtin_convertvector(a, floats); }

LANE_OP floats larger(floats a, floats b) {
    ints is_a = a > b;
    return (floats)((is_a & (ints)a) | (~is_a & (ints)b));
}

LANE_OP lanes splat(float x) { return (lanes){four(x), four(x)}; }
LANE_OP lanes load(const float *p) { return (lanes){four_at(p), four_at(p + 4)}; }
LANE_OP void store(float *p, lanes a) { memcpy(p, &a.low, 16), memcpy(p + 4, &a.high, 16); }
LANE_OP lanes add(lanes a, lanes b) { return (lanes){a.low + b.low, a.high + b.high}; }
LANE_OP lanes subtract(lanes a, lanes b) { return (lanes){a.low - b.low, a.high - b.high}; }
LANE_OP lanes mul(lanes a, lanes b) { return (lanes){a.low * b.low, a.high * b.high}; }
LANE_OP lanes divide(lanes a, lanes b) { return (lanes){a.low / b.low, a.high / b.high}; }

LANE_OP lanes maximum(lanes a, lanes b) {
    return (lanes){larger(a.low, b.low), larger(a.high, b.high)};
}

LANE_OP lanes largest(lanes a) {
    floats peak = larger(a.low, a.high);
    peak = larger(peak, SHUFFLE(peak, peak, 1, 0, 3, 2));
    peak = larger(peak, SHUFFLE(peak, peak, 2, 3, 0, 1));
    return (lanes){peak, peak};
}

LANE_OP lanes load_counts(const int32_t *p) {
    return (lanes){to_floats(load_four(p)), to_floats(load_four(p + 4))};
}

LANE_OP lanes load_narrow_counts(const uint16_t *p) {
    ints low, high;
#if defined(__ARM_NEON)
    uint16x8_t all = vld1q_u16(p);
    low = (ints)vmovl_u16(vget_low_u16(all)), high = (ints)vmovl_u16(vget_high_u16(all));
#elif defined(__SSE2__)
    __m128i all = (__m128i)load_four(p), zeros = _mm_setzero_si128();
    low = (ints)_mm_unpacklo_epi16(all, zeros), high = (ints)_mm_unpackhi_epi16(all, zeros);
#else
    low = (ints){p[0], p[1], p[2], p[3]}, high = (ints){p[4], p[5], p[6], p[7]};
#endif
    return (lanes){to_floats(low), to_floats(high)};
}

LANE_OP lanes if_at_most(lanes a, lanes b, lanes x) {
    return (lanes){(floats)((a.low <= b.low) & (ints)x.low),
                   (floats)((a.high <= b.high) & (ints)x.high)};
}

LANE_OP void add_to_doubles(double *p, lanes a) {
    typedef double doubles __attribute__((vector_size(32), aligned(8), may_alias));
    *(doubles *)p += __builtin_convertvector(a.low, doubles);
    *(doubles *)(p + 4) += __builtin_convertvector(a.high, doubles);
}

/* Four columns of four rows. */
#define TRANSPOSE_FOUR(p, columns, half) do { \
    floats r0 = four_at(p), r1 = four_at(p + 8), r2 = four_at(p + 16), r3 = four_at(p + 24); \
    floats a = SHUFFLE(r0, r1, 0, 4, 1, 5), b = SHUFFLE(r2, r3, 0, 4, 1, 5); \
    floats c = SHUFFLE(r0, r1, 2, 6, 3, 7), d = SHUFFLE(r2, r3, 2, 6, 3, 7); \
    (columns)[0].half = SHUFFLE(a, b, 0, 1, 4, 5), (columns)[1].half = SHUFFLE(a, b, 2, 3, 6, 7); \
    (columns)[2].half = SHUFFLE(c, d, 0, 1, 4, 5), (columns)[3].half = SHUFFLE(c, d, 2, 3, 6, 7); \
} while (0)

LANE_OP void transpose(const float *p, lanes *columns) {
    TRANSPOSE_FOUR(p, columns, low);
    TRANSPOSE_FOUR(p + 4, columns + 4, low);
    TRANSPOSE_FOUR(p + 32, columns, high);
    TRANSPOSE_FOUR(p + 36, columns + 4, high);
}

LANE_OP lanes gather(const float *table, const uint32_t *at) {
#define AT(i) table[(uint16_t)at[i]]
    return (lanes){{AT(0), AT(1), AT(2), AT(3)}, {AT(4), AT(5), AT(6), AT(7)}};
#undef AT
}

LANE_OP floats four_prefix_sums(floats a) {
    a += SHUFFLE(four(0), a, 0, 4, 2, 6);
    return a + SHUFFLE(four(0), a, 0, 1, 5, 5);
}

LANE_OP lanes prefix_sums(lanes a) {
    floats low = four_prefix_sums(a.low);
    return (lanes){low, four_prefix_sums(a.high) + four(low[3])};
}

LANE_OP lanes shift_up(lanes a) {
    return (lanes){SHUFFLE(four(0), a.low, 3, 4, 5, 6), SHUFFLE(a.low, a.high, 3, 4, 5, 6)};
}

LANE_OP int count_at_most(const float *p, float x) {
    lanes a = load(p);
    ints hits = (a.low <= four(x)) + (a.high <= four(x)); /* true is -1 */
    hits += SHUFFLE(hits, hits, 2, 3, 0, 1);
    return -(hits + SHUFFLE(hits, hits, 1, 0, 3, 2))[0];
}

LANE_OP floats take_out_of_four(uint32_t *entries, uint16_t topic) {
    bits all = (bits)load_four(entries);
    all += (bits)((all & 0xffff) == (uint32_t)topic) << 16;
    memcpy(entries, &all, sizeof all);
    return to_floats((ints)(all >> 16));
}

LANE_OP lanes take_out(uint32_t *entries, uint16_t topic) {
    return (lanes){take_out_of_four(entries, topic), take_out_of_four(entries + 4, topic)};
}

#else

typedef struct { float v[LANES]; } lanes;

#define EACH_LANE for (int i = 0; i < LANES; i++)

LANE_OP lanes splat(float x) { lanes r; EACH_LANE r.v[i] = x; return r; }
LANE_OP lanes load(const float *p) { lanes r; EACH_LANE r.v[i] = p[i]; return r; }
LANE_OP void store(float *p, lanes a) { EACH_LANE p[i] = a.v[i]; }
LANE_OP lanes add(lanes a, lanes b) { EACH_LANE a.v[i] += b.v[i]; return a; }
LANE_OP lanes subtract(lanes a, lanes b) { EACH_LANE a.v[i] -= b.v[i]; return a; }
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

LANE_OP lanes load_narrow_counts(const uint16_t *p) {
    lanes r;
    EACH_LANE r.v[i] = (float)p[i];
    return r;
}

LANE_OP lanes if_at_most(lanes a, lanes b, lanes x) {
    EACH_LANE x.v[i] = a.v[i] <= b.v[i] ? x.v[i] : 0;
    return x;
}

LANE_OP void add_to_doubles(double *p, lanes a) { EACH_LANE p[i] += a.v[i]; }

LANE_OP void transpose(const float *p, lanes *columns) {
    for (int column = 0; column < LANES; column++)
        EACH_LANE columns[column].v[i] = p[LANES * i + column];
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
