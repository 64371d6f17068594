#include "worker/render/prepare/glow.h"

#include "worker/render/prepare/lookup.h"

#include <stdlib.h>

enum {
    GRID_SIDE_MAX = 8,
    MESH_POINTS = 1 << 16,
    PARTS_MAX = 1024,
    PART_TRIANGLES_MIN = 8,
    SIDED_TRIANGLES_MAX = 1 << 16
};
/* A bright speck may fall between the points that are looked at, so dark triangles keep this share of the mean. */
#define DARK_SHARE 0.1
/* A part is compact if this share of its diagonal's square glows. A ball has 1, and a square a half. */
#define COMPACT_SHARE 0.25
/* About how far a view strays from its side's middle, and the weight left to a face that seems to look away. */
#define SIDE_SINE 0.4F
#define UNSEEN_SHARE 0.02F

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

static struct rt_vec3 area_vector(const struct rt_mesh *mesh, uint32_t triangle)
{
    const uint32_t *corners = mesh->triangles[triangle];
    struct rt_vec3 a = mesh->positions[corners[0]];
    return rt_scale(rt_cross(rt_sub(mesh->positions[corners[1]], a), rt_sub(mesh->positions[corners[2]], a)), 0.5F);
}

static double area_of(const struct rt_mesh *mesh, uint32_t triangle)
{
    return RT_MIN(rt_length(area_vector(mesh, triangle)), 1e38);
}

static struct glimmer *sketch_triangles(const struct rt_mesh *mesh, const struct laid_texture *texture)
{
    struct glimmer *triangles = rt_alloc_bulk(mesh->triangle_count, sizeof *triangles);
    double area = 0, bright_area = 0;
    for (uint32_t index = 0; index < mesh->triangle_count; index++) {
        struct rt_box box = RT_BOX_EMPTY;
        for (int corner = 0; corner < 3; corner++) {
            box = rt_box_with(box, mesh->positions[mesh->triangles[index][corner]]);
        }
        double own = area_of(mesh, index);
        struct glimmer *triangle = &triangles[index];
        *triangle = glimmer_in_box(box, own * (texture ? triangle_brightness(mesh, index, texture) : 1));
        triangle->axis = own > 1e-30 && own < 1e30 ? rt_unit(area_vector(mesh, index)) : rt_vec3(0, 0, 0);
        triangle->cos_edge = 0;
        triangle->index = index;
        area += own;
        bright_area += triangle->flux;
    }
    for (uint32_t index = 0; texture && area > 0 && index < mesh->triangle_count; index++) {
        triangles[index].flux += area_of(mesh, index) * (DARK_SHARE * bright_area / area);
    }
    return triangles;
}

/* Fronts that cancel out and enclose a volume. A small opening, such as a bulb's neck, does not count. */
static int outward_of(const struct rt_mesh *mesh, struct rt_vec3 center)
{
    struct rt_vec3 sum = {0};
    double area = 0, volume = 0, swept = 0;
    for (uint32_t index = 0; index < mesh->triangle_count; index++) {
        struct rt_vec3 front = area_vector(mesh, index);
        double cone = rt_dot(front, rt_sub(mesh->positions[mesh->triangles[index][0]], center));
        sum = rt_add(sum, front);
        area += rt_length(front);
        volume += cone;
        swept += fabs(cone);
    }
    bool is_closed = rt_length(sum) < 0.1 * area && fabs(volume) > 1e-4 * swept;
    return !is_closed ? 0 : volume > 0 ? 1 : -1;
}

/* The parts' first triangles, in the order that it leaves them in. */
struct cuts {
    uint32_t starts[PARTS_MAX + 1], count;
};

static void cut_into_parts(struct cuts *cuts, struct glimmer *triangles, uint32_t first, uint32_t count,
                           uint32_t allowed)
{
    struct rt_box box = RT_BOX_EMPTY;
    double bright_area = 0;
    for (uint32_t index = first; index < first + count; index++) {
        box = rt_box_join(box, triangles[index].box);
        bright_area += triangles[index].flux;
    }
    double size = box_diagonal(box);
    if (allowed < 2 || count <= PART_TRIANGLES_MIN || !(bright_area < COMPACT_SHARE * size * size)) {
        cuts->starts[cuts->count++] = first;
        cuts->starts[cuts->count] = first + count;
        return;
    }
    uint32_t first_count = glimmers_split(triangles + first, count), before = cuts->count;
    uint32_t first_allowed = RT_MAX((uint32_t)((uint64_t)allowed * first_count / count), 1);
    cut_into_parts(cuts, triangles, first, first_count, first_allowed);
    cut_into_parts(cuts, triangles, first + first_count, count - first_count, allowed - (cuts->count - before));
}

/* About the mean cosine at which a side sees a face with that normal. */
static float seen_share(uint32_t side, struct rt_vec3 normal)
{
    float sum = normal.x * (side & 1 ? -1.0F : 1.0F) * (side / 8 == 0 ? 0.83F : 0.39F) +
                normal.y * (side & 2 ? -1.0F : 1.0F) * (side / 8 == 1 ? 0.83F : 0.39F) +
                normal.z * (side & 4 ? -1.0F : 1.0F) * (side / 8 == 2 ? 0.83F : 0.39F);
    float risen = RT_MAX(sum + SIDE_SINE, 0);
    return (sum < SIDE_SINE ? risen * risen / (4 * SIDE_SINE) : sum) + UNSEEN_SHARE;
}

static size_t part_bytes(uint32_t count, bool has_sides)
{
    return distribution_bytes(count, has_sides ? 1 + GLOW_SIDES : 1);
}

/* `outward` is 0 for a part without sides. With no order, the triangles are all of the mesh's, however sorted. */
static struct glow_part part_in(void *memory, const struct glimmer *triangles, uint32_t count, int outward,
                                const uint32_t *order)
{
    uint32_t row_count = outward ? 1 + GLOW_SIDES : 1;
    struct glow_part part = {distribution_in(memory, count, row_count), order, glimmers_joined(triangles, count),
                             outward != 0};
    double *weights = rt_alloc_bulk(count, sizeof *weights);
    for (uint32_t row = 0; row < row_count; row++) {
        for (uint32_t entry = 0; entry < count; entry++) {
            struct rt_vec3 outer = rt_scale(triangles[entry].axis, (float)outward);
            weights[order ? entry : triangles[entry].index] =
                triangles[entry].flux * (row ? seen_share(row - 1, outer) : 1);
        }
        distribution_set_row(&part.triangles, row, weights);
    }
    free(weights);
    return part;
}

static size_t parts_bytes(const struct cuts *cuts, bool have_sides)
{
    size_t bytes = cuts->count * sizeof(struct glow_part) +
                   cuts->starts[cuts->count] * (sizeof(struct glow_place) + sizeof(uint32_t));
    for (uint32_t part = 0; part < cuts->count; part++) {
        bytes += part_bytes(cuts->starts[part + 1] - cuts->starts[part], have_sides);
    }
    return bytes;
}

/* Lays them out right after the glow. */
static void add_parts(struct mesh_glow *glow, const struct cuts *cuts, const struct glimmer *triangles, int outward)
{
    uint32_t triangle_count = cuts->starts[cuts->count];
    glow->part_count = cuts->count;
    glow->parts = (struct glow_part *)(glow + 1);
    glow->places = (struct glow_place *)(glow->parts + cuts->count);
    uint32_t *order = (uint32_t *)(glow->places + triangle_count);
    char *memory = (char *)(order + triangle_count);
    for (uint32_t part = 0; part < cuts->count; part++) {
        uint32_t first = cuts->starts[part], count = cuts->starts[part + 1] - first;
        glow->parts[part] = part_in(memory, triangles + first, count, outward, order + first);
        memory += part_bytes(count, outward);
        for (uint32_t entry = 0; entry < count; entry++) {
            order[first + entry] = triangles[first + entry].index;
            glow->places[triangles[first + entry].index] = (struct glow_place){part, entry};
        }
    }
}

static struct mesh_glow *mesh_glow_new(const struct rt_mesh *mesh, const struct laid_texture *texture)
{
    uint32_t count = mesh->triangle_count;
    struct glimmer *triangles = sketch_triangles(mesh, texture);
    struct cuts cuts = {0};
    cut_into_parts(&cuts, triangles, 0, count, PARTS_MAX);
    int outward = outward_of(mesh, triangles->center), sided = count <= SIDED_TRIANGLES_MAX ? outward : 0;
    bool is_cut = cuts.count > 1;
    size_t bytes = is_cut ? parts_bytes(&cuts, sided) : 0;
    struct mesh_glow *glow = rt_alloc(1, sizeof *glow + bytes + part_bytes(count, sided && !is_cut));
    glow->outward = outward;
    glow->whole = part_in((char *)(glow + 1) + bytes, triangles, count, is_cut ? 0 : sided, NULL);
    if (is_cut) {
        add_parts(glow, &cuts, triangles, sided);
    }
    free(triangles);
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
