/* Four floats at a time. Both versions do the same IEEE operations in the same order. */
#ifndef SKTOPIC_QUADS_H
#define SKTOPIC_QUADS_H

#include <string.h>

#if defined(__GNUC__)
typedef float quad __attribute__((vector_size(16)));

static inline quad splat(float x) { return (quad){x, x, x, x}; }
static inline quad add_product(quad sum, quad a, quad b) { return sum + a * b; }
#else
typedef struct { float v[4]; } quad;

static inline quad splat(float x) { quad r = {{x, x, x, x}}; return r; }
static inline quad add_product(quad sum, quad a, quad b) {
    for (int i = 0; i < 4; i++) sum.v[i] += a.v[i] * b.v[i];
    return sum;
}
#endif

static inline quad load(const float *p) { quad r; memcpy(&r, p, sizeof r); return r; }
static inline void store(float *p, quad a) { memcpy(p, &a, sizeof a); }

static inline float total(quad a) {
    float v[4];
    store(v, a);
    return (v[0] + v[2]) + (v[1] + v[3]);
}

#endif
