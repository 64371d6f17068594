#include "common/base/memory.h"
#include "tests/unit/common/import/reading.h"

#define POINTS "vertex 0 0 0\nvertex 1 0 0\nvertex 0 1 0\n"

static void the_defaults_make_a_scene(void **state)
{
    (void)state;
    const struct rt_scene *scene = read_scene("a.scn", "sphere 0 0 2 1");
    const struct rt_camera *camera = scene->cameras;
    assert_vector(camera->view.forward, 0, 0, 1);
    assert_vector(camera->view.right, 1, 0, 0);
    assert_vector(camera->view.up, 0, 1, 0);
    assert_near(camera->view.x_right, 640.0 / 480, 1e-6);
    assert_string_equal(camera->outputs[0].name, "raytraced.bmp");
    assert_true(camera->sampling.shutter == RT_SHUTTER_STILL && camera->sampling.value_max == 255);
    assert_int_equal(camera->transport.depth_max, 5);
    assert_vector(scene->materials[0].diffuse, 1, 1, 1);
    assert_int_equal(scene->settings.flags, RT_BACKGROUND_IN_REFLECTIONS | RT_OFFSET_BY_GEOMETRY);
}

static void both_dialects_give_the_same_camera(void **state)
{
    (void)state;
    struct rt_camera classic =
        read_scene("a.scn", "camera 1 2 3  1 0 0  0 1 0  20\nfilm_resolution 9 7\noutput_image a b.png")->cameras[0];
    const struct rt_scene *keyed =
        read_scene("a.TXT", "\xef\xbb\xbf camera_pos:: 1 +2 3. # eye\r\n\r\ncamera_fwd:-1 0 0\rcamera_fov_ha :\t2e1\n"
                            "film_resolution: 1 1\nimage_resolution: 9 7\noutput_image: C:\\out\\a b.png  ");
    assert_memory_equal(keyed->cameras, &classic, sizeof classic);
    assert_string_equal(last_warnings(), "");
}

static void light_is_scaled_to_our_white(void **state)
{
    (void)state;
    const struct rt_scene *scene = read_scene("a.scn", "background .2 .4 1\ndirectional_light 1 1 1 0 -5 0\n"
                                                       "spot_light 2 0 0  0 1 0  0 -1 0  60 30\n"
                                                       "material 0 0 0  0 0 0  .5 .5 .5  0  1 1 1  0\nsphere 0 0 0 1");
    assert_vector(scene->settings.background, 51, 102, 255);
    assert_vector(scene->lights[0].color, 510, 0, 0);
    assert_true(scene->lights[0].cos_inner == 0.5F && scene->lights[0].cos_outer == 0.5F);
    assert_vector(scene->lights[1].direction, 0, -1, 0);
    assert_vector(scene->materials[0].specular, 0, 0, 0);
    assert_vector(scene->materials[0].mirror, 0.5, 0.5, 0.5);
    assert_near(scene->materials[0].refraction_index, 1, 0);
}

static void triangles_gather_by_material_and_face_their_normals(void **state)
{
    (void)state;
    const struct rt_scene *scene = read_scene(
        "a.scn", POINTS "normal 0 0 -2\nnormal 0 3 -4\ntriangle 0 1 2\nmaterial 1 1 1 0 0 0 0 0 0 1 0 0 0 1\n"
                        "normal_triangle 0 1 2 0 0 1\nnormal_triangle 0 2 1 1 1 0\n"
                        "material 0 0 0 1 1 1 0 0 0 5 0 0 0 1\ntriangle 2 1 0");
    assert_true(scene->object_count == 2 && scene->material_count == 2 && scene->meshes[0]->triangle_count == 2);
    assert_int_equal(scene->objects[0].flags, RT_OBJECT_TWO_SIDED | RT_OBJECT_THIN);
    assert_int_equal(scene->objects[1].flags, RT_OBJECT_TWO_SIDED);
    const struct rt_mesh *smooth = scene->meshes[1];
    assert_vector(smooth->positions[smooth->triangles[0][1]], 0, 1, 0);
    assert_vector(smooth->normals[smooth->triangles[0][1]], 0, 0.6, -0.8);
    assert_vector(smooth->normals[smooth->triangles[0][0]], 0, 0, -1);
    assert_vector(smooth->normals[smooth->triangles[1][0]], 0, 0.6, -0.8);
}

static void a_plane_is_read_in_either_order_where_that_is_clear(void **state)
{
    (void)state;
    const struct rt_object *planes = read_scene("a.scn", "plane 0 -1 0  0 0 2\nplane 0 3 0  0 0 0")->objects;
    assert_vector(planes[0].center, 0, -1, 0);
    assert_vector(planes[0].axis, 0, 0, 1);
    assert_vector(planes[1].center, 0, 0, 0);
    assert_vector(planes[1].axis, 0, 1, 0);
}

static void an_end_position_moves_the_latest_mover_once(void **state)
{
    (void)state;
    const struct rt_scene *scene =
        read_scene("a.scn", "camera_pos 1 0 0\nend_position 2 0 0\n"
                            "sphere 1 1 1 1\nquad 0 0 0 1 0 0 0 1 0\nend_position 1 3 1\n"
                            "point_light 1 1 1 0 0 1\nend_position 0 0 4\nend_position 9 9 9");
    assert_vector(scene->cameras[0].view.motion, 1, 0, 0);
    assert_vector(scene->objects[1].motion, 0, 2, 0);
    assert_vector(scene->lights[0].motion, 0, 0, 3);
    assert_contains(last_warnings(), "line 8: end_position has no sphere");
}

static void ray_counts_multiply(void **state)
{
    (void)state;
    const struct rt_camera *camera =
        read_scene("a.scn", "supersampling 3\nDOF 7 .5 4\nmotion_warp 1\nmotion_blur 2")->cameras;
    struct rt_sampling grid = {.count = 72, .pattern = RT_PATTERN_GRID, .grid_side = 3, .value_max = 255};
    assert_memory_equal(&camera->sampling, &grid, sizeof grid);
    assert_true(camera->view.lens_side == 1 && camera->view.focus_distance == 7 && camera->view.focus_along_ray);
    camera = read_scene("a.scn", "supersampling 2\njittered_supersampling 1\nDOF 7 .5 1\nmotion_warp 1")->cameras;
    struct rt_sampling jittered = {.count = 4, .shutter = RT_SHUTTER_ROLLING, .value_max = 255};
    assert_memory_equal(&camera->sampling, &jittered, sizeof jittered);
    assert_near(camera->view.lens_side, 0, 0);
}

static void odd_lines_get_a_warning(void **state)
{
    (void)state;
    assert_int_equal(read_scene("a.scn", "sphere 0 0 0 1 5\nSphere 0 0 0 1\ntriangle:ial: 1 2 3")->object_count, 1);
    assert_contains(last_warnings(), "a.scn: line 1: sphere takes 4 numbers; \"5\" after that is ignored");
    assert_contains(last_warnings(), "line 2: unknown keyword \"Sphere\", line ignored; letter case matters");
    assert_contains(last_warnings(), "line 3: unknown keyword \"triangle:ial:\"");
}

static void faults_name_their_line(void **state)
{
    (void)state;
    static const struct fault CASES[] = {
        {"Dear reader,\n", RT_INVALID, "is not a scene"},
        {"# one\r\n\r\nsphere 0 0 1\n1", RT_INVALID, "line 3: sphere: has too few numbers: 3, where it needs 4"},
        {"sphere 0 0 0,5 1", RT_INVALID, "\"0,5\" has a comma"},
        {"sphere 0 0 nan 1", RT_INVALID, "\"nan\" is not a finite number"},
        {POINTS "triangle 0 1 3", RT_INVALID, "line 4: triangle: there is no vertex 3"},
        {POINTS "normal_triangle 0 1 2 0 0 0", RT_INVALID, "there is no normal 0"},
        {"film_resolution 0 4", RT_INVALID, "0 x 4"},
        {"camera_fov_ha 90", RT_INVALID, "90 degrees"},
        {"\ncamera_up 0 0 1\n", RT_INVALID, "line 2: camera: the up vector 0 0 1 is zero or parallel"},
        {"directional_light 1 1 1 0 0 0", RT_INVALID, "points nowhere"},
        {"max_depth 65", RT_LIMIT, "limit of 64 bounces"},
        {"supersampling 1000\nmotion_blur 2", RT_LIMIT, "line 2: the rays of a pixel: 2000000 is over the limit"},
    };
    for (size_t index = 0; index < RT_COUNT_OF(CASES); index++) {
        assert_refused("a.scn", CASES[index].text, CASES[index].code, CASES[index].part);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_defaults_make_a_scene),
        cmocka_unit_test(both_dialects_give_the_same_camera),
        cmocka_unit_test(light_is_scaled_to_our_white),
        cmocka_unit_test(triangles_gather_by_material_and_face_their_normals),
        cmocka_unit_test(a_plane_is_read_in_either_order_where_that_is_clear),
        cmocka_unit_test(an_end_position_moves_the_latest_mover_once),
        cmocka_unit_test(ray_counts_multiply),
        cmocka_unit_test(odd_lines_get_a_warning),
        cmocka_unit_test(faults_name_their_line),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
