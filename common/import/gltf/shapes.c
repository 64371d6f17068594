/* A primitive's arrays, as a mesh. */
#include "common/base/memory.h"
#include "common/import/gltf/primitive.h"
#include "common/import/mesh/mesh.h"
#include "common/scene/validate.h"

#include <stdio.h>
#include <string.h>

struct sources {
    struct gltf_array_source items[RT_VERTEX_ARRAY_COUNT];
    size_t count;
};

static void add_source(struct sources *sources, const char *attribute, size_t offset, uint32_t width_min,
                       uint32_t width_max)
{
    struct gltf_array_source *source = &sources->items[sources->count++];
    *source = (struct gltf_array_source){.width_min = width_min, .width_max = width_max};
    snprintf(source->attribute, sizeof source->attribute, "%s", attribute);
    while (RT_VERTEX_ARRAYS[source->array].offset != offset) {
        source->array++;
    }
}

static struct sources sources_of(const struct gltf_primitive *primitive, const struct gltf_look *look)
{
    struct sources sources = {0};
    add_source(&sources, "POSITION", offsetof(struct rt_mesh, positions), 3, 3);
    /* Without normals a surface is flat, and its tangents do not count. Points and lines are lit by their faces. */
    if (gltf_get(primitive->attributes, "NORMAL") && primitive->mode >= GLTF_TRIANGLES) {
        add_source(&sources, "NORMAL", offsetof(struct rt_mesh, normals), 3, 3);
        add_source(&sources, "TANGENT", offsetof(struct rt_mesh, tangents), 3, 4);
    }
    add_source(&sources, "COLOR_0", offsetof(struct rt_mesh, tints), 3, 4);
    for (size_t set = 0; set < RT_UV_SETS_MAX; set++) {
        /* The first set is kept in any case, for a material that a scene may put in this one's place. */
        uint32_t number = look->uv_sources[set] == RT_NONE && !set ? 0 : look->uv_sources[set];
        if (number != RT_NONE) {
            char name[sizeof sources.items[0].attribute];
            snprintf(name, sizeof name, "TEXCOORD_%u", number);
            add_source(&sources, name, offsetof(struct rt_mesh, uvs) + set * sizeof(void *), 2, 2);
        }
    }
    return sources;
}

static void read_array(struct gltf_primitive *primitive, const struct gltf_array_source *source, struct rt_mesh *mesh)
{
    struct gltf_accessor accessor;
    size_t bytes = RT_VERTEX_ARRAYS[source->array].item_bytes;
    void **array = rt_mesh_array(mesh, source->array);
    if (gltf_attribute_open(primitive, source->attribute, source->width_min, source->width_max, &accessor) &&
        gltf_spend(primitive->gltf, primitive->json, mesh->vertex_count * bytes)) {
        accessor.is_normalized |= array == (void **)&mesh->tints;
        *array = rt_alloc_bulk(mesh->vertex_count, bytes);
        gltf_read_floats(&accessor, primitive->picks, *array, bytes / sizeof(float));
    }
}

/* Exporters write NaN for the direction of a degenerate face. */
static struct rt_vec3 unit_or_zero(struct rt_vec3 vector)
{
    return rt_is_finite(vector) ? rt_keep_unit(vector) : rt_vec3(0, 0, 0);
}

static void tidy_arrays(struct rt_mesh *mesh)
{
    for (uint32_t index = 0; mesh->normals && index < mesh->vertex_count; index++) {
        mesh->normals[index] = unit_or_zero(mesh->normals[index]);
    }
    for (uint32_t index = 0; mesh->tangents && index < mesh->vertex_count; index++) {
        float *tangent = mesh->tangents[index];
        struct rt_vec3 unit = unit_or_zero(rt_vec3(tangent[0], tangent[1], tangent[2]));
        memcpy(tangent, &unit, sizeof unit);
        tangent[3] = tangent[3] < 0 ? -1 : 1;
    }
    for (uint32_t index = 0; mesh->tints && index < mesh->vertex_count; index++) {
        for (int part = 0; part < 4; part++) {
            float value = mesh->tints[index][part];
            mesh->tints[index][part] = value > 0 ? RT_MIN(value, 1) : 0;
        }
    }
}

static void fill_shape(struct gltf_reader *reader, struct gltf_primitive *primitive, const struct gltf_look *look,
                       struct rt_mesh *mesh, struct gltf_shape *shape)
{
    struct gltf *gltf = reader->gltf;
    struct sources sources = sources_of(primitive, look);
    size_t present_count = 0;
    for (size_t index = 0; index < sources.count; index++) {
        read_array(primitive, &sources.items[index], mesh);
        if (*rt_mesh_array(mesh, sources.items[index].array)) {
            sources.items[present_count++] = sources.items[index];
        }
    }
    tidy_arrays(mesh);
    if (gltf->has_failed || !rt_mesh_validate(mesh, gltf->err)) {
        gltf_blame(gltf, primitive->json);
        return;
    }
    gltf_read_morphs(primitive, sources.items, present_count, reader->scene, shape);
    gltf_read_influences(primitive, reader->scene, shape);
    shape->mesh_index = rt_scene_add_mesh(reader->scene, rt_mesh_hold(mesh));
    reader->triangle_count += mesh->triangle_count;
    if (primitive->mode < GLTF_TRIANGLES) {
        *rt_map_entry(&reader->thin_meshes, &shape->mesh_index, sizeof shape->mesh_index) = primitive->mode;
    }
}

static struct gltf_shape convert(struct gltf_reader *reader, const cJSON *json, const struct gltf_look *look)
{
    struct gltf_shape shape = {.mesh_index = RT_NONE};
    struct gltf_primitive primitive;
    struct rt_mesh *mesh = rt_mesh_new();
    if (gltf_primitive_open(&primitive, reader->gltf, json) && primitive.vertex_count &&
        gltf_read_triangles(&primitive, mesh, RT_TRIANGLES_MAX - reader->triangle_count) && mesh->triangle_count) {
        fill_shape(reader, &primitive, look, mesh, &shape);
    }
    rt_mesh_drop(mesh);
    gltf_primitive_release(&primitive);
    return shape;
}

static void append_json(struct rt_buffer *key, const cJSON *item)
{
    rt_buffer_append(key, item && item->string ? item->string : "",
                     item && item->string ? strlen(item->string) + 1 : 1);
    if (item) {
        rt_buffer_append(key, (double[]){item->type, item->valuedouble}, 2 * sizeof(double));
        for (const cJSON *child = item->child; child; child = child->next) {
            append_json(key, child);
        }
        rt_buffer_append(key, "]", 1);
    }
}

struct gltf_shape gltf_shape_of(struct gltf_reader *reader, const cJSON *json, const struct gltf_look *look)
{
    struct rt_buffer key = {0};
    uint32_t first_set = look->uv_sources[0] == RT_NONE ? 0 : look->uv_sources[0];
    rt_buffer_append(&key, &first_set, sizeof first_set);
    rt_buffer_append(&key, look->uv_sources + 1, sizeof look->uv_sources - sizeof first_set);
    append_json(&key, gltf_get(json, "attributes"));
    append_json(&key, gltf_get(json, "indices"));
    append_json(&key, gltf_get(json, "mode"));
    append_json(&key, gltf_get(json, "targets"));
    append_json(&key, gltf_extension(reader->gltf, json, "KHR_draco_mesh_compression"));
    uint32_t *index = rt_map_entry(&reader->shape_indices, key.data, key.size);
    rt_buffer_release(&key);
    if (*index == RT_NONE) {
        *index = (uint32_t)reader->shape_count++;
        reader->shapes = rt_grow(reader->shapes, &reader->shape_capacity, reader->shape_count, sizeof *reader->shapes);
        reader->shapes[*index] = convert(reader, json, look);
    }
    return reader->shapes[*index];
}
