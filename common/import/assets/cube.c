#include "common/import/assets/cube.h"

#include "common/base/file.h"
#include "common/base/memory.h"
#include "common/import/assets/path.h"
#include "common/import/text/lines.h"
#include "common/import/text/number.h"
#include "common/scene/lut.h"
#include "common/scene/records.h"

#include <stdio.h>
#include <stdlib.h>

enum { FILE_BYTES_MAX = 256 << 20 };

struct cube {
    struct rt_scene *scene;
    size_t first_number; /* of its run */
    struct rt_lut_header header;
    struct rt_lut_domain domain; /* DOMAIN_MIN and DOMAIN_MAX, which belong to the first table */
    bool has_domain, is_video_in, is_video_out;
};

static size_t entry_count(const struct cube *cube)
{
    return (cube->scene->lut_number_count - cube->first_number - RT_LUT_HEADER_NUMBERS) / 3;
}

static size_t expected_count(const struct cube *cube)
{
    return (rt_lut_number_count(&cube->header) - RT_LUT_HEADER_NUMBERS) / 3;
}

static bool read_numbers(struct rt_line *line, double *out, int count, struct rt_error *err)
{
    return rt_line_numbers(line, out, count, count, RT_FINITE_ONLY, err) == count &&
           (!rt_line_has_word(line) ||
            rt_fail(err, RT_INVALID, "has more than %d number%s", count, count > 1 ? "s" : ""));
}

static bool read_size(struct rt_line *line, float *out, int limit, struct rt_error *err)
{
    double size;
    if (!read_numbers(line, &size, 1, err)) {
        return false;
    }
    if (size > limit) {
        return rt_fail(err, RT_LIMIT, "the size %g is over the limit of %d", size, limit);
    }
    if (!rt_is_whole_within(size, 2, limit) || (*out > 0 && *out != size)) {
        return rt_fail(err, RT_INVALID, "the size %g is not a whole number of 2 or more, given once", size);
    }
    *out = (float)size;
    return true;
}

static bool read_range(struct rt_line *line, struct rt_lut_domain *out, struct rt_error *err)
{
    double ends[2] = {0};
    bool ok = read_numbers(line, ends, 2, err);
    for (int part = 0; part < 3; part++) {
        out->low[part] = (float)ends[0];
        out->high[part] = (float)ends[1];
    }
    return ok;
}

static bool read_triple(struct rt_line *line, float out[3], struct rt_error *err)
{
    double values[3] = {0};
    bool ok = read_numbers(line, values, 3, err);
    for (int part = 0; part < 3; part++) {
        out[part] = (float)values[part];
    }
    return ok;
}

static bool read_entry(struct cube *cube, struct rt_line *line, struct rt_error *err)
{
    if (entry_count(cube) == expected_count(cube)) {
        return expected_count(cube)
                   ? rt_fail(err, RT_INVALID, "there are more than the %zu entries that the sizes call for",
                             expected_count(cube))
                   : rt_fail(err, RT_INVALID, "an entry comes before LUT_1D_SIZE or LUT_3D_SIZE");
    }
    snprintf(line->keyword, sizeof line->keyword, "an entry");
    line->rest = line->start;
    return rt_table_check_room(cube->scene, RT_TABLE_LUTS, 3, err) &&
           read_triple(line, rt_table_extend(cube->scene, RT_TABLE_LUTS, 3), err);
}

static bool read_line(void *context, struct rt_line *line, struct rt_error *err)
{
    struct cube *cube = context;
    struct rt_lut_header *header = &cube->header;
    if (line->keyword[0] == '#' || rt_line_is(line, "title")) {
        return true;
    }
    if (strchr("0123456789+-.", line->keyword[0]) || rt_line_is(line, "nan") || rt_line_is(line, "inf")) {
        return read_entry(cube, line, err);
    }
    if (rt_line_is(line, "lut_1d_size")) {
        return read_size(line, &header->curve_size, RT_LUT_CURVE_SIZE_MAX, err);
    }
    if (rt_line_is(line, "lut_3d_size")) {
        return read_size(line, &header->cube_side, RT_LUT_CUBE_SIDE_MAX, err);
    }
    if (rt_line_is(line, "lut_1d_input_range") || rt_line_is(line, "lut_3d_input_range")) {
        return read_range(line, rt_line_is(line, "lut_1d_input_range") ? &header->curve : &header->cube, err);
    }
    if (rt_line_is(line, "domain_min") || rt_line_is(line, "domain_max")) {
        cube->has_domain = true;
        return read_triple(line, rt_line_is(line, "domain_min") ? cube->domain.low : cube->domain.high, err);
    }
    cube->is_video_in |= rt_line_is(line, "lut_in_video_range");
    cube->is_video_out |= rt_line_is(line, "lut_out_video_range");
    return rt_line_is(line, "lut_in_video_range") || rt_line_is(line, "lut_out_video_range") ||
           rt_fail(err, RT_INVALID, "\"%.*s\" is no keyword of a .cube file; a comment starts with #",
                   rt_shown_length(rt_skip_blanks(line->start)), rt_skip_blanks(line->start));
}

/* Resolve marks a table whose black and white lie at 64 and 940 of 1023. */
static float full_from_video(float value)
{
    return (float)fmin(fmax((value * 1023.0 - 64) / (940 - 64), -FLT_MAX), FLT_MAX);
}

static bool check_rises(const struct rt_lut_domain *domain, struct rt_error *err)
{
    for (int part = 0; part < 3; part++) {
        if (!(domain->low[part] < domain->high[part])) {
            return rt_fail(err, RT_INVALID, "its inputs run from %g to %g, but the first must be the lower",
                           domain->low[part], domain->high[part]);
        }
    }
    return true;
}

static bool finish(struct cube *cube, struct rt_error *err)
{
    struct rt_lut_header *header = &cube->header;
    if (!expected_count(cube)) {
        return rt_fail(err, RT_INVALID, "it has no LUT_1D_SIZE or LUT_3D_SIZE");
    }
    if (entry_count(cube) != expected_count(cube)) {
        return rt_fail(err, RT_INVALID, "it has %zu entries, but its sizes call for %zu; is it cut off?",
                       entry_count(cube), expected_count(cube));
    }
    struct rt_lut_domain *first = header->curve_size > 0 ? &header->curve : &header->cube;
    *first = cube->has_domain ? cube->domain : *first;
    for (int part = 0; cube->is_video_in && part < 3; part++) {
        first->low[part] = full_from_video(first->low[part]);
        first->high[part] = full_from_video(first->high[part]);
    }
    float *run = cube->scene->lut_numbers + cube->first_number;
    size_t last_table = RT_LUT_HEADER_NUMBERS + (header->cube_side > 0 ? 3 * (size_t)header->curve_size : 0);
    for (size_t index = last_table; cube->is_video_out && index < rt_lut_number_count(header); index++) {
        run[index] = full_from_video(run[index]);
    }
    memcpy(run, header, sizeof *header);
    return check_rises(&header->curve, err) && check_rises(&header->cube, err);
}

/* Cameras often name one file. */
static uint32_t share_last_run(struct rt_scene *scene, size_t first_number)
{
    size_t count = scene->lut_number_count - first_number;
    for (size_t at = 0; at < first_number;) {
        struct rt_lut_header header;
        memcpy(&header, scene->lut_numbers + at, sizeof header);
        if (memcmp((const char *)(scene->lut_numbers + at), scene->lut_numbers + first_number, count * sizeof(float)) ==
            0) {
            scene->lut_number_count = (uint32_t)first_number;
            return (uint32_t)at + 1;
        }
        at += rt_lut_number_count(&header);
    }
    return (uint32_t)first_number + 1;
}

bool rt_cube_read(struct rt_scene *scene, char *text, size_t size, uint32_t *lut, struct rt_error *err)
{
    const struct rt_lut_domain unit = {.high = {1, 1, 1}};
    struct cube cube = {scene, scene->lut_number_count, {0, 0, unit, unit}, .domain = unit};
    rt_table_extend(scene, RT_TABLE_LUTS, RT_LUT_HEADER_NUMBERS);
    if (!rt_lines_read(text, size, read_line, &cube, err) || !finish(&cube, err)) {
        scene->lut_number_count = (uint32_t)cube.first_number;
        return false;
    }
    *lut = share_last_run(scene, cube.first_number);
    return true;
}

bool rt_cube_load(struct rt_scene *scene, const struct rt_source *source, const char *name, uint32_t *lut,
                  struct rt_error *err)
{
    char *path = rt_asset_path(source, name, err);
    struct rt_buffer file = {0};
    bool ok = path && rt_read_file(&file, path, FILE_BYTES_MAX, err) &&
              (rt_cube_read(scene, (char *)file.data, file.size, lut, err) || rt_wrap(err, "%s", path));
    rt_buffer_release(&file);
    free(path);
    return ok;
}
