/* An open shutter gives the mean of the stills that it spans. Each clip here lasts one second, as the shutter does. */
#include "tests/unit/worker/render/kernel/movers.h"
#include "tests/unit/worker/render/kernel/sheets.h"

#include "common/animation/pace.h"
#include "common/base/memory.h"
#include "common/scene/validate.h"
#include "worker/render/posed_scene.h"

#include <stdlib.h>

enum { SIDE = 16, PIXELS = SIDE * SIDE, STILLS = 64, STILL_SAMPLES = 48 };

/* Its map tilts the normal far towards the tangent. */
static struct rt_material ribbed(struct studio *studio)
{
    struct rt_texture texture =
        model_texture(studio, add_image_of(studio, RT_TEXELS_RGB_FLOAT, 1, 1, (float[]){0.85F, 0.5F, 0.85F}));
    struct rt_material material = layered(0.8F, 0, 0.8F);
    material.textures[RT_SLOT_NORMAL] = rt_scene_add_texture(&studio->scene, &texture);
    material.normal_mode = RT_NORMAL_MAP_GREEN_UP;
    return material;
}

static void frame_the_middle(struct studio *studio)
{
    studio_resize(studio, SIDE, SIDE);
    studio_aim(studio, rt_vec3(0, 0, 5), GREY(0), 0.4F);
    studio_trace_paths(studio, RT_PATH_IMPORTANCE | RT_PATH_NEXT_EVENT | RT_PATH_MIS, 1, 1);
}

static void add_wall_and_sun(struct studio *studio)
{
    add_plane(studio, matte(0.3F), rt_vec3(0, 0, -2), Z);
    add_light(studio, RT_LIGHT_DIRECTIONAL, GREY(0), 3)->direction = rt_unit(rt_vec3(-1, -0.3F, -1));
}

/* As a share of the reference's own size, over the first plane. */
static double difference(const float *values, const double *reference)
{
    double squares = 0, size = 0;
    for (int pixel = 0; pixel < PIXELS; pixel++) {
        squares += (values[pixel] - reference[pixel]) * (values[pixel] - reference[pixel]);
        size += reference[pixel] * reference[pixel];
    }
    return sqrt(squares / size);
}

static void assert_mean_of_stills(struct studio *studio)
{
    struct studio still = *studio;
    still.camera.shutter_s = 0;
    still.camera.sampling.count = STILL_SAMPLES;
    double mean[PIXELS] = {0};
    picture first = {0};
    for (uint32_t index = 0; index < STILLS; index++) {
        still.camera.time_s = ((float)index + 0.5F) / STILLS;
        still.camera.sampling.seed = index;
        picture frame = studio_render(&still);
        for (int pixel = 0; pixel < PIXELS; pixel++) {
            mean[pixel] += frame.values[pixel] / STILLS;
        }
        free(index ? frame.values : NULL);
        first = index ? first : frame;
    }
    studio->camera.sampling.count = STILLS * STILL_SAMPLES;
    picture blurred = studio_render(studio);
    double error = difference(blurred.values, mean), unblurred = difference(first.values, mean);
    free(first.values);
    free(blurred.values);
    assert_near(error, 0, 0.03);
    assert_true(unblurred > 10 * error);
    studio->camera.sampling.count = 4;
    assert_same_everywhere(studio);
}

static void moving_and_spinning_shapes(void **state)
{
    struct studio *studio = *state;
    frame_the_middle(studio);
    add_wall_and_sun(studio);
    add_sphere(studio, layered(0.8F, 0, 0.7F), rt_vec3(-1.5F, 1, 0), 0.6F)->node_index = add_slider(studio, GREY(1.5F));
    add_box(studio, matte(0.9F), rt_vec3(0.3F, -1, -0.3F), rt_vec3(1.8F, 0, 0.3F))->node_index =
        add_spinner(studio, Y, 0.8);
    add_grid(studio, ribbed(studio), rt_vec3(0, 0, -1), 2)->node_index = add_spinner(studio, Z, 0.7);
    assert_mean_of_stills(studio);
}

static void a_tilting_plane(void **state)
{
    struct studio *studio = *state;
    frame_the_middle(studio);
    add_wall_and_sun(studio);
    studio->scene.objects->node_index = add_spinner(studio, Y, 0.15);
    assert_mean_of_stills(studio);
}

static void a_skin_with_its_normals_and_tangents(void **state)
{
    struct studio *studio = *state;
    frame_the_middle(studio);
    add_wall_and_sun(studio);
    skin(studio, add_grid(studio, ribbed(studio), rt_vec3(0.55F, -0.7F, 0), 1.4F), add_spinner(studio, Z, 0.6));
    skin(studio, add_grid(studio, matte(0.9F), rt_vec3(-1, -1, -0.5F), 3), add_spinner(studio, X, 0.15));
    assert_mean_of_stills(studio);
}

/* Its weight is 0 at the opening, where the still has the scene's own mesh. */
static void a_morph_on_a_moving_node(void **state)
{
    struct studio *studio = *state;
    struct rt_scene *scene = &studio->scene;
    frame_the_middle(studio);
    add_wall_and_sun(studio);
    struct rt_object *object = add_quad(studio, matte(0.9F), rt_vec3(-1, -1, 0), X, Y);
    rt_table_append(scene, RT_TABLE_DELTAS, &(struct rt_delta){2, {2, 2, 1}}, 1);
    rt_table_append(scene, RT_TABLE_MORPHS, &(struct rt_morph){.delta_count = 1}, 1);
    rt_table_append(scene, RT_TABLE_WEIGHTS, &(float){0}, 1);
    object->deformer_index = rt_scene_add_deformer(scene, &(struct rt_deformer){.morph_count = 1, .weight_count = 1});
    object->node_index = add_spinner(studio, Z, 0.3);
    add_track(studio, rt_target_at(RT_DRIVES_MORPH_WEIGHT, 0, 0), RT_INTERPOLATE_LINEAR, 3, (float[]){0, 1, 0.3F});
    assert_mean_of_stills(studio);
}

static void add_glossy_wall(struct studio *studio)
{
    frame_the_middle(studio);
    add_plane(studio, layered(0.8F, 0.5F, 0.4F), rt_vec3(0, 0, -2), Z);
}

static void add_turning_lamps(struct studio *studio)
{
    struct rt_light *spot = add_light(studio, RT_LIGHT_SPOT, rt_vec3(-1, 0, 0), 5);
    spot->cos_inner = 0.9F;
    spot->cos_outer = 0.7F;
    spot->radius = 0.3F;
    spot->node_index = add_spinner(studio, Y, 0.15);
    struct rt_light *panel = add_light(studio, RT_LIGHT_RECTANGLE, rt_vec3(1.5F, 0, -0.5F), 3);
    panel->side = 2;
    panel->height = 0.5F;
    panel->across = X;
    panel->node_index = add_spinner(studio, Z, 0.6);
}

static void add_moving_emitters(struct studio *studio)
{
    struct rt_object *quad = add_quad(studio, glowing(4), rt_vec3(0.6F, 0, -1), Y, X);
    quad->flags = RT_OBJECT_NO_CAMERA;
    quad->node_index = add_spinner(studio, Z, 0.6);
    quad = add_quad(studio, glowing(3), rt_vec3(0, -1.5F, -1), Y, X);
    quad->flags = RT_OBJECT_NO_CAMERA;
    skin(studio, quad, add_slider(studio, rt_vec3(1.5F, 0, 0.5F)));
    struct rt_object *ball = add_sphere(studio, glowing(3), rt_vec3(-2, 1, -1), 0.5F);
    ball->flags = RT_OBJECT_NO_CAMERA;
    ball->node_index = add_slider(studio, rt_vec3(1, -2, 0));
}

static void turning_lamps(void **state)
{
    add_glossy_wall(*state);
    add_turning_lamps(*state);
    assert_mean_of_stills(*state);
}

static void moving_emitters(void **state)
{
    add_glossy_wall(*state);
    add_moving_emitters(*state);
    assert_mean_of_stills(*state);
}

static void so_many_lights_that_one_is_picked(void **state)
{
    add_glossy_wall(*state);
    add_turning_lamps(*state);
    add_moving_emitters(*state);
    assert_mean_of_stills(*state);
}

/* It turns so far that a far plane kept square to the first gaze would hide everything. */
static void a_camera_that_swings_round(void **state)
{
    struct studio *studio = *state;
    frame_the_middle(studio);
    add_box(studio, matte(0.9F), rt_vec3(0.3F, -1, -0.3F), rt_vec3(1.8F, 1, 0.3F));
    add_light(studio, RT_LIGHT_POINT, rt_vec3(4, 3, 1), 50);
    studio->camera.view.clip_far = 20;
    struct studio orbiting = *studio;
    orbiting.camera.up_hint = Y;
    orbiting.camera.orbit_degrees = 144;
    orbiting.camera.sampling.count = STILLS * STILL_SAMPLES;
    double expected = studio_mean(&orbiting);
    studio->camera.node_index = add_node(studio, add_spinner(studio, Y, 0.4), rt_vec3(0, 0, 5));
    assert_mean_of_stills(studio);
    studio->camera.sampling.count = STILLS * STILL_SAMPLES;
    assert_near(studio_mean(studio), expected, expected * 1e-3);
}

/* The square's farthest corner is at radius 1. At a radius r it covers 45 - acos(0.707 / r) degrees to each side. */
static void a_fast_propeller_keeps_its_radius(void **state)
{
    struct studio *studio = *state;
    add_quad(studio, glowing(1), GREY(0), rt_vec3(0.5F, -0.5F, 0), rt_vec3(0.5F, 0.5F, 0))->node_index =
        add_spinner(studio, Z, 7);
    studio->camera.sampling.count = 1 << 14;
    for (int index = 0; index < 3; index++) {
        float radius = (float[]){0.8F, 0.99F, 1.001F}[index];
        double expected = fmax(M_PI / 4 - acos(M_SQRT1_2 / radius), 0) / M_PI;
        assert_near(value_at(studio, 0.6F * radius, 0.8F * radius, 0), expected, 5e-4);
    }
}

/* From inside a box that twists, tumbles and is flat at one instant, only that instant's rays can get out. */
static void no_ray_slips_through(void **state)
{
    struct studio *studio = *state;
    studio_resize(studio, 64, 64);
    studio_aim(studio, GREY(0), X, 2);
    studio->camera.sampling.count = 32;
    studio->scene.settings.background = GREY(1);
    skin(studio, add_box(studio, matte(0), GREY(-1), GREY(1)), add_spinner(studio, X, 0.2));
    assert_true(studio_mean(studio) == 0);
    struct rt_object *object = studio->scene.objects;
    object->deformer_index = 0;
    object->node_index = add_spinner(studio, rt_unit(rt_vec3(1, 2, 3)), 5);
    assert_true(studio_mean(studio) == 0);
    add_track(studio, RT_TARGET(NODE, object->node_index, struct rt_node, scale), RT_INTERPOLATE_LINEAR, 2,
              (float[]){1, 1, 1, 1, 1, -1});
    assert_near(studio_mean(studio), 0, 0.01);
    studio_add_pass(studio, RT_CHANNEL_NORMAL);
    studio->camera.sampling.count = 2;
    assert_same_everywhere(studio);
}

static void assert_same_bits(const struct studio *a, const struct studio *b)
{
    picture first = studio_render(a), second = studio_render(b);
    assert_memory_equal(first.values, second.values, rt_tile_value_count(first.rect, first.channels) * sizeof(float));
    free(first.values);
    free(second.values);
}

static void swaps_and_cuts_stay_as_at_the_opening(void **state)
{
    struct studio *studio = *state;
    frame_the_middle(studio);
    add_wall_and_sun(studio);
    for (int shown = 0; shown < 2; shown++) {
        uint32_t node = add_node(studio, 0, GREY(0));
        add_box(studio, matte(0.9F), GREY((float)-shown), GREY((float)(1 - shown)))->node_index = node;
        add_track(studio, RT_TARGET(NODE, node, struct rt_node, visibility), RT_INTERPOLATE_LINEAR, 2,
                  (float[]){(float)shown, (float)!shown});
        add_track(studio, RT_TARGET(NODE, node, struct rt_node, translation), RT_INTERPOLATE_STEP, 3,
                  (float[]){0, 0, 0, 1, 0, 0, 0, 1, 0});
    }
    struct studio closed = *studio;
    closed.camera.shutter_s = 0;
    assert_same_bits(studio, &closed);
}

static void a_frame_is_the_same_alone_and_after_others(void **state)
{
    struct studio *studio = *state;
    add_glossy_wall(studio);
    add_moving_emitters(studio);
    skin(studio, add_grid(studio, ribbed(studio), rt_vec3(-1, -1, 0), 2), add_spinner(studio, X, 0.3));
    add_light(studio, RT_LIGHT_ENVIRONMENT, GREY(0), 1)->image_index = add_sunny_image(studio);
    studio->camera.node_index = add_node(studio, add_slider(studio, X), rt_vec3(0, 0, 5));
    studio->camera.time_s = 0.6F;
    for (int is_open = 0; is_open < 2; is_open++) {
        studio->camera.shutter_s = is_open ? 0.1F : 0;
        struct studio in_range = *studio;
        in_range.frames_before = 3;
        assert_same_bits(studio, &in_range);
    }
}

static void a_moving_camera_builds_nothing_again(void **state)
{
    struct studio *studio = *state;
    struct rt_error err;
    add_box(studio, matte(1), GREY(0), GREY(1));
    studio->camera.node_index = add_slider(studio, X);
    struct posed_scene posed = {.renderer = renderer_new(NULL, RENDER_ISA_AUTO, &err), .scene = &studio->scene};
    struct rt_camera first = studio->camera, second = first;
    second.time_s = 0.5F;
    assert_true(posed_scene_show(&posed, &first, NULL, &err));
    const struct render_scene *prepared = posed.prepared;
    assert_true(posed_scene_show(&posed, &second, NULL, &err));
    assert_ptr_equal(posed.prepared, prepared);
    assert_near(second.view.position.x, 0.5, 0);
    posed_scene_release(&posed);
    renderer_free(posed.renderer);
}

static uint32_t steps_of(const struct studio *studio)
{
    struct rt_posture posture;
    struct rt_pace pace;
    rt_posture_init(&posture, &studio->scene, (struct rt_moment){RT_PLAY_DEFAULT, 0});
    rt_pace_init(&pace, &posture, 1);
    rt_pace_release(&pace);
    rt_posture_release(&posture);
    return pace.step_count;
}

static void steps_follow_the_motion_up_to_a_limit(void **state)
{
    add_slider(*state, GREY(1000));
    assert_in_range(steps_of(*state), 1, 3);
    add_spinner(*state, Z, 1);
    assert_in_range(steps_of(*state), 100, 170);
    add_spinner(*state, Z, 64);
    assert_int_equal(steps_of(*state), RT_STEPS_MAX);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        studio_test(moving_and_spinning_shapes),
        studio_test(a_tilting_plane),
        studio_test(a_skin_with_its_normals_and_tangents),
        studio_test(a_morph_on_a_moving_node),
        studio_test(turning_lamps),
        studio_test(moving_emitters),
        studio_test(so_many_lights_that_one_is_picked),
        studio_test(a_camera_that_swings_round),
        studio_test(a_fast_propeller_keeps_its_radius),
        studio_test(no_ray_slips_through),
        studio_test(swaps_and_cuts_stay_as_at_the_opening),
        studio_test(a_frame_is_the_same_alone_and_after_others),
        studio_test(a_moving_camera_builds_nothing_again),
        studio_test(steps_follow_the_motion_up_to_a_limit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
