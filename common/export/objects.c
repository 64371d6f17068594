/* The reader takes every Mesh before any MeshInstance, and an object's place in that order settles ties between
 * surfaces that coincide. So objects are written as a Mesh only up to the first that repeats a mesh. From there on all
 * are instances, of hidden meshes where need be. */
#include "common/base/memory.h"
#include "common/export/parts.h"

#include <stdlib.h>
#include <string.h>

/* A mesh of up to this many triangles is written into the JSON. */
enum { INLINE_TRIANGLES_MAX = 24 };

/* The ids of the nodes' matrices follow those of the objects'. */
static void export_transforms(struct layout *json, const struct rt_scene *scene)
{
    layout_open(json, "Transformations", LAYOUT_BLOCK);
    layout_open(json, "Composite", LAYOUT_LIST);
    for (uint32_t index = 0; index < scene->object_count + scene->animation.node_count; index++) {
        const struct rt_transform *transform = index < scene->object_count
                                                   ? &scene->objects[index].world_from_object
                                                   : &scene->animation.nodes[index - scene->object_count].matrix;
        if (!rt_is_identity(transform)) {
            float rows[16] = {[15] = 1};
            memcpy(rows, transform->m, sizeof transform->m);
            layout_open(json, NULL, LAYOUT_RECORD);
            export_id(json, "_id", index);
            layout_floats(json, "_data", rows, RT_COUNT_OF(rows));
            layout_close(json);
        }
    }
    layout_close(json);
    layout_close(json);
}

/* Leaves the object's record open. */
static void open_object(struct exporter *exporter, const struct rt_object *object, uint32_t index,
                        uint32_t assumed_flags)
{
    const struct rt_scene *scene = exporter->scene;
    struct layout *json = &exporter->json;
    layout_open(json, NULL, LAYOUT_RECORD);
    export_id(json, "_id", index);
    export_name(json, scene, object->name);
    /* Asking for two sides turns culling off, unless that is asked for too. */
    assumed_flags &= object->flags & ~assumed_flags & RT_OBJECT_TWO_SIDED ? ~(uint32_t)RT_OBJECT_CULL_BACK : ~0U;
    for (const struct flag_key *key = OBJECT_FLAGS; key->name; key++) {
        if ((object->flags ^ assumed_flags) & key->bit) {
            layout_text(json, key->name, object->flags & key->bit ? "true" : "false");
        }
    }
    export_id(json, "Material", object->material_index);
    if (!rt_is_identity(&object->world_from_object)) {
        layout_printf(json, "Transformations", "c%u", index + 1);
    }
    layout_vector_unless_zero(json, "MotionBlur", object->motion);
    export_object_ties(exporter, object);
}

static void export_inline_mesh(struct layout *json, const struct rt_mesh *mesh)
{
    size_t count = mesh->vertex_count;
    layout_floats(json, "VertexData", (const float *)mesh->positions, 3 * count);
    if (mesh->normals) {
        layout_floats(json, "NormalData", (const float *)mesh->normals, 3 * count);
    }
    if (mesh->uvs[0]) {
        layout_floats(json, "TexCoordData", (const float *)mesh->uvs[0], 2 * count);
    }
    struct rt_buffer numbers = {0};
    for (uint32_t index = 0; index < mesh->triangle_count; index++) {
        const uint32_t *corners = mesh->triangles[index];
        rt_buffer_printf(&numbers, "%s%u %u %u", index ? "  " : "", corners[0] + 1, corners[1] + 1, corners[2] + 1);
    }
    layout_text(json, "Faces", (const char *)numbers.data);
    rt_buffer_release(&numbers);
}

/* Closes the object's record. */
static bool close_with_mesh(struct exporter *exporter, uint32_t mesh_index, struct rt_error *err)
{
    const struct rt_mesh *mesh = exporter->scene->meshes[mesh_index];
    struct layout *json = &exporter->json;
    bool ok = true;
    /* Only a file keeps the order of the vertices, by which skins and morphs go. */
    if (!exporter->scene->animation.deformer_count && mesh->triangle_count <= INLINE_TRIANGLES_MAX &&
        mesh->vertex_count <= 3 * INLINE_TRIANGLES_MAX && !mesh->colors && export_mesh_is_plain(mesh)) {
        export_inline_mesh(json, mesh);
    } else {
        if (export_mesh_is_plain(mesh)) {
            layout_text(json, "_shadingMode", mesh->normals ? "smooth" : "flat");
        }
        layout_open(json, "Faces", LAYOUT_RECORD);
        ok = export_mesh_file(exporter, mesh_index, err);
        layout_close(json);
    }
    layout_close(json);
    return ok;
}

/* The Mesh record that holds a mesh. */
struct base {
    bool is_written, is_moved;
    uint32_t index, flags;
};

/* Returns, through first_instance, the first object that is left for export_instances. */
static bool export_meshes(struct exporter *exporter, struct base *bases, uint32_t *first_instance, struct rt_error *err)
{
    const struct rt_scene *scene = exporter->scene;
    struct layout *json = &exporter->json;
    bool ok = true;
    *first_instance = scene->object_count;
    layout_open(json, "Mesh", LAYOUT_LIST);
    for (uint32_t index = 0; ok && index < scene->object_count; index++) {
        struct rt_object object = scene->objects[index];
        if (object.shape != RT_SHAPE_MESH) {
            continue;
        }
        if (bases[object.mesh_index].is_written) {
            *first_instance = RT_MIN(*first_instance, index);
            continue;
        }
        bool is_hidden = index > *first_instance;
        if (is_hidden) {
            object.world_from_object = RT_IDENTITY;
            object.node_index = object.deformer_index = 0;
        }
        bases[object.mesh_index] =
            (struct base){true, !rt_is_identity(&object.world_from_object),
                          is_hidden ? scene->object_count + object.mesh_index : index, object.flags};
        open_object(exporter, &object, bases[object.mesh_index].index, RT_OBJECT_CULL_BACK);
        layout_flag(json, "_hidden", is_hidden);
        ok = close_with_mesh(exporter, object.mesh_index, err);
    }
    layout_close(json);
    return ok;
}

static void export_instances(struct exporter *exporter, const struct base *bases, uint32_t first)
{
    const struct rt_scene *scene = exporter->scene;
    struct layout *json = &exporter->json;
    layout_open(json, "MeshInstance", LAYOUT_LIST);
    for (uint32_t index = first; index < scene->object_count; index++) {
        const struct rt_object *object = &scene->objects[index];
        if (object->shape == RT_SHAPE_MESH) {
            const struct base *base = &bases[object->mesh_index];
            open_object(exporter, object, index, base->flags);
            export_id(json, "_baseMeshId", base->index);
            layout_flag(json, "_resetTransform", base->is_moved);
            layout_close(json);
        }
    }
    layout_close(json);
}

static void export_shapes(struct exporter *exporter, enum rt_shape shape, const char *name)
{
    const struct rt_scene *scene = exporter->scene;
    struct layout *json = &exporter->json;
    layout_open(json, name, LAYOUT_LIST);
    for (uint32_t index = 0; index < scene->object_count; index++) {
        const struct rt_object *object = &scene->objects[index];
        if (object->shape != shape) {
            continue;
        }
        open_object(exporter, object, index, 0);
        layout_vector(json, shape == RT_SHAPE_PLANE ? "Point" : "Center", object->center);
        if (shape != RT_SHAPE_SPHERE) {
            layout_vector(json, shape == RT_SHAPE_PLANE ? "Normal" : "Axis", object->axis);
        }
        if (shape != RT_SHAPE_PLANE) {
            layout_float(json, "Radius", object->radius);
        }
        if (shape == RT_SHAPE_CYLINDER) {
            layout_float(json, "Height", object->height);
        }
        layout_close(json);
    }
    layout_close(json);
}

bool export_objects(struct exporter *exporter, struct rt_error *err)
{
    const struct rt_scene *scene = exporter->scene;
    struct layout *json = &exporter->json;
    struct base *bases = rt_alloc(scene->mesh_count, sizeof *bases);
    uint32_t first_instance = 0;
    export_transforms(json, scene);
    layout_open(json, "Objects", LAYOUT_BLOCK);
    bool ok = export_meshes(exporter, bases, &first_instance, err);
    export_instances(exporter, bases, first_instance);
    export_shapes(exporter, RT_SHAPE_SPHERE, "Sphere");
    export_shapes(exporter, RT_SHAPE_CYLINDER, "Cylinder");
    export_shapes(exporter, RT_SHAPE_PLANE, "Plane");
    layout_close(json);
    free(bases);
    return ok;
}
