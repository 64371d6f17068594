/* Concave faces, cut by clipping ears (Meisters, "Polygons have ears", 1975) in their own plane. */
#include "common/base/memory.h"
#include "common/import/mesh/faces.h"

#include <stdlib.h>
#include <string.h>

/* A triangle of a fan may be turned over by this share of the face's area: rounding does that along a straight edge. */
#define TURNED_SHARE_MAX 1e-6

struct corner {
    double x, y; /* so that the face runs counter-clockwise */
    uint32_t before, after;
    bool is_convex, is_ear;
};

struct polygon {
    struct corner *corners;
    size_t capacity;
    uint32_t count;
};

static uint32_t fan_corner(uint32_t (*triangles)[3], uint32_t corner)
{
    return corner < 2 ? triangles[0][corner] : triangles[corner - 2][2];
}

static void offset_of(const struct rt_faces *faces, struct rt_fan fan, uint32_t corner, double out[3])
{
    uint32_t(*triangles)[3] = faces->triangles + fan.first_triangle;
    struct rt_vec3 point = faces->positions[fan_corner(triangles, corner)], first = faces->positions[triangles[0][0]];
    out[0] = (double)point.x - first.x;
    out[1] = (double)point.y - first.y;
    out[2] = (double)point.z - first.z;
}

static void cross_of(const struct rt_faces *faces, struct rt_fan fan, uint32_t triangle, double out[3])
{
    double a[3], b[3];
    offset_of(faces, fan, triangle + 1, a);
    offset_of(faces, fan, triangle + 2, b);
    for (int axis = 0; axis < 3; axis++) {
        out[axis] = a[(axis + 1) % 3] * b[(axis + 2) % 3] - a[(axis + 2) % 3] * b[(axis + 1) % 3];
    }
}

static double dot(const double a[3], const double b[3])
{
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

/* Also gives the face's normal, which is not of unit length. */
static bool fan_stays_inside(const struct rt_faces *faces, struct rt_fan fan, double normal[3])
{
    double cross[3];
    for (uint32_t triangle = 0; triangle < fan.corner_count - 2; triangle++) {
        cross_of(faces, fan, triangle, cross);
        for (int axis = 0; axis < 3; axis++) {
            normal[axis] += cross[axis];
        }
    }
    for (uint32_t triangle = 0; triangle < fan.corner_count - 2; triangle++) {
        cross_of(faces, fan, triangle, cross);
        if (dot(cross, normal) < -TURNED_SHARE_MAX * dot(normal, normal)) {
            return false;
        }
    }
    return true;
}

static void flatten(struct polygon *polygon, const struct rt_faces *faces, struct rt_fan fan, const double normal[3])
{
    int axis = fabs(normal[0]) > fabs(normal[1]) ? 0 : 1;
    axis = fabs(normal[axis]) > fabs(normal[2]) ? axis : 2;
    uint32_t count = polygon->count = fan.corner_count;
    polygon->corners = rt_grow(polygon->corners, &polygon->capacity, count, sizeof *polygon->corners);
    for (uint32_t index = 0; index < count; index++) {
        double offset[3];
        offset_of(faces, fan, index, offset);
        polygon->corners[index] = (struct corner){.x = offset[(axis + 1) % 3] * copysign(1, normal[axis]),
                                                  .y = offset[(axis + 2) % 3],
                                                  .before = (index + count - 1) % count,
                                                  .after = (index + 1) % count};
    }
}

static double turn(const struct corner *a, const struct corner *b, const struct corner *c)
{
    return (b->x - a->x) * (c->y - a->y) - (b->y - a->y) * (c->x - a->x);
}

static bool coincide(const struct corner *a, const struct corner *b)
{
    return a->x == b->x && a->y == b->y;
}

static void judge_turn(struct corner *corners, uint32_t index)
{
    struct corner *tip = &corners[index];
    tip->is_convex = turn(&corners[tip->before], tip, &corners[tip->after]) > 0;
}

/* A face with a hole visits the ends of the bridge to it twice, so a corner that lies on the ear's own is no bar. */
static void judge_ear(struct corner *corners, uint32_t index)
{
    struct corner *tip = &corners[index];
    const struct corner *a = &corners[tip->before], *c = &corners[tip->after];
    tip->is_ear = tip->is_convex;
    for (const struct corner *other = &corners[c->after]; tip->is_ear && other != a; other = &corners[other->after]) {
        tip->is_ear = other->is_convex || turn(a, tip, other) < 0 || turn(tip, c, other) < 0 || turn(c, a, other) < 0 ||
                      coincide(other, a) || coincide(other, tip) || coincide(other, c);
    }
    tip->is_ear |= coincide(tip, a) || coincide(tip, c);
}

/* A face that crosses itself may have none, and then its flattest corner goes. */
static uint32_t find_ear(const struct corner *corners, uint32_t start)
{
    uint32_t index = start, flattest = start;
    double least = INFINITY;
    do {
        const struct corner *tip = &corners[index];
        if (tip->is_ear) {
            return index;
        }
        double area = fabs(turn(&corners[tip->before], tip, &corners[tip->after]));
        flattest = area < least ? index : flattest;
        least = fmin(area, least);
        index = tip->after;
    } while (index != start);
    return flattest;
}

static void clip_ears(const struct polygon *polygon, uint32_t (*out)[3])
{
    struct corner *corners = polygon->corners;
    for (uint32_t index = 0; index < polygon->count; index++) {
        judge_turn(corners, index);
    }
    for (uint32_t index = 0; index < polygon->count; index++) {
        judge_ear(corners, index);
    }
    for (uint32_t done = 0, start = 0; done < polygon->count - 2; done++) {
        uint32_t tip = find_ear(corners, start), before = corners[tip].before, after = corners[tip].after;
        memcpy(out[done], (uint32_t[]){before, tip, after}, sizeof *out);
        corners[before].after = after;
        corners[after].before = before;
        start = corners[after].after;
        if (done + 3 < polygon->count) {
            judge_turn(corners, before);
            judge_turn(corners, after);
            judge_ear(corners, before);
            judge_ear(corners, after);
        }
    }
}

/* The cuts are triangles of the face's own corner numbers. */
static void rearrange(uint32_t (*triangles)[3], struct rt_fan fan, uint32_t (*cuts)[3])
{
    uint32_t *outline = rt_alloc(fan.corner_count, sizeof *outline);
    triangles += fan.first_triangle;
    for (uint32_t corner = 0; corner < fan.corner_count; corner++) {
        outline[corner] = fan_corner(triangles, corner);
    }
    for (uint32_t corner = 0; corner < 3 * (fan.corner_count - 2); corner++) {
        triangles[corner / 3][corner % 3] = outline[cuts[corner / 3][corner % 3]];
    }
    free(outline);
}

bool rt_faces_cut_concave(struct rt_faces *faces, struct rt_error *err)
{
    struct polygon polygon = {0};
    for (size_t index = 0; index < faces->fan_count; index++) {
        struct rt_fan fan = faces->fans[index];
        double normal[3] = {0};
        if (fan_stays_inside(faces, fan, normal)) {
            continue;
        }
        if (fan.corner_count > RT_CORNERS_MAX) {
            free(polygon.corners);
            return rt_fail(err, RT_LIMIT, "a concave face of %u corners is over the limit of %d", fan.corner_count,
                           RT_CORNERS_MAX);
        }
        flatten(&polygon, faces, fan, normal);
        uint32_t(*cuts)[3] = rt_alloc(fan.corner_count - 2, sizeof *cuts);
        clip_ears(&polygon, cuts);
        uint32_t(*lists[])[3] = {faces->triangles, faces->uv_corners, faces->normal_corners};
        for (size_t list = 0; list < RT_COUNT_OF(lists); list++) {
            if (lists[list]) {
                rearrange(lists[list], fan, cuts);
            }
        }
        free(cuts);
    }
    free(polygon.corners);
    return true;
}
