#include "common/animation/deform.h"

#include "common/base/memory.h"

#include <stdlib.h>
#include <string.h>

enum { SPAN_VERTICES = 4096 };

typedef float column __attribute__((vector_size(16), aligned(4)));

/* A transform by columns, so that blending takes four operations a joint. */
struct joint_matrix {
    column columns[4];
};

struct bending {
    const struct rt_deformer *deformer;
    struct rt_mesh *mesh;
    struct joint_matrix *joints;
};

/* Some vertices of one mesh: a task. */
struct span {
    const struct bending *bending;
    uint32_t first, end;
    bool is_finite;
};

struct work {
    const struct rt_posture *posture;
    struct span *spans;
    size_t span_count, span_capacity;
};

static bool is_changed(const struct rt_mesh *mesh, size_t array)
{
    return *rt_mesh_array(mesh, array) != *rt_mesh_array(mesh->unposed, array);
}

static float morph_weight(const struct rt_posture *posture, const struct rt_deformer *deformer,
                          const struct rt_morph *morph)
{
    return morph->weight < deformer->weight_count ? posture->weights[deformer->first_weight + morph->weight] : 0;
}

static void add_morph(const struct rt_animation *animation, const struct rt_morph *morph, float weight,
                      const struct span *span)
{
    uint32_t low = morph->first_delta, end = low + morph->delta_count;
    for (uint32_t high = end; low < high;) {
        uint32_t middle = low + (high - low) / 2;
        if (animation->deltas[middle].vertex < span->first) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    float *values = *rt_mesh_array(span->bending->mesh, morph->array);
    size_t width = RT_VERTEX_ARRAYS[morph->array].item_bytes / sizeof(float);
    for (; low < end; low++) {
        const struct rt_delta *delta = &animation->deltas[low];
        if (delta->vertex < span->first || delta->vertex >= span->end) {
            break;
        }
        for (size_t part = 0; part < width; part++) {
            values[delta->vertex * width + part] += weight * delta->change[part];
        }
    }
}

static struct rt_vec3 vector_of(column value)
{
    return rt_vec3(value[0], value[1], value[2]);
}

static column turned(const struct joint_matrix *matrix, struct rt_vec3 v)
{
    return matrix->columns[0] * v.x + matrix->columns[1] * v.y + matrix->columns[2] * v.z;
}

/* By the cofactors, which keeps it square to the surface under any stretch. */
static struct rt_vec3 turned_normal(const struct joint_matrix *matrix, struct rt_vec3 n)
{
    struct rt_vec3 x = vector_of(matrix->columns[0]), y = vector_of(matrix->columns[1]),
                   z = vector_of(matrix->columns[2]);
    return rt_add(rt_add(rt_scale(rt_cross(y, z), n.x), rt_scale(rt_cross(z, x), n.y)), rt_scale(rt_cross(x, y), n.z));
}

static void follow_joints(const struct rt_animation *animation, const struct span *span)
{
    const struct rt_deformer *deformer = span->bending->deformer;
    struct rt_mesh *mesh = span->bending->mesh;
    size_t at = deformer->first_influence + (size_t)span->first * deformer->influences_per_vertex;
    for (uint32_t vertex = span->first; vertex < span->end; vertex++) {
        struct joint_matrix blend = {0};
        for (size_t end = at + deformer->influences_per_vertex; at < end; at++) {
            struct rt_influence influence = animation->influences[at];
            if (influence.joint < deformer->joint_count) {
                const column *joint = span->bending->joints[influence.joint].columns;
                blend.columns[0] += joint[0] * influence.weight;
                blend.columns[1] += joint[1] * influence.weight;
                blend.columns[2] += joint[2] * influence.weight;
                blend.columns[3] += joint[3] * influence.weight;
            }
        }
        mesh->positions[vertex] = vector_of(turned(&blend, mesh->positions[vertex]) + blend.columns[3]);
        if (mesh->normals) {
            mesh->normals[vertex] = turned_normal(&blend, mesh->normals[vertex]);
        }
        if (mesh->tangents) {
            float *tangent = mesh->tangents[vertex];
            column result = turned(&blend, rt_vec3(tangent[0], tangent[1], tangent[2]));
            memcpy(tangent, &result, sizeof(struct rt_vec3));
        }
    }
}

/* Brings the span's part of a changed array back into its range. False if a value is not finite. */
static bool tidy(const struct span *span, size_t array)
{
    const struct rt_mesh *mesh = span->bending->mesh;
    float *values = *rt_mesh_array(mesh, array), zero_if_finite = 0;
    size_t width = RT_VERTEX_ARRAYS[array].item_bytes / sizeof(float);
    bool are_directions = values == (float *)mesh->normals || values == (float *)mesh->tangents;
    for (float *item = values + span->first * width; item < values + span->end * width; item += width) {
        float own = 0;
        for (size_t part = 0; part < width; part++) {
            own += item[part] * 0;
            item[part] = values == (float *)mesh->tints ? fminf(fmaxf(item[part], 0), 1) : item[part];
        }
        zero_if_finite += own;
        if (are_directions) {
            struct rt_vec3 unit = rt_unit(rt_vec3(item[0], item[1], item[2]));
            memcpy(item, &unit, sizeof unit);
        }
    }
    return zero_if_finite == 0;
}

static void bend_span(void *context, size_t index, unsigned thread_index)
{
    (void)thread_index;
    const struct work *work = context;
    const struct rt_animation *animation = &work->posture->scene->animation;
    struct span *span = &work->spans[index];
    const struct rt_deformer *deformer = span->bending->deformer;
    struct rt_mesh *mesh = span->bending->mesh;
    for (size_t array = 0; array < RT_VERTEX_ARRAY_COUNT; array++) {
        size_t bytes = RT_VERTEX_ARRAYS[array].item_bytes;
        if (is_changed(mesh, array)) {
            memcpy((char *)*rt_mesh_array(mesh, array) + span->first * bytes,
                   (char *)*rt_mesh_array(mesh->unposed, array) + span->first * bytes,
                   (span->end - span->first) * bytes);
        }
    }
    for (uint32_t at = 0; at < deformer->morph_count; at++) {
        const struct rt_morph *morph = &animation->morphs[deformer->first_morph + at];
        float weight = morph_weight(work->posture, deformer, morph);
        if (weight != 0 && is_changed(mesh, morph->array)) {
            add_morph(animation, morph, weight, span);
        }
    }
    if (deformer->joint_count) {
        follow_joints(animation, span);
    }
    span->is_finite = true;
    for (size_t array = 0; array < RT_VERTEX_ARRAY_COUNT; array++) {
        span->is_finite = span->is_finite && (!is_changed(mesh, array) || tidy(span, array));
    }
}

/* A mesh with unset arrays in place of those that will change, or the given one if none will. */
static struct rt_mesh *start_mesh(const struct rt_posture *posture, const struct rt_deformer *deformer,
                                  struct rt_mesh *unposed)
{
    bool changes[RT_VERTEX_ARRAY_COUNT] = {0}, any_changes = deformer->joint_count;
    for (uint32_t index = 0; index < deformer->morph_count; index++) {
        const struct rt_morph *morph = &posture->scene->animation.morphs[deformer->first_morph + index];
        if (morph_weight(posture, deformer, morph) != 0) {
            any_changes = changes[morph->array] = true;
        }
    }
    if (!any_changes) {
        return rt_mesh_hold(unposed);
    }
    struct rt_mesh *mesh = rt_mesh_new();
    mesh->unposed = rt_mesh_hold(unposed);
    mesh->vertex_count = unposed->vertex_count;
    mesh->triangle_count = unposed->triangle_count;
    mesh->triangles = unposed->triangles;
    for (size_t array = 0; array < RT_VERTEX_ARRAY_COUNT; array++) {
        void *given = *rt_mesh_array(unposed, array);
        bool is_skinned = deformer->joint_count &&
                          (given == unposed->positions || given == unposed->normals || given == unposed->tangents);
        *rt_mesh_array(mesh, array) = given && (changes[array] || is_skinned)
                                          ? rt_alloc_bulk(mesh->vertex_count, RT_VERTEX_ARRAYS[array].item_bytes)
                                          : given;
    }
    return mesh;
}

static struct joint_matrix *joint_matrices(const struct rt_posture *posture, const struct rt_deformer *deformer)
{
    struct joint_matrix *matrices = rt_alloc(deformer->joint_count, sizeof *matrices);
    double x_sign = deformer->joint_count && rt_posture_mirrors(posture, deformer) ? -1 : 1;
    for (uint32_t index = 0; index < deformer->joint_count; index++) {
        struct rt_affine joint = rt_posture_joint(posture, deformer->first_joint + index);
        for (int at = 0; at < 4; at++) {
            matrices[index].columns[at] =
                (column){(float)(x_sign * joint.m[0][at]), (float)joint.m[1][at], (float)joint.m[2][at], 0};
        }
    }
    return matrices;
}

static void add_spans(struct work *work, const struct bending *bending)
{
    uint32_t count = bending->mesh->vertex_count;
    for (uint32_t first = 0; first < count; first += SPAN_VERTICES) {
        work->spans = rt_grow(work->spans, &work->span_capacity, work->span_count + 1, sizeof *work->spans);
        work->spans[work->span_count++] = (struct span){bending, first, RT_MIN(first + SPAN_VERTICES, count), false};
    }
}

bool rt_deform(const struct rt_posture *posture, struct rt_deformation *deformations, size_t count,
               struct rt_pool *pool, struct rt_error *err)
{
    struct bending *bendings = rt_alloc(count, sizeof *bendings);
    struct work work = {.posture = posture};
    for (size_t index = 0; index < count; index++) {
        const struct rt_deformer *deformer = &posture->scene->animation.deformers[deformations[index].deformer_index];
        struct rt_mesh *unposed = posture->scene->meshes[deformations[index].mesh_index];
        struct rt_mesh *mesh = deformations[index].posed = start_mesh(posture, deformer, unposed);
        if (mesh != unposed) {
            bendings[index] = (struct bending){deformer, mesh, joint_matrices(posture, deformer)};
            add_spans(&work, &bendings[index]);
        }
    }
    rt_pool_for(pool, work.span_count, bend_span, &work);
    bool is_finite = true;
    for (size_t index = 0; index < work.span_count; index++) {
        is_finite = is_finite && work.spans[index].is_finite;
    }
    for (size_t index = 0; index < count; index++) {
        free(bendings[index].joints);
    }
    free(bendings);
    free(work.spans);
    return is_finite || rt_fail(err, RT_INVALID, "a skin or morph takes a vertex to a place that is not finite");
}
