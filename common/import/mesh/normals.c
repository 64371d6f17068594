#include "common/base/memory.h"
#include "common/import/mesh/bins.h"
#include "common/import/mesh/weld.h"
#include "common/math/elementary.h"

#include <stdlib.h>
#include <string.h>

/* Faces blend if the cosine between their normals is over `pair`. That holds for all which are within `half` of one. */
struct crease {
    float pair, half;
};

/* 40 degrees; and in a smoothing group 154, since a face and its own back have nothing between them. */
static const struct crease BY_ANGLE = {0.766F, 0.9397F}, IN_GROUP = {-0.9F, 0.2237F};

/* The work at a sharp point is the square of the faces there. One with more than this is an apex, and stays sharp. */
enum { VALENCE_MAX = 64, TASK_TRIANGLES = 1 << 14 };

struct face {
    struct rt_vec3 normal;
    float weights[3]; /* of its corners */
};

struct smoother {
    struct rt_faces *faces;
    const uint32_t *points; /* of each corner */
    struct face *weighed;
    uint32_t *normal_indices; /* of each corner */
};

/* Abramowitz and Stegun 4.4.45, good to 1e-4. */
static float angle_of(float cosine)
{
    float x = RT_MIN(fabsf(cosine), 1);
    float acute = sqrtf(1 - x) * (1.5707288F + x * (-0.2121144F + x * (0.0742610F - x * 0.0187293F)));
    return cosine < 0 ? (float)RT_PI - acute : acute;
}

/* By area, so that a large flat face stays flat beside a small bevel. By angle, so that it does not matter along which
 * diagonal a quad was cut. */
static struct face weigh_face(const struct rt_vec3 *positions, const uint32_t corners[3])
{
    struct rt_vec3 edges[3], directions[3];
    for (int index = 0; index < 3; index++) {
        edges[index] = rt_sub(positions[corners[(index + 1) % 3]], positions[corners[index]]);
        directions[index] = rt_unit(edges[index]);
    }
    struct rt_vec3 cross = rt_cross(edges[0], edges[1]);
    struct face face = {0};
    if (rt_is_finite(cross)) {
        face.normal = rt_unit(cross);
        for (int index = 0; index < 3; index++) {
            float angle = angle_of(-rt_dot(directions[index], directions[(index + 2) % 3]));
            face.weights[index] = (float)rt_length(cross) * angle;
        }
    }
    return face;
}

static void weigh_some(void *context, size_t task, unsigned thread_index)
{
    (void)thread_index;
    const struct smoother *smoother = context;
    size_t end = RT_MIN((task + 1) * TASK_TRIANGLES, smoother->faces->triangle_count);
    for (size_t triangle = task * TASK_TRIANGLES; triangle < end; triangle++) {
        smoother->weighed[triangle] = weigh_face(smoother->faces->positions, smoother->points + 3 * triangle);
    }
}

static uint32_t group_of(const struct rt_faces *faces, size_t corner)
{
    return faces->groups ? faces->groups[corner / 3] : RT_GROUP_BY_ANGLE;
}

/* A fan is all the corners that lie at one point. */
struct fan {
    const uint32_t *corners;
    uint32_t size;
};

/* Blends the faces of the corner's group whose cosine to its own is over the bound, and counts those left out. */
static struct rt_vec3 blend(const struct smoother *smoother, struct fan fan, uint32_t corner, float cosine_min,
                            uint32_t *left_out_count)
{
    struct rt_vec3 own = smoother->weighed[corner / 3].normal, sum = {0};
    uint32_t group = group_of(smoother->faces, corner);
    for (const uint32_t *other = fan.corners; other < fan.corners + fan.size; other++) {
        const struct face *face = &smoother->weighed[*other / 3];
        if (group_of(smoother->faces, *other) == group && rt_dot(own, face->normal) > cosine_min) {
            sum = rt_add(sum, rt_scale(face->normal, face->weights[*other % 3]));
        } else {
            *left_out_count += !rt_is_zero(face->normal);
        }
    }
    return rt_is_finite(sum) && !rt_is_zero(sum) ? rt_unit(sum) : own;
}

/* The index of an equal normal from `first` on, or else of a new one. */
static uint32_t add_normal(struct rt_faces *faces, size_t first, struct rt_vec3 normal)
{
    for (size_t index = first; index < faces->normal_count; index++) {
        if (rt_is_zero(rt_sub(faces->normals[index], normal))) {
            return (uint32_t)index;
        }
    }
    faces->normals = rt_grow(faces->normals, &faces->normal_capacity, faces->normal_count + 1, sizeof normal);
    faces->normals[faces->normal_count] = normal;
    return (uint32_t)faces->normal_count++;
}

static struct crease crease_of(uint32_t group)
{
    return group == RT_GROUP_BY_ANGLE ? BY_ANGLE : IN_GROUP;
}

/* At most points all faces blend, which one pass can tell. Returns that normal's index, or RT_NONE. */
static uint32_t common_normal(const struct smoother *smoother, struct fan fan)
{
    const uint32_t *first = fan.corners;
    while (first + 1 < fan.corners + fan.size && rt_is_zero(smoother->weighed[*first / 3].normal)) {
        first++;
    }
    uint32_t group = group_of(smoother->faces, *first), left_out_count = 0;
    struct rt_vec3 normal = blend(smoother, fan, *first, crease_of(group).half, &left_out_count);
    return left_out_count || group == RT_GROUP_FLAT ? RT_NONE : add_normal(smoother->faces, SIZE_MAX, normal);
}

static void smooth_fan(const struct smoother *smoother, struct fan fan)
{
    uint32_t common = common_normal(smoother, fan), left_out_count = 0;
    size_t first = fan.size > VALENCE_MAX ? SIZE_MAX : smoother->faces->normal_count;
    for (const uint32_t *corner = fan.corners; corner < fan.corners + fan.size; corner++) {
        uint32_t *index = &smoother->normal_indices[*corner], group = group_of(smoother->faces, *corner);
        if (*index == RT_NONE && common != RT_NONE) {
            *index = common;
        } else if (*index == RT_NONE) {
            bool is_sharp = fan.size > VALENCE_MAX || group == RT_GROUP_FLAT;
            *index = add_normal(smoother->faces, first,
                                is_sharp ? smoother->weighed[*corner / 3].normal
                                         : blend(smoother, fan, *corner, crease_of(group).pair, &left_out_count));
        }
    }
}

/* Forgets the normals that are zero. Returns whether there is work: none if all are given, or all is flat. */
static bool find_lacking(struct rt_faces *faces)
{
    size_t corner_count = 3 * (size_t)faces->triangle_count;
    uint32_t *indices = (uint32_t *)faces->normal_corners;
    bool lacks_some = false, needs_some = false;
    for (size_t corner = 0; corner < corner_count && (indices || !needs_some); corner++) {
        if (indices && indices[corner] != RT_NONE && rt_is_zero(faces->normals[indices[corner]])) {
            indices[corner] = RT_NONE;
        }
        bool is_given = indices && indices[corner] != RT_NONE;
        lacks_some |= !is_given;
        needs_some |= is_given || group_of(faces, corner) != RT_GROUP_FLAT;
    }
    return lacks_some && needs_some;
}

void rt_faces_smooth(struct rt_faces *faces, struct rt_pool *pool)
{
    if (!find_lacking(faces)) {
        return;
    }
    uint32_t corner_count = 3 * faces->triangle_count, *points = rt_weld_corners(faces);
    if (!faces->normal_corners) {
        faces->normal_corners = rt_alloc_bulk(corner_count, sizeof(uint32_t));
        memset(faces->normal_corners, 0xff, corner_count * sizeof(uint32_t));
    }
    struct smoother smoother = {faces, points, rt_alloc_bulk(faces->triangle_count, sizeof(struct face)),
                                (uint32_t *)faces->normal_corners};
    rt_pool_for(pool, (faces->triangle_count + TASK_TRIANGLES - 1) / TASK_TRIANGLES, weigh_some, &smoother);
    struct rt_bins fans = rt_bins_sort(points, corner_count, faces->position_count);
    for (uint32_t point = 0; point < faces->position_count; point++) {
        struct fan fan = {fans.items + fans.starts[point], fans.starts[point + 1] - fans.starts[point]};
        if (fan.size) {
            smooth_fan(&smoother, fan);
        }
    }
    rt_bins_release(&fans);
    free(smoother.weighed);
    /* Positions that carry nothing else can be shared, which also closes the seams. */
    if (faces->colors) {
        free(points);
    } else {
        free(faces->triangles);
        faces->triangles = (uint32_t(*)[3])points;
    }
}
