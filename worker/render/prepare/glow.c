#include "worker/render/prepare/glow.h"

#include "worker/render/prepare/lookup.h"

#include <stdlib.h>

enum { GRID_SIDE_MAX = 8, MESH_POINTS = 1 << 16 };
/* A bright speck may fall between the points that are looked at, so dark triangles keep this share of the mean. */
#define DARK_SHARE 0.1

/* The mean over the centres of a grid of small triangles, each read at a level that it covers. */
static double triangle_brightness(const struct rt_mesh *mesh, uint32_t triangle, const struct laid_texture *texture)
{
    uint32_t uv_set = texture->source->uv_set;
    struct uv a = uv_on_triangle(mesh, uv_set, triangle, 0, 0), b = uv_on_triangle(mesh, uv_set, triangle, 1, 0);
    struct uv c = uv_on_triangle(mesh, uv_set, triangle, 0, 1);
    float span = sqrtf(fabsf((b.u - a.u) * (c.v - a.v) - (c.u - a.u) * (b.v - a.v)));
    float affordable = sqrtf(MESH_POINTS / (float)mesh->triangle_count);
    int side = RT_MAX(RT_MIN((int)affordable, GRID_SIDE_MAX), 1);
    float step = 1 / (float)side;
    double sum = 0;
    for (int row = 0; row < side; row++) {
        for (int column = 0; column < side; column++) {
            float u = ((float)column + 1.0F / 3) * step, v = ((float)row + 1.0F / 3) * step;
            bool folds = row + column >= side;
            struct uv at = uv_on_triangle(mesh, uv_set, triangle, folds ? 1 - u : u, folds ? 1 - v : v);
            vquad texel = vabs(texture_lookup(texture, at, span * step, true));
            sum += ((double)texel[0] + texel[1] + texel[2]) / 3;
        }
    }
    return sum / (side * side);
}

static struct mesh_glow *mesh_glow_new(const struct rt_mesh *mesh, const struct laid_texture *texture)
{
    struct mesh_glow *glow = rt_alloc(1, sizeof *glow + distribution_bytes(mesh->triangle_count, 1));
    double *areas = rt_alloc_bulk(mesh->triangle_count, sizeof *areas), area = 0;
    double *weights = rt_alloc_bulk(mesh->triangle_count, sizeof *weights);
    for (uint32_t index = 0; index < mesh->triangle_count; index++) {
        const uint32_t *corners = mesh->triangles[index];
        struct rt_vec3 a = mesh->positions[corners[0]], b = mesh->positions[corners[1]];
        struct rt_vec3 c = mesh->positions[corners[2]];
        area += areas[index] = RT_MIN(rt_length(rt_cross(rt_sub(b, a), rt_sub(c, a))) / 2, 1e38);
        glow->bright_area += weights[index] = areas[index] * (texture ? triangle_brightness(mesh, index, texture) : 1);
    }
    for (uint32_t index = 0; texture && area > 0 && index < mesh->triangle_count; index++) {
        weights[index] += areas[index] * (DARK_SHARE * glow->bright_area / area);
    }
    glow->triangles = distribution_in(glow + 1, mesh->triangle_count, 1);
    distribution_set_row(&glow->triangles, 0, weights);
    free(areas);
    free(weights);
    return glow;
}

const struct mesh_glow *mesh_glow_hold(struct derived_holder *holder, const struct rt_mesh *mesh,
                                       const struct laid_texture *texture)
{
    /* All that the table depends on. A set of tiles is known by its place, and so is not shared between scenes. */
    struct {
        const void *mesh, *texels, *smaller_level, *next_tile;
        struct rt_texture texture;
    } key;
    memset(&key, 0, sizeof key);
    key.mesh = mesh;
    if (texture) {
        key.texels = texture->map.levels[0];
        key.smaller_level = texture->map.levels[1];
        key.next_tile = texture->next_tile;
        key.texture = *texture->source;
    }
    void **glow = derived_hold_by(holder, &key, sizeof key);
    *glow = *glow ? *glow : mesh_glow_new(mesh, texture);
    return *glow;
}
