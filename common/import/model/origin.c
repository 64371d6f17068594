#include "common/import/model/origin.h"

#include <float.h>
#include <math.h>

/* A model that lies this many times its own size from zero has lost 4 of a float's 24 bits. */
enum { FAR_SIZES = 16 };

void rt_origin_choose(struct rt_origin *origin, const double lo[3], const double hi[3])
{
    if (origin->is_chosen) {
        return;
    }
    origin->is_chosen = true;
    double size = 0, distance = 0;
    for (int axis = 0; axis < 3; axis++) {
        size = fmax(size, hi[axis] - lo[axis]);
        distance = fmax(distance, fabs(lo[axis] + hi[axis]) / 2);
    }
    if (size < FLT_MIN || distance <= FAR_SIZES * size || distance > FLT_MAX / 4) {
        return;
    }
    /* A round number, so that positions which were floats lose nothing by the subtraction. */
    double step = ldexp(1, ilogb(size));
    for (int axis = 0; axis < 3; axis++) {
        origin->at[axis] = (float)(round((lo[axis] + hi[axis]) / 2 / step) * step);
    }
}
