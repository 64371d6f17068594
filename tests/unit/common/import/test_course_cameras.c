#include "tests/unit/common/import/reading.h"

#define CAMERA_WITH(keys) read_camera(SCENE_OF_CAMERA(CAMERA_VIEW ", " keys))

static const struct rt_camera *read_camera(const char *text)
{
    const struct rt_camera *camera = read_scene("a.json", text)->cameras;
    assert_string_equal(last_warnings(), "");
    return camera;
}

static void a_near_plane_is_scaled_to_distance_one(void **state)
{
    (void)state;
    const struct rt_camera *camera =
        read_camera(SCENE_OF_CAMERA("'Position': '1 2 3', 'Gaze': '0 0 -7', 'Up': '0 1 1', 'NearPlane': '-1 3 -2 4',"
                                    "'NearDistance': '2', 'ImageResolution': '8 4', 'ImageName': 'out/a.png'"));
    assert_vector(camera->view.right, 1, 0, 0);
    assert_vector(camera->view.up, 0, 1, 0);
    assert_vector(camera->view.forward, 0, 0, -1);
    assert_memory_equal(&camera->view.x_left, ((float[]){-0.5F, 1.5F, -1, 2}), 4 * sizeof(float));
    assert_memory_equal(&camera->region, (&(struct rt_rect){0, 0, 8, 4}), sizeof camera->region);
    assert_int_equal(camera->sampling.count, 1);
    assert_int_equal(camera->transport.depth_max, 6);
    assert_string_equal(camera->outputs[0].name, "a.png");
    assert_int_equal(camera->outputs[0].tonemap.kind, RT_TONE_BYTES);
}

static void a_look_at_camera_follows_the_aspect_and_its_transformations(void **state)
{
    (void)state;
    const struct rt_camera *camera = read_camera(
        "{'Scene': {'Transformations': {'Scaling': {'_id': 1, '_data': '2 1 1'}}, 'Cameras': {'Camera': {"
        "'_type': 'lookAt', '_handedness': 'left', '_name': 'side', 'Position': '3 0 0', 'GazePoint': '1 0 0',"
        "'Up': '0 1 0', 'FovY': 90, 'ImageResolution': '8 4', 'ImageName': 'a.png', 'Transformations': 's1',"
        "'EndPosition': '4 1 0'}}}}");
    assert_string_equal(camera->name, "side");
    assert_vector(camera->view.position, 6, 0, 0);
    assert_vector(camera->view.motion, 2, 1, 0);
    assert_vector(camera->view.right, 0, 0, 1);
    assert_near(camera->view.y_top, 0.5, 1e-6);
    assert_near(camera->view.x_left, -1, 1e-6);
}

static void sampling_and_lens_keys_reach_the_camera(void **state)
{
    (void)state;
    const struct rt_camera *camera = CAMERA_WITH(
        "'ImageName': 'a.png', 'NumSamples': 18, 'Seed': 4294967295, 'SamplePattern': 'Grid', 'GridSide': 3,"
        "'Shutter': 'rolling', 'SampleClamp': 255, 'NoiseTarget': 0.25, 'ApertureSize': 2,"
        "'FocusDistance': 7, 'FocusSurface': 'sphere', 'Region': [1, 2, 3, 2]");
    struct rt_sampling expected = {18, UINT32_MAX, RT_PATTERN_GRID, 3, RT_SHUTTER_ROLLING, 255, .noise_target = 0.25F};
    assert_memory_equal(&camera->sampling, &expected, sizeof expected);
    assert_true(camera->view.lens_side == 2 && camera->view.focus_distance == 7 && camera->view.focus_along_ray);
    assert_memory_equal(&camera->region, (&(struct rt_rect){1, 2, 3, 2}), sizeof camera->region);
}

#define PATH_KEYS                                                                                                      \
    "'ImageName': 'a.png', 'RendererParams': 'MIS_POWER NextEventEstimation', 'MaxRecursionDepth': 9,"                 \
    "'MinRecursionDepth': 2, 'SplittingFactor': 4, 'SampleMaxVal': 10"

static void path_keys_count_only_for_the_path_tracer(void **state)
{
    (void)state;
    const struct rt_camera *camera = CAMERA_WITH(PATH_KEYS ", 'Renderer': 'PathTracing'");
    struct rt_transport path = {.integrator = RT_INTEGRATOR_PATH,
                                .depth_max = 9,
                                .path_options = RT_PATH_MIS | RT_PATH_NEXT_EVENT,
                                .roulette_depth = 2,
                                .splitting = 4};
    assert_memory_equal(&camera->transport, &path, sizeof path);
    assert_near(camera->sampling.value_max, 10, 0);
    camera = CAMERA_WITH(PATH_KEYS);
    assert_memory_equal(&camera->transport,
                        (&(struct rt_transport){.depth_max = 9, .roulette_depth = 9, .splitting = 1}), sizeof path);
    assert_near(camera->sampling.value_max, 0, 0);
}

static void each_tonemap_and_output_writes_a_file(void **state)
{
    (void)state;
    const struct rt_camera *camera = CAMERA_WITH(
        "'ImageName': 'a.exr', 'Exposure': 1, 'Tonemap': [{'TMOOptions': '0.5 2'},"
        "{'TMO': 'Linear', 'Gamma': 'sRGB', 'Exposure': -2, 'Extension': '_b.bmp', 'LogAverage': 3, 'White': 4}],"
        "'Output': [{'ImageName': 'd.PNG', 'Channel': 'depth'}, {'ImageName': 'c.png', 'Transparent': true,"
        "'Tonemap': {'TMO': 'ACES'}}]");
    const struct rt_output *outputs = camera->outputs;
    static const char *const NAMES[] = {"a.exr", "a.png", "a_b.bmp", "d.PNG", "c.png"};
    static const uint32_t FORMATS[] = {RT_FORMAT_EXR, RT_FORMAT_PNG, RT_FORMAT_BMP, RT_FORMAT_PNG, RT_FORMAT_PNG};
    assert_int_equal(camera->output_count, 5);
    for (int index = 0; index < 5; index++) {
        assert_string_equal(outputs[index].name, NAMES[index]);
        assert_int_equal(outputs[index].format, FORMATS[index]);
    }
    struct rt_tonemap first = {RT_TONE_PHOTOGRAPHIC, 1, 0, 0.5F, 2, 1, 2.2F, 0, 0, 0, 0};
    struct rt_tonemap second = {RT_TONE_LINEAR, -2, 0, 0.18F, 1, 1, 0, 3, 4, 0, 0};
    assert_memory_equal(&outputs[1].tonemap, &first, sizeof first);
    assert_memory_equal(&outputs[2].tonemap, &second, sizeof second);
    assert_int_equal(outputs[3].channel, RT_CHANNEL_DEPTH);
    assert_true(outputs[4].transparent && outputs[4].tonemap.kind == RT_TONE_ACES);
}

static void an_image_name_is_a_plain_name_that_we_can_write(void **state)
{
    (void)state;
    assert_string_equal(CAMERA_WITH("'ImageName': ' ../..\\\\x y.png\\n'")->outputs[0].name, "x y.png");
    const struct rt_scene *scene = read_scene("a.json", SCENE_OF_CAMERA(CAMERA_VIEW ", 'ImageName': 'a.jpg'"));
    assert_string_equal(scene->cameras[0].outputs[0].name, "a.png");
    assert_contains(last_warnings(), "so a.png is written");
    scene = read_scene("a.json", SCENE_OF_CAMERA(CAMERA_VIEW ", 'ImageName': 'frame.012'"));
    assert_string_equal(scene->cameras[0].outputs[0].name, "frame.012.png");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_near_plane_is_scaled_to_distance_one),
        cmocka_unit_test(a_look_at_camera_follows_the_aspect_and_its_transformations),
        cmocka_unit_test(sampling_and_lens_keys_reach_the_camera),
        cmocka_unit_test(path_keys_count_only_for_the_path_tracer),
        cmocka_unit_test(each_tonemap_and_output_writes_a_file),
        cmocka_unit_test(an_image_name_is_a_plain_name_that_we_can_write),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
