#include "common/scene/validate.h"

#include "common/base/memory.h"
#include "common/scene/validate_animation.h"

#include <string.h>

/* How far a unit vector's squared length, or the dot product of two perpendicular ones, may be off. */
static const float UNIT_SLACK = 1e-3F;

static bool require(bool holds, const char *fault, struct rt_error *err)
{
    return holds || rt_fail(err, RT_INVALID, "%s", fault);
}

static bool within_limit(uint64_t count, uint64_t limit, const char *what, struct rt_error *err)
{
    return count <= limit || rt_fail(err, RT_LIMIT, "%llu %s is over the limit of %llu", (unsigned long long)count,
                                     what, (unsigned long long)limit);
}

static bool is_unit(struct rt_vec3 vector)
{
    return fabsf(rt_dot(vector, vector) - 1) <= UNIT_SLACK;
}

static bool are_perpendicular(struct rt_vec3 a, struct rt_vec3 b)
{
    return is_unit(a) && is_unit(b) && fabsf(rt_dot(a, b)) <= UNIT_SLACK;
}

/* The index of the first float that is not finite, or count. Reads exponent bits, to go at the speed of memory. */
static size_t first_not_finite(const void *values, size_t count)
{
    enum { EXPONENT_BITS = 0x7f800000 };
    for (size_t index = 0; index < count; index++) {
        uint32_t bits;
        memcpy(&bits, (const float *)values + index, sizeof bits);
        if ((bits & EXPONENT_BITS) == EXPONENT_BITS) {
            return index;
        }
    }
    return count;
}

static bool attribute_is_finite(const void *values, size_t count, size_t width, const char *what, struct rt_error *err)
{
    size_t index = values ? first_not_finite(values, count * width) / width : count;
    return index == count || rt_fail(err, RT_INVALID, "the %s of vertex %zu is not a finite number", what, index);
}

bool rt_mesh_validate(const struct rt_mesh *mesh, struct rt_error *err)
{
    uint32_t count = mesh->vertex_count;
    bool ok = within_limit(mesh->triangle_count, RT_TRIANGLES_MAX, "triangles", err) &&
              within_limit(count, RT_VERTICES_MAX, "vertices", err) &&
              require((mesh->positions || !count) && (mesh->triangles || !mesh->triangle_count),
                      "a mesh lacks its positions or triangles", err);
    for (size_t index = 0; ok && index < RT_VERTEX_ARRAY_COUNT; index++) {
        const struct rt_vertex_array *array = &RT_VERTEX_ARRAYS[index];
        ok = !array->holds_floats || attribute_is_finite(*rt_mesh_array(mesh, index), count,
                                                         array->item_bytes / sizeof(float), array->name, err);
    }
    for (uint32_t index = 0; ok && mesh->triangles && index < mesh->triangle_count; index++) {
        const uint32_t *corners = mesh->triangles[index];
        uint32_t last = RT_MAX(corners[0], RT_MAX(corners[1], corners[2]));
        ok = last < count ||
             rt_fail(err, RT_INVALID, "triangle %u uses vertex %u, but there are only %u", index, last, count);
    }
    return ok;
}

static bool texels_are_finite(const struct rt_image *image)
{
    size_t count = rt_image_has_floats(image) ? rt_image_bytes(image) / sizeof(float) : 0;
    return first_not_finite(image->texels, count) == count;
}

bool rt_image_validate(const struct rt_image *image, struct rt_error *err)
{
    uint64_t pixel_count = (uint64_t)image->width * image->height;
    return require(pixel_count > 0 && image->texels, "an image has no pixels", err) &&
           within_limit(pixel_count, RT_TEXTURE_PIXELS_MAX, "texture pixels", err) &&
           require(image->format <= RT_TEXELS_RGBA_FLOAT, "an image has an unknown texel format", err) &&
           require(texels_are_finite(image), "an image holds a value that is not finite", err);
}

static bool is_plain_file_name(const char name[RT_NAME_BYTES])
{
    if (!memchr(name, 0, RT_NAME_BYTES) || !name[0] || strcmp(name, ".") == 0 || strcmp(name, "..") == 0) {
        return false;
    }
    for (const char *at = name; *at; at++) {
        if (*at == '/' || *at == '\\' || (unsigned char)*at < ' ' || *at == '\x7f') {
            return false;
        }
    }
    return true;
}

static bool output_validate(const struct rt_output *output, struct rt_error *err)
{
    if (output->multilayer && (output->format != RT_FORMAT_EXR || output->channel != RT_CHANNEL_COLOR)) {
        return rt_fail(err, RT_INVALID, "only an EXR of colour can have layers");
    }
    return (is_plain_file_name(output->name) ||
            rt_fail(err, RT_INVALID, "the image name \"%.*s\" is not a plain file name", RT_NAME_BYTES - 1,
                    output->name)) &&
           rt_record_check(&RT_OUTPUT_RECORD, output, NULL, err) &&
           require(!output->denoised || output->channel == RT_CHANNEL_COLOR, "only colour can be denoised", err) &&
           require(output->bit_depth % 16 == 0, "the bit depth is neither 16 nor the usual one", err) &&
           require((output->tonemap.kind == RT_TONE_LUT) == (output->tonemap.view_lut != 0),
                   "a LUT and its tone operator do not come together", err) &&
           require(output->channel != RT_CHANNEL_ALPHA, "alpha is no output of its own", err);
}

static bool outputs_validate(const struct rt_camera *camera, struct rt_error *err)
{
    bool ok = require(camera->output_count > 0, "the camera writes no image", err) &&
              within_limit(camera->output_count, RT_OUTPUTS_MAX, "images of one camera", err);
    for (uint32_t index = 0; ok && index < camera->output_count; index++) {
        const char *name = camera->outputs[index].name;
        ok = output_validate(&camera->outputs[index], err);
        for (uint32_t before = 0; ok && before < index; before++) {
            ok = strcmp(camera->outputs[before].name, name) != 0 ||
                 rt_fail(err, RT_INVALID, "two images of the camera are both named \"%s\"", name);
        }
    }
    return ok;
}

bool rt_view_validate(const struct rt_view *view, struct rt_error *err)
{
    return require(are_perpendicular(view->right, view->up) && are_perpendicular(view->right, view->forward) &&
                       are_perpendicular(view->up, view->forward),
                   "the view's axes are not perpendicular unit vectors", err) &&
           require(isfinite(view->x_right - view->x_left) && isfinite(view->y_top - view->y_bottom),
                   "the image rectangle is not finite", err) &&
           require(view->clip_far == 0 || view->clip_far > view->clip_near,
                   "the far clipping distance is not beyond the near one", err) &&
           require(view->lens_side == 0 || view->focus_distance > 0, "a lens needs a focus distance above 0", err);
}

static bool frame_validate(const struct rt_camera *camera, struct rt_error *err)
{
    struct rt_rect region = camera->region;
    return within_limit((uint64_t)camera->width * camera->height, RT_IMAGE_PIXELS_MAX, "pixels", err) &&
           ((region.width > 0 && region.height > 0 && (uint64_t)region.x + region.width <= camera->width &&
             (uint64_t)region.y + region.height <= camera->height) ||
            rt_fail(err, RT_INVALID, "the region %u,%u,%u,%u is not a part of the %ux%u image", region.x, region.y,
                    region.width, region.height, camera->width, camera->height));
}

bool rt_camera_validate(const struct rt_camera *camera, struct rt_error *err)
{
    uint64_t grid_side = camera->sampling.grid_side;
    return require(memchr(camera->name, 0, RT_NAME_BYTES), "the camera's name is too long", err) &&
           rt_record_check(&RT_CAMERA_RECORD, camera, NULL, err) && rt_view_validate(&camera->view, err) &&
           frame_validate(camera, err) && within_limit(grid_side * grid_side, RT_SAMPLES_MAX, "grid points", err) &&
           outputs_validate(camera, err);
}

static bool tile_validate(const struct rt_scene *scene, uint32_t index, struct rt_error *err)
{
    const struct rt_texture *tile = &scene->textures[index], *next = &scene->textures[tile->next_tile];
    return require(!tile->udim_tile || (tile->udim_tile > 1000 && tile->kind == RT_TEXTURE_IMAGE),
                   "it is a UDIM tile under 1001, or one with no image", err) &&
           require(!tile->next_tile ||
                       (tile->next_tile > index && tile->udim_tile && next->udim_tile > tile->udim_tile),
                   "its UDIM tiles are out of order", err);
}

static bool texture_validate(const struct rt_scene *scene, uint32_t index, struct rt_error *err)
{
    const struct rt_texture *texture = &scene->textures[index];
    bool is_image = texture->kind == RT_TEXTURE_IMAGE;
    return require(!is_image || texture->image_index < scene->image_count, "its image does not exist", err) &&
           require(!is_image || isfinite(1 / texture->normalizer), "its normalizer is 0", err) &&
           require((texture->wrap == RT_WRAP_COURSE) == (texture->wrap_v == RT_WRAP_COURSE),
                   "it has the course's wrap along one axis only", err) &&
           tile_validate(scene, index, err);
}

static bool light_axes_validate(const struct rt_light *light, struct rt_error *err)
{
    if (light->kind == RT_LIGHT_ENVIRONMENT) {
        return require((rt_is_zero(light->across) && rt_is_zero(light->zenith)) ||
                           are_perpendicular(light->across, light->zenith),
                       "its axes are not perpendicular unit vectors", err);
    }
    return require(light->kind == RT_LIGHT_POINT || is_unit(light->direction), "its direction is not a unit vector",
                   err) &&
           require(light->kind != RT_LIGHT_RECTANGLE || are_perpendicular(light->across, light->direction),
                   "its width does not lie across its normal", err);
}

static bool light_validate(const struct rt_scene *scene, uint32_t index, struct rt_error *err)
{
    const struct rt_light *light = &scene->lights[index];
    uint32_t power = light->falloff_power;
    return light_axes_validate(light, err) &&
           require(light->kind != RT_LIGHT_SPOT || power == 1 || power == 2 || power == 4,
                   "its fall-off power is not 1, 2 or 4", err) &&
           require(light->kind != RT_LIGHT_ENVIRONMENT || light->image_index < scene->image_count ||
                       light->image_index == RT_NONE,
                   "its image does not exist", err);
}

static bool object_validate(const struct rt_scene *scene, uint32_t index, struct rt_error *err)
{
    const struct rt_object *object = &scene->objects[index];
    bool is_round = object->shape == RT_SHAPE_SPHERE || object->shape == RT_SHAPE_CYLINDER;
    bool has_axis = object->shape == RT_SHAPE_PLANE || object->shape == RT_SHAPE_CYLINDER;
    struct rt_transform inverse;
    return require(object->shape != RT_SHAPE_MESH || object->mesh_index < scene->mesh_count, "its mesh does not exist",
                   err) &&
           require(rt_invert(&inverse, &object->world_from_object), "its transformation has no inverse", err) &&
           require(!is_round || object->radius > 0, "its radius is 0", err) &&
           require(!has_axis || is_unit(object->axis), "its axis or normal is not a unit vector", err);
}

/* How a record's fields must agree, once each is in its range. */
static bool (*const RULES[RT_TABLE_COUNT])(const struct rt_scene *, uint32_t, struct rt_error *) = {
    [RT_TABLE_OBJECTS] = object_validate,        [RT_TABLE_TEXTURES] = texture_validate,
    [RT_TABLE_LIGHTS] = light_validate,          [RT_TABLE_NODES] = rt_node_validate,
    [RT_TABLE_DEFORMERS] = rt_deformer_validate, [RT_TABLE_MORPHS] = rt_morph_validate,
    [RT_TABLE_FORMULAS] = rt_formula_validate,   [RT_TABLE_CLIPS] = rt_clip_validate,
    [RT_TABLE_TRACKS] = rt_track_validate,
};

/* 0 is always an index of nodes and deformers, and names count from 1. */
static void count_targets(const struct rt_scene *scene, uint32_t counts[RT_TARGET_COUNT])
{
    for (enum rt_table table = 0; table < RT_TABLE_COUNT; table++) {
        uint32_t least = table == RT_TABLE_NODES || table == RT_TABLE_DEFORMERS;
        counts[table] = RT_MAX(rt_table_count(scene, table), least);
    }
    counts[RT_TARGET_MESHES] = scene->mesh_count;
    counts[RT_TARGET_IMAGES] = scene->image_count;
    counts[RT_TARGET_NAME] = scene->name_word_count + 1;
}

bool rt_table_validate(const struct rt_scene *scene, enum rt_table table, struct rt_error *err)
{
    const struct rt_record_kind *kind = RT_TABLES[table].record;
    const char *records = rt_table_records(scene, table);
    uint32_t counts[RT_TARGET_COUNT], count = rt_table_count(scene, table);
    count_targets(scene, counts);
    for (uint32_t index = 0; index < count; index++) {
        if (!rt_record_check(kind, records + index * kind->bytes, counts, err) ||
            (RULES[table] && !RULES[table](scene, index, err))) {
            return rt_wrap(err, "%s %u of %u", kind->name, index + 1, count);
        }
    }
    return true;
}

static bool counts_validate(const struct rt_scene *scene, struct rt_error *err)
{
    uint64_t triangle_count = 0;
    for (uint32_t index = 0; index < scene->mesh_count; index++) {
        triangle_count += scene->meshes[index] ? scene->meshes[index]->triangle_count : 0;
    }
    uint32_t environment_count = 0;
    for (uint32_t index = 0; index < scene->light_count; index++) {
        environment_count += scene->lights[index].kind == RT_LIGHT_ENVIRONMENT;
    }
    for (enum rt_table table = 0; table < RT_TABLE_COUNT; table++) {
        if (!within_limit(rt_table_count(scene, table), RT_TABLES[table].count_max, RT_TABLES[table].name, err)) {
            return false;
        }
    }
    return within_limit(scene->camera_count, RT_CAMERAS_MAX, "cameras", err) &&
           within_limit(scene->mesh_count, RT_OBJECTS_MAX, "meshes", err) &&
           within_limit(scene->image_count, RT_TEXTURES_MAX, "texture images", err) &&
           within_limit(environment_count, 1, "environment lights", err) &&
           within_limit(triangle_count, RT_TRIANGLES_MAX, "triangles", err);
}

bool rt_tables_validate(const struct rt_scene *scene, struct rt_error *err)
{
    uint32_t words = scene->name_word_count, counts[RT_TARGET_COUNT];
    count_targets(scene, counts);
    bool ok = counts_validate(scene, err) &&
              require(!words || scene->name_words[words - 1] >> 24 == 0, "the last name has no end", err) &&
              (rt_record_check(&RT_SETTINGS_RECORD, &scene->settings, counts, err) || rt_wrap(err, "the scene"));
    for (enum rt_table table = 0; ok && table < RT_TABLE_COUNT; table++) {
        ok = rt_table_validate(scene, table, err);
    }
    return ok && rt_deformed_objects_validate(scene, err);
}

bool rt_scene_validate(const struct rt_scene *scene, struct rt_error *err)
{
    for (uint32_t index = 0; index < scene->camera_count; index++) {
        const struct rt_camera *camera = &scene->cameras[index];
        if (!rt_camera_validate(camera, err) ||
            !require(!camera->node_index || camera->node_index < scene->animation.node_count, "its node does not exist",
                     err)) {
            return rt_wrap(err, "camera %u of %u", index + 1, scene->camera_count);
        }
    }
    return rt_tables_validate(scene, err);
}
