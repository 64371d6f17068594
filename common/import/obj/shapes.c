#include "common/import/obj/shapes.h"

#include "common/base/memory.h"
#include "common/import/mesh/mesh.h"
#include "common/import/model/parts.h"
#include "common/import/text/number.h"

#include <stdlib.h>

static const char *const LIST_NAMES[OBJ_LIST_COUNT] = {"vertex", "texture coordinate", "normal"};

static bool take_place(struct obj_shapes *shapes, enum obj_list list, struct rt_error *err)
{
    return ++shapes->counts[list] <= RT_VERTICES_MAX ||
           rt_fail(err, RT_LIMIT, "this %s is over the limit of %d", LIST_NAMES[list], RT_VERTICES_MAX);
}

static void set_color(struct obj_shapes *shapes, size_t index, struct rt_vec3 color)
{
    shapes->colors = rt_grow(shapes->colors, &shapes->color_capacity, index + 1, sizeof color);
    while (shapes->color_count <= index) {
        shapes->colors[shapes->color_count++] = rt_vec3(NAN, NAN, NAN);
    }
    shapes->colors[index] = color;
}

/* A position may be followed by a weight, which only curves use, or by a colour. */
bool obj_read_position(struct obj_shapes *shapes, struct rt_line *line, struct rt_error *err)
{
    struct rt_faces *faces = &shapes->faces;
    double values[6];
    int count = rt_line_numbers(line, values, 3, 6, RT_FINITE_ONLY, err);
    if (count < 0 || !take_place(shapes, OBJ_POSITIONS, err)) {
        return false;
    }
    if (count == 6) {
        set_color(shapes, faces->position_count, rt_vec3((float)values[3], (float)values[4], (float)values[5]));
    }
    faces->exact_positions = rt_grow(faces->exact_positions, &shapes->position_capacity, shapes->counts[OBJ_POSITIONS],
                                     sizeof *faces->exact_positions);
    memcpy(faces->exact_positions[faces->position_count++], values, sizeof *faces->exact_positions);
    return true;
}

bool obj_read_uv(struct obj_shapes *shapes, struct rt_line *line, struct rt_error *err)
{
    double values[2] = {0};
    if (rt_line_numbers(line, values, 1, 2, RT_NOT_FINITE_IS_ZERO, err) < 0 || !take_place(shapes, OBJ_UVS, err)) {
        return false;
    }
    size_t count = shapes->counts[OBJ_UVS];
    shapes->faces.uvs = rt_grow(shapes->faces.uvs, &shapes->uv_capacity, count, sizeof *shapes->faces.uvs);
    shapes->faces.uvs[count - 1][0] = (float)values[0];
    shapes->faces.uvs[count - 1][1] = (float)(1 - values[1]);
    return true;
}

bool obj_read_normal(struct obj_shapes *shapes, struct rt_line *line, struct rt_error *err)
{
    struct rt_faces *faces = &shapes->faces;
    double values[3];
    if (rt_line_numbers(line, values, 3, 3, RT_NOT_FINITE_IS_ZERO, err) < 0 || !take_place(shapes, OBJ_NORMALS, err)) {
        return false;
    }
    faces->normals = rt_grow(faces->normals, &faces->normal_capacity, faces->normal_count + 1, sizeof *faces->normals);
    faces->normals[faces->normal_count++] = rt_keep_unit(rt_vec3((float)values[0], (float)values[1], (float)values[2]));
    return true;
}

void obj_read_paint(struct obj_shapes *shapes, struct rt_line *line)
{
    enum { DIGITS = 8 }; /* two each of mask, red, green and blue */
    const char *at = rt_skip_blanks(line->rest);
    for (size_t left = strspn(at, "0123456789abcdefABCDEF"); left >= DIGITS; left -= DIGITS, at += DIGITS) {
        char word[DIGITS + 1] = {0};
        unsigned long bits = strtoul(memcpy(word, at, DIGITS), NULL, 16);
        struct rt_vec3 bytes = {(float)(bits >> 16 & 0xff), (float)(bits >> 8 & 0xff), (float)(bits & 0xff)};
        set_color(shapes, shapes->painted_count++, rt_scale(bytes, 1.0F / UINT8_MAX));
    }
}

static bool fail_index(const struct obj_shapes *shapes, enum obj_list list, const char *sign, uint64_t number,
                       struct rt_error *err)
{
    return rt_fail(err, RT_INVALID, "the face uses %s %s%llu, but there are only %zu, counted from 1", LIST_NAMES[list],
                   sign, (unsigned long long)number, shapes->counts[list]);
}

/* Negative numbers count back from the latest. Leaves *out as it is where there are no digits. */
static bool read_index(struct obj_shapes *shapes, struct rt_line *line, enum obj_list list, uint32_t *out,
                       struct rt_error *err)
{
    bool counts_back = *line->rest == '-';
    char *first = line->rest + (counts_back || *line->rest == '+'), *at = first;
    uint64_t number = 0, count = shapes->counts[list];
    for (; *at >= '0' && *at <= '9'; at++) {
        number = RT_MIN(10 * number + (uint64_t)(*at - '0'), UINT64_MAX / 16);
    }
    if (at == first) {
        return true;
    }
    line->rest = at;
    if (number == 0 || (counts_back && number > count)) {
        /* Exporters refer to coordinates and normals that they leave out altogether. */
        return (list != OBJ_POSITIONS && !count) || fail_index(shapes, list, counts_back ? "-" : "", number, err);
    }
    if (!counts_back && number > shapes->highest[list].number) {
        shapes->highest[list].number = number;
        shapes->highest[list].line = line->number;
    }
    *out = (uint32_t)RT_MIN(counts_back ? count - number : number - 1, RT_VERTICES_MAX);
    return true;
}

static bool read_corner(struct obj_shapes *shapes, struct rt_line *line, uint32_t out[OBJ_LIST_COUNT],
                        struct rt_error *err)
{
    const char *word = line->rest;
    for (enum obj_list list = 0; list < OBJ_LIST_COUNT; list++) {
        out[list] = RT_NONE;
        bool is_written = list == OBJ_POSITIONS || *line->rest == '/';
        line->rest += list != OBJ_POSITIONS && is_written;
        if (is_written && !read_index(shapes, line, list, &out[list], err)) {
            return false;
        }
    }
    return (out[OBJ_POSITIONS] != RT_NONE && (rt_is_blank(*line->rest) || *line->rest == '#')) ||
           rt_fail(err, RT_INVALID, "\"%.*s\" is not a corner such as 1, 1/2, 1//3 or 1/2/3", rt_shown_length(word),
                   word);
}

static void make_room(struct obj_shapes *shapes)
{
    struct rt_faces *faces = &shapes->faces;
    if (faces->triangle_count == shapes->triangle_capacity) {
        faces->triangles =
            rt_grow(faces->triangles, &shapes->triangle_capacity, faces->triangle_count + 1, sizeof *faces->triangles);
        faces->uv_corners = rt_realloc(faces->uv_corners, shapes->triangle_capacity, sizeof *faces->uv_corners);
        faces->normal_corners = rt_realloc(faces->normal_corners, shapes->triangle_capacity, sizeof *faces->uv_corners);
        faces->parts = rt_realloc(faces->parts, shapes->triangle_capacity, sizeof *faces->parts);
        faces->groups = rt_realloc(faces->groups, shapes->triangle_capacity, sizeof *faces->groups);
    }
}

bool obj_read_face(struct obj_shapes *shapes, struct rt_line *line, uint32_t part, uint32_t group, struct rt_error *err)
{
    struct rt_faces *faces = &shapes->faces;
    uint32_t held[3][OBJ_LIST_COUNT], count = 0;
    for (; rt_line_has_word(line); count++) {
        if (!read_corner(shapes, line, held[RT_MIN(count, 2)], err) || !rt_model_check_triangle_room(faces, 1, err)) {
            return false;
        }
        if (count >= 2) {
            make_room(shapes);
            uint32_t triangle = faces->triangle_count++;
            for (int corner = 0; corner < 3; corner++) {
                faces->triangles[triangle][corner] = held[corner][OBJ_POSITIONS];
                faces->uv_corners[triangle][corner] = held[corner][OBJ_UVS];
                faces->normal_corners[triangle][corner] = held[corner][OBJ_NORMALS];
            }
            faces->parts[triangle] = part;
            faces->groups[triangle] = group;
            memcpy(held[1], held[2], sizeof held[1]);
        }
    }
    if (count > RT_CORNERS_MAX) {
        return rt_fail(err, RT_LIMIT, "a face of %u corners is over the limit of %d", count, RT_CORNERS_MAX);
    }
    rt_faces_end_face(faces, count);
    return count >= 3 || rt_fail(err, RT_INVALID, "a face needs 3 corners, but has %u", count);
}

/* OBJ has no rule for their scale, and scanners write bytes. */
static void settle_colors(struct obj_shapes *shapes)
{
    struct rt_faces *faces = &shapes->faces;
    float scale = UINT8_MAX;
    for (const struct rt_vec3 *color = shapes->colors; color < shapes->colors + shapes->color_count; color++) {
        scale = color->x >= 2 || color->y >= 2 || color->z >= 2 ? 1 : scale;
    }
    faces->colors = rt_alloc_bulk(faces->position_count, sizeof *faces->colors);
    memset(faces->colors, UINT8_MAX, faces->position_count * sizeof *faces->colors);
    for (size_t index = 0; index < RT_MIN(shapes->color_count, faces->position_count); index++) {
        const float parts[] = {shapes->colors[index].x, shapes->colors[index].y, shapes->colors[index].z};
        for (int part = 0; part < 3; part++) {
            faces->colors[index][part] = (uint8_t)lroundf(fmaxf(fminf(parts[part] * scale, UINT8_MAX), 0));
        }
    }
}

bool obj_shapes_finish(struct obj_shapes *shapes, struct rt_error *err)
{
    struct rt_faces *faces = &shapes->faces;
    for (enum obj_list list = 0; list < OBJ_LIST_COUNT; list++) {
        if (list != OBJ_POSITIONS && !shapes->counts[list]) {
            uint32_t(**corners)[3] = list == OBJ_UVS ? &faces->uv_corners : &faces->normal_corners;
            free(*corners);
            *corners = NULL;
        } else if (shapes->highest[list].number > shapes->counts[list]) {
            fail_index(shapes, list, "", shapes->highest[list].number, err);
            return rt_wrap(err, "line %zu", shapes->highest[list].line);
        }
    }
    if (shapes->colors) {
        settle_colors(shapes);
    }
    return true;
}

void obj_shapes_release(struct obj_shapes *shapes)
{
    rt_faces_release(&shapes->faces);
    free(shapes->colors);
    *shapes = (struct obj_shapes){0};
}
