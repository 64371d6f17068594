#include "common/import/obj/mtl.h"

#include "common/base/file.h"
#include "common/base/memory.h"
#include "common/import/limits.h"
#include "common/import/model/model.h"
#include "common/import/text/lines.h"
#include "common/import/text/number.h"

#include <ctype.h>
#include <stdlib.h>

static const char *const COLORS[MTL_COLOR_COUNT] = {"ka", "kd", "ks", "ke", "tf"};
static const char *const NUMBERS[MTL_NUMBER_COUNT] = {"ns", "ni", "d",  "tr",  "illum", "pr",
                                                      "pm", "ps", "pc", "pcr", "aniso", "anisor"};
static const struct {
    const char *keyword;
    enum mtl_map_kind kind;
} MAPS[] = {
    {"map_kd", MTL_MAP_KD},     {"map_ks", MTL_MAP_KS},     {"map_ke", MTL_MAP_KE},     {"map_emissive", MTL_MAP_KE},
    {"map_ns", MTL_MAP_NS},     {"map_d", MTL_MAP_D},       {"map_opacity", MTL_MAP_D}, {"map_refl", MTL_MAP_REFL},
    {"refl", MTL_MAP_REFL},     {"map_pr", MTL_MAP_PR},     {"map_pm", MTL_MAP_PM},     {"map_ps", MTL_MAP_PS},
    {"map_pc", MTL_MAP_PC},     {"map_pcr", MTL_MAP_PCR},   {"bump", MTL_MAP_BUMP},     {"map_bump", MTL_MAP_BUMP},
    {"norm", MTL_MAP_NORM},     {"map_norm", MTL_MAP_NORM}, {"map_kn", MTL_MAP_NORM},   {"map_normal", MTL_MAP_NORM},
    {"map_ka", MTL_MAP_UNUSED}, {"map_ao", MTL_MAP_UNUSED},
};

/* In the order of how many numbers they take: up to three, two, one, and then those that take a word. */
enum option { SCALE, OFFSET, TURBULENCE, RANGE, BUMP_FACTOR, BOOST, RESOLUTION, CLAMP, CHANNEL, TYPE };
static const char *const OPTIONS[] = {"-s",     "-o",       "-t",    "-mm",     "-bm",     "-boost", "-texres",
                                      "-clamp", "-imfchan", "-type", "-blendu", "-blendv", "-cc",    "-colorspace"};

struct reader {
    struct mtl_libraries *libraries;
    const struct rt_source *source;
    const char *path;
    enum mtl_dialect dialect;
    struct mtl_material *material; /* NULL before the first */
};

/* The place of the word, which ends at a blank, in the list; or the count. */
static size_t find_word(const char *word, const char *const *list, size_t count)
{
    size_t length = (size_t)(rt_word_end(word) - word), index = 0;
    while (index < count && (strlen(list[index]) != length || strncasecmp(word, list[index], length) != 0)) {
        index++;
    }
    return index;
}

/* The caller frees it. */
static char *folded(const char *name)
{
    char *copy = rt_strdup(name);
    for (char *at = copy; *at; at++) {
        *at = (char)tolower((unsigned char)*at);
    }
    return copy;
}

static bool begin_material(struct reader *reader, const char *name, struct rt_error *err)
{
    struct mtl_libraries *libraries = reader->libraries;
    if (libraries->count == RT_MATERIALS_MAX) {
        return rt_fail(err, RT_LIMIT, "the materials are over the limit of %d", RT_MATERIALS_MAX);
    }
    libraries->materials =
        rt_grow(libraries->materials, &libraries->capacity, libraries->count + 1, sizeof *libraries->materials);
    struct mtl_material *material = reader->material = &libraries->materials[libraries->count];
    *material = (struct mtl_material){
        .name = rt_strdup(name), .folder = rt_path_folder(reader->path), .dialect = reader->dialect};
    for (int index = 0; index < MTL_COLOR_COUNT; index++) {
        material->colors[index] = rt_vec3(NAN, NAN, NAN);
    }
    for (int index = 0; index < MTL_NUMBER_COUNT; index++) {
        material->numbers[index] = NAN;
    }
    char *key = folded(name);
    *rt_map_entry(&libraries->indices, name, strlen(name)) = (uint32_t)libraries->count;
    *rt_map_entry(&libraries->folded_indices, key, strlen(key)) = (uint32_t)libraries->count++;
    free(key);
    return true;
}

static bool read_color(const struct reader *reader, struct rt_line *line, struct rt_vec3 *out, struct rt_error *err)
{
    static const char *const OTHER_KINDS[] = {"spectral", "xyz"};
    if (find_word(rt_skip_blanks(line->rest), OTHER_KINDS, RT_COUNT_OF(OTHER_KINDS)) < RT_COUNT_OF(OTHER_KINDS)) {
        rt_model_warn(reader->source, "%s: spectral and xyz colours are not supported, and are ignored", reader->path);
        return true;
    }
    double parts[3];
    int count = rt_line_numbers(line, parts, 1, 3, RT_FINITE_ONLY, err);
    if (count != 1 && count != 3) {
        return count == 2 && rt_fail(err, RT_INVALID, "%s needs 1 or 3 numbers, but has 2", line->keyword);
    }
    *out = rt_vec3((float)parts[0], (float)parts[count / 2], (float)parts[count - 1]);
    return true;
}

static bool read_number(struct rt_line *line, float *out, struct rt_error *err)
{
    /* A halo is opaque at the outline, and has the given opacity head on. */
    if (rt_line_has_word(line) && strncasecmp(line->rest, "-halo", strlen("-halo")) == 0) {
        line->rest += strlen("-halo");
    }
    double value = 0;
    bool ok = rt_line_numbers(line, &value, 1, 1, RT_FINITE_ONLY, err) >= 0;
    *out = (float)value;
    return ok;
}

/* An option has one number or more, and a file's name may follow them. */
static bool read_option_numbers(struct rt_line *line, double *values, int count_max, struct rt_error *err)
{
    for (int count = 0; count < count_max; count++) {
        const char *word = rt_skip_blanks(line->rest), *end = word;
        double value = rt_number_read(&end);
        bool has_comma = strspn(word, "+-0123456789,") == (size_t)(end - word) && end > word && isnan(value);
        if (!rt_fits_float(value)) {
            return (count > 0 && !has_comma) || rt_fail_number(err, word);
        }
        values[count] = value;
        line->rest = (char *)end;
    }
    return true;
}

static bool read_option_word(struct rt_line *line, enum option option, struct mtl_map *map, struct rt_error *err)
{
    static const char *const CHANNELS[] = {[RT_PART_OF_SLOT] = "z", [RT_PART_RED] = "r",   [RT_PART_GREEN] = "g",
                                           [RT_PART_BLUE] = "b",    [RT_PART_ALPHA] = "m", [RT_PART_LUMINANCE] = "l"};
    const char *word = rt_skip_blanks(line->rest);
    line->rest = (char *)rt_word_end(word);
    if (option == CLAMP) {
        map->is_clamped = find_word(word, (const char *[]){"on", "1"}, 2) < 2;
    } else if (option == CHANNEL) {
        map->part = find_word(word, CHANNELS, RT_COUNT_OF(CHANNELS));
    }
    return map->part < RT_COUNT_OF(CHANNELS) ||
           rt_fail(err, RT_INVALID, "-imfchan takes r, g, b, m, l or z, not \"%.*s\"", rt_shown_length(word), word);
}

static bool read_option(struct rt_line *line, enum option option, struct mtl_map *map, struct rt_error *err)
{
    if (option >= CLAMP) {
        return read_option_word(line, option, map, err);
    }
    double values[3] = {0, option == SCALE || option == RANGE};
    if (!read_option_numbers(line, values, option < RANGE ? 3 : option == RANGE ? 2 : 1, err)) {
        return false;
    }
    for (int axis = 0; axis < 2 && option <= OFFSET; axis++) {
        (option == SCALE ? map->scale : map->offset)[axis] = (float)values[axis];
    }
    map->gain = option == RANGE ? (float)values[1] : map->gain;
    map->bump_factor = option == BUMP_FACTOR ? (float)values[0] : map->bump_factor;
    return true;
}

/* A name may be in quotes. Otherwise it may hold blanks, and runs up to the next option. */
static char *read_file_name(struct rt_line *line)
{
    const char *start = line->rest, *end = start[0] == '"' ? strchr(start + 1, '"') : NULL;
    if (end) {
        line->rest = (char *)end + 1;
        return rt_format("%.*s", (int)RT_MIN(end - start - 1, INT32_MAX), start + 1);
    }
    for (end = rt_word_end(start); *rt_skip_blanks(end); end = rt_word_end(rt_skip_blanks(end))) {
        if (find_word(rt_skip_blanks(end), OPTIONS, RT_COUNT_OF(OPTIONS)) < RT_COUNT_OF(OPTIONS)) {
            break;
        }
    }
    line->rest = (char *)end;
    return rt_format("%.*s", (int)RT_MIN(end - start, INT32_MAX), start);
}

static void map_free(struct mtl_map *map)
{
    if (map) {
        free(map->name);
        free(map->place);
        free(map);
    }
}

/* Options come before the file's name or, from Maya, after it. */
static bool read_map(const struct reader *reader, struct rt_line *line, enum mtl_map_kind kind, struct rt_error *err)
{
    struct mtl_map *map = rt_alloc(1, sizeof *map);
    *map = (struct mtl_map){.scale = {1, 1}, .gain = 1, .bump_factor = 1};
    bool ok = true;
    for (line->rest = rt_line_name(line); ok && *(line->rest = (char *)rt_skip_blanks(line->rest));) {
        size_t option = find_word(line->rest, OPTIONS, RT_COUNT_OF(OPTIONS));
        if (option < RT_COUNT_OF(OPTIONS)) {
            line->rest = (char *)rt_word_end(line->rest);
            ok = read_option(line, option, map, err) || rt_wrap(err, "%s", OPTIONS[option]);
            /* A picture of the surroundings, which a path tracer finds for itself. */
            kind = option == TYPE ? MTL_MAP_UNUSED : kind;
        } else if (!map->name) {
            map->name = read_file_name(line);
        } else {
            break;
        }
    }
    /* Blender writes a full stop for an image that has no file. */
    if (!ok || !map->name || !map->name[strspn(map->name, ".")]) {
        map_free(map);
        return ok;
    }
    map->place = rt_format("%s: line %zu", reader->path, line->number);
    map_free(reader->material->maps[kind]);
    reader->material->maps[kind] = map;
    return true;
}

static void read_comment(struct reader *reader, const struct rt_line *line)
{
    if (!reader->material && strstr(line->rest, "Blender")) {
        reader->dialect = MTL_BLENDER;
    } else if (!reader->material && strstr(line->rest, "3ds Max")) {
        reader->dialect = MTL_3DS_MAX;
    }
}

static bool on_line(void *context, struct rt_line *line, struct rt_error *err)
{
    struct reader *reader = context;
    if (line->keyword[0] == '#') {
        read_comment(reader, line);
        return true;
    }
    if (rt_line_is(line, "newmtl")) {
        return begin_material(reader, rt_line_name(line), err);
    }
    if (!reader->material) {
        rt_model_warn(reader->source, "%s: lines before the first newmtl are ignored", reader->path);
        return true;
    }
    size_t index = find_word(line->keyword, COLORS, MTL_COLOR_COUNT);
    if (index < MTL_COLOR_COUNT) {
        return read_color(reader, line, &reader->material->colors[index], err);
    }
    index = find_word(line->keyword, NUMBERS, MTL_NUMBER_COUNT);
    if (index < MTL_NUMBER_COUNT) {
        return read_number(line, &reader->material->numbers[index], err);
    }
    for (index = 0; index < RT_COUNT_OF(MAPS); index++) {
        if (rt_line_is(line, MAPS[index].keyword)) {
            return read_map(reader, line, MAPS[index].kind, err);
        }
    }
    if (!rt_line_is(line, "sharpness") && !rt_line_is(line, "map_aat")) {
        rt_model_warn(reader->source, "%s: \"%s\" lines are not supported, and are ignored", reader->path,
                      line->keyword);
    }
    return true;
}

bool mtl_parse(struct mtl_libraries *libraries, const char *path, char *text, size_t size,
               const struct rt_source *source, struct rt_error *err)
{
    struct reader reader = {.libraries = libraries, .source = source, .path = path};
    return rt_lines_read(text, size, on_line, &reader, err) || rt_wrap(err, "%s", path);
}

bool mtl_load(struct mtl_libraries *libraries, const char *path, const struct rt_source *source, struct rt_error *err)
{
    uint32_t *known = rt_map_entry(&libraries->paths, path, strlen(path));
    if (*known != RT_NONE) {
        return true;
    }
    *known = 0;
    struct rt_buffer file = {0};
    bool ok = rt_read_file(&file, path, RT_MODEL_FILE_BYTES_MAX, err) &&
              mtl_parse(libraries, path, (char *)file.data, file.size, source, err);
    rt_buffer_release(&file);
    return ok;
}

uint32_t mtl_find(const struct mtl_libraries *libraries, const char *name)
{
    uint32_t index = rt_map_find(&libraries->indices, name, strlen(name));
    if (index == RT_NONE) {
        char *key = folded(name);
        index = rt_map_find(&libraries->folded_indices, key, strlen(key));
        free(key);
    }
    return index;
}

void mtl_release(struct mtl_libraries *libraries)
{
    for (size_t index = 0; index < libraries->count; index++) {
        struct mtl_material *material = &libraries->materials[index];
        for (int kind = 0; kind < MTL_MAP_COUNT; kind++) {
            map_free(material->maps[kind]);
        }
        free(material->name);
        free(material->folder);
    }
    free(libraries->materials);
    rt_map_release(&libraries->indices);
    rt_map_release(&libraries->folded_indices);
    rt_map_release(&libraries->paths);
    *libraries = (struct mtl_libraries){0};
}
