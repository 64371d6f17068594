#include "worker/render/trace/triangle.h"

float distance_by_plane_of(const float *pair, size_t stride, bool first, const float line[2][3], float doubt)
{
    const float *b = pair + (first ? 3 : 6) * stride, *c = b + 3 * stride;
    double rise = 0, climb = 0;
    for (size_t axis = 0; axis < 3; axis++) {
        size_t next = (axis + 1) % 3 * stride, last = (axis + 2) % 3 * stride;
        double normal = ((double)b[next] - pair[next]) * ((double)c[last] - pair[last]) -
                        ((double)b[last] - pair[last]) * ((double)c[next] - pair[next]);
        rise += normal * ((double)pair[axis * stride] - line[0][axis]);
        climb += normal * line[1][axis];
    }
    double t = rise / climb;
    return t > fabsf(doubt) ? fabsf(doubt) : t > 0 ? (float)t : 0;
}
