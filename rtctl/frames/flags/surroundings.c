#include "rtctl/frames/flags/surroundings.h"

#include "common/animation/pose.h"
#include "common/film/tone.h"
#include "common/import/studio/staging.h"
#include "common/scene/validate.h"
#include "rtctl/frames/flags/subject.h"
#include "rtctl/frames/flags/view.h"

#include <stdlib.h>

enum { KEY_ENVIRONMENT = 0x900, KEY_ROTATION, KEY_STRENGTH, KEY_HIDDEN, KEY_NO_FLOOR, KEY_SHADOW_CATCHER };

static const struct argp_option option_table[] = {
    {0, 0, 0, 0, "Sky and floor:", 12},
    {"environment", KEY_ENVIRONMENT, "FILE", 0,
     "Light the scene with this lat-long image, in place of its own sky or the automatic lamps", 0},
    {"environment-rotation", KEY_ROTATION, "DEGREES", 0, "Turn the sky, counter-clockwise seen from above", 0},
    {"environment-strength", KEY_STRENGTH, "X", 0, "Multiply the sky's light", 0},
    {"environment-hidden", KEY_HIDDEN, 0, 0, "The sky lights and is reflected, but is not seen", 0},
    {"no-floor", KEY_NO_FLOOR, 0, 0, "Give a model no floor, so that the sky is seen behind it", 0},
    {"shadow-catcher", KEY_SHADOW_CATCHER, 0, 0, "Show the floor only as its shadows, in alpha; implies --transparent",
     0},
    {0},
};

static error_t on_option(int key, char *text, struct argp_state *state)
{
    struct surroundings_options *options = state->input;
    switch (key) {
    case KEY_ENVIRONMENT:
        options->environment = text;
        return 0;
    case KEY_ROTATION:
        options->rotation_degrees = rt_option_number(state, "--environment-rotation", text, -1e6, 1e6);
        return 0;
    case KEY_STRENGTH:
        options->strength = rt_option_number(state, "--environment-strength", text, 0, 1e9);
        options->has_strength = true;
        return 0;
    case KEY_HIDDEN:
        options->is_hidden = true;
        return 0;
    case KEY_NO_FLOOR:
        options->no_floor = true;
        return 0;
    case KEY_SHADOW_CATCHER:
        options->catches_shadows = true;
        return 0;
    case ARGP_KEY_END:
        if (options->no_floor && options->catches_shadows) {
            argp_error(state, "--shadow-catcher needs the floor that --no-floor takes away");
        }
        return 0;
    default:
        return ARGP_ERR_UNKNOWN;
    }
}

const struct argp surroundings_options_argp = {.options = option_table, .parser = on_option};

static struct rt_light *find_sky(struct rt_scene *scene)
{
    for (uint32_t index = 0; index < scene->light_count; index++) {
        if (scene->lights[index].kind == RT_LIGHT_ENVIRONMENT) {
            return &scene->lights[index];
        }
    }
    return NULL;
}

/* The radiance that shows as white, so that a sky looks as its file does among lights of any scale. */
static float white_of(const struct rt_scene *scene, bool is_staged)
{
    const struct rt_output *output = scene->cameras->outputs;
    if (is_staged) {
        return (float)rt_exposure_gain(-output->tonemap.exposure);
    }
    return output->tonemap.kind == RT_TONE_BYTES && !rt_format_has_floats(output->format) ? 255 : 1;
}

/* Takes the image, into the old sky's place unless a texture shares that. */
static uint32_t place_image(struct rt_scene *scene, struct rt_image *image, uint32_t old_index)
{
    for (const struct rt_texture *texture = scene->textures; texture < scene->textures + scene->texture_count;
         texture++) {
        old_index = texture->kind == RT_TEXTURE_IMAGE && texture->image_index == old_index ? RT_NONE : old_index;
    }
    if (old_index == RT_NONE) {
        return rt_scene_add_image(scene, image);
    }
    rt_image_drop(scene->images[old_index]);
    scene->images[old_index] = image;
    return old_index;
}

static bool replace_sky(struct rt_scene *scene, const char *path, struct setting setting, struct rt_error *err)
{
    struct rt_image *image = rt_import_sky(setting.importer, path, err);
    if (!image) {
        return rt_wrap(err, "--environment");
    }
    struct rt_light *old = find_sky(scene);
    float white = white_of(scene, setting.is_staged);
    /* As in Blender, the middle of the image lies along +x. Its own x axis is a quarter turn to the right of that. */
    struct rt_vec3 middle = fabsf(setting.upright.x) < 0.9F ? rt_vec3(1, 0, 0) : rt_vec3(0, 1, 0);
    struct rt_light sky = {.kind = RT_LIGHT_ENVIRONMENT,
                           .color = {white, white, white},
                           .falloff_power = 1,
                           .image_index = place_image(scene, image, old ? old->image_index : RT_NONE),
                           .across = rt_unit(rt_cross(middle, setting.upright)),
                           .zenith = setting.upright};
    if (old) {
        *old = sky;
    } else {
        rt_scene_add_light(scene, &sky);
    }
    return true;
}

static bool adjust_sky(struct rt_light *sky, const struct surroundings_options *options, struct rt_vec3 upright,
                       struct rt_error *err)
{
    if (!sky) {
        return rt_fail(err, RT_INVALID, "it has no environment to turn, scale or hide; add --environment FILE");
    }
    if (options->rotation_degrees != 0) {
        bool has_axes = !rt_is_zero(sky->zenith);
        struct rt_transform turn = rt_rotation(options->rotation_degrees, upright);
        sky->across = rt_transform_vector(&turn, has_axes ? sky->across : rt_vec3(1, 0, 0));
        sky->zenith = rt_transform_vector(&turn, has_axes ? sky->zenith : rt_vec3(0, 1, 0));
    }
    sky->color = options->has_strength ? rt_scale(sky->color, (float)options->strength) : sky->color;
    sky->flags |= options->is_hidden ? RT_LIGHT_HIDDEN : 0;
    return true;
}

static float height_of(struct rt_box box, struct rt_vec3 upright)
{
    return fabsf(rt_dot(rt_sub(box.hi, box.lo), upright));
}

static float bottom_of(struct rt_box box, struct rt_vec3 upright)
{
    return fminf(rt_dot(box.lo, upright), rt_dot(box.hi, upright));
}

/* A level plane, or a flat mesh on which all else stands. */
static bool is_floor(const struct rt_object *object, struct rt_box own, struct rt_box all, struct rt_vec3 upright)
{
    struct rt_transform inverse;
    if (object->shape == RT_SHAPE_PLANE) {
        return rt_invert(&inverse, &object->world_from_object) &&
               rt_dot(rt_unit(rt_transform_normal(&inverse, object->axis)), upright) > 0.999F;
    }
    float height = height_of(all, upright);
    return !object->node_index && !object->deformer_index && height_of(own, upright) < 1e-3F * height &&
           bottom_of(own, upright) - bottom_of(all, upright) < 0.05F * height;
}

/* The scene's own catchers, or else its floor, or else a new one under it. */
static bool catch_shadows(struct rt_scene *scene, struct setting setting, struct rt_error *err)
{
    if (setting.is_staged) {
        scene->objects[scene->object_count - 1].flags |= RT_OBJECT_SHADOW_CATCHER;
        return true;
    }
    for (uint32_t index = 0; index < scene->object_count; index++) {
        if (scene->objects[index].flags & RT_OBJECT_SHADOW_CATCHER) {
            return true;
        }
    }
    struct rt_scene still = {0};
    if (!rt_pose(&still, scene, RT_STORED_POSE, NULL, err)) {
        return false;
    }
    struct rt_box all = rt_scene_bounds(&still), *boxes = subject_boxes(scene);
    rt_scene_release(&still);
    bool has_floor = false;
    for (uint32_t index = 0; index < scene->object_count; index++) {
        if (is_floor(&scene->objects[index], boxes[index], all, setting.upright)) {
            scene->objects[index].flags |= RT_OBJECT_SHADOW_CATCHER;
            has_floor = true;
        }
    }
    free(boxes);
    if (!has_floor && all.lo.x <= all.hi.x) {
        stage_add_floor(scene, all, setting.upright);
        scene->objects[scene->object_count - 1].flags |= RT_OBJECT_SHADOW_CATCHER;
    }
    return true;
}

static struct rt_vec3 upright_of(struct rt_scene *scene)
{
    const struct rt_light *sky = find_sky(scene);
    return sky && !rt_is_zero(sky->zenith) ? sky->zenith : view_world_upright(scene->cameras);
}

bool surroundings_apply(struct rt_scene *scene, const struct surroundings_options *options, struct setting setting,
                        struct rt_error *err)
{
    bool adjusts = options->rotation_degrees != 0 || options->has_strength || options->is_hidden;
    if (!scene->camera_count || !(options->environment || adjusts || options->catches_shadows)) {
        return true;
    }
    setting.upright = rt_is_zero(setting.upright) ? upright_of(scene) : setting.upright;
    return (!options->environment || replace_sky(scene, options->environment, setting, err)) &&
           (!adjusts || adjust_sky(find_sky(scene), options, setting.upright, err)) &&
           (!options->catches_shadows || catch_shadows(scene, setting, err)) && rt_tables_validate(scene, err);
}
