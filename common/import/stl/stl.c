/* STL, as text or binary. Its stored normals are often zero or NaN, and say nothing that the corners do not. */
#include "common/base/memory.h"
#include "common/import/model/model.h"
#include "common/import/model/parts.h"
#include "common/import/text/lines.h"
#include "common/import/text/number.h"
#include "common/import/text/text.h"

#include <endian.h>
#include <stdlib.h>

enum {
    TITLE_BYTES = 80,
    HEADER_BYTES = 84,
    FACET_BYTES = 50,
    CORNERS_OFFSET = 12,
    COLOR_OFFSET = 48,
    COLOR_FLAG = 0x8000,
    PLAIN_GREY = 218, /* the plain material's, in sRGB */
};

struct reader {
    struct rt_scene *scene;
    const struct rt_source *source;
    struct rt_faces faces;
    struct rt_model_part *parts;
    size_t part_count, part_capacity, position_capacity, facet_capacity;
    bool in_solid;
};

static void add_part(struct reader *reader, const char *name)
{
    reader->parts = rt_grow(reader->parts, &reader->part_capacity, reader->part_count + 1, sizeof *reader->parts);
    reader->parts[reader->part_count++] = (struct rt_model_part){rt_scene_add_name(reader->scene, name), RT_NONE};
}

static bool read_vertex(struct reader *reader, struct rt_line *line, struct rt_error *err)
{
    struct rt_faces *faces = &reader->faces;
    faces->exact_positions = rt_grow(faces->exact_positions, &reader->position_capacity,
                                     (size_t)faces->position_count + 1, sizeof *faces->exact_positions);
    return rt_line_numbers(line, faces->exact_positions[faces->position_count++], 3, 3, RT_FINITE_ONLY, err) >= 0;
}

static bool end_facet(struct reader *reader, struct rt_error *err)
{
    struct rt_faces *faces = &reader->faces;
    uint32_t corner_count = faces->position_count - 3 * faces->triangle_count;
    if (corner_count != 3) {
        return rt_fail(err, RT_INVALID, "a facet needs 3 vertices, but has %u", corner_count);
    }
    if (!reader->part_count) {
        add_part(reader, NULL);
    }
    bool ok = rt_model_check_triangle_room(faces, 1, err);
    faces->parts = rt_grow(faces->parts, &reader->facet_capacity, faces->triangle_count + 1, sizeof *faces->parts);
    faces->parts[faces->triangle_count++] = (uint32_t)reader->part_count - 1;
    return ok;
}

/* Some programs write a blank after "end". */
static bool ends(const struct rt_line *line, const char *what)
{
    return strncmp(line->keyword, "end", 3) == 0 &&
           strncasecmp(line->keyword[3] ? line->keyword + 3 : rt_skip_blanks(line->rest), what, strlen(what)) == 0;
}

static bool on_line(void *context, struct rt_line *line, struct rt_error *err)
{
    struct reader *reader = context;
    if (rt_line_is(line, "vertex")) {
        return read_vertex(reader, line, err);
    }
    if (ends(line, "facet")) {
        return end_facet(reader, err);
    }
    if (rt_line_is(line, "solid")) {
        add_part(reader, rt_line_name(line));
        reader->in_solid = true;
    } else if (rt_line_is(line, "facet")) {
        reader->in_solid = true;
    } else if (ends(line, "solid")) {
        reader->in_solid = false;
    } else if (!rt_line_is(line, "outer") && !ends(line, "loop") && !rt_line_is(line, "color") &&
               line->keyword[0] != '#') {
        return rt_fail(err, RT_INVALID, "\"%s\" is not a keyword of STL", line->keyword);
    }
    return true;
}

static bool read_text(struct reader *reader, struct rt_error *err)
{
    return rt_lines_read(reader->source->text, reader->source->size, on_line, reader, err) &&
           ((!reader->in_solid && reader->faces.position_count == 3 * reader->faces.triangle_count) ||
            rt_fail(err, RT_INVALID, "the file is cut off: it ends before endsolid"));
}

static uint32_t word_at(const char *bytes)
{
    uint32_t word;
    memcpy(&word, bytes, sizeof word);
    return le32toh(word);
}

static const char *facet_at(const struct reader *reader, size_t index)
{
    return reader->source->text + HEADER_BYTES + index * FACET_BYTES;
}

static unsigned color_bits(const struct reader *reader, size_t index)
{
    const uint8_t *bytes = (const uint8_t *)facet_at(reader, index) + COLOR_OFFSET;
    return bytes[0] | (unsigned)bytes[1] << 8;
}

/* Five bits a channel. Magics puts the part's colour in the title, and gives a facet its own by clearing the flag, with
 * red lowest. VisCAM and SolidView set the flag, with blue lowest. */
static void read_colors(struct reader *reader)
{
    static const char MAGICS[] = "COLOR=";
    struct rt_faces *faces = &reader->faces;
    const char *mark = memmem(reader->source->text, TITLE_BYTES - 3, MAGICS, strlen(MAGICS));
    unsigned any_bits = 0;
    for (size_t index = 0; index < faces->triangle_count; index++) {
        any_bits |= color_bits(reader, index);
    }
    if (!mark && !(any_bits & COLOR_FLAG)) {
        return;
    }
    uint8_t usual[4] = {PLAIN_GREY, PLAIN_GREY, PLAIN_GREY, UINT8_MAX};
    if (mark) {
        memcpy(usual, mark + strlen(MAGICS), 3);
    }
    faces->face_colors = rt_alloc_bulk(faces->triangle_count, sizeof *faces->face_colors);
    for (size_t index = 0; index < faces->triangle_count; index++) {
        unsigned bits = color_bits(reader, index);
        /* A program that knows only the title leaves every facet at zero, and does not mean black. */
        bool has_own = any_bits && (mark ? !(bits & COLOR_FLAG) : bits & COLOR_FLAG);
        memcpy(faces->face_colors[index], usual, sizeof usual);
        for (int part = 0; has_own && part < 3; part++) {
            unsigned level = bits >> 5 * (mark ? part : 2 - part) & 31;
            faces->face_colors[index][part] = (uint8_t)((level * UINT8_MAX + 15) / 31);
        }
    }
}

static bool check_facet_count(const struct reader *reader, size_t count, struct rt_error *err)
{
    size_t size = HEADER_BYTES + count * FACET_BYTES, file_size = reader->source->size;
    size_t held_count = (file_size - HEADER_BYTES) / FACET_BYTES;
    if (size > file_size) {
        return rt_fail(err, RT_INVALID, "the file is cut off: its %zu facets need %zu bytes, but it has %zu", count,
                       size, file_size);
    }
    if (held_count > count && count == 0) {
        return rt_fail(err, RT_INVALID, "the header counts no facets, though the file has room for %zu", held_count);
    }
    if (held_count > count) {
        rt_model_warn(reader->source, "the header counts %zu facets; the %zu bytes after them are ignored", count,
                      file_size - size);
    }
    return rt_model_check_triangle_room(&reader->faces, count, err);
}

static bool read_binary(struct reader *reader, struct rt_error *err)
{
    struct rt_faces *faces = &reader->faces;
    uint32_t count = word_at(reader->source->text + TITLE_BYTES);
    if (!check_facet_count(reader, count, err)) {
        return false;
    }
    faces->triangle_count = count;
    faces->position_count = 3 * count;
    faces->positions = rt_alloc_bulk(faces->position_count, sizeof *faces->positions);
    for (size_t index = 0; index < faces->position_count; index++) {
        const char *bytes = facet_at(reader, index / 3) + CORNERS_OFFSET + index % 3 * sizeof(struct rt_vec3);
        uint32_t words[3] = {word_at(bytes), word_at(bytes + sizeof(float)), word_at(bytes + 2 * sizeof(float))};
        memcpy(&faces->positions[index], words, sizeof words);
        if (!rt_is_finite(faces->positions[index])) {
            return rt_fail(err, RT_INVALID, "facet %zu: a position is not a finite number", index / 3 + 1);
        }
    }
    read_colors(reader);
    add_part(reader, NULL);
    return true;
}

/* Binary files may start with "solid" too. Their count's highest byte is under 6, which that of no text is. */
static bool is_binary(const struct rt_source *source)
{
    if (source->size < HEADER_BYTES || rt_is_utf16(source->text)) {
        return false;
    }
    const char *zero = memchr(source->text, 0, source->size);
    return (unsigned char)source->text[HEADER_BYTES - 1] <= RT_TRIANGLES_MAX >> 24 ||
           (zero && zero < source->text + HEADER_BYTES);
}

bool rt_read_stl(struct rt_scene *scene, const struct rt_source *source, struct rt_error *err)
{
    struct reader reader = {.scene = scene, .source = source};
    struct rt_faces *faces = &reader.faces;
    bool ok = is_binary(source) ? read_binary(&reader, err) : read_text(&reader, err);
    if (ok) {
        faces->triangles = rt_alloc_bulk(faces->triangle_count, sizeof *faces->triangles);
        for (uint32_t corner = 0; corner < faces->position_count; corner++) {
            faces->triangles[corner / 3][corner % 3] = corner;
        }
        ok = rt_model_add_parts(scene, source, faces, reader.parts, reader.part_count, err);
    }
    rt_faces_release(faces);
    free(reader.parts);
    return ok;
}
