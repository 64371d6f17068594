#include "common/import/model/weld.h"

#include "common/base/memory.h"
#include "common/math/elementary.h"
#include "common/scene/material.h"

#include <stdlib.h>
#include <string.h>

/* Faces that meet at more than 40 degrees make a crease. */
#define CREASE_COSINE 0.766F
/* The work at a point is the square of the faces there. One with more than this is an apex, and stays sharp. */
enum { VALENCE_MAX = 64 };

struct vertex {
    struct rt_vec3 position, normal;
    float uv[2];
    uint8_t color[4];
};

static struct vertex vertex_at(const struct rt_mesh *mesh, uint32_t index, bool position_only)
{
    /* Adding zero makes -0 and 0 the same bytes. */
    struct vertex vertex = {.position = rt_add(mesh->positions[index], rt_vec3(0, 0, 0))};
    if (!position_only && mesh->normals) {
        vertex.normal = mesh->normals[index];
    }
    if (!position_only && mesh->uvs[0]) {
        memcpy(vertex.uv, mesh->uvs[0][index], sizeof vertex.uv);
    }
    if (!position_only && mesh->colors) {
        memcpy(vertex.color, mesh->colors[index], sizeof vertex.color);
    }
    return vertex;
}

struct key {
    uint32_t words[sizeof(struct vertex) / sizeof(uint32_t)];
};

static struct key key_at(const struct rt_mesh *mesh, uint32_t index, bool position_only)
{
    struct vertex vertex = vertex_at(mesh, index, position_only);
    struct key key;
    memcpy(&key, &vertex, sizeof key);
    return key;
}

static uint64_t hash(const struct key *key)
{
    uint64_t sum = 0;
    for (size_t index = 0; index < RT_COUNT_OF(key->words); index++) {
        sum = (sum ^ sum >> 29 ^ key->words[index]) * 0x9E3779B97F4A7C15U;
    }
    return sum >> 32;
}

/* For each vertex, the first that equals it. The caller frees the result. */
static uint32_t *first_equals(const struct rt_mesh *mesh, bool position_only)
{
    size_t slot_count = 2 * (size_t)mesh->vertex_count + 1;
    uint32_t *slots = rt_alloc_bulk(slot_count, sizeof *slots);
    uint32_t *firsts = rt_alloc_bulk(mesh->vertex_count, sizeof *firsts);
    memset(slots, 0xFF, slot_count * sizeof *slots);
    for (uint32_t index = 0; index < mesh->vertex_count; index++) {
        struct key key = key_at(mesh, index, position_only);
        size_t slot = hash(&key) * slot_count >> 32;
        for (; slots[slot] != RT_NONE; slot = slot + 1 < slot_count ? slot + 1 : 0) {
            struct key other = key_at(mesh, slots[slot], position_only);
            if (memcmp(&key, &other, sizeof key) == 0) {
                break;
            }
        }
        slots[slot] = firsts[index] = RT_MIN(slots[slot], index);
    }
    free(slots);
    return firsts;
}

/* Takes the array, which may be NULL. */
static void *gather(void *items, size_t item_bytes, const uint32_t *sources, uint32_t count)
{
    uint8_t *gathered = items ? rt_alloc_bulk(count, item_bytes) : NULL;
    for (size_t index = 0; items && index < count; index++) {
        memcpy(gathered + index * item_bytes, (uint8_t *)items + sources[index] * item_bytes, item_bytes);
    }
    free(items);
    return gathered;
}

static void gather_vertices(struct rt_mesh *mesh, const uint32_t *sources, uint32_t count)
{
    mesh->positions = gather(mesh->positions, sizeof *mesh->positions, sources, count);
    mesh->normals = gather(mesh->normals, sizeof *mesh->normals, sources, count);
    mesh->uvs[0] = gather(mesh->uvs[0], sizeof *mesh->uvs[0], sources, count);
    mesh->colors = gather(mesh->colors, sizeof *mesh->colors, sources, count);
    mesh->vertex_count = count;
}

void weld_vertices(struct rt_mesh *mesh)
{
    uint32_t *renumbered = first_equals(mesh, false), *sources = rt_alloc_bulk(mesh->vertex_count, sizeof *sources);
    uint32_t count = 0;
    for (uint32_t index = 0; index < mesh->vertex_count; index++) {
        if (renumbered[index] == index) {
            sources[count] = index;
            renumbered[index] = count++;
        } else {
            renumbered[index] = renumbered[renumbered[index]];
        }
    }
    uint32_t *corners = (uint32_t *)mesh->triangles;
    for (size_t corner = 0; corner < 3 * (size_t)mesh->triangle_count; corner++) {
        corners[corner] = renumbered[corners[corner]];
    }
    gather_vertices(mesh, sources, count);
    free(renumbered);
    free(sources);
}

void weld_drop_unused(struct rt_mesh *mesh)
{
    uint32_t *numbers = rt_alloc(mesh->vertex_count, sizeof *numbers); /* one more than the new index */
    uint32_t *sources = rt_alloc_bulk(mesh->vertex_count, sizeof *sources), *corners = (uint32_t *)mesh->triangles;
    uint32_t count = 0;
    for (size_t corner = 0; corner < 3 * (size_t)mesh->triangle_count; corner++) {
        uint32_t *number = &numbers[corners[corner]];
        if (!*number) {
            sources[count++] = corners[corner];
            *number = count;
        }
        corners[corner] = *number - 1;
    }
    gather_vertices(mesh, sources, count);
    free(numbers);
    free(sources);
}

struct face {
    struct rt_vec3 normal;
    float weights[3]; /* of its corners */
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
static struct face weigh_face(const struct rt_mesh *mesh, const uint32_t corners[3])
{
    struct rt_vec3 edges[3], directions[3];
    for (int index = 0; index < 3; index++) {
        edges[index] = rt_sub(mesh->positions[corners[(index + 1) % 3]], mesh->positions[corners[index]]);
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

struct smoother {
    uint32_t *corners; /* three a triangle; each is rewritten to its new vertex */
    const struct face *faces;
    uint32_t *sources; /* of each new vertex, the old one */
    struct rt_vec3 *normals;
    uint32_t count;
    size_t source_capacity, normal_capacity;
};

static struct rt_vec3 corner_normal(const struct face *faces, uint32_t corner, const uint32_t *fan, uint32_t fan_size)
{
    struct rt_vec3 own = faces[corner / 3].normal, sum = {0};
    if (fan_size > VALENCE_MAX) {
        return own;
    }
    for (uint32_t index = 0; index < fan_size; index++) {
        const struct face *face = &faces[fan[index] / 3];
        if (rt_dot(own, face->normal) > CREASE_COSINE) {
            sum = rt_add(sum, rt_scale(face->normal, face->weights[fan[index] % 3]));
        }
    }
    return rt_is_finite(sum) ? rt_unit(sum) : own;
}

/* A fan is all the corners that lie at one point. */
static void smooth_fan(struct smoother *smoother, const uint32_t *fan, uint32_t fan_size)
{
    uint32_t first = smoother->count;
    for (uint32_t index = 0; index < fan_size; index++) {
        struct rt_vec3 normal = corner_normal(smoother->faces, fan[index], fan, fan_size);
        uint32_t source = smoother->corners[fan[index]], vertex = fan_size > VALENCE_MAX ? smoother->count : first;
        while (vertex < smoother->count &&
               (smoother->sources[vertex] != source || !rt_is_zero(rt_sub(smoother->normals[vertex], normal)))) {
            vertex++;
        }
        if (vertex == smoother->count) {
            size_t count = ++smoother->count;
            smoother->sources = rt_grow(smoother->sources, &smoother->source_capacity, count, sizeof(uint32_t));
            smoother->normals = rt_grow(smoother->normals, &smoother->normal_capacity, count, sizeof normal);
            smoother->sources[vertex] = source;
            smoother->normals[vertex] = normal;
        }
        smoother->corners[fan[index]] = vertex;
    }
}

void weld_smooth(struct rt_mesh *mesh)
{
    uint32_t corner_count = 3 * mesh->triangle_count, *corners = (uint32_t *)mesh->triangles;
    uint32_t *points = first_equals(mesh, true), *fans = rt_alloc_bulk(corner_count, sizeof *fans);
    /* A counting sort of the corners by point, after which ends[p] is where p's fan ends. */
    uint32_t *ends = rt_alloc((size_t)mesh->vertex_count + 1, sizeof *ends);
    for (uint32_t corner = 0; corner < corner_count; corner++) {
        ends[points[corners[corner]] + 1]++;
    }
    for (uint32_t point = 0; point < mesh->vertex_count; point++) {
        ends[point + 1] += ends[point];
    }
    for (uint32_t corner = 0; corner < corner_count; corner++) {
        fans[ends[points[corners[corner]]]++] = corner;
    }
    struct face *faces = rt_alloc_bulk(mesh->triangle_count, sizeof *faces);
    for (uint32_t index = 0; index < mesh->triangle_count; index++) {
        faces[index] = weigh_face(mesh, mesh->triangles[index]);
    }
    struct smoother smoother = {.corners = corners, .faces = faces};
    for (uint32_t point = 0, start = 0; point < mesh->vertex_count; start = ends[point++]) {
        smooth_fan(&smoother, fans + start, ends[point] - start);
    }
    free(faces);
    free(ends);
    free(fans);
    free(points);
    gather_vertices(mesh, smoother.sources, smoother.count);
    mesh->normals = smoother.normals;
    free(smoother.sources);
}
