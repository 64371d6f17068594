#include "worker/render/prepare/solids.h"

#include "common/base/memory.h"
#include "common/math/elementary.h"

#include <stdlib.h>

/* A mesh is open if the vector areas of its triangles add up to more than this share of their sizes. */
#define OPENING_MAX 0.25
#define INDEX_MIN 0.01F

struct sized_object {
    double volume;
    uint32_t object_index;
};

/* An open mesh, such as the top of a sea, holds whatever lies behind it. */
static double mesh_volume(const struct rt_mesh *mesh)
{
    double volume = 0, area = 0, opening[3] = {0};
    for (uint32_t index = 0; index < mesh->triangle_count; index++) {
        const uint32_t *corners = mesh->triangles[index];
        struct rt_vec3 a = mesh->positions[corners[0]];
        struct rt_vec3 normal =
            rt_cross(rt_sub(mesh->positions[corners[1]], a), rt_sub(mesh->positions[corners[2]], a));
        volume += rt_dot(normal, rt_sub(a, mesh->positions[mesh->triangles[0][0]]));
        area += rt_length(normal);
        opening[0] += normal.x;
        opening[1] += normal.y;
        opening[2] += normal.z;
    }
    double open = sqrt(opening[0] * opening[0] + opening[1] * opening[1] + opening[2] * opening[2]);
    return open <= OPENING_MAX * area && isfinite(volume) ? fabs(volume) / 6 : INFINITY;
}

static double kept_mesh_volume(struct derived_holder *holder, const struct rt_mesh *mesh)
{
    void **volume = derived_hold(holder, (struct derived_key){.asset = mesh, .kind = DERIVED_VOLUME});
    if (!*volume) {
        *volume = rt_alloc(1, sizeof(double));
        *(double *)*volume = fmax(mesh_volume(mesh), 1e-200);
    }
    return *(double *)*volume;
}

static double object_volume(const struct rt_scene *scene, const struct rt_object *object, struct derived_holder *holder)
{
    double disc = RT_PI * object->radius * object->radius, volume = INFINITY;
    switch ((enum rt_shape)object->shape) {
    case RT_SHAPE_MESH:
        volume = kept_mesh_volume(holder, scene->meshes[object->mesh_index]);
        break;
    case RT_SHAPE_SPHERE:
        volume = disc * object->radius * 4 / 3;
        break;
    case RT_SHAPE_CYLINDER:
        volume = disc * object->height;
        break;
    case RT_SHAPE_PLANE:
        break;
    }
    return volume * fabs(rt_determinant(&object->world_from_object));
}

static int by_volume(const void *first, const void *second)
{
    const struct sized_object *a = first, *b = second;
    if (a->volume != b->volume) {
        return a->volume < b->volume ? -1 : 1;
    }
    return (a->object_index > b->object_index) - (a->object_index < b->object_index);
}

static struct solid solid_of(const struct rt_scene *scene, uint32_t material_index)
{
    const struct rt_material *material = &scene->materials[material_index];
    float index = RT_MAX(material->refraction_index, INDEX_MIN);
    return (struct solid){index, (index - 1) * material->layers.dispersion / 20, material->absorption, material_index};
}

void solids_init(struct solids *solids, const struct rt_scene *scene, struct derived_cache *cache)
{
    *solids = (struct solids){.derived.cache = cache};
    struct sized_object *sized = NULL;
    size_t capacity = 0;
    for (uint32_t index = 0; index < scene->object_count; index++) {
        const struct rt_object *object = &scene->objects[index];
        if (material_is_solid(&scene->materials[object->material_index])) {
            sized = rt_grow(sized, &capacity, solids->count + 1, sizeof *sized);
            sized[solids->count++] = (struct sized_object){object_volume(scene, object, &solids->derived), index};
        }
    }
    if (!sized) {
        return;
    }
    qsort(sized, solids->count, sizeof *sized, by_volume);
    solids->list = rt_alloc(solids->count + 1, sizeof *solids->list);
    solids->of_objects = rt_alloc(scene->object_count, sizeof *solids->of_objects);
    for (uint32_t place = 0; place < solids->count; place++) {
        solids->list[place] = solid_of(scene, scene->objects[sized[place].object_index].material_index);
        solids->of_objects[sized[place].object_index] = place;
        solids->disperse |= solids->list[place].dispersion != 0;
    }
    solids->list[solids->count] = (struct solid){.index = 1, .material_index = RT_NONE};
    free(sized);
}

void solids_release(struct solids *solids)
{
    derived_let_go(&solids->derived);
    free(solids->list);
    free(solids->of_objects);
    *solids = (struct solids){0};
}
