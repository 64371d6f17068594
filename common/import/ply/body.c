#include "common/import/ply/body.h"

#include "common/base/memory.h"
#include "common/import/mesh/mesh.h"
#include "common/import/model/parts.h"
#include "common/import/ply/cursor.h"

#include <stdlib.h>

struct reader {
    struct ply_cursor cursor;
    struct ply_body *body;
    struct rt_faces *faces;
    bool is_model;
    size_t triangle_capacity, paint_capacity, painted_count, uv_count, uv_capacity;
    uint32_t paint_roles; /* of all face elements */
    /* Colours in floats run to 1, but some programs write them up to 255. */
    double float_color_scale, float_color_max;
};

static bool add_triangle(struct reader *reader, uint32_t a, uint32_t b, uint32_t c)
{
    struct rt_faces *faces = reader->faces;
    if (faces->triangle_count == RT_TRIANGLES_MAX) {
        return rt_model_check_triangle_room(faces, 1, reader->cursor.err);
    }
    if (faces->triangle_count == reader->triangle_capacity) {
        faces->triangles =
            rt_grow(faces->triangles, &reader->triangle_capacity, faces->triangle_count + 1, sizeof *faces->triangles);
    }
    uint32_t *corners = faces->triangles[faces->triangle_count++];
    corners[0] = a;
    corners[1] = b;
    corners[2] = c;
    return true;
}

/* A face is a fan round its first corner. In a strip each corner replaces one of the two before, and -1 starts anew. */
static bool read_corners(struct reader *reader, enum ply_type type, uint32_t count)
{
    struct ply_cursor *cursor = &reader->cursor;
    bool is_strip = cursor->element->kind == PLY_STRIPS;
    uint32_t held[2] = {0};
    for (uint32_t index = 0, place = 0; index < count; index++) {
        double value;
        if (!ply_read_value(cursor, type, &value)) {
            return false;
        }
        if (is_strip && value == -1) {
            place = 0;
            continue;
        }
        if (!rt_is_whole_within(value, 0, (double)cursor->header->vertex_count - 1)) {
            rt_fail(cursor->err, RT_INVALID, "uses vertex %.15g, but there are only %u, numbered from 0", value,
                    cursor->header->vertex_count);
            return ply_locate(cursor);
        }
        if (place >= 2 && !add_triangle(reader, held[0], held[1], (uint32_t)value)) {
            return false;
        }
        held[is_strip ? place % 2 : place > 0] = (uint32_t)value;
        place++;
    }
    if (!is_strip && count > 3) {
        rt_faces_end_face(reader->faces, count);
    }
    return true;
}

static float finite_or_zero(double value)
{
    return rt_fits_float(value) ? (float)value : 0;
}

static void add_corner_uv(struct reader *reader, double u, double v)
{
    struct ply_body *body = reader->body;
    body->corner_uvs = rt_grow(body->corner_uvs, &reader->uv_capacity, reader->uv_count + 1, sizeof *body->corner_uvs);
    body->corner_uvs[reader->uv_count][0] = finite_or_zero(u);
    body->corner_uvs[reader->uv_count++][1] = finite_or_zero(1 - v);
}

static bool read_list(struct reader *reader, const struct ply_property *property)
{
    double count, pair[2];
    if (!ply_read_value(&reader->cursor, property->count_type, &count)) {
        return false;
    }
    if (!rt_is_whole_within(count, 0, UINT32_MAX)) {
        rt_fail(reader->cursor.err, RT_INVALID, "a list cannot have %.15g entries", count);
        return ply_locate(&reader->cursor);
    }
    if (property->role == PLY_CORNERS) {
        return read_corners(reader, property->type, (uint32_t)count);
    }
    for (uint32_t index = 0; index < count; index++) {
        if (!ply_read_value(&reader->cursor, property->type, &pair[index % 2])) {
            return false;
        }
        if (property->role == PLY_CORNER_UVS && reader->is_model && index % 2) {
            add_corner_uv(reader, pair[0], pair[1]);
        }
    }
    return true;
}

static double color_byte(struct reader *reader, double value, enum ply_type type)
{
    if (type >= PLY_FLOAT32 && value > reader->float_color_max && isfinite(value)) {
        reader->float_color_max = value;
    }
    double scaled = type >= PLY_FLOAT32 ? value * reader->float_color_scale : type == PLY_UINT16 ? value / 257 : value;
    return scaled >= 255 ? 255 : scaled > 0 ? (type < PLY_UINT16 ? scaled : round(scaled)) : 0;
}

static bool fail_position(struct ply_cursor *cursor, enum ply_role role, double value)
{
    if (cursor->header->encoding == PLY_TEXT) {
        return ply_fail_word(cursor);
    }
    rt_fail(cursor->err, RT_INVALID, "%c is %g, which is %s", "xyz"[role], value,
            isfinite(value) ? "too large" : "not a finite number");
    return ply_locate(cursor);
}

/* Leaves each value under its role. */
static inline bool read_row(struct reader *reader, double values[PLY_IGNORED + 1])
{
    const struct ply_element *element = reader->cursor.element;
    const struct ply_property *property = element->properties;
    for (const struct ply_property *end = property + element->property_count; property < end; property++) {
        double value = 0;
        if (!(property->is_list ? read_list(reader, property)
                                : ply_read_value(&reader->cursor, property->type, &value))) {
            return false;
        }
        if (property->role <= PLY_Z && !rt_fits_float(value)) {
            return fail_position(&reader->cursor, property->role, value);
        }
        bool is_color = property->role >= PLY_RED && property->role <= PLY_BLUE;
        values[property->role] = is_color ? color_byte(reader, value, property->type) : value;
    }
    return true;
}

static inline void store_color(uint8_t out[4], const double *values)
{
    for (int channel = 0; channel < 4; channel++) {
        out[channel] = channel < 3 ? (uint8_t)values[PLY_RED + channel] : 255;
    }
}

static inline void store_vertex(struct rt_faces *faces, size_t vertex, const double *values)
{
    if (faces->exact_positions) {
        memcpy(faces->exact_positions[vertex], &values[PLY_X], sizeof *faces->exact_positions);
    } else {
        faces->positions[vertex] = rt_vec3((float)values[PLY_X], (float)values[PLY_Y], (float)values[PLY_Z]);
    }
    if (faces->normals) {
        struct rt_vec3 normal = {(float)values[PLY_NX], (float)values[PLY_NY], (float)values[PLY_NZ]};
        faces->normals[vertex] = rt_is_finite(normal) ? rt_keep_unit(normal) : rt_vec3(0, 0, 0);
    }
    for (int axis = 0; faces->uvs && axis < 2; axis++) {
        faces->uvs[vertex][axis] = finite_or_zero(values[PLY_U + axis]);
    }
    if (faces->colors) {
        store_color(faces->colors[vertex], values);
    }
}

static void grow_paint(struct reader *reader)
{
    struct rt_faces *faces = reader->faces;
    size_t count = reader->paint_capacity = reader->triangle_capacity;
    if (reader->paint_roles >> PLY_RED & 1) {
        faces->face_colors = rt_realloc(faces->face_colors, count, sizeof *faces->face_colors);
    }
    if (reader->paint_roles >> PLY_CORNER_UVS & 1) {
        faces->uv_corners = rt_realloc(faces->uv_corners, count, sizeof *faces->uv_corners);
    }
    if (reader->paint_roles >> PLY_TEXTURE_NUMBER & 1) {
        faces->parts = rt_realloc(faces->parts, count, sizeof *faces->parts);
    }
}

/* Gives the latest face's triangles its colour, its texture and its coordinates, which start at first_uv. */
static bool paint_face(struct reader *reader, const double *values, size_t first_uv)
{
    struct rt_faces *faces = reader->faces;
    size_t first = reader->painted_count, texture_count = reader->body->header.texture_names.count;
    if (faces->triangle_count > reader->paint_capacity) {
        grow_paint(reader);
    }
    bool has_uvs = reader->uv_count - first_uv >= faces->triangle_count - first + 2;
    /* MeshLab gives a face that has no texture the number -1. */
    double number =
        values[PLY_TEXTURE_NUMBER] < 0 || !texture_count ? (double)texture_count : values[PLY_TEXTURE_NUMBER];
    if (texture_count && !rt_is_whole_within(values[PLY_TEXTURE_NUMBER], -1, (double)texture_count - 1)) {
        rt_fail(reader->cursor.err, RT_INVALID, "uses texture %.15g, but the header names only %zu, numbered from 0",
                values[PLY_TEXTURE_NUMBER], texture_count);
        return ply_locate(&reader->cursor);
    }
    for (size_t triangle = first; triangle < faces->triangle_count; triangle++) {
        if (faces->face_colors) {
            store_color(faces->face_colors[triangle], values);
        }
        if (faces->parts) {
            faces->parts[triangle] = (uint32_t)number;
        }
        for (size_t corner = 0; faces->uv_corners && corner < 3; corner++) {
            size_t pair = first_uv + (corner ? triangle - first + corner : 0);
            faces->uv_corners[triangle][corner] = has_uvs ? (uint32_t)pair : RT_NONE;
        }
    }
    reader->painted_count = faces->triangle_count;
    return true;
}

static bool has_only_floats(const struct ply_element *element, enum ply_role last_role)
{
    for (size_t index = 0; index < element->property_count; index++) {
        const struct ply_property *property = &element->properties[index];
        if (property->role <= last_role && (property->is_list || property->type != PLY_FLOAT32)) {
            return false;
        }
    }
    return true;
}

static void *allocate_attribute(const struct ply_element *element, enum ply_role first, enum ply_role last,
                                size_t item_bytes)
{
    return ply_has_roles(element, first, last) ? rt_alloc_bulk(element->count, item_bytes) : NULL;
}

static void allocate(struct reader *reader, const struct ply_element *element)
{
    struct rt_faces *faces = reader->faces;
    if (element->kind == PLY_VERTICES) {
        faces->position_count = reader->body->header.vertex_count;
        if (reader->is_model && (reader->body->header.encoding == PLY_TEXT || !has_only_floats(element, PLY_Z))) {
            faces->exact_positions = rt_alloc_bulk(element->count, sizeof *faces->exact_positions);
        } else {
            faces->positions = rt_alloc_bulk(element->count, sizeof *faces->positions);
        }
        faces->normals = allocate_attribute(element, PLY_NX, PLY_NZ, sizeof *faces->normals);
        faces->normal_count = faces->normal_capacity = faces->normals ? element->count : 0;
        faces->uvs = allocate_attribute(element, PLY_U, PLY_V, sizeof *faces->uvs);
        faces->colors = allocate_attribute(element, PLY_RED, PLY_BLUE, sizeof *faces->colors);
    } else if (element->kind != PLY_OTHER && !faces->triangles) {
        reader->triangle_capacity = element->count;
        faces->triangles = rt_alloc_bulk(element->count, sizeof *faces->triangles);
    }
}

/* This and the next take the rows of the commonest binary layout, and leave the first unusual one to read_row. */
static void read_float_vertices(struct ply_cursor *cursor, struct rt_faces *faces)
{
    const struct ply_element *element = cursor->element;
    size_t row_bytes = element->property_count * sizeof(float), row = 0;
    size_t count = row_bytes ? RT_MIN(element->count, (size_t)(cursor->end - cursor->at) / row_bytes) : 0;
    for (double values[PLY_IGNORED + 1] = {0}; row < count; row++) {
        for (size_t index = 0; index < element->property_count; index++) {
            float value;
            memcpy(&value, cursor->at + row * row_bytes + index * sizeof value, sizeof value);
            values[element->properties[index].role] = value;
        }
        if (!isfinite(values[PLY_X] + values[PLY_Y] + values[PLY_Z])) {
            break;
        }
        store_vertex(faces, row, values);
    }
    cursor->at += row * row_bytes;
    cursor->row = row;
}

static void read_plain_triangles(struct reader *reader)
{
    enum { ROW_BYTES = 1 + 3 * sizeof(uint32_t) };
    struct ply_cursor *cursor = &reader->cursor;
    const struct ply_property *list = cursor->element->properties;
    if (cursor->element->property_count != 1 || list->count_type > PLY_UINT8 ||
        (list->type != PLY_INT32 && list->type != PLY_UINT32)) {
        return;
    }
    struct rt_faces *faces = reader->faces;
    size_t room = RT_MIN(reader->triangle_capacity, RT_TRIANGLES_MAX) - faces->triangle_count;
    size_t rows_left = RT_MIN(cursor->element->count - cursor->row, (size_t)(cursor->end - cursor->at) / ROW_BYTES);
    size_t count = RT_MIN(room, rows_left), done = 0;
    uint32_t(*triangles)[3] = faces->triangles + faces->triangle_count, vertex_count = cursor->header->vertex_count;
    for (const char *row = cursor->at; done < count && *row == 3; done++, row += ROW_BYTES) {
        uint32_t *corners = memcpy(triangles[done], row + 1, sizeof *triangles);
        if (corners[0] >= vertex_count || corners[1] >= vertex_count || corners[2] >= vertex_count) {
            break;
        }
    }
    faces->triangle_count += done;
    cursor->at += done * ROW_BYTES;
    cursor->row += done;
}

static bool read_element(struct reader *reader, const struct ply_element *element)
{
    struct ply_cursor *cursor = &reader->cursor;
    bool is_host_order = cursor->header->encoding == (BYTE_ORDER == LITTLE_ENDIAN ? PLY_LITTLE_ENDIAN : PLY_BIG_ENDIAN);
    cursor->element = element;
    cursor->row = 0;
    allocate(reader, element);
    if (element->kind == PLY_VERTICES && is_host_order && !reader->faces->colors &&
        has_only_floats(element, PLY_IGNORED)) {
        read_float_vertices(cursor, reader->faces);
    }
    double values[PLY_IGNORED + 1] = {[PLY_RED] = 255, 255, 255};
    for (; element->property_count && cursor->row < element->count; cursor->row++) {
        if (element->kind == PLY_FACES && is_host_order) {
            read_plain_triangles(reader);
        }
        size_t first_uv = reader->uv_count;
        if (cursor->row < element->count && !read_row(reader, values)) {
            return false;
        }
        if (element->kind == PLY_VERTICES) {
            store_vertex(reader->faces, cursor->row, values);
        } else if (reader->paint_roles && !paint_face(reader, values, first_uv)) {
            return false;
        }
    }
    return true;
}

static bool read_elements(struct reader *reader, struct rt_pool *pool)
{
    const struct ply_header *header = &reader->body->header;
    for (size_t index = 0; reader->is_model && index < header->element_count; index++) {
        const struct ply_element *element = &header->elements[index];
        uint32_t roles =
            ply_has_roles(element, PLY_RED, PLY_BLUE) << PLY_RED | 1 << PLY_CORNER_UVS | 1 << PLY_TEXTURE_NUMBER;
        reader->paint_roles |= element->kind == PLY_FACES ? element->roles & roles : 0;
    }
    if (header->encoding == PLY_TEXT) {
        rt_number_stream_init(&reader->cursor.numbers, reader->cursor.at, reader->cursor.end, pool);
    }
    bool ok = true;
    for (size_t index = 0; ok && index < header->element_count; index++) {
        ok = read_element(reader, &header->elements[index]);
    }
    ok = ok && ply_check_nothing_is_left(&reader->cursor);
    rt_number_stream_release(&reader->cursor.numbers);
    return ok;
}

static void release_rows(struct ply_body *body)
{
    rt_faces_release(&body->faces);
    free(body->corner_uvs);
    body->corner_uvs = NULL;
}

bool ply_body_parse(struct ply_body *out, const char *data, size_t size, bool is_model, struct rt_pool *pool,
                    struct rt_error *err)
{
    *out = (struct ply_body){0};
    if (!ply_header_parse(&out->header, data, size, size, err)) {
        return false;
    }
    struct ply_cursor cursor = {
        .header = &out->header, .start = data, .at = data + out->header.size, .end = data + size, .err = err};
    struct reader fresh = {
        .cursor = cursor, .body = out, .faces = &out->faces, .is_model = is_model, .float_color_scale = 255};
    struct reader reader = fresh;
    bool ok = read_elements(&reader, pool);
    if (ok && reader.float_color_max >= 2) {
        release_rows(out);
        fresh.float_color_scale = 1;
        ok = read_elements(&fresh, pool);
    }
    return ok && (out->faces.triangle_count || rt_fail(err, RT_INVALID, "has no faces with three corners or more"));
}

void ply_body_release(struct ply_body *body)
{
    release_rows(body);
    ply_header_release(&body->header);
}
