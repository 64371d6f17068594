#include "common/base/memory.h"
#include "common/scene/validate.h"
#include "tests/unit/common/import/reading.h"

static const char TEXT[] =
    SCENE(MATERIALS "," VERTICES ", 'Textures': {'TextureMap': {'_type': 'perlin', 'DecalMode': 'replace_kd'}},"
                    "'Lights': {'DirectionalLight': {'Direction': '0 1 0', 'Radiance': '1 1 1'}},"
                    "'Objects': {'Mesh': {'Material': 1, 'Faces': '1 2 3'}}");

/* Every field is 4 bytes, and these bits are both a NaN and a huge index. */
static size_t count_accepted_damage(const struct rt_scene *scene, const void *record, size_t size)
{
    size_t count = 0;
    for (uint32_t *field = (uint32_t *)record; field < (const uint32_t *)record + size / 4; field++) {
        uint32_t saved = *field;
        *field = 0x7fc00000;
        struct rt_error err;
        count += rt_scene_validate(scene, &err);
        *field = saved;
    }
    return count;
}

static void damage_is_caught_in_every_field_that_matters(void **state)
{
    (void)state;
    const struct rt_scene *scene = read_scene("a.json", TEXT);
    const struct rt_camera *camera = scene->cameras;
    assert_int_equal(count_accepted_damage(scene, &scene->settings, sizeof scene->settings), 0);
    assert_int_equal(count_accepted_damage(scene, scene->objects, sizeof *scene->objects), 0);
    assert_int_equal(count_accepted_damage(scene, scene->materials, sizeof *scene->materials), 0);
    assert_int_equal(count_accepted_damage(scene, &camera->transport, sizeof camera->transport), 0);
    assert_int_equal(count_accepted_damage(scene, &camera->region, sizeof camera->region), 0);
    assert_int_equal(count_accepted_damage(scene, &camera->outputs->tonemap, sizeof camera->outputs->tonemap), 0);
    /* What is left is free to be anything: a seed, a switch, or a field that this kind does not use. */
    assert_int_equal(count_accepted_damage(scene, &camera->sampling, sizeof camera->sampling), 1);
    assert_int_equal(count_accepted_damage(scene, &camera->view, sizeof camera->view), 1);
    assert_int_equal(count_accepted_damage(scene, scene->textures, sizeof *scene->textures), 2);
    assert_int_equal(count_accepted_damage(scene, scene->lights, sizeof *scene->lights), 2);
}

static void a_name_cannot_leave_its_folder(void **state)
{
    (void)state;
    static const char *const NAMES[] = {"", ".", "..", "../a.png", "/a.png", "a\\b.png", "a\n.png"};
    struct rt_camera camera = read_scene("a.json", TEXT)->cameras[0];
    struct rt_error err;
    for (size_t index = 0; index < RT_COUNT_OF(NAMES); index++) {
        memcpy(camera.outputs[0].name, NAMES[index], strlen(NAMES[index]) + 1);
        assert_false(rt_camera_validate(&camera, &err));
    }
    memset(camera.outputs[0].name, 'a', RT_NAME_BYTES);
    assert_false(rt_camera_validate(&camera, &err));
    assert_contains(err.message, "not a plain file name");
}

static void assets_are_checked_to_their_last_item(void **state)
{
    (void)state;
    struct rt_mesh *mesh = read_scene("a.json", TEXT)->meshes[0];
    struct rt_error err;
    assert_true(rt_mesh_validate(mesh, &err));
    mesh->triangles[0][2] = 3;
    assert_false(rt_mesh_validate(mesh, &err));
    assert_contains(err.message, "triangle 0 uses vertex 3");
    mesh->positions[2].z = INFINITY;
    assert_false(rt_mesh_validate(mesh, &err));
    assert_contains(err.message, "position of vertex 2");
    struct rt_image image = {.width = 1, .height = 1, .format = RT_TEXELS_RGB_FLOAT, .texels = (float[]){0, 0, NAN}};
    assert_false(rt_image_validate(&image, &err));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(damage_is_caught_in_every_field_that_matters),
        cmocka_unit_test(a_name_cannot_leave_its_folder),
        cmocka_unit_test(assets_are_checked_to_their_last_item),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
