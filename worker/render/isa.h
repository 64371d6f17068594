/* worker/render/isa.h: the instruction sets for which the kernel is built. */
#pragma once

#include "common/base/error.h"

enum render_isa { RENDER_ISA_AUTO, RENDER_ISA_AVX512, RENDER_ISA_AVX2, RENDER_ISA_NEON, RENDER_ISA_PORTABLE };

/* As --isa spells them, by enum value, ending in NULL. */
extern const char *const render_isa_names[];

bool render_isa_available(enum render_isa isa);
/* Turns auto into the widest set that this CPU has, and fails on one that it lacks. */
bool render_isa_resolve(enum render_isa *isa, struct rt_error *err);
