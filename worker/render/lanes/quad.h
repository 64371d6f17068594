/* worker/render/lanes/quad.h: four floats that belong to one lane, such as a texel or a row of a record.
 *
 * Loading a quad for each lane and transposing them costs far less than a gather for each of its floats. */
#pragma once

#include "worker/render/lanes/lanes.h"

#ifdef __SSE2__
#include <emmintrin.h>
#endif

typedef float vquad __attribute__((vector_size(16), may_alias));

LANE_INLINE vquad quad_load(const void *from)
{
    vquad quad;
    memcpy(&quad, from, sizeof quad);
    return quad;
}

/* Reads three floats. */
LANE_INLINE vquad quad_of_triple(const void *from, float last)
{
    const float *triple = from;
    return (vquad){triple[0], triple[1], triple[2], last};
}

/* Keeps their bits. */
LANE_INLINE vquad quad_of_wholes(int32_t x, int32_t y, int32_t z, int32_t w)
{
    typedef int32_t wholes __attribute__((vector_size(16)));
    return (vquad)(wholes){x, y, z, w};
}

LANE_INLINE vquad quad_of_bytes(const uint8_t *bytes)
{
#ifdef __SSE2__
    __m128i zero = _mm_setzero_si128();
    return _mm_cvtepi32_ps(_mm_unpacklo_epi16(_mm_unpacklo_epi8(_mm_loadu_si32(bytes), zero), zero));
#else
    return (vquad){bytes[0], bytes[1], bytes[2], bytes[3]};
#endif
}

LANE_INLINE vquad quad_of_shorts(const uint16_t *shorts)
{
#ifdef __SSE2__
    return _mm_cvtepi32_ps(_mm_unpacklo_epi16(_mm_loadu_si64(shorts), _mm_setzero_si128()));
#else
    return (vquad){shorts[0], shorts[1], shorts[2], shorts[3]};
#endif
}

/* Quad n becomes lane n. */
struct quad_lanes {
    vfloat x, y, z, w;
};

/* Every fourth quad, side by side; and the indices of a shuffle that treats each four lanes alike. */
#if LANES == 16
LANE_INLINE vfloat quads_join(const vquad *quads)
{
    __m512 low = _mm512_insertf32x4(_mm512_castps128_ps512(quads[0]), quads[4], 1);
    return _mm512_insertf32x4(_mm512_insertf32x4(low, quads[8], 2), quads[12], 3);
}
#define QUAD_STEP(a, b, c, d, n) (a) + (n), (b) + (n), (c) + (n), (d) + (n)
#define QUAD_ORDER(a, b, c, d) a, b, c, d, QUAD_STEP(a, b, c, d, 4), QUAD_STEP(a, b, c, d, 8), QUAD_STEP(a, b, c, d, 12)
#elif LANES == 8
LANE_INLINE vfloat quads_join(const vquad *quads)
{
    return _mm256_set_m128(quads[4], quads[0]);
}
#define QUAD_ORDER(a, b, c, d) a, b, c, d, (a) + 4, (b) + 4, (c) + 4, (d) + 4
#else
LANE_INLINE vfloat quads_join(const vquad *quads)
{
    return quads[0];
}
#define QUAD_ORDER(a, b, c, d) a, b, c, d
#endif

/* The inverse of quads_join. */
LANE_INLINE void quads_part(vfloat row, vquad *quads)
{
    quads[0] = __builtin_shufflevector(row, row, 0, 1, 2, 3);
#if LANES >= 8
    quads[4] = __builtin_shufflevector(row, row, 4, 5, 6, 7);
#endif
#if LANES == 16
    quads[8] = __builtin_shufflevector(row, row, 8, 9, 10, 11);
    quads[12] = __builtin_shufflevector(row, row, 12, 13, 14, 15);
#endif
}

/* Transposes each square of four rows and four lanes. */
LANE_INLINE struct quad_lanes squares_transpose(vfloat a, vfloat b, vfloat c, vfloat d)
{
    vfloat ab_low = __builtin_shufflevector(a, b, QUAD_ORDER(0, LANES, 1, LANES + 1));
    vfloat cd_low = __builtin_shufflevector(c, d, QUAD_ORDER(0, LANES, 1, LANES + 1));
    vfloat ab_high = __builtin_shufflevector(a, b, QUAD_ORDER(2, LANES + 2, 3, LANES + 3));
    vfloat cd_high = __builtin_shufflevector(c, d, QUAD_ORDER(2, LANES + 2, 3, LANES + 3));
    return (struct quad_lanes){
        __builtin_shufflevector(ab_low, cd_low, QUAD_ORDER(0, 1, LANES, LANES + 1)),
        __builtin_shufflevector(ab_low, cd_low, QUAD_ORDER(2, 3, LANES + 2, LANES + 3)),
        __builtin_shufflevector(ab_high, cd_high, QUAD_ORDER(0, 1, LANES, LANES + 1)),
        __builtin_shufflevector(ab_high, cd_high, QUAD_ORDER(2, 3, LANES + 2, LANES + 3)),
    };
}

LANE_INLINE struct quad_lanes quads_transpose(const vquad quads[LANES])
{
    return squares_transpose(quads_join(quads), quads_join(quads + 1), quads_join(quads + 2), quads_join(quads + 3));
}

/* The inverse of quads_transpose. */
LANE_INLINE void quads_of_lanes(struct quad_lanes lanes, vquad quads[LANES])
{
    struct quad_lanes rows = squares_transpose(lanes.x, lanes.y, lanes.z, lanes.w);
    quads_part(rows.x, quads);
    quads_part(rows.y, quads + 1);
    quads_part(rows.z, quads + 2);
    quads_part(rows.w, quads + 3);
}
