#include "worker/render/isa.h"

#include <stddef.h>

const char *const render_isa_names[] = {"auto", "avx512", "avx2", "neon", "portable", NULL};

bool render_isa_available(enum render_isa isa)
{
#ifdef __x86_64__
    bool avx2 = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") && __builtin_cpu_supports("bmi") &&
                __builtin_cpu_supports("bmi2");
    if (isa == RENDER_ISA_AVX512) {
        return avx2 && __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512dq") &&
               __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512bw");
    }
    if (isa == RENDER_ISA_AVX2) {
        return avx2;
    }
#elif defined(__aarch64__)
    if (isa == RENDER_ISA_NEON) {
        return true;
    }
#endif
    return isa == RENDER_ISA_AUTO || isa == RENDER_ISA_PORTABLE;
}

bool render_isa_resolve(enum render_isa *isa, struct rt_error *err)
{
    if (!render_isa_available(*isa)) {
        return rt_fail(err, RT_INVALID, "this CPU lacks %s; use --isa auto", render_isa_names[*isa]);
    }
    while (*isa == RENDER_ISA_AUTO || !render_isa_available(*isa)) {
        ++*isa;
    }
    return true;
}
