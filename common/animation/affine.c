#include "common/animation/affine.h"

/* As shares of a map's width: the thickness under which it counts as flat, and what it is then given. */
#define FLAT_THICKNESS 1e-7
#define GIVEN_THICKNESS 1e-4

struct rt_affine rt_affine_of(const struct rt_transform *transform)
{
    struct rt_affine affine;
    for (int entry = 0; entry < 12; entry++) {
        affine.m[entry / 4][entry % 4] = transform->m[entry / 4][entry % 4];
    }
    return affine;
}

struct rt_affine rt_affine_of_node(const struct rt_node *node)
{
    double x = node->rotation[0], y = node->rotation[1], z = node->rotation[2], w = node->rotation[3];
    double norm = x * x + y * y + z * z + w * w, k = norm > 0 ? 2 / norm : 0;
    struct rt_vec3 s = node->scale, t = node->translation;
    struct rt_affine moved = {{
        {(1 - k * (y * y + z * z)) * s.x, k * (x * y - z * w) * s.y, k * (x * z + y * w) * s.z, t.x},
        {k * (x * y + z * w) * s.x, (1 - k * (x * x + z * z)) * s.y, k * (y * z - x * w) * s.z, t.y},
        {k * (x * z - y * w) * s.x, k * (y * z + x * w) * s.y, (1 - k * (x * x + y * y)) * s.z, t.z},
    }};
    struct rt_affine matrix = rt_affine_of(&node->matrix);
    matrix.m[0][3] += node->nudge.x;
    matrix.m[1][3] += node->nudge.y;
    matrix.m[2][3] += node->nudge.z;
    return rt_affine_compose(&matrix, &moved);
}

struct rt_affine rt_affine_compose(const struct rt_affine *outer, const struct rt_affine *inner)
{
    struct rt_affine product;
    for (int row = 0; row < 3; row++) {
        const double *a = outer->m[row];
        for (int column = 0; column < 4; column++) {
            product.m[row][column] = a[0] * inner->m[0][column] + a[1] * inner->m[1][column] +
                                     a[2] * inner->m[2][column] + (column == 3 ? a[3] : 0);
        }
    }
    return product;
}

bool rt_affine_round(struct rt_transform *out, const struct rt_affine *affine)
{
    bool is_finite = true;
    for (int entry = 0; entry < 12; entry++) {
        out->m[entry / 4][entry % 4] = (float)affine->m[entry / 4][entry % 4];
        is_finite = is_finite && isfinite(out->m[entry / 4][entry % 4]);
    }
    return is_finite;
}

/* The cofactors of a flat map are the outer product of its plane's normal and the direction that it loses. */
bool rt_affine_thicken(struct rt_affine *affine)
{
    double(*m)[4] = affine->m;
    double cofactors[3][3], cofactor_squares = 0, entry_squares = 0;
    for (int entry = 0; entry < 9; entry++) {
        int row = entry / 3, column = entry % 3, next = (column + 1) % 3, last = (column + 2) % 3;
        const double *a = m[(row + 1) % 3], *b = m[(row + 2) % 3];
        cofactors[row][column] = a[next] * b[last] - a[last] * b[next];
        cofactor_squares += cofactors[row][column] * cofactors[row][column];
        entry_squares += m[row][column] * m[row][column];
    }
    double area = sqrt(cofactor_squares), width = sqrt(area);
    if (!(area > FLAT_THICKNESS * FLAT_THICKNESS * entry_squares)) {
        return false;
    }
    double volume = m[0][0] * cofactors[0][0] + m[0][1] * cofactors[0][1] + m[0][2] * cofactors[0][2];
    for (int entry = 0; fabs(volume) < FLAT_THICKNESS * area * width && entry < 9; entry++) {
        m[entry / 3][entry % 3] += GIVEN_THICKNESS * cofactors[entry / 3][entry % 3] / width;
    }
    return true;
}
