/* Vertex lists, and the meshes that Faces make of them or of a PLY file. */
#include "common/import/course/course.h"

#include "common/base/memory.h"
#include "common/import/assets/path.h"
#include "common/import/ply/ply.h"
#include "common/import/text/number.h"

#include <stdlib.h>
#include <string.h>

/* Room for a list's numbers if they are of the usual length. Pages that are not written cost nothing. */
static size_t likely_count(const struct element *element)
{
    return element->length / 4 + 8;
}

static bool check_whole_groups(struct reading *reading, const struct element *element, size_t count, size_t width)
{
    return count % width == 0 || reading_fail(reading, element, "has %zu numbers, which do not make whole %s", count,
                                              width == 2   ? "pairs"
                                              : width == 3 ? "triples"
                                                           : "fours");
}

static void fail_word(struct reading *reading, const struct element *element, const struct rt_number_stream *stream,
                      const char *group, size_t number)
{
    struct rt_error cause;
    rt_fail_number(&cause, rt_number_stream_word(stream));
    rt_wrap(&cause, "%s %zu", group, number);
    reading_fail_with(reading, element, &cause);
}

float *vertices_read_list(struct reading *reading, const struct element *element, size_t width, size_t *group_count)
{
    *group_count = 0;
    element_find(element, "_type");
    if (!element || !element->length || reading->has_failed) {
        return NULL;
    }
    size_t count = 0, capacity = likely_count(element);
    float *values = rt_alloc_bulk(capacity, sizeof *values);
    struct rt_number_stream stream;
    rt_number_stream_init(&stream, element->text, element->text + element->length, reading->source->pool);
    for (double value; rt_number_stream_next(&stream, &value); values[count++] = (float)value) {
        if (!rt_fits_float(value)) {
            fail_word(reading, element, &stream, "vertex", count / width + 1);
            break;
        }
        values = count < capacity ? values : rt_grow(values, &capacity, count + 1, sizeof *values);
    }
    rt_number_stream_release(&stream);
    check_whole_groups(reading, element, count, width);
    *group_count = count / width;
    return values;
}

static float *read_for_each_vertex(struct reading *reading, const struct vertices *vertices, const char *name)
{
    const struct element *element = element_find(vertices->owner, name);
    size_t count;
    float *values = vertices_read_list(reading, element, 3, &count);
    if (values && count != vertices->lists.position_count) {
        reading_fail(reading, element, "has %zu triples, but VertexData has %zu", count,
                     vertices->lists.position_count);
    }
    return values;
}

static const void *read_colors(struct reading *reading, const struct vertices *vertices)
{
    float *values = read_for_each_vertex(reading, vertices, "ColorData");
    size_t count = vertices->lists.position_count;
    uint8_t(*colors)[4] = values && !reading->has_failed ? rt_alloc(count, sizeof *colors) : NULL;
    for (size_t index = 0; colors && index < 4 * count; index++) {
        float value = index % 4 < 3 ? values[index / 4 * 3 + index % 4] : 255;
        colors[index / 4][index % 4] = (uint8_t)lroundf(RT_MIN(RT_MAX(value, 0), 255));
    }
    free(values);
    return colors;
}

void vertices_read(struct reading *reading, const struct element *owner, struct vertices *out)
{
    *out = (struct vertices){.owner = owner};
    struct rt_vertex_lists *lists = &out->lists;
    const struct element *positions = element_find(owner, "VertexData");
    lists->positions = (const void *)vertices_read_list(reading, positions, 3, &lists->position_count);
    reading_within_limit(reading, positions, lists->position_count, RT_VERTICES_MAX, "vertices");
    lists->uvs = (const void *)vertices_read_list(reading, element_find(owner, "TexCoordData"), 2, &lists->uv_count);
    lists->normals = (const void *)read_for_each_vertex(reading, out, "NormalData");
    lists->colors = read_colors(reading, out);
    lists->slots = rt_alloc(lists->position_count, sizeof *lists->slots);
}

void vertices_release(struct vertices *vertices)
{
    free((void *)vertices->lists.positions);
    free((void *)vertices->lists.normals);
    free((void *)vertices->lists.uvs);
    free((void *)vertices->lists.colors);
    free(vertices->lists.slots);
    *vertices = (struct vertices){0};
}

static bool fail_vertex_number(struct rt_error *err, const struct vertices *vertices, double number)
{
    return rt_fail(err, RT_INVALID, "there is no vertex %.15g: VertexData has %zu, numbered from 1", number,
                   vertices->lists.position_count);
}

uint32_t vertices_index(struct reading *reading, const struct vertices *vertices, const struct element *at,
                        double number)
{
    if (rt_is_whole_within(number, 1, (double)vertices->lists.position_count)) {
        return (uint32_t)number - 1;
    }
    struct rt_error cause;
    fail_vertex_number(&cause, vertices, number);
    reading_fail_with(reading, at, &cause);
    return RT_NONE;
}

static uint32_t *read_corners(struct reading *reading, const struct element *faces, const struct vertices *vertices,
                              int64_t offset, size_t *corner_count)
{
    size_t count = 0, capacity = likely_count(faces);
    uint32_t *corners = rt_alloc_bulk(capacity, sizeof *corners);
    double shift = (double)offset, last = (double)vertices->lists.position_count;
    struct rt_number_stream stream;
    rt_number_stream_init(&stream, faces->text, faces->text + faces->length, reading->source->pool);
    for (double value; rt_number_stream_next(&stream, &value); corners[count++] = (uint32_t)(value + shift) - 1) {
        if (!rt_is_whole_within(value + shift, 1, last)) {
            if (!rt_fits_float(value)) {
                fail_word(reading, faces, &stream, "face", count / 3 + 1);
            }
            struct rt_error cause;
            fail_vertex_number(&cause, vertices, value + shift);
            rt_wrap(&cause, "face %zu", count / 3 + 1);
            reading_fail_with(reading, faces, &cause);
            break;
        }
        corners = count < capacity ? corners : rt_grow(corners, &capacity, count + 1, sizeof *corners);
    }
    rt_number_stream_release(&stream);
    *corner_count = count;
    return corners;
}

enum shading { SHADING_FLAT, SHADING_SMOOTH, SHADING_AS_STORED };

/* Keeps every vertex in its place, so that further lists line up with them. Takes the triangles. */
static struct rt_mesh *mesh_of_whole_lists(const struct rt_vertex_lists *lists, uint32_t (*triangles)[3], size_t count)
{
    struct rt_mesh *mesh = rt_mesh_new();
    mesh->vertex_count = (uint32_t)lists->position_count;
    mesh->triangle_count = (uint32_t)count;
    mesh->triangles = triangles;
    mesh->positions = rt_copy(lists->positions, mesh->vertex_count, sizeof *mesh->positions);
    mesh->normals = lists->normals ? rt_copy(lists->normals, mesh->vertex_count, sizeof *mesh->normals) : NULL;
    mesh->colors = lists->colors ? rt_copy(lists->colors, mesh->vertex_count, sizeof *mesh->colors) : NULL;
    for (uint32_t index = 0; mesh->normals && index < mesh->vertex_count; index++) {
        mesh->normals[index] = rt_keep_unit(mesh->normals[index]);
    }
    return mesh;
}

static struct rt_mesh *mesh_of_faces(struct reading *reading, const struct element *faces,
                                     const struct vertices *vertices, enum shading shading)
{
    int64_t vertex_offset = read_whole(reading, element_find(faces, "_vertexOffset"), 0, -INT32_MAX, INT32_MAX);
    int64_t uv_offset = read_whole(reading, element_find(faces, "_textureOffset"), 0, -INT32_MAX, INT32_MAX);
    size_t count;
    uint32_t *corners = read_corners(reading, faces, vertices, vertex_offset, &count);
    check_whole_groups(reading, faces, count, 3);
    reading_within_limit(reading, faces, count / 3, RT_TRIANGLES_MAX, "triangles");
    if (reading->has_failed || !count) {
        free(corners);
        return NULL;
    }
    struct rt_vertex_lists lists = vertices->lists;
    lists.uv_shift = uv_offset - vertex_offset;
    lists.normals = shading == SHADING_FLAT ? NULL : lists.normals;
    void *triangles = rt_realloc(corners, count, sizeof *corners);
    bool has_extras =
        vertices->owner == faces->parent && (vertex_extras_are_given(vertices->owner) || rig_deforms(vertices->owner));
    struct rt_mesh *mesh = has_extras ? mesh_of_whole_lists(&lists, triangles, count / 3)
                                      : rt_mesh_gather(&lists, triangles, count / 3, NULL);
    if (has_extras) {
        vertex_extras_read(reading, vertices->owner, mesh);
    }
    if (shading == SHADING_SMOOTH) {
        rt_mesh_smooth(mesh);
    }
    return mesh;
}

static struct rt_mesh *load_ply(const char *path, enum shading shading, bool has_colors, struct rt_pool *pool,
                                struct rt_error *err)
{
    struct rt_mesh *mesh = rt_ply_load_mesh(path, pool, err);
    if (mesh && shading == SHADING_SMOOTH) {
        rt_mesh_smooth(mesh);
    } else if (mesh) {
        free(mesh->normals);
        mesh->normals = NULL;
    }
    if (mesh && !has_colors) {
        free(mesh->colors);
        mesh->colors = NULL;
    }
    return mesh;
}

static uint32_t read_file_mesh(struct course *course, const struct element *file, enum shading shading)
{
    enum { MESH_FILE_VARIANT = 4 };
    bool is_ply = strcmp(file->name, "_plyFile") == 0;
    struct reading *reading = &course->reading;
    bool has_colors = read_flag(reading, element_find(file->parent, "_vertexColors"), false);
    struct rt_error cause;
    char *path = rt_asset_path(reading->source, file->text, &cause);
    uint32_t variant = is_ply ? 2 * (shading == SHADING_SMOOTH) + has_colors : MESH_FILE_VARIANT;
    struct rt_asset *asset = path ? rt_asset_cache_find(reading->source->cache, path, variant) : NULL;
    if (asset && !asset->mesh) {
        asset->mesh =
            is_ply ? load_ply(path, shading, has_colors, reading->source->pool, &cause) : mesh_file_load(path, &cause);
    }
    free(path);
    if (!asset || !asset->mesh) {
        reading_fail_with(reading, file, &cause);
        return RT_NONE;
    }
    uint32_t *index = rt_map_entry(&course->file_meshes, &asset->mesh, sizeof asset->mesh);
    if (*index == RT_NONE) {
        *index = meshes_add(course, file, rt_mesh_hold(asset->mesh));
    }
    return *index;
}

uint32_t meshes_add(struct course *course, const struct element *at, struct rt_mesh *mesh)
{
    course->triangle_count += mesh->triangle_count;
    reading_within_limit(&course->reading, at, course->triangle_count, RT_TRIANGLES_MAX, "triangles");
    return rt_scene_add_mesh(course->scene, mesh);
}

uint32_t meshes_read(struct course *course, const struct element *element)
{
    static const char *const SHADINGS[] = {[SHADING_FLAT] = "flat", [SHADING_SMOOTH] = "smooth", NULL};
    static const char *const FACE_TYPES[] = {"triangle", NULL};
    struct reading *reading = &course->reading;
    const struct element *mode = element_find(element, "_shadingMode"), *faces = need(reading, element, "Faces");
    enum shading shading = mode ? read_choice(reading, mode, SHADINGS) : SHADING_AS_STORED;
    if (reading->has_failed) {
        return RT_NONE;
    }
    const struct element *type = element_find(faces, "_type"), *file = element_find(faces, "_plyFile");
    file = file ? file : element_find(faces, "_meshFile");
    if (file) {
        return read_file_mesh(course, file, shading);
    }
    read_choice(reading, type, FACE_TYPES);
    struct vertices own = {0};
    if (element_find(element, "VertexData")) {
        vertices_read(reading, element, &own);
    }
    struct rt_mesh *mesh = mesh_of_faces(reading, faces, own.owner ? &own : &course->vertices, shading);
    vertices_release(&own);
    if (!mesh) {
        reading_warn(reading, faces, "has no faces, so nothing is drawn");
    }
    return mesh ? meshes_add(course, faces, mesh) : RT_NONE;
}
