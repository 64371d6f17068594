#include "common/import/model/text.h"

#include "common/base/memory.h"
#include "common/import/text/number.h"
#include "common/import/text/text.h"

#include <endian.h>
#include <stdlib.h>
#include <string.h>

#define BLANKS " \t\r\f\v"
#define DIGITS "0123456789"

enum { STL_HEADER_BYTES = 84, STL_FACET_BYTES = 50 };
enum obj_list { OBJ_POSITIONS, OBJ_UVS, OBJ_NORMALS, OBJ_LIST_COUNT };

struct tidier {
    struct model_reader *reader;
    struct rt_buffer out;
    char *rest; /* of the current line */
    long long counts[OBJ_LIST_COUNT], triangle_count;
    bool has_colors, in_solid, in_material;
};

typedef bool line_handler(struct tidier *tidier, const char *keyword, struct rt_error *err);

static void put(struct tidier *tidier, const char *text)
{
    rt_buffer_append(&tidier->out, text, strlen(text));
}

/* NULL at the line's end or at a comment. */
static char *next_word(struct tidier *tidier)
{
    char *word = tidier->rest + strspn(tidier->rest, BLANKS), *end = word + strcspn(word, BLANKS "#");
    tidier->rest = *end && *end != '#' ? end + 1 : end;
    *end = 0;
    return end > word ? word : NULL;
}

/* The keyword's spelling in a list that ends in NULL, or NULL. */
static const char *find_keyword(const char *keyword, const char *const *list)
{
    while (*list && strcasecmp(*list, keyword) != 0) {
        list++;
    }
    return *list;
}

static bool is_plain_decimal(const char *word)
{
    word += *word == '-';
    size_t whole = strspn(word, DIGITS), part = word[whole] == '.' ? strspn(word + whole + 1, DIGITS) : 0;
    return whole >= 1 && whole <= 15 && part <= 12 && !word[whole + (part ? part + 1 : 0)];
}

static bool put_number(struct tidier *tidier, const char *word, struct rt_error *err)
{
    put(tidier, " ");
    if (is_plain_decimal(word)) {
        put(tidier, word);
        return true;
    }
    const char *at = word;
    double value = rt_number_read(&at);
    if (!rt_fits_float(value)) {
        return rt_fail_number(err, word);
    }
    bool is_moderate = value == 0 || (fabs(value) >= 1e-6 && fabs(value) < 1e15);
    rt_buffer_printf(&tidier->out, is_moderate ? "%.15f" : "%.9e", value);
    return true;
}

/* Writes the line's numbers, up to count_max of them, and says how many that was. */
static bool put_numbers(struct tidier *tidier, const char *keyword, int count_min, int count_max, int *count,
                        struct rt_error *err)
{
    put(tidier, keyword);
    const char *word = NULL;
    for (*count = 0; *count < count_max && (word = next_word(tidier)); ++*count) {
        if (!put_number(tidier, word, err)) {
            return false;
        }
    }
    return *count >= count_min ||
           rt_fail(err, RT_INVALID, "%s needs %d numbers, but has %d", keyword, count_min, *count);
}

/* For a line that ends in a name, which may hold blanks and #. */
static bool put_named(struct tidier *tidier, const char *keyword)
{
    const char *name = tidier->rest + strspn(tidier->rest, BLANKS), *comment = strstr(name, " # ");
    size_t length = comment ? (size_t)(comment - name) : strlen(name);
    while (length && strchr(BLANKS, name[length - 1])) {
        length--;
    }
    if (length) {
        rt_buffer_printf(&tidier->out, "%s %.*s", keyword, (int)RT_MIN(length, MAXLEN - 1), name);
    } else if (strcmp(keyword, "newmtl") == 0 || strcmp(keyword, "usemtl") == 0) {
        /* Blender writes a material that has no name so. */
        rt_buffer_printf(&tidier->out, "%s (unnamed)", keyword);
    }
    return true;
}

/* Ends the line at text with a NUL, joins what a backslash continues, and returns the next line. */
static char *cut_line(char *text, size_t *line_count)
{
    for (char *end = text;;) {
        end += strcspn(end, "\r\n");
        size_t break_bytes = !*end ? 0 : end[0] == '\r' && end[1] == '\n' ? 2 : 1;
        ++*line_count;
        if (!break_bytes || end == text || end[-1] != '\\' || text[strspn(text, BLANKS)] == '#') {
            *end = 0;
            return end + break_bytes;
        }
        memset(end - 1, ' ', break_bytes + 1);
    }
}

static bool tidy_lines(struct tidier *tidier, struct rt_buffer *content, line_handler *handle, struct rt_error *err)
{
    rt_buffer_append(content, "\n", 1);
    bool ok =
        !memchr(content->data, 0, content->size) ||
        rt_fail(err, RT_INVALID, "this is not plain text: it holds a zero byte; if it is UTF-16, save it as UTF-8");
    size_t line_count = 0;
    for (char *next = (char *)rt_skip_bom((char *)content->data); ok && *next;) {
        size_t line = line_count + 1, size_before = tidier->out.size;
        tidier->rest = next;
        next = cut_line(next, &line_count);
        const char *keyword = next_word(tidier);
        ok = !keyword || handle(tidier, keyword, err) || rt_wrap(err, "line %zu", line);
        put(tidier, tidier->out.size > size_before ? "\n" : "");
    }
    rt_buffer_release(content);
    *content = tidier->out;
    return ok;
}

static bool check_triangle_count(long long count, struct rt_error *err)
{
    if (count > RT_TRIANGLES_MAX) {
        return rt_fail(err, RT_LIMIT, "%lld triangles are over the limit of %d", count, RT_TRIANGLES_MAX);
    }
    return count > 0 || rt_fail(err, RT_INVALID, MODEL_NO_FACES);
}

/* A position may be followed by a weight, which only curves use, or by a colour. */
static bool put_position(struct tidier *tidier, struct rt_error *err)
{
    int count = 0;
    if (!put_numbers(tidier, "v", 3, 3, &count, err)) {
        return false;
    }
    size_t size_without_color = tidier->out.size;
    if (!put_numbers(tidier, "", 0, 3, &count, err)) {
        return false;
    }
    /* assimp pairs the nth colour with the nth position, so all must have one or none. */
    tidier->has_colors |= count == 3 && tidier->counts[OBJ_POSITIONS] == 0;
    if (count == 3 && !tidier->has_colors) {
        model_warn(tidier->reader, "vertex colours are ignored, since the first vertex has none");
    }
    if (count != 3 || !tidier->has_colors) {
        rt_buffer_truncate(&tidier->out, size_without_color);
        put(tidier, tidier->has_colors ? " 1 1 1" : "");
    }
    tidier->counts[OBJ_POSITIONS]++;
    return true;
}

/* A corner is position, position/uv, position//normal or all three. Negative numbers count back from the latest. */
static bool put_corner(struct tidier *tidier, const char *word, struct rt_error *err)
{
    static const char *const names[] = {"vertex", "texture coordinate", "normal"};
    put(tidier, " ");
    const char *part = word;
    for (int list = 0; list < OBJ_LIST_COUNT && *part; list++) {
        char *end = NULL;
        long long number = strtoll(part, &end, 10), count = tidier->counts[list];
        if ((*end && *end != '/') || (end == part && list == OBJ_POSITIONS)) {
            return rt_fail(err, RT_INVALID, "\"%.40s\" is not a corner such as 1, 1/2, 1//3 or 1/2/3", word);
        }
        /* Exporters refer to coordinates and normals that they then leave out altogether. */
        if (end > part && (count || list == OBJ_POSITIONS)) {
            if (number == 0 || number > count || number < -count) {
                return rt_fail(err, RT_INVALID, "the face uses %s %lld, but there are only %lld so far, counted from 1",
                               names[list], number, count);
            }
            bool skips_uv = list == OBJ_NORMALS && (!tidier->counts[OBJ_UVS] || part[-2] == '/');
            put(tidier, list == OBJ_POSITIONS ? "" : skips_uv ? "//" : "/");
            part += *part == '+';
            rt_buffer_append(&tidier->out, part, (size_t)(end - part));
        }
        part = end + (*end == '/');
    }
    return true;
}

static bool put_face(struct tidier *tidier, struct rt_error *err)
{
    put(tidier, "f");
    long long count = 0;
    for (const char *word = NULL; (word = next_word(tidier)); count++) {
        if (!put_corner(tidier, word, err)) {
            return false;
        }
    }
    if (count > MODEL_CORNERS_MAX) {
        return rt_fail(err, RT_LIMIT, "a face of %lld corners is over the limit of %d", count, MODEL_CORNERS_MAX);
    }
    tidier->triangle_count += count - 2;
    return count >= 3 || rt_fail(err, RT_INVALID, "a face needs 3 corners, but has %lld", count);
}

/* A line may name several, and a name may hold blanks. */
static bool put_libraries(struct tidier *tidier)
{
    for (char *end; (end = strcasestr(tidier->rest, ".mtl "));) {
        end += strlen(".mtl");
        *end++ = 0;
        put_named(tidier, "mtllib");
        put(tidier, "\n");
        end += strspn(end, BLANKS);
        tidier->rest = *end == '#' ? strchr(end, 0) : end;
    }
    return put_named(tidier, "mtllib");
}

static bool on_obj_line(struct tidier *tidier, const char *keyword, struct rt_error *err)
{
    static const char *const named[] = {"g", "usemtl", NULL}, *const unused[] = {"s", "vp", NULL};
    int count = 0;
    if (strcasecmp(keyword, "v") == 0) {
        return put_position(tidier, err);
    }
    if (strcasecmp(keyword, "f") == 0) {
        return put_face(tidier, err);
    }
    if (strcasecmp(keyword, "vn") == 0) {
        tidier->counts[OBJ_NORMALS]++;
        return put_numbers(tidier, "vn", 3, 3, &count, err);
    }
    if (strcasecmp(keyword, "vt") == 0) {
        tidier->counts[OBJ_UVS]++;
        bool ok = put_numbers(tidier, "vt", 1, 2, &count, err);
        put(tidier, count == 1 ? " 0" : "");
        return ok;
    }
    if (strcasecmp(keyword, "o") == 0) {
        /* Either starts a part, but assimp looks an object up among all before it, and a group in a tree. */
        return put_named(tidier, "g");
    }
    if (strcasecmp(keyword, "mtllib") == 0) {
        return put_libraries(tidier);
    }
    if (find_keyword(keyword, named)) {
        return put_named(tidier, find_keyword(keyword, named));
    }
    if (strcasecmp(keyword, "l") == 0 || strcasecmp(keyword, "p") == 0) {
        model_warn(tidier->reader, MODEL_LINES_LEFT_OUT);
    } else if (!find_keyword(keyword, unused)) {
        model_warn(tidier->reader, "\"%.40s\" lines are not supported, and are ignored", keyword);
    }
    return true;
}

bool text_tidy_obj(struct model_reader *reader, struct rt_buffer *content, struct rt_error *err)
{
    struct tidier tidier = {.reader = reader};
    return tidy_lines(&tidier, content, on_obj_line, err) && check_triangle_count(tidier.triangle_count, err);
}

static bool on_mtl_line(struct tidier *tidier, const char *keyword, struct rt_error *err)
{
    static const char *const colors[] = {"Kd", "Ks", "Ke", NULL};
    static const char *const numbers[] = {"Ns", "Ni", "d", "Tr", "illum", "Pr", "Pm", NULL};
    static const char *const maps[] = {"map_Kd", "map_Ke", "map_bump", "bump", "norm", "map_d", NULL};
    /* What every exporter writes, and a path tracer has no use for. */
    static const char *const unused[] = {"Ka", "map_Ka", "Tf", "sharpness", "Ps", "Pc", "Pcr", "aniso", "anisor", NULL};
    int count = 0;
    if (strcasecmp(keyword, "newmtl") == 0) {
        size_t start = tidier->out.size + sizeof "newmtl";
        put_named(tidier, "newmtl");
        *rt_map_entry(&tidier->reader->material_names, tidier->out.data + start, tidier->out.size - start) = 0;
        tidier->in_material = true;
        return true;
    }
    if (tidier->in_material && find_keyword(keyword, colors)) {
        size_t start = tidier->out.size + 2;
        bool ok = put_numbers(tidier, find_keyword(keyword, colors), 1, 3, &count, err);
        if (ok && count == 1) {
            char *grey = rt_strdup((const char *)tidier->out.data + start);
            rt_buffer_printf(&tidier->out, "%s%s", grey, grey);
            free(grey);
        }
        return ok && (count != 2 || rt_fail(err, RT_INVALID, "%s needs 1 or 3 numbers, but has 2", keyword));
    }
    if (tidier->in_material && find_keyword(keyword, numbers)) {
        return put_numbers(tidier, find_keyword(keyword, numbers), 1, 1, &count, err);
    }
    if (tidier->in_material && find_keyword(keyword, maps)) {
        if (strstr(tidier->rest, "-s ") || strstr(tidier->rest, "-o ")) {
            model_warn(tidier->reader, "the -s and -o options of a map are not supported, and are ignored");
        }
        return put_named(tidier, find_keyword(keyword, maps));
    }
    if (!find_keyword(keyword, unused)) {
        model_warn(tidier->reader, "\"%.40s\" lines in a material library are not supported, and are ignored", keyword);
    }
    return true;
}

bool text_tidy_mtl(struct model_reader *reader, struct rt_buffer *content, struct rt_error *err)
{
    struct tidier tidier = {.reader = reader};
    return tidy_lines(&tidier, content, on_mtl_line, err);
}

static bool on_stl_line(struct tidier *tidier, const char *keyword, struct rt_error *err)
{
    static const char *const unused[] = {"outer", "endloop", "color", NULL};
    long long *vertex_count = &tidier->counts[OBJ_POSITIONS];
    int count = 0;
    if (strcasecmp(keyword, "vertex") == 0) {
        /* Stored normals are often zero or NaN, and say nothing that the corners do not. */
        put(tidier, tidier->out.size ? "" : "solid model\n");
        put(tidier, ++*vertex_count == 1 ? "facet normal 0 0 0\n" : "");
        return put_numbers(tidier, "vertex", 3, 3, &count, err);
    }
    if (strcasecmp(keyword, "endfacet") == 0) {
        long long corner_count = *vertex_count;
        *vertex_count = 0;
        tidier->triangle_count++;
        return corner_count == 3 || rt_fail(err, RT_INVALID, "a facet needs 3 vertices, but has %lld", corner_count);
    }
    if (strcasecmp(keyword, "solid") == 0 || strcasecmp(keyword, "facet") == 0) {
        tidier->in_solid = true;
    } else if (strcasecmp(keyword, "endsolid") == 0) {
        tidier->in_solid = false;
    } else if (!find_keyword(keyword, unused)) {
        return rt_fail(err, RT_INVALID, "\"%.40s\" is not a keyword of STL", keyword);
    }
    return true;
}

static bool check_binary_stl(struct model_reader *reader, struct rt_buffer *content, long long facet_count,
                             struct rt_error *err)
{
    size_t size = STL_HEADER_BYTES + (size_t)facet_count * STL_FACET_BYTES;
    if (size > content->size) {
        return rt_fail(err, RT_INVALID, "the file is cut off: its %lld facets need %zu bytes, but it has %zu",
                       facet_count, size, content->size);
    }
    size_t held_count = (content->size - STL_HEADER_BYTES) / STL_FACET_BYTES;
    if (held_count > (size_t)facet_count && facet_count == 0) {
        return rt_fail(err, RT_INVALID, "the header counts no facets, though the file has room for %zu", held_count);
    }
    if (held_count > (size_t)facet_count) {
        model_warn(reader, "the header counts %lld facets; the %zu bytes after them are ignored", facet_count,
                   content->size - size);
    }
    rt_buffer_truncate(content, size);
    return check_triangle_count(facet_count, err);
}

bool text_tidy_stl(struct model_reader *reader, struct rt_buffer *content, struct rt_error *err)
{
    /* Binary files may start with "solid" too, but only they hold a zero byte. */
    if (content->size >= STL_HEADER_BYTES && memchr(content->data, 0, content->size) &&
        !rt_is_utf16((const char *)content->data)) {
        uint32_t count = 0;
        memcpy(&count, content->data + STL_HEADER_BYTES - sizeof count, sizeof count);
        return check_binary_stl(reader, content, le32toh(count), err);
    }
    struct tidier tidier = {.reader = reader};
    if (!tidy_lines(&tidier, content, on_stl_line, err)) {
        return false;
    }
    if (tidier.in_solid || tidier.counts[OBJ_POSITIONS]) {
        return rt_fail(err, RT_INVALID, "the file is cut off: it ends before endsolid");
    }
    rt_buffer_printf(content, "endsolid\n");
    return check_triangle_count(tidier.triangle_count, err);
}
