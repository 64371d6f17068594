#include "common/animation/clips.h"
#include "tests/unit/common/animation/animated.h"

#define ONE_TRACK(keys)                                                                                                \
    ANIMATED("'Node': {'_id': 'n', 'Translation': '0 0 7'}, 'Clip': {'Track': {'Node': 'n', " keys "}}",               \
             "'Mesh': {'Node': 'n', " TRIANGLE "}")
#define SLIDE(node, values) "{'Node': '" node "', 'Property': 'Translation', 'Times': '0 2', 'Values': '" values "'}"

static struct rt_vec3 tip_at(double time_s)
{
    return world_point(pose_at(RT_PLAY_DEFAULT, time_s), 0, rt_vec3(1, 0, 0));
}

static void a_track_holds_its_ends_and_runs_straight_between(void **state)
{
    (void)state;
    read_animated(ONE_TRACK("'Property': 'Translation', 'Times': '1 2 4', 'Values': '0 0 0  0 4 0  0 8 2'"));
    assert_vector(world_point(pose_at(RT_PLAY_NOTHING, 3), 0, rt_vec3(1, 0, 0)), 1, 0, 7);
    assert_vector(tip_at(-5), 1, 0, 0);
    assert_vector(tip_at(1.25), 1, 1, 0);
    assert_vector(tip_at(3), 1, 6, 1);
    assert_vector(tip_at(9), 1, 8, 2);
}

static void a_step_is_taken_at_its_key(void **state)
{
    (void)state;
    read_animated(
        ONE_TRACK("'Property': 'Translation', 'Interpolation': 'step', 'Times': '0 1', 'Values': '0 0 0  0 4 0'"));
    assert_vector(tip_at(0.999), 1, 0, 0);
    assert_vector(tip_at(1), 1, 4, 0);
}

/* At a quarter of the way, Hermite's weights are 27/32, 9/64, 5/32 and -3/64. */
static void cubic_slopes_are_per_second(void **state)
{
    (void)state;
    read_animated(ONE_TRACK("'Property': 'Translation', 'Interpolation': 'cubic', 'Times': '0 4',"
                            "'Values': '9 9 9  0 0 0  2 0 0    0 4 0  0 0 32  9 9 9'"));
    assert_vector(tip_at(1), 1 + 4 * 2 * 9.0 / 64, 4 * 4 * -3.0 / 64, 5);
    assert_vector(tip_at(4), 1, 0, 32);
}

static void a_rotation_turns_evenly_the_short_way(void **state)
{
    (void)state;
    /* To 160 degrees about z, written with the sign of the long way. */
    read_animated(
        ONE_TRACK("'Property': 'Rotation', 'Times': '0 160', 'Values': '0 0 0 1  0 0 -0.98480775 -0.17364818'"));
    for (int degrees = 0; degrees <= 160; degrees += 20) {
        assert_vector(tip_at(degrees), cos(degrees * M_PI / 180), sin(degrees * M_PI / 180), 7);
    }
}

static void later_clips_play_by_default_unless_they_clash(void **state)
{
    (void)state;
    const struct rt_scene *scene = read_animated(ANIMATED(
        "'Node': [{'_id': 'a'}, {'_id': 'b'}], 'Clip': ["
        "{'_name': 'left', 'Track': " SLIDE(
            "a", "0 0 0  -2 0 0") "},"
                                  "{'_name': 'both', 'Length': 9, 'Track': [" SLIDE("b", "0 0 0  6 0 0") "," SLIDE(
                                      "a", "0 0 0  6 0 0") "]},"
                                                           "{'Length': 3, 'Track': " SLIDE("b", "0 0 0  0 2 0") "}]",
        "'Mesh': [{'Node': 'a', " TRIANGLE "}, {'Node': 'b', " TRIANGLE "}]"));
    const struct rt_scene *still = pose_at(RT_PLAY_DEFAULT, 1);
    assert_vector(world_point(still, 0, rt_vec3(0, 0, 0)), -1, 0, 0);
    assert_vector(world_point(still, 1, rt_vec3(0, 0, 0)), 0, 1, 0);
    assert_near(rt_clips_length_s(scene, RT_PLAY_DEFAULT), 3, 0);

    uint32_t playing;
    struct rt_error err;
    assert_true(rt_clips_choose(scene, "both", &playing, &err));
    assert_vector(world_point(pose_at(playing, 1), 0, rt_vec3(0, 0, 0)), 3, 0, 0);
    assert_near(rt_clips_length_s(scene, playing), 9, 0);
    assert_true(rt_clips_choose(scene, "3", &playing, &err));
    assert_vector(world_point(pose_at(playing, 1), 0, rt_vec3(0, 0, 0)), 0, 0, 0);
    assert_false(rt_clips_choose(scene, "right", &playing, &err));
    assert_contains(err.message, "\"left\" (2 s), \"both\" (9 s), 3 (3 s)");
}

static void tracks_drive_materials_lights_and_cameras(void **state)
{
    (void)state;
    read_animated("{'Scene': {" ANIMATED_CAMERA(
        "'Node': 'eye', ") ", 'Objects': {'Mesh': {" TRIANGLE "}},"
                           "'Lights': {'SpotLight': {'Node': 'lamp', 'Position': '1 0 0', 'Direction': '1 0 0', "
                           "'Intensity': '5 5 5',"
                           "                         'CoverageAngle': 90, 'FalloffAngle': 0}},"
                           "'Animation': {'Node': [{'_id': 'eye', 'Rotation': '0 1 0 1'}, {'_id': 'lamp', 'Rotation': "
                           "'0 0 1 1', 'Scale': '3 3 3'}],"
                           "'Formula': [{'_id': 'zoom', '_type': 'viewAngle', 'CameraAt': 'eye'},"
                           "            {'_id': 'glow', '_type': 'product', 'LightAt': 'lamp', 'Property': "
                           "'Intensity', 'Amount': 0}],"
                           "'Clip': {'Track': [" SLIDE("eye",
                                                       "0 0 0  0 4 0") ","
                                                                       "{'Formula': 'zoom', 'Property': 'Amount', "
                                                                       "'Times': '0 2', 'Values': '0.5 1.5'},"
                                                                       "{'Formula': 'glow', 'Property': 'Amount', "
                                                                       "'Times': '0 2', 'Values': '0 8'},"
                                                                       "{'Formula': 'glow', 'Property': 'Color', "
                                                                       "'Times': '0 2', 'Values': '1 0 0  0 1 0'},"
                                                                       "{'Material': 'm', 'Property': 'Coat', 'Times': "
                                                                       "'0 2', 'Values': '0 4'}]}}}}");
    const struct rt_scene *still = pose_at(RT_PLAY_DEFAULT, 1);
    const struct rt_view *view = &still->cameras[0].view;
    assert_vector(view->position, 0, 2, 0);
    assert_vector(view->forward, -1, 0, 0);
    assert_near(view->y_top, tan(0.5), 1e-6);
    assert_near(view->x_right, 2 * tan(0.5), 1e-6);
    assert_vector(still->lights[0].color, 2, 2, 0);
    assert_vector(still->lights[0].position, 0, 3, 0);
    assert_vector(still->lights[0].direction, 0, 1, 0);
    assert_near(still->materials[0].layers.coat, 1, 0);
    assert_vector(pose_at(RT_PLAY_NOTHING, 1)->lights[0].color, 5, 5, 5);
}

static void faults_name_their_place(void **state)
{
    (void)state;
    assert_contains(refusal_of(ONE_TRACK("'Property': 'Place', 'Times': '0', 'Values': '0'")),
                    "Property: expected one of Translation, Rotation");
    assert_contains(refusal_of(ONE_TRACK("'Property': 'Scale', 'Times': '0 1', 'Values': '1 1 1'")),
                    "Values: has 3 numbers, but needs 6");
    assert_contains(refusal_of(ONE_TRACK("'Property': 'Visibility', 'Times': '1 0', 'Values': '1 0'")),
                    "Times: 0 comes before");
    assert_contains(
        refusal_of(ONE_TRACK("'Property': 'Visibility', 'Times': '0', 'Values': {'_file': 'lost.bin', '_count': 1}")),
        "lost.bin");
    assert_contains(refusal_of(ANIMATED("'Node': [{'_id': 'a', 'Parent': 'b'}, {'_id': 'b'}]", "")),
                    "no earlier Node has the id \"b\"");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_track_holds_its_ends_and_runs_straight_between),
        cmocka_unit_test(a_step_is_taken_at_its_key),
        cmocka_unit_test(cubic_slopes_are_per_second),
        cmocka_unit_test(a_rotation_turns_evenly_the_short_way),
        cmocka_unit_test(later_clips_play_by_default_unless_they_clash),
        cmocka_unit_test(tracks_drive_materials_lights_and_cameras),
        cmocka_unit_test(faults_name_their_place),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
