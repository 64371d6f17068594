#include "common/import/ply/header.h"

#include "common/base/memory.h"
#include "common/import/limits.h"
#include "common/import/text/number.h"
#include "common/import/text/text.h"
#include "common/scene/limits.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { WORDS_MAX = 5, WORD_BYTES = 32 };

/* A line's first words. Those it lacks are empty. */
struct line {
    char words[WORDS_MAX][WORD_BYTES];
};

static struct line split_line(const char *at, const char *end)
{
    struct line line = {0};
    for (int word = 0; word < WORDS_MAX; word++) {
        while (at < end && rt_is_blank(*at)) {
            at++;
        }
        for (int length = 0; at < end && !rt_is_blank(*at); at++) {
            if (length < WORD_BYTES - 1) {
                line.words[word][length++] = *at;
            }
        }
    }
    return line;
}

static bool is(const char *word, const char *name)
{
    return strcasecmp(word, name) == 0;
}

static bool parse_type(enum ply_type *out, const char *word, struct rt_error *err)
{
    static const char *const NAMES[][2] = {
        {"int8", "char"},   {"uint8", "uchar"}, {"int16", "short"},  {"uint16", "ushort"}, {"int32", "int"},
        {"uint32", "uint"}, {"int64", "long"},  {"uint64", "ulong"}, {"float32", "float"}, {"float64", "double"},
    };
    for (enum ply_type type = 0; type < RT_COUNT_OF(NAMES); type++) {
        if (is(word, NAMES[type][0]) || is(word, NAMES[type][1])) {
            *out = type;
            return true;
        }
    }
    return rt_fail(err, RT_INVALID, "\"%s\" is not a PLY number type", word);
}

static enum ply_role role_of(const struct ply_element *element, const char *name, bool is_list)
{
    static const struct {
        const char *name;
        enum ply_role role;
    } ROLES[] = {
        {"x", PLY_X},
        {"y", PLY_Y},
        {"z", PLY_Z},
        {"nx", PLY_NX},
        {"ny", PLY_NY},
        {"nz", PLY_NZ},
        {"normal_x", PLY_NX},
        {"normal_y", PLY_NY},
        {"normal_z", PLY_NZ},
        {"u", PLY_U},
        {"v", PLY_V},
        {"s", PLY_U},
        {"t", PLY_V},
        {"texture_u", PLY_U},
        {"texture_v", PLY_V},
        {"texture_s", PLY_U},
        {"texture_t", PLY_V},
        {"red", PLY_RED},
        {"green", PLY_GREEN},
        {"blue", PLY_BLUE},
        {"r", PLY_RED},
        {"g", PLY_GREEN},
        {"b", PLY_BLUE},
        {"diffuse_red", PLY_RED},
        {"diffuse_green", PLY_GREEN},
        {"diffuse_blue", PLY_BLUE},
    };
    if (element->kind != PLY_VERTICES && is_list && (is(name, "vertex_indices") || is(name, "vertex_index"))) {
        return element->kind == PLY_OTHER ? PLY_IGNORED : PLY_CORNERS;
    }
    if (element->kind == PLY_FACES && is(name, is_list ? "texcoord" : "texnumber")) {
        return is_list ? PLY_CORNER_UVS : PLY_TEXTURE_NUMBER;
    }
    for (size_t index = 0; !is_list && index < RT_COUNT_OF(ROLES); index++) {
        bool applies = element->kind == PLY_VERTICES || (element->kind == PLY_FACES && ROLES[index].role >= PLY_RED);
        if (applies && is(name, ROLES[index].name)) {
            return ROLES[index].role;
        }
    }
    return PLY_IGNORED;
}

static bool parse_property(struct ply_header *header, const struct line *line, struct rt_error *err)
{
    if (!header->element_count) {
        return rt_fail(err, RT_INVALID, "a property comes before any element");
    }
    struct ply_element *element = &header->elements[header->element_count - 1];
    struct ply_property property = {.is_list = is(line->words[1], "list")};
    int type_at = property.is_list ? 3 : 1;
    if ((property.is_list && !parse_type(&property.count_type, line->words[2], err)) ||
        !parse_type(&property.type, line->words[type_at], err)) {
        return false;
    }
    property.role = role_of(element, line->words[type_at + 1], property.is_list);
    property.role = element->roles >> property.role & 1 ? PLY_IGNORED : property.role;
    element->roles |= 1U << property.role;
    element->properties =
        rt_grow(element->properties, &element->property_capacity, element->property_count + 1, sizeof property);
    element->properties[element->property_count++] = property;
    return true;
}

static bool parse_element(struct ply_header *header, const struct line *line, struct rt_error *err)
{
    const char *name = line->words[1], *count_text = line->words[2];
    double count = rt_number_read(&count_text);
    if (!rt_is_whole_within(count, 0, 9e18)) {
        return rt_fail(err, RT_INVALID, "element %s: \"%s\" is not a count", name, line->words[2]);
    }
    struct ply_element element = {.count = (uint64_t)count};
    element.kind = is(name, "vertex")      ? PLY_VERTICES
                   : is(name, "face")      ? PLY_FACES
                   : is(name, "tristrips") ? PLY_STRIPS
                                           : PLY_OTHER;
    snprintf(element.name, sizeof element.name, "%s", name);
    int limit = element.kind == PLY_VERTICES ? RT_VERTICES_MAX : RT_TRIANGLES_MAX;
    if (element.kind != PLY_OTHER && count > limit) {
        return rt_fail(err, RT_LIMIT, "%s %s is over the limit of %d", line->words[2],
                       element.kind == PLY_VERTICES ? "vertices" : "triangles", limit);
    }
    header->elements = rt_grow(header->elements, &header->element_capacity, header->element_count + 1, sizeof element);
    header->elements[header->element_count++] = element;
    return true;
}

static bool parse_format(struct ply_header *header, const char *word, struct rt_error *err)
{
    header->encoding = is(word, "ascii")               ? PLY_TEXT
                       : is(word, "binary_big_endian") ? PLY_BIG_ENDIAN
                                                       : PLY_LITTLE_ENDIAN;
    return header->encoding != PLY_LITTLE_ENDIAN || is(word, "binary_little_endian") ||
           rt_fail(err, RT_INVALID, "the format \"%s\" is not ascii, binary_little_endian or binary_big_endian", word);
}

/* The name follows the line's second word, and may hold blanks. */
static void add_texture_name(struct ply_header *header, const char *line, const char *end)
{
    const char *name = rt_skip_blanks(rt_word_end(rt_skip_blanks(rt_word_end(rt_skip_blanks(line)))));
    while (end > name && rt_is_blank(end[-1])) {
        end--;
    }
    int quotes = end - name >= 2 && name[0] == '"' && end[-1] == '"';
    if (end > name) {
        rt_list_append(&header->texture_names, rt_format("%.*s", (int)(end - name) - 2 * quotes, name + quotes));
    }
}

/* Any other line is a comment: some exporters leave out the keyword. */
static bool parse_lines(struct ply_header *header, const char *data, const char *end, struct rt_error *err)
{
    const char *at = rt_skip_bom(data);
    bool has_magic = false, has_format = false, ends_in_cr = false;
    for (unsigned number = 1; at < end; number++) {
        const char *stop = rt_line_end(at, end);
        struct line line = split_line(at, stop);
        const char *keyword = line.words[0];
        if (!has_magic && keyword[0] && !is(keyword, "ply")) {
            break;
        }
        has_magic = has_magic || keyword[0];
        has_format = has_format || is(keyword, "format");
        if (is(keyword, "comment") && is(line.words[1], "TextureFile") && line.words[2][0]) {
            add_texture_name(header, at, stop);
        }
        if (is(keyword, "end_header")) {
            /* Binary data may start with a line feed, so the lines before say how long this one's end is. */
            header->size = (size_t)((ends_in_cr && stop < end ? stop + 1 : rt_next_line(stop, end)) - data);
            return has_format || rt_fail(err, RT_INVALID, "the header has no format line");
        }
        if (stop < end && ((is(keyword, "format") && !parse_format(header, line.words[1], err)) ||
                           (is(keyword, "element") && !parse_element(header, &line, err)) ||
                           (is(keyword, "property") && !parse_property(header, &line, err)))) {
            return rt_wrap(err, "line %u", number);
        }
        at = rt_next_line(stop, end);
        ends_in_cr = at[-1] == '\r';
    }
    if (has_magic && end - data == RT_PLY_HEADER_BYTES_MAX) {
        return rt_fail(err, RT_LIMIT, "there is no end_header within the limit of %d bytes", RT_PLY_HEADER_BYTES_MAX);
    }
    return rt_fail(err, RT_INVALID, "%s",
                   has_magic           ? "is cut off: the header has no end_header"
                   : rt_is_utf16(data) ? RT_IS_UTF16
                                       : "is not a PLY file: it does not start with \"ply\"");
}

static size_t least_row_bytes(const struct ply_header *header, const struct ply_element *element)
{
    size_t bytes = 0;
    for (size_t index = 0; index < element->property_count; index++) {
        const struct ply_property *property = &element->properties[index];
        bytes += header->encoding == PLY_TEXT
                     ? 2
                     : ply_type_bytes(property->is_list ? property->count_type : property->type);
    }
    return bytes;
}

static bool check_size(const struct ply_header *header, size_t file_size, struct rt_error *err)
{
    /* The last number of a text needs no blank after it. */
    size_t left = file_size - header->size + (header->encoding == PLY_TEXT);
    for (size_t index = 0; index < header->element_count; index++) {
        const struct ply_element *element = &header->elements[index];
        size_t row_bytes = least_row_bytes(header, element);
        if (row_bytes && element->count > left / row_bytes) {
            return rt_fail(err, RT_INVALID,
                           "is cut off: the header declares %llu %s rows, but there is room for only %zu",
                           (unsigned long long)element->count, element->name, left / row_bytes);
        }
        left -= element->count * row_bytes;
    }
    return true;
}

static bool check_content(struct ply_header *header, struct rt_error *err)
{
    size_t vertex_element_count = 0;
    bool has_faces = false;
    for (size_t index = 0; index < header->element_count; index++) {
        const struct ply_element *element = &header->elements[index];
        if (element->kind == PLY_VERTICES) {
            if (!ply_has_roles(element, PLY_X, PLY_Z)) {
                return rt_fail(err, RT_INVALID, "element vertex lacks one of the properties x, y and z");
            }
            header->vertex_count = (uint32_t)element->count;
            vertex_element_count++;
        } else if (element->kind != PLY_OTHER && element->count) {
            if (!ply_has_roles(element, PLY_CORNERS, PLY_CORNERS)) {
                return rt_fail(err, RT_INVALID, "element %s has no list named vertex_indices or vertex_index",
                               element->name);
            }
            has_faces = true;
        }
    }
    if (!has_faces) {
        return rt_fail(err, RT_INVALID, "has no faces, so there is no surface to render");
    }
    return vertex_element_count == 1 ||
           rt_fail(err, RT_INVALID, "the header has %zu vertex elements, not one", vertex_element_count);
}

bool ply_header_parse(struct ply_header *out, const char *data, size_t size, size_t file_size, struct rt_error *err)
{
    *out = (struct ply_header){0};
    return parse_lines(out, data, data + RT_MIN(size, RT_PLY_HEADER_BYTES_MAX), err) && check_content(out, err) &&
           check_size(out, file_size, err);
}

void ply_header_release(struct ply_header *header)
{
    for (size_t index = 0; index < header->element_count; index++) {
        free(header->elements[index].properties);
    }
    free(header->elements);
    rt_list_free_items(&header->texture_names);
    *header = (struct ply_header){0};
}
