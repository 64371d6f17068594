#include "common/animation/posture.h"
#include "common/base/memory.h"
#include "common/import/gltf/primitive.h"
#include "common/import/model/model.h"
#include "common/import/model/origin.h"

#include <stdlib.h>

/* As shares of the model's size, which fills about 700 pixels of the usual picture. */
#define LINE_REACH 0.0007
#define POINT_REACH 0.0014

struct extent {
    double lo[3], hi[3];
};

static const struct extent NO_EXTENT = {{INFINITY, INFINITY, INFINITY}, {-INFINITY, -INFINITY, -INFINITY}};

static struct extent extent_of_mesh(const struct rt_mesh *mesh)
{
    struct rt_box box = RT_BOX_EMPTY;
    for (uint32_t index = 0; index < mesh->vertex_count; index++) {
        box = rt_box_with(box, mesh->positions[index]);
    }
    return (struct extent){{box.lo.x, box.lo.y, box.lo.z}, {box.hi.x, box.hi.y, box.hi.z}};
}

static bool is_skinned(const struct rt_scene *scene, const struct rt_object *object)
{
    return object->deformer_index && scene->animation.deformers[object->deformer_index].joint_count;
}

/* Near enough for a skin, by its first joint. */
static struct rt_affine world_from_mesh(const struct rt_posture *posture, const struct rt_object *object)
{
    if (is_skinned(posture->scene, object)) {
        return rt_posture_joint(posture, posture->scene->animation.deformers[object->deformer_index].first_joint);
    }
    struct rt_affine own = rt_affine_of(&object->world_from_object);
    return rt_affine_compose(&posture->world_from_node[object->node_index], &own);
}

static struct extent extent_of_model(const struct rt_posture *posture, const struct extent *meshes)
{
    struct extent whole = NO_EXTENT;
    for (uint32_t index = 0; index < posture->scene->object_count; index++) {
        const struct rt_object *object = &posture->scene->objects[index];
        const struct extent *own = &meshes[object->mesh_index];
        struct rt_affine placed = world_from_mesh(posture, object);
        for (int row = 0; row < 3; row++) {
            double lo = placed.m[row][3], hi = lo;
            for (int axis = 0; axis < 3; axis++) {
                double a = placed.m[row][axis] * own->lo[axis], b = placed.m[row][axis] * own->hi[axis];
                lo += RT_MIN(a, b);
                hi += RT_MAX(a, b);
            }
            whole.lo[row] = fmin(whole.lo[row], lo);
            whole.hi[row] = fmax(whole.hi[row], hi);
        }
    }
    return whole;
}

/* Rays lose their precision on the way to a mesh whose own coordinates are far out, wherever its object puts it. */
static void center_meshes(struct rt_scene *scene, const struct extent *meshes)
{
    struct rt_origin *centers = rt_alloc(scene->mesh_count, sizeof *centers);
    for (uint32_t index = 0; index < scene->object_count; index++) {
        centers[scene->objects[index].mesh_index].is_chosen |= is_skinned(scene, &scene->objects[index]);
    }
    for (uint32_t index = 0; index < scene->mesh_count; index++) {
        const double *at = centers[index].at;
        rt_origin_choose(&centers[index], meshes[index].lo, meshes[index].hi);
        struct rt_mesh *mesh = scene->meshes[index];
        for (uint32_t vertex = 0; vertex < mesh->vertex_count; vertex++) {
            mesh->positions[vertex] =
                rt_sub(mesh->positions[vertex], rt_vec3((float)at[0], (float)at[1], (float)at[2]));
        }
    }
    for (uint32_t index = 0; index < scene->object_count; index++) {
        struct rt_object *object = &scene->objects[index];
        const double *at = centers[object->mesh_index].at;
        struct rt_transform back = rt_translation(rt_vec3((float)at[0], (float)at[1], (float)at[2]));
        object->world_from_object = rt_compose(&object->world_from_object, &back);
    }
    free(centers);
}

static void widen(struct rt_mesh *mesh, float reach)
{
    static const struct rt_vec3 CORNERS[GLTF_POINT_CORNERS] = {{1, 1, 1}, {1, -1, -1}, {-1, 1, -1}, {-1, -1, 1}};
    for (uint32_t index = 0; index < mesh->vertex_count; index++) {
        struct rt_vec3 moved = rt_add(mesh->positions[index], rt_scale(CORNERS[index % GLTF_POINT_CORNERS], reach));
        mesh->positions[index] = rt_is_finite(moved) ? moved : mesh->positions[index];
    }
}

/* glTF leaves the width of points and lines to the viewer. Each mesh is widened to suit its first object. */
static void widen_thin_meshes(struct gltf_reader *reader, const struct rt_posture *posture, const struct extent *whole)
{
    double size = fmax(whole->hi[0] - whole->lo[0], fmax(whole->hi[1] - whole->lo[1], whole->hi[2] - whole->lo[2]));
    for (uint32_t index = 0; reader->thin_meshes.count && index < reader->scene->object_count; index++) {
        const struct rt_object *object = &reader->scene->objects[index];
        uint32_t mode = rt_map_find(&reader->thin_meshes, &object->mesh_index, sizeof object->mesh_index);
        if (rt_map_remove(&reader->thin_meshes, &object->mesh_index, sizeof object->mesh_index)) {
            struct rt_affine placed = world_from_mesh(posture, object);
            double squares = 0;
            for (int entry = 0; entry < 9; entry++) {
                squares += placed.m[entry / 3][entry % 3] * placed.m[entry / 3][entry % 3];
            }
            double scale = squares > 0 ? sqrt(squares / 3) : 1;
            widen(reader->scene->meshes[object->mesh_index],
                  (float)((mode == GLTF_POINTS ? POINT_REACH : LINE_REACH) * (size > 0 ? size : 1) / scale));
        }
    }
}

static void drop_blind_cameras(struct gltf_reader *reader, const struct rt_posture *posture)
{
    struct rt_scene *scene = reader->scene;
    uint32_t kept_count = 0;
    for (uint32_t index = 0; index < scene->camera_count; index++) {
        struct rt_camera aimed = scene->cameras[index];
        struct rt_error cause;
        if (rt_posture_aim(posture, &aimed, &cause)) {
            scene->cameras[kept_count++] = scene->cameras[index];
        } else {
            rt_model_warn(reader->gltf->source, "a camera is left out: %s", cause.message);
        }
    }
    scene->camera_count = kept_count;
}

void gltf_fit_extent(struct gltf_reader *reader, uint32_t root_index)
{
    struct rt_scene *scene = reader->scene;
    struct rt_origin *origin = reader->gltf->source->origin;
    struct rt_posture posture;
    rt_posture_init(&posture, scene, RT_STORED_POSE);
    struct extent *meshes = rt_alloc(scene->mesh_count, sizeof *meshes);
    for (uint32_t index = 0; index < scene->mesh_count; index++) {
        meshes[index] = extent_of_mesh(scene->meshes[index]);
    }
    struct extent whole = extent_of_model(&posture, meshes);
    /* A part gets its origin back through its objects' transforms, which those of moving ones cannot take. */
    bool may_move = !reader->gltf->source->options->is_part || !reader->gltf->animations.count;
    if (may_move && isfinite(whole.lo[0] + whole.lo[1] + whole.lo[2] + whole.hi[0] + whole.hi[1] + whole.hi[2])) {
        rt_origin_choose(origin, whole.lo, whole.hi);
    }
    struct rt_vec3 shift = {(float)(0 - origin->at[0]), (float)(0 - origin->at[1]), (float)(0 - origin->at[2])};
    if (!rt_is_zero(shift)) {
        scene->animation.nodes[root_index].translation = shift;
        center_meshes(scene, meshes);
    }
    widen_thin_meshes(reader, &posture, &whole);
    drop_blind_cameras(reader, &posture);
    rt_posture_release(&posture);
    free(meshes);
}
