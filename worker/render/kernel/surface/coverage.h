/* worker/render/kernel/surface/coverage.h: the chance that a ray meets a surface with alpha, at its finest level. */
#pragma once

#include "worker/render/kernel/surface/shape.h"

#define coverage_of_hits ISA_NAME(coverage_of_hits)
#define coverage_at_spot ISA_NAME(coverage_at_spot)

vfloat coverage_of_hits(const struct object_hits *on);
/* For traversal. The context is a struct opacity. */
coverage_function coverage_at_spot;
