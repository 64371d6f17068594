#include "common/scene/validate.h"

#include "common/base/memory.h"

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

static bool is_amount(float value)
{
    return isfinite(value) && value >= 0;
}

static bool is_unit(struct rt_vec3 vector)
{
    return fabsf(rt_dot(vector, vector) - 1) <= UNIT_SLACK;
}

static bool is_index_or_none(uint32_t index, uint32_t count)
{
    return index < count || index == RT_NONE;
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
                      "a mesh lacks its positions or triangles", err) &&
              attribute_is_finite(mesh->positions, count, 3, "position", err) &&
              attribute_is_finite(mesh->normals, count, 3, "normal", err) &&
              attribute_is_finite(mesh->uvs, count, 2, "texture coordinate", err);
    for (uint32_t index = 0; ok && mesh->triangles && index < mesh->triangle_count; index++) {
        const uint32_t *corners = mesh->triangles[index];
        uint32_t last = RT_MAX(corners[0], RT_MAX(corners[1], corners[2]));
        ok = last < count ||
             rt_fail(err, RT_INVALID, "triangle %u uses vertex %u, but there are only %u", index, last, count);
    }
    return ok;
}

bool rt_image_validate(const struct rt_image *image, struct rt_error *err)
{
    uint64_t pixel_count = (uint64_t)image->width * image->height;
    return require(pixel_count > 0 && image->texels, "an image has no pixels", err) &&
           within_limit(pixel_count, RT_TEXTURE_PIXELS_MAX, "texture pixels", err) &&
           require(image->format <= RT_TEXELS_RGB_FLOAT, "an image has an unknown texel format", err) &&
           require(image->format == RT_TEXELS_RGBA8 ||
                       first_not_finite(image->texels, 3 * pixel_count) == 3 * pixel_count,
                   "an image holds a value that is not finite", err);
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
    const struct rt_tonemap *tonemap = &output->tonemap;
    return (is_plain_file_name(output->name) ||
            rt_fail(err, RT_INVALID, "the image name \"%.*s\" is not a plain file name", RT_NAME_BYTES - 1,
                    output->name)) &&
           require(output->format <= RT_FORMAT_PFM, "an output has an unknown file format", err) &&
           require(output->channel < RT_CHANNEL_COUNT && output->channel != RT_CHANNEL_ALPHA,
                   "an output has an unknown channel", err) &&
           require(tonemap->kind <= RT_TONE_ACES, "an output has an unknown tone operator", err) &&
           require(isfinite(tonemap->exposure) && is_amount(tonemap->key) && is_amount(tonemap->burn_percent) &&
                       tonemap->burn_percent <= 100 && is_amount(tonemap->saturation) && is_amount(tonemap->gamma) &&
                       is_amount(tonemap->fixed_log_average) && is_amount(tonemap->fixed_white),
                   "a tone mapping value is out of range", err);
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

static bool view_validate(const struct rt_view *view, struct rt_error *err)
{
    return require(rt_is_finite(view->position) && rt_is_finite(view->motion), "the position is not finite", err) &&
           require(is_unit(view->right) && is_unit(view->up) && is_unit(view->forward) &&
                       fabsf(rt_dot(view->right, view->up)) <= UNIT_SLACK &&
                       fabsf(rt_dot(view->right, view->forward)) <= UNIT_SLACK &&
                       fabsf(rt_dot(view->up, view->forward)) <= UNIT_SLACK,
                   "the view's axes are not perpendicular unit vectors", err) &&
           require(isfinite(view->x_right - view->x_left) && isfinite(view->y_top - view->y_bottom),
                   "the image rectangle is not finite", err) &&
           require(is_amount(view->lens_side) && is_amount(view->focus_distance), "the lens is out of range", err) &&
           require(view->lens_side == 0 || view->focus_distance > 0, "a lens needs a focus distance above 0", err);
}

static bool frame_validate(const struct rt_camera *camera, struct rt_error *err)
{
    struct rt_rect region = camera->region;
    return require(camera->width > 0 && camera->height > 0, "the image has no pixels", err) &&
           within_limit(RT_MAX(camera->width, camera->height), RT_IMAGE_SIDE_MAX, "pixels a side", err) &&
           within_limit((uint64_t)camera->width * camera->height, RT_IMAGE_PIXELS_MAX, "pixels", err) &&
           ((region.width > 0 && region.height > 0 && (uint64_t)region.x + region.width <= camera->width &&
             (uint64_t)region.y + region.height <= camera->height) ||
            rt_fail(err, RT_INVALID, "the region %u,%u,%u,%u is not a part of the %ux%u image", region.x, region.y,
                    region.width, region.height, camera->width, camera->height));
}

static bool sampling_validate(const struct rt_sampling *sampling, struct rt_error *err)
{
    return require(sampling->count > 0, "the camera takes no samples", err) &&
           within_limit(sampling->count, RT_SAMPLES_MAX, "samples", err) &&
           within_limit((uint64_t)sampling->grid_side * sampling->grid_side, RT_SAMPLES_MAX, "grid points", err) &&
           require(sampling->pattern <= RT_PATTERN_RANDOM && sampling->shutter <= RT_SHUTTER_ROLLING,
                   "the sample pattern or shutter is unknown", err) &&
           require(is_amount(sampling->value_max) && is_amount(sampling->noise_target),
                   "the sample cap or noise target is out of range", err);
}

static bool transport_validate(const struct rt_transport *transport, struct rt_error *err)
{
    return require(transport->integrator <= RT_INTEGRATOR_PATH && transport->path_options < 2 * RT_PATH_ROULETTE,
                   "the integrator or one of its options is unknown", err) &&
           within_limit(RT_MAX(transport->depth_max, transport->roulette_depth), RT_DEPTH_MAX, "bounces", err) &&
           require(transport->splitting > 0, "the splitting factor is 0", err) &&
           within_limit(transport->splitting, RT_SPLITTING_MAX, "split rays", err);
}

bool rt_camera_validate(const struct rt_camera *camera, struct rt_error *err)
{
    return require(memchr(camera->name, 0, RT_NAME_BYTES), "the camera's name is too long", err) &&
           require(rt_is_finite(camera->up_hint), "the up vector is not finite", err) &&
           view_validate(&camera->view, err) && frame_validate(camera, err) &&
           sampling_validate(&camera->sampling, err) && transport_validate(&camera->transport, err) &&
           outputs_validate(camera, err);
}

static bool texture_validate(const struct rt_scene *scene, uint32_t index, struct rt_error *err)
{
    const struct rt_texture *texture = &scene->textures[index];
    bool is_image = texture->kind == RT_TEXTURE_IMAGE;
    return require(texture->kind <= RT_TEXTURE_CHECKERBOARD && texture->filter <= RT_FILTER_BILINEAR &&
                       texture->wrap <= RT_WRAP_MIRROR && texture->curve <= RT_CURVE_SRGB,
                   "its kind, filter, wrap or curve is unknown", err) &&
           require(!is_image || texture->image_index < scene->image_count, "its image does not exist", err) &&
           require(isfinite(texture->normalizer) && (!is_image || isfinite(1 / texture->normalizer)),
                   "its normalizer is 0 or not finite", err) &&
           require(isfinite(texture->strength) && isfinite(texture->scale) && isfinite(texture->checker_offset) &&
                       rt_is_finite(texture->black) && rt_is_finite(texture->white),
                   "a value is not finite", err) &&
           within_limit(texture->octave_count, RT_OCTAVES_MAX, "octaves", err);
}

static bool material_validate(const struct rt_scene *scene, uint32_t index, struct rt_error *err)
{
    const struct rt_material *material = &scene->materials[index];
    for (int slot = 0; slot < RT_SLOT_COUNT; slot++) {
        if (!is_index_or_none(material->textures[slot], scene->texture_count)) {
            return rt_fail(err, RT_INVALID, "its texture %u does not exist", material->textures[slot]);
        }
    }
    return require(material->kind <= RT_MATERIAL_GGX && material->brdf <= RT_BRDF_TORRANCE_SPARROW &&
                       material->flags < 2 * RT_FRESNEL_SCHLICK && material->diffuse_mode <= RT_DIFFUSE_MULTIPLY &&
                       material->normal_mode <= RT_NORMAL_BUMP,
                   "its kind, BRDF, flags or texture modes are unknown", err) &&
           require(rt_is_finite(material->ambient) && rt_is_finite(material->diffuse) &&
                       rt_is_finite(material->specular) && rt_is_finite(material->mirror) &&
                       rt_is_finite(material->transmission) && rt_is_finite(material->absorption) &&
                       rt_is_finite(material->emission),
                   "a colour is not finite", err) &&
           require(isfinite(material->exponent) && isfinite(material->refraction_index) &&
                       isfinite(material->absorption_index) && isfinite(material->roughness) &&
                       isfinite(material->metallic),
                   "a value is not finite", err);
}

static bool light_validate(const struct rt_scene *scene, uint32_t index, struct rt_error *err)
{
    const struct rt_light *light = &scene->lights[index];
    bool has_direction = light->kind != RT_LIGHT_POINT && light->kind != RT_LIGHT_ENVIRONMENT;
    uint32_t power = light->falloff_power;
    return require(light->kind <= RT_LIGHT_ENVIRONMENT && light->mapping <= RT_MAPPING_PROBE,
                   "its kind or mapping is unknown", err) &&
           require(rt_is_finite(light->color) && rt_is_finite(light->position) && rt_is_finite(light->motion) &&
                       rt_is_finite(light->direction) && is_amount(light->side) && isfinite(light->cos_inner) &&
                       isfinite(light->cos_outer),
                   "a value is too large or not finite", err) &&
           require(!has_direction || is_unit(light->direction), "its direction is not a unit vector", err) &&
           require(light->kind != RT_LIGHT_SPOT || power == 1 || power == 2 || power == 4,
                   "its fall-off power is not 1, 2 or 4", err) &&
           require(light->kind != RT_LIGHT_ENVIRONMENT || is_index_or_none(light->image_index, scene->image_count),
                   "its image does not exist", err);
}

static bool object_validate(const struct rt_scene *scene, uint32_t index, struct rt_error *err)
{
    const struct rt_object *object = &scene->objects[index];
    bool is_round = object->shape == RT_SHAPE_SPHERE || object->shape == RT_SHAPE_CYLINDER;
    bool has_axis = object->shape == RT_SHAPE_PLANE || object->shape == RT_SHAPE_CYLINDER;
    struct rt_transform inverse;
    return require(object->shape <= RT_SHAPE_CYLINDER && object->flags < 2 * RT_OBJECT_THIN,
                   "its shape or flags are unknown", err) &&
           require(object->material_index < scene->material_count, "its material does not exist", err) &&
           require(object->shape != RT_SHAPE_MESH || object->mesh_index < scene->mesh_count, "its mesh does not exist",
                   err) &&
           require(first_not_finite(object->world_from_object.m, 12) == 12 &&
                       rt_invert(&inverse, &object->world_from_object),
                   "its transformation has no inverse", err) &&
           require(rt_is_finite(object->motion) && rt_is_finite(object->center) && rt_is_finite(object->axis) &&
                       is_amount(object->radius) && is_amount(object->height),
                   "a value is negative or not finite", err) &&
           require(!is_round || object->radius > 0, "its radius is 0", err) &&
           require(!has_axis || is_unit(object->axis), "its axis or normal is not a unit vector", err);
}

static bool camera_validate(const struct rt_scene *scene, uint32_t index, struct rt_error *err)
{
    return rt_camera_validate(&scene->cameras[index], err);
}

static bool each_validate(const struct rt_scene *scene, const char *what, uint32_t count,
                          bool (*validate)(const struct rt_scene *, uint32_t, struct rt_error *), struct rt_error *err)
{
    for (uint32_t index = 0; index < count; index++) {
        if (!validate(scene, index, err)) {
            return rt_wrap(err, "%s %u of %u", what, index + 1, count);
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
    return within_limit(scene->camera_count, RT_CAMERAS_MAX, "cameras", err) &&
           within_limit(scene->object_count, RT_OBJECTS_MAX, "objects", err) &&
           within_limit(scene->mesh_count, RT_OBJECTS_MAX, "meshes", err) &&
           within_limit(scene->material_count, RT_MATERIALS_MAX, "materials", err) &&
           within_limit(scene->texture_count, RT_TEXTURES_MAX, "textures", err) &&
           within_limit(scene->image_count, RT_TEXTURES_MAX, "texture images", err) &&
           within_limit(scene->light_count, RT_LIGHTS_MAX, "lights", err) &&
           within_limit(environment_count, 1, "environment lights", err) &&
           within_limit(triangle_count, RT_TRIANGLES_MAX, "triangles", err);
}

static bool settings_validate(const struct rt_scene *scene, struct rt_error *err)
{
    const struct rt_settings *settings = &scene->settings;
    return require(settings->flags < 2 * RT_OFFSET_BY_GEOMETRY, "the scene has unknown flags", err) &&
           require(is_amount(settings->ray_epsilon), "the ray epsilon is negative or not finite", err) &&
           require(rt_is_finite(settings->background) && rt_is_finite(settings->ambient),
                   "the background or ambient colour is too large or not finite", err) &&
           require(is_index_or_none(settings->background_texture, scene->texture_count),
                   "the background's texture does not exist", err);
}

bool rt_scene_validate(const struct rt_scene *scene, struct rt_error *err)
{
    return counts_validate(scene, err) && settings_validate(scene, err) &&
           each_validate(scene, "camera", scene->camera_count, camera_validate, err) &&
           each_validate(scene, "texture", scene->texture_count, texture_validate, err) &&
           each_validate(scene, "material", scene->material_count, material_validate, err) &&
           each_validate(scene, "light", scene->light_count, light_validate, err) &&
           each_validate(scene, "object", scene->object_count, object_validate, err);
}
