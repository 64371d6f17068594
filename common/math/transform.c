#include "common/math/transform.h"

#include "common/math/elementary.h"

struct rt_transform rt_translation(struct rt_vec3 offset)
{
    return (struct rt_transform){{{1, 0, 0, offset.x}, {0, 1, 0, offset.y}, {0, 0, 1, offset.z}}};
}

struct rt_transform rt_scaling(struct rt_vec3 factors)
{
    return (struct rt_transform){{{factors.x, 0, 0, 0}, {0, factors.y, 0, 0}, {0, 0, factors.z, 0}}};
}

struct rt_transform rt_rotation(double degrees, struct rt_vec3 axis)
{
    double length = rt_length(axis), x = axis.x / length, y = axis.y / length, z = axis.z / length;
    double s = rt_sin_degrees(degrees), c = rt_cos_degrees(degrees), k = 1 - c;
    return (struct rt_transform){{
        {(float)(x * x * k + c), (float)(x * y * k - z * s), (float)(x * z * k + y * s), 0},
        {(float)(y * x * k + z * s), (float)(y * y * k + c), (float)(y * z * k - x * s), 0},
        {(float)(z * x * k - y * s), (float)(z * y * k + x * s), (float)(z * z * k + c), 0},
    }};
}

struct rt_transform rt_compose(const struct rt_transform *outer, const struct rt_transform *inner)
{
    struct rt_transform product;
    for (int row = 0; row < 3; row++) {
        for (int column = 0; column < 4; column++) {
            double sum = column == 3 ? outer->m[row][3] : 0;
            for (int k = 0; k < 3; k++) {
                sum += (double)outer->m[row][k] * inner->m[k][column];
            }
            product.m[row][column] = (float)sum;
        }
    }
    return product;
}

static double cofactor(const struct rt_transform *transform, int row, int column)
{
    const float *a = transform->m[(row + 1) % 3], *b = transform->m[(row + 2) % 3];
    int next = (column + 1) % 3, last = (column + 2) % 3;
    return (double)a[next] * b[last] - (double)a[last] * b[next];
}

double rt_determinant(const struct rt_transform *transform)
{
    const float *top = transform->m[0];
    return top[0] * cofactor(transform, 0, 0) + top[1] * cofactor(transform, 0, 1) + top[2] * cofactor(transform, 0, 2);
}

bool rt_invert(struct rt_transform *out, const struct rt_transform *transform)
{
    double factor = 1 / rt_determinant(transform);
    struct rt_transform inverse;
    bool finite = true;
    for (int i = 0; i < 3; i++) {
        double translation = 0;
        for (int j = 0; j < 3; j++) {
            double entry = cofactor(transform, j, i) * factor;
            inverse.m[i][j] = (float)entry;
            translation -= entry * transform->m[j][3];
            finite = finite && isfinite(inverse.m[i][j]);
        }
        inverse.m[i][3] = (float)translation;
        finite = finite && isfinite(inverse.m[i][3]);
    }
    *out = inverse;
    return finite;
}

/* With few branches, since building a tree asks once for each triangle. */
bool rt_is_identity(const struct rt_transform *transform)
{
    typedef float row __attribute__((vector_size(16), aligned(4), may_alias));
    const row *rows = (const row *)transform->m;
    __auto_type same = (rows[0] == (row){1, 0, 0, 0}) & (rows[1] == (row){0, 1, 0, 0}) & (rows[2] == (row){0, 0, 1, 0});
    return same[0] & same[1] & same[2] & same[3];
}

struct rt_box rt_transform_box(const struct rt_transform *transform, struct rt_box box)
{
    struct rt_box bounds = RT_BOX_EMPTY;
    for (int corner = 0; corner < 8 && box.lo.x <= box.hi.x; corner++) {
        struct rt_vec3 point = {corner & 1 ? box.hi.x : box.lo.x, corner & 2 ? box.hi.y : box.lo.y,
                                corner & 4 ? box.hi.z : box.lo.z};
        bounds = rt_box_with(bounds, rt_transform_point(transform, point));
    }
    return bounds;
}
