#include "common/import/ply/ply.h"

#include "common/base/file.h"
#include "common/base/memory.h"
#include "common/import/limits.h"
#include "common/import/mesh/mesh.h"
#include "common/import/ply/header.h"
#include "common/import/text/number.h"
#include "common/import/text/text.h"
#include "common/scene/limits.h"

#include <endian.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

struct reader {
    struct ply_header header;
    const char *start, *at, *end;    /* at moves through binary data */
    struct rt_number_stream numbers; /* of text */
    struct rt_mesh *mesh;
    size_t triangle_capacity;
    const struct ply_element *element;
    uint64_t row;
    struct rt_error *err;
};

/* Puts the line and the row in front of the error. Rows count from 0, as the file's indices do. */
static bool locate(struct reader *reader)
{
    rt_wrap(reader->err, "%s %llu", reader->element->name, (unsigned long long)reader->row);
    if (reader->header.encoding == PLY_TEXT) {
        rt_wrap(reader->err, "line %zu", rt_text_place(reader->start, rt_number_stream_word(&reader->numbers)).line);
    }
    return false;
}

static bool fail_cut_off(struct reader *reader)
{
    return rt_fail(reader->err, RT_INVALID, "is cut off: it ends in %s %llu, but the header declares %llu",
                   reader->element->name, (unsigned long long)reader->row, (unsigned long long)reader->element->count);
}

static inline double decode(const char *bytes, enum ply_type type, bool is_big_endian)
{
    union {
        uint16_t u16;
        uint32_t u32;
        uint64_t u64;
        float f32;
        double f64;
    } number;
    switch (ply_type_bytes(type)) {
    case 1:
        return type == PLY_INT8 ? (double)(int8_t)*bytes : (double)(uint8_t)*bytes;
    case 2:
        memcpy(&number, bytes, 2);
        number.u16 = is_big_endian ? be16toh(number.u16) : le16toh(number.u16);
        return type == PLY_INT16 ? (double)(int16_t)number.u16 : number.u16;
    case 4:
        memcpy(&number, bytes, 4);
        number.u32 = is_big_endian ? be32toh(number.u32) : le32toh(number.u32);
        return type == PLY_FLOAT32 ? number.f32 : type == PLY_INT32 ? (double)(int32_t)number.u32 : (double)number.u32;
    default:
        memcpy(&number, bytes, 8);
        number.u64 = is_big_endian ? be64toh(number.u64) : le64toh(number.u64);
        return type == PLY_FLOAT64 ? number.f64 : type == PLY_INT64 ? (double)(int64_t)number.u64 : (double)number.u64;
    }
}

static bool fail_word(struct reader *reader)
{
    rt_fail_number(reader->err, rt_number_stream_word(&reader->numbers));
    return locate(reader);
}

static inline bool read_value(struct reader *reader, enum ply_type type, double *value)
{
    *value = 0;
    if (reader->header.encoding == PLY_TEXT) {
        if (!rt_number_stream_next(&reader->numbers, value)) {
            return fail_cut_off(reader);
        }
        return !isnan(*value) || fail_word(reader);
    }
    if ((size_t)(reader->end - reader->at) < ply_type_bytes(type)) {
        return fail_cut_off(reader);
    }
    *value = decode(reader->at, type, reader->header.encoding == PLY_BIG_ENDIAN);
    reader->at += ply_type_bytes(type);
    return true;
}

static bool add_triangle(struct reader *reader, uint32_t a, uint32_t b, uint32_t c)
{
    struct rt_mesh *mesh = reader->mesh;
    if (mesh->triangle_count == RT_TRIANGLES_MAX) {
        return rt_fail(reader->err, RT_LIMIT, "its faces are over the limit of %d triangles", RT_TRIANGLES_MAX);
    }
    if (mesh->triangle_count == reader->triangle_capacity) {
        mesh->triangles =
            rt_grow(mesh->triangles, &reader->triangle_capacity, mesh->triangle_count + 1, sizeof *mesh->triangles);
    }
    uint32_t *corners = mesh->triangles[mesh->triangle_count++];
    corners[0] = a;
    corners[1] = b;
    corners[2] = c;
    return true;
}

/* A face is a fan round its first corner. In a strip each corner replaces one of the two before, and -1 starts anew. */
static bool read_corners(struct reader *reader, enum ply_type type, uint32_t count)
{
    bool is_strip = reader->element->kind == PLY_STRIPS;
    uint32_t held[2] = {0};
    for (uint32_t index = 0, place = 0; index < count; index++) {
        double value;
        if (!read_value(reader, type, &value)) {
            return false;
        }
        if (is_strip && value == -1) {
            place = 0;
            continue;
        }
        if (!rt_is_whole_within(value, 0, (double)reader->header.vertex_count - 1)) {
            rt_fail(reader->err, RT_INVALID, "uses vertex %.15g, but there are only %u, numbered from 0", value,
                    reader->header.vertex_count);
            return locate(reader);
        }
        if (place >= 2 && !add_triangle(reader, held[0], held[1], (uint32_t)value)) {
            return false;
        }
        held[is_strip ? place % 2 : place > 0] = (uint32_t)value;
        place++;
    }
    return true;
}

static bool read_list(struct reader *reader, const struct ply_property *property)
{
    double count, skipped;
    if (!read_value(reader, property->count_type, &count)) {
        return false;
    }
    if (!rt_is_whole_within(count, 0, UINT32_MAX)) {
        rt_fail(reader->err, RT_INVALID, "a list cannot have %.15g entries", count);
        return locate(reader);
    }
    if (property->role == PLY_CORNERS) {
        return read_corners(reader, property->type, (uint32_t)count);
    }
    for (uint32_t index = 0; index < count; index++) {
        if (!read_value(reader, property->type, &skipped)) {
            return false;
        }
    }
    return true;
}

static uint8_t color_byte(double value, enum ply_type type)
{
    double scaled = type >= PLY_FLOAT32 ? value * 255 : type == PLY_UINT16 ? value / 257 : value;
    return scaled >= 255 ? 255 : scaled > 0 ? (uint8_t)lround(scaled) : 0;
}

static bool fail_position(struct reader *reader, enum ply_role role, double value)
{
    if (reader->header.encoding == PLY_TEXT) {
        return fail_word(reader);
    }
    rt_fail(reader->err, RT_INVALID, "%c is %g, which is %s", "xyz"[role], value,
            isfinite(value) ? "too large" : "not a finite number");
    return locate(reader);
}

/* Leaves each value under its role. */
static inline bool read_row(struct reader *reader, float values[PLY_IGNORED + 1])
{
    const struct ply_property *property = reader->element->properties;
    for (const struct ply_property *end = property + reader->element->property_count; property < end; property++) {
        double value = 0;
        if (!(property->is_list ? read_list(reader, property) : read_value(reader, property->type, &value))) {
            return false;
        }
        if (property->role <= PLY_Z && !rt_fits_float(value)) {
            return fail_position(reader, property->role, value);
        }
        bool is_color = property->role >= PLY_RED && property->role <= PLY_BLUE;
        values[property->role] = is_color ? (float)color_byte(value, property->type) : (float)value;
    }
    return true;
}

static inline void store_vertex(struct rt_mesh *mesh, size_t vertex, const float *values)
{
    mesh->positions[vertex] = rt_vec3(values[PLY_X], values[PLY_Y], values[PLY_Z]);
    if (mesh->normals) {
        struct rt_vec3 normal = {values[PLY_NX], values[PLY_NY], values[PLY_NZ]};
        mesh->normals[vertex] = rt_is_finite(normal) ? rt_keep_unit(normal) : rt_vec3(0, 0, 0);
    }
    for (int axis = 0; mesh->uvs[0] && axis < 2; axis++) {
        mesh->uvs[0][vertex][axis] = isfinite(values[PLY_U + axis]) ? values[PLY_U + axis] : 0;
    }
    for (int channel = 0; mesh->colors && channel < 4; channel++) {
        mesh->colors[vertex][channel] = channel < 3 ? (uint8_t)values[PLY_RED + channel] : 255;
    }
}

static void *allocate_attribute(const struct ply_element *element, enum ply_role first, enum ply_role last,
                                size_t item_bytes)
{
    uint32_t roles = (2U << last) - (1U << first);
    return (element->roles & roles) == roles ? rt_alloc_bulk(element->count, item_bytes) : NULL;
}

static void allocate(struct reader *reader)
{
    const struct ply_element *element = reader->element;
    struct rt_mesh *mesh = reader->mesh;
    if (element->kind == PLY_VERTICES) {
        mesh->vertex_count = reader->header.vertex_count;
        mesh->positions = allocate_attribute(element, PLY_X, PLY_Z, sizeof *mesh->positions);
        mesh->normals = allocate_attribute(element, PLY_NX, PLY_NZ, sizeof *mesh->normals);
        mesh->uvs[0] = allocate_attribute(element, PLY_U, PLY_V, sizeof *mesh->uvs[0]);
        mesh->colors = allocate_attribute(element, PLY_RED, PLY_BLUE, sizeof *mesh->colors);
    } else if (element->kind != PLY_OTHER && !mesh->triangles) {
        reader->triangle_capacity = element->count;
        mesh->triangles = rt_alloc_bulk(element->count, sizeof *mesh->triangles);
    }
}

static bool is_host_order(const struct reader *reader)
{
    return reader->header.encoding == (BYTE_ORDER == LITTLE_ENDIAN ? PLY_LITTLE_ENDIAN : PLY_BIG_ENDIAN);
}

/* This and the next take the rows of the commonest binary layout, and leave the first unusual one to read_row. */
static void read_float_vertices(struct reader *reader)
{
    const struct ply_element *element = reader->element;
    for (size_t index = 0; index < element->property_count; index++) {
        const struct ply_property *property = &element->properties[index];
        if (property->is_list || property->type != PLY_FLOAT32 || reader->mesh->colors) {
            return;
        }
    }
    size_t row_bytes = element->property_count * sizeof(float), row = 0;
    size_t count = row_bytes ? RT_MIN(element->count, (size_t)(reader->end - reader->at) / row_bytes) : 0;
    for (float values[PLY_IGNORED + 1] = {0}; row < count; row++) {
        for (size_t index = 0; index < element->property_count; index++) {
            memcpy(&values[element->properties[index].role], reader->at + row * row_bytes + index * sizeof(float),
                   sizeof(float));
        }
        if (!rt_is_finite(rt_vec3(values[PLY_X], values[PLY_Y], values[PLY_Z]))) {
            break;
        }
        store_vertex(reader->mesh, row, values);
    }
    reader->at += row * row_bytes;
    reader->row = row;
}

static void read_plain_triangles(struct reader *reader)
{
    enum { ROW_BYTES = 1 + 3 * sizeof(uint32_t) };
    const struct ply_property *list = reader->element->properties;
    if (reader->element->property_count != 1 || list->count_type > PLY_UINT8 ||
        (list->type != PLY_INT32 && list->type != PLY_UINT32)) {
        return;
    }
    struct rt_mesh *mesh = reader->mesh;
    size_t room = RT_MIN(reader->triangle_capacity, RT_TRIANGLES_MAX) - mesh->triangle_count;
    size_t rows_left = RT_MIN(reader->element->count - reader->row, (size_t)(reader->end - reader->at) / ROW_BYTES);
    size_t count = RT_MIN(room, rows_left), done = 0;
    uint32_t(*triangles)[3] = mesh->triangles + mesh->triangle_count, vertex_count = reader->header.vertex_count;
    for (const char *row = reader->at; done < count && *row == 3; done++, row += ROW_BYTES) {
        uint32_t *corners = memcpy(triangles[done], row + 1, sizeof *triangles);
        if (corners[0] >= vertex_count || corners[1] >= vertex_count || corners[2] >= vertex_count) {
            break;
        }
    }
    mesh->triangle_count += done;
    reader->at += done * ROW_BYTES;
    reader->row += done;
}

static bool read_element(struct reader *reader, const struct ply_element *element)
{
    reader->element = element;
    reader->row = 0;
    allocate(reader);
    if (element->kind == PLY_VERTICES && is_host_order(reader)) {
        read_float_vertices(reader);
    }
    float values[PLY_IGNORED + 1] = {0};
    for (; element->property_count && reader->row < element->count; reader->row++) {
        if (element->kind == PLY_FACES && is_host_order(reader)) {
            read_plain_triangles(reader);
        }
        if (reader->row < element->count && !read_row(reader, values)) {
            return false;
        }
        if (element->kind == PLY_VERTICES) {
            store_vertex(reader->mesh, reader->row, values);
        }
    }
    return true;
}

/* Numbers left over in a text mean that the rows were not as the header said, and so were misread. */
static bool check_nothing_is_left(struct reader *reader)
{
    double value;
    if (!rt_number_stream_next(&reader->numbers, &value) || isnan(value)) {
        return true;
    }
    return rt_fail(reader->err, RT_INVALID, "line %zu: there are more numbers than the header declares",
                   rt_text_place(reader->start, rt_number_stream_word(&reader->numbers)).line);
}

static struct rt_mesh *parse(const char *data, size_t size, struct rt_pool *pool, bool *has_painted_faces,
                             struct rt_error *err)
{
    struct reader reader = {.start = data, .end = data + size, .mesh = rt_mesh_new(), .err = err};
    bool ok = ply_header_parse(&reader.header, data, size, size, err);
    reader.at = data + reader.header.size;
    *has_painted_faces = reader.header.has_painted_faces;
    if (ok && reader.header.encoding == PLY_TEXT) {
        rt_number_stream_init(&reader.numbers, reader.at, reader.end, pool);
    }
    for (size_t index = 0; ok && index < reader.header.element_count; index++) {
        ok = read_element(&reader, &reader.header.elements[index]);
    }
    ok = ok && check_nothing_is_left(&reader) &&
         (reader.mesh->triangle_count || rt_fail(err, RT_INVALID, "has no faces with three corners or more"));
    rt_number_stream_release(&reader.numbers);
    ply_header_release(&reader.header);
    if (!ok) {
        rt_mesh_drop(reader.mesh);
        return NULL;
    }
    return reader.mesh;
}

struct rt_mesh *rt_ply_parse(const char *data, size_t size, struct rt_pool *pool, struct rt_error *err)
{
    bool has_painted_faces;
    return parse(data, size, pool, &has_painted_faces, err);
}

/* Refuses a huge file by its header, before it is read. Trouble with the file itself is rt_read_file's to report. */
static bool check_huge_file(const char *path, struct rt_error *err)
{
    enum { HUGE_BYTES = 64 * RT_PLY_HEADER_BYTES_MAX };
    struct stat status;
    int fd = stat(path, &status) == 0 && status.st_size > HUGE_BYTES ? open(path, O_RDONLY | O_CLOEXEC) : -1;
    if (fd < 0) {
        return true;
    }
    char *start = rt_alloc(RT_PLY_HEADER_BYTES_MAX + 1, 1);
    struct ply_header header = {0};
    bool ok = !rt_read_all(fd, start, RT_PLY_HEADER_BYTES_MAX) ||
              ply_header_parse(&header, start, RT_PLY_HEADER_BYTES_MAX, (size_t)status.st_size, err) ||
              rt_wrap(err, "%s", path);
    ply_header_release(&header);
    free(start);
    close(fd);
    return ok;
}

struct rt_mesh *rt_ply_load(const char *path, struct rt_pool *pool, bool *has_painted_faces, struct rt_error *err)
{
    struct rt_buffer file = {0};
    struct rt_mesh *mesh = NULL;
    if (check_huge_file(path, err) && rt_read_file(&file, path, RT_PLY_FILE_BYTES_MAX, err)) {
        mesh = parse((const char *)file.data, file.size, pool, has_painted_faces, err);
        if (!mesh) {
            rt_wrap(err, "%s", path);
        }
    }
    rt_buffer_release(&file);
    return mesh;
}
