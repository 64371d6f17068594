/* Included before all else, this lets clang compile the AVX-512 sources for a CPU with AVX2. */
#pragma once

#define SIMDE_ENABLE_NATIVE_ALIASES
#include <simde/x86/avx512.h>

#include <string.h>

#define __builtin_cpu_supports(feature) 1
/* Instrumenting the kernel with all of it inlined takes many times as long. */
#define always_inline unused

/* SIMDe 0.7.4 lacks the name of this one, and all of the next two. */
#undef _mm512_shuffle_f32x4
#define _mm512_shuffle_f32x4 simde_mm512_shuffle_f32x4

static inline __m512 software_gather(__m512i indices, const void *base, int scale)
{
    __m512 values;
    for (int lane = 0; lane < 16; lane++) {
        memcpy((float *)&values + lane, (const char *)base + (ptrdiff_t)((__v16si)indices)[lane] * scale,
               sizeof(float));
    }
    return values;
}
#undef _mm512_i32gather_ps
#define _mm512_i32gather_ps software_gather

static inline float software_least(__m512 values)
{
    float least = values[0];
    for (int lane = 1; lane < 16; lane++) {
        least = least < values[lane] ? least : values[lane];
    }
    return least;
}
#define _mm512_reduce_min_ps software_least
