/* Lines and keywords, and the commands for light. */
#include "common/import/scn/scn.h"

#include "common/base/memory.h"
#include "common/import/mesh/mesh.h"
#include "common/import/text/number.h"
#include "common/import/text/text.h"
#include "common/math/elementary.h"

#include <string.h>

static bool read_light_color(struct rt_vec3 *out, const double *values, struct rt_error *err)
{
    *out = rt_scale(scn_vector(values), SCN_WHITE);
    return rt_is_finite(*out) ||
           rt_fail(err, RT_INVALID, "the colour %g %g %g is too large", values[0], values[1], values[2]);
}

static bool background(struct scn *scn, const double *values, struct rt_error *err)
{
    return read_light_color(&scn->scene->settings.background, values, err);
}

static bool ambient_light(struct scn *scn, const double *values, struct rt_error *err)
{
    return read_light_color(&scn->scene->settings.ambient, values, err);
}

static bool add_light(struct scn *scn, struct rt_light light, const double *color, struct rt_error *err)
{
    if (light.kind != RT_LIGHT_POINT && rt_is_zero(light.direction)) {
        return rt_fail(err, RT_INVALID, "the direction is 0 0 0, which points nowhere");
    }
    if (scn->scene->light_count == RT_LIGHTS_MAX) {
        return rt_fail(err, RT_LIMIT, "the scene is over the limit of %d lights", RT_LIGHTS_MAX);
    }
    light.direction = rt_keep_unit(light.direction);
    light.falloff_power = 1;
    light.image_index = RT_NONE;
    bool ok = read_light_color(&light.color, color, err);
    uint32_t index = rt_scene_add_light(scn->scene, &light);
    if (light.kind != RT_LIGHT_DIRECTIONAL) {
        scn->mover = SCN_LIGHT;
        scn->mover_index = index;
    }
    return ok;
}

static bool directional_light(struct scn *scn, const double *values, struct rt_error *err)
{
    return add_light(scn, (struct rt_light){.kind = RT_LIGHT_DIRECTIONAL, .direction = scn_vector(values + 3)}, values,
                     err);
}

static bool point_light(struct scn *scn, const double *values, struct rt_error *err)
{
    return add_light(scn, (struct rt_light){.kind = RT_LIGHT_POINT, .position = scn_vector(values + 3)}, values, err);
}

static bool spot_light(struct scn *scn, const double *values, struct rt_error *err)
{
    float inner = RT_MIN(fabsf((float)values[9]), 180), outer = RT_MIN(fabsf((float)values[10]), 180);
    struct rt_light light = {.kind = RT_LIGHT_SPOT,
                             .position = scn_vector(values + 3),
                             .direction = scn_vector(values + 6),
                             .cos_inner = (float)rt_cos_degrees(inner),
                             .cos_outer = (float)rt_cos_degrees(RT_MAX(inner, outer))};
    return add_light(scn, light, values, err);
}

static bool end_position(struct scn *scn, const double *values, struct rt_error *err)
{
    (void)err;
    struct rt_vec3 end = scn_vector(values);
    switch (scn->mover) {
    case SCN_SPHERE:
        if (scn->mover_index != RT_NONE) {
            struct rt_object *sphere = &scn->scene->objects[scn->mover_index];
            sphere->motion = rt_sub(end, sphere->center);
        }
        break;
    case SCN_LIGHT:
        scn->scene->lights[scn->mover_index].motion = rt_sub(end, scn->scene->lights[scn->mover_index].position);
        break;
    case SCN_CAMERA:
        scn->camera.end_position = end;
        scn->camera.has_end_position = true;
        break;
    case SCN_NOTHING:
        rt_warnings_add(scn->source->warnings, "line %zu: end_position has no sphere, light or camera to move",
                        scn->line);
    }
    scn->mover = SCN_NOTHING;
    return true;
}

enum { VALUES_MAX = 14, NAME = -1 };

struct keyword {
    const char *word;
    int value_count;
    scn_command *run; /* NULL for a hint that we do not need */
};

/* The commonest come first. */
static const struct keyword KEYWORDS[] = {
    {"vertex", 3, scn_vertex},
    {"normal", 3, scn_normal},
    {"triangle", 3, scn_triangle},
    {"normal_triangle", 6, scn_normal_triangle},
    {"sphere", 4, scn_sphere},
    {"material", 14, scn_material},
    {"plane", 6, scn_plane},
    {"quad", 9, scn_quad},
    {"rectangular_prism", 12, scn_prism},
    {"end_position", 3, end_position},
    {"ambient_light", 3, ambient_light},
    {"directional_light", 6, directional_light},
    {"point_light", 6, point_light},
    {"spot_light", 11, spot_light},
    {"background", 3, background},
    {"camera", 10, scn_camera},
    {"camera_pos", 3, scn_camera_position},
    {"camera_fwd", 3, scn_camera_backward},
    {"camera_up", 3, scn_camera_up},
    {"camera_fov_ha", 1, scn_camera_half_angle},
    {"film_resolution", 2, scn_resolution},
    {"image_resolution", 2, scn_resolution},
    {"output_image", NAME, NULL},
    {"max_depth", 1, scn_max_depth},
    {"max_vertices", 1, NULL},
    {"max_normals", 1, NULL},
    {"supersampling", 1, scn_supersampling},
    {"jittered_supersampling", 1, scn_jitter},
    {"DOF", 3, scn_lens},
    {"motion_warp", 1, scn_motion_warp},
    {"motion_blur", 1, scn_motion_blur},
};

static const struct keyword *find_keyword(const char *word, size_t length,
                                          int (*compare)(const char *, const char *, size_t))
{
    for (const struct keyword *keyword = KEYWORDS; keyword < KEYWORDS + RT_COUNT_OF(KEYWORDS); keyword++) {
        if (compare(keyword->word, word, length) == 0 && !keyword->word[length]) {
            return keyword;
        }
    }
    return NULL;
}

static void warn_of_unknown(struct scn *scn, const char *word, size_t length)
{
    const struct keyword *like = find_keyword(word, length, strncasecmp);
    rt_warnings_add(scn->source->warnings, "line %zu: unknown keyword \"%.*s\", line ignored%s%s", scn->line,
                    rt_shown_length(word), word, like ? "; letter case matters, and the keyword is " : "",
                    like ? like->word : "");
}

static bool run_command(struct scn *scn, const struct keyword *keyword, const char *at, struct rt_error *err)
{
    if (keyword->value_count == NAME) {
        return scn_output_image(scn, at, err);
    }
    double values[VALUES_MAX];
    for (int index = 0; index < keyword->value_count; index++, at = rt_skip_blanks(at)) {
        const char *word = at;
        if (!*word) {
            return rt_fail(err, RT_INVALID, "has too few numbers: %d, where it needs %d", index, keyword->value_count);
        }
        values[index] = rt_number_read(&at);
        if (!rt_fits_float(values[index])) {
            return rt_fail_number(err, word);
        }
    }
    if (*at) {
        rt_warnings_add(scn->source->warnings, "line %zu: %s takes %d number%s; \"%.40s\" after that is ignored",
                        scn->line, keyword->word, keyword->value_count, keyword->value_count == 1 ? "" : "s", at);
    }
    return !keyword->run || keyword->run(scn, values, err);
}

/* The line has neither a comment nor blanks at its ends. */
static bool read_line(struct scn *scn, const char *line, size_t *command_count, struct rt_error *err)
{
    size_t length = strcspn(line, ": \t\v\f");
    const char *arguments = line + length + strspn(line + length, ": \t\v\f");
    const struct keyword *keyword = find_keyword(line, length, strncmp);
    /* "vertex:1 2 3" is a vertex, but "triangle:ial:" is no triangle. */
    const char *word_end = rt_word_end(line);
    if (!keyword || (arguments < word_end && word_end[-1] == ':')) {
        warn_of_unknown(scn, line, keyword ? (size_t)(word_end - line) : length);
        return true;
    }
    ++*command_count;
    return run_command(scn, keyword, arguments, err) || rt_wrap(err, "line %zu: %s", scn->line, keyword->word);
}

static bool read_lines(struct scn *scn, struct rt_error *err)
{
    const char *end = scn->source->text + scn->source->size;
    struct rt_buffer line = {0};
    size_t command_count = 0;
    bool ok = true;
    for (const char *at = rt_skip_bom(scn->source->text); ok && at < end;) {
        const char *stop = at + strcspn(at, "#\r\n"), *next = rt_next_line(rt_line_end(stop, end), end);
        while (stop > at && rt_is_blank(stop[-1])) {
            stop--;
        }
        scn->line++;
        if (stop > at) {
            rt_buffer_truncate(&line, 0);
            rt_buffer_append(&line, at, (size_t)(stop - at));
            ok = read_line(scn, rt_skip_blanks((const char *)line.data), &command_count, err);
        }
        at = next;
    }
    rt_buffer_release(&line);
    return ok && (command_count ||
                  rt_fail(err, RT_INVALID, "is not a scene: no line starts with a keyword such as camera or sphere"));
}

bool rt_read_scn_scene(struct rt_scene *scene, const struct rt_source *source, struct rt_error *err)
{
    scene->settings = (struct rt_settings){.flags = RT_BACKGROUND_IN_REFLECTIONS | RT_OFFSET_BY_GEOMETRY,
                                           .ray_epsilon = 1e-4F,
                                           .background_texture = RT_NONE};
    struct scn scn = {.source = source, .scene = scene};
    scn_camera_start(&scn);
    scn_shapes_start(&scn);
    bool ok = read_lines(&scn, err) && scn_camera_finish(&scn, err);
    if (ok) {
        scn_shapes_finish(&scn);
        rt_scene_group_lights(scene);
    }
    scn_shapes_release(&scn);
    return ok;
}
