/* The native format's keys for the layered material, and for the lamps, cameras and meshes that go with it. */
#include "common/base/file.h"
#include "common/base/memory.h"
#include "common/math/elementary.h"
#include "tests/unit/common/import/reading.h"
#include "tests/unit/scratch.h"

#define SCENE_OF_MATERIAL(keys)                                                                                        \
    SCENE("'Textures': {'TextureMap': [{'_id': 'a', '_type': 'perlin', 'Part': 'red', 'UvSet': 1, 'UvRotation': 90},"  \
          "{'_id': 'b', '_type': 'perlin', 'DecalMode': 'metal_roughness'}]},"                                         \
          "'Materials': {'Material': {'_id': 1, " keys "}},"                                                           \
          "'Objects': {'Sphere': {'_name': 'ball', '_hiddenFromCamera': true, 'Material': 1, 'Center': '0 0 0', "      \
          "'Radius': 1}}")

static void a_layered_material_has_the_defaults_of_gltf_and_takes_every_key(void **state)
{
    (void)state;
    const struct rt_scene *scene = read_scene("a.json", SCENE_OF_MATERIAL("'_type': 'layered'"));
    struct rt_material usual = rt_material_layered();
    assert_memory_equal(scene->materials, &usual, sizeof usual);
    assert_true(scene->settings.ray_epsilon == 0 && scene->settings.flags & RT_OFFSET_BY_GEOMETRY);

    scene = read_scene(
        "a.json",
        SCENE_OF_MATERIAL("'_type': 'layered', '_name': 'silk', '_solid': true, 'Sheen': 0.5, 'Coat': 1,"
                          "'SpecularTint': '1 2 3', 'AnisotropyRotation': 90, 'FilmThickness': 250, 'Textures': 'b',"
                          "'Maps': {'alpha': 'a', 'height': 'a'}"));
    const struct rt_material *material = scene->materials;
    assert_string_equal(rt_scene_name(scene, material->name), "silk");
    assert_string_equal(rt_scene_name(scene, scene->objects->name), "ball");
    assert_true(material->flags == RT_LAYERS_SOLID && scene->objects->flags == RT_OBJECT_NO_CAMERA);
    assert_vector(material->layers.sheen, 0.5, 0.5, 0.5);
    assert_vector(material->layers.specular_tint, 1, 2, 3);
    assert_near(material->layers.anisotropy_rotation, RT_PI / 2, 1e-6);
    assert_true(material->layers.coat == 1 && material->layers.film_max_nm == 250);
    assert_true(material->alpha_mode == RT_ALPHA_BLEND && material->normal_mode == RT_NORMAL_HEIGHT);
    assert_true(material->textures[RT_SLOT_ALPHA] == 0 && material->textures[RT_SLOT_NORMAL] == 0);
    assert_true(material->textures[RT_SLOT_ROUGHNESS] == 1 && material->textures[RT_SLOT_METALLIC] == 1);
    const struct rt_texture *map = scene->textures;
    assert_true(map->part == RT_PART_RED && map->uv_set == 1 && map->is_transformed && map->uv_scale[1] == 1);
    assert_true(map->wrap_v == RT_WRAP_REPEAT && map->filter == RT_FILTER_MIPMAP && map[1].wrap == RT_WRAP_COURSE);
}

static void a_ggx_material_is_a_layered_one_of_index_one_and_a_half(void **state)
{
    (void)state;
    const struct rt_material *material =
        read_scene("a.json", SCENE_OF_MATERIAL("'_type': 'ggx', 'RefractionIndex': 1, 'Coat': 1"))->materials;
    assert_true(material->kind == RT_MATERIAL_LAYERED && material->refraction_index == 1.5F);
    assert_true(material->roughness == 0 && material->layers.coat == 0);
    assert_contains(last_warnings(), "Coat");
}

static void lamps_have_sizes_and_a_sky_turns(void **state)
{
    (void)state;
    const struct rt_light *lights =
        read_scene("a.json",
                   SCENE("'Lights': {"
                         "'DiscLight': {'Position': '0 0 0', 'Normal': '0 0 2', 'Radius': 3, 'Radiance': '1 1 1',"
                         "'Spread': 90, '_noShadow': true},"
                         "'RectangleLight': {'Position': '0 0 0', 'Normal': '0 -1 0', 'Across': '1 1 0', 'Size': '2 "
                         "5', 'Radiance': '1 1 1'},"
                         "'SphericalDirectionalLight': {'Radiance': '1 1 1', 'Rotation': 90, '_hidden': true},"
                         "'DirectionalLight': {'Direction': '0 -1 0', 'Radiance': '1 1 1', 'Angle': 180},"
                         "'PointLight': {'Position': '0 0 0', 'Intensity': '1 1 1', 'Radius': 0.5, 'Range': 9}}"))
            ->lights;
    assert_true(lights[0].radius == 0.5F && lights[0].range == 9);
    assert_near(lights[1].angle, RT_PI, 1e-6);
    assert_int_equal(lights[2].flags, RT_LIGHT_HIDDEN);
    assert_vector(lights[2].across, 0, 0, -1);
    assert_vector(lights[3].across, 1, 0, 0);
    assert_true(lights[3].side == 2 && lights[3].height == 5 && lights[4].radius == 3);
    assert_true(lights[3].spread == 0 && lights[4].flags == RT_LIGHT_NO_SHADOW);
    assert_near(lights[4].spread, RT_PI / 2, 1e-6);
}

static void a_camera_may_be_orthographic_shifted_and_clipped(void **state)
{
    (void)state;
    const struct rt_view *view =
        &read_scene(
             "a.json",
             SCENE_OF_CAMERA(
                 CAMERA_PLACE
                 "'Projection': 'orthographic', 'ViewHeight': 6, 'Shift': '0.25 -0.5', 'ClipNear': 1, 'ClipFar': 7,"
                 "'ApertureShape': 'round', 'ImageResolution': '8 4', 'ImageName': 'a.png'"))
             ->cameras->view;
    assert_true(view->is_orthographic && view->lens_is_round && view->clip_near == 1 && view->clip_far == 7);
    assert_true(view->x_left == -3 && view->x_right == 9 && view->y_bottom == -6 && view->y_top == 0);
}

#define SCENE_OF_MESH(keys) SCENE_OF_OBJECTS("'Mesh': {'Material': 1, " keys "}")
#define TRIANGLE "'VertexData': '0 0 0  1 0 0  0 1 0', 'Faces': '3 1 2', "

static void further_vertex_lists_come_inline_or_from_a_mesh_file(void **state)
{
    (void)state;
    const struct rt_mesh *mesh =
        read_scene(
            "a.json",
            SCENE_OF_MESH(TRIANGLE "'TexCoordData2': '1 2  3 4  5 6', 'TintData': '1 0 0 1  0 1 0 1  0 0 1 0.5'"))
            ->meshes[0];
    assert_true(!mesh->uvs[0] && mesh->uvs[2][2][1] == 6 && mesh->tints[2][3] == 0.5F && mesh->triangles[0][0] == 2);

    const struct {
        char magic[8];
        uint32_t header[3];
        float positions[9], tangents[12];
        uint32_t corners[3];
    } file = {"rtmesh1\n", {3, 1, 8}, {[3] = 1, [7] = 1}, {[11] = -1}, {0, 1, 2}};
    struct rt_error err;
    assert_true(rt_write_file("whole.rtmesh", &file, sizeof file, RT_WRITE_FAST, &err));
    assert_true(rt_write_file("short.rtmesh", &file, sizeof file - 1, RT_WRITE_FAST, &err));
    mesh = read_scene("a.json", SCENE_OF_MESH("'Faces': {'_meshFile': 'whole.rtmesh'}"))->meshes[0];
    assert_true(mesh->positions[2].y == 1 && mesh->tangents[2][3] == -1 && !mesh->normals);
    assert_refused("a.json", SCENE_OF_MESH("'Faces': {'_meshFile': 'short.rtmesh'}"), RT_PROTOCOL,
                   "short.rtmesh: a mesh or image is cut short");
}

static void faults_name_their_keys(void **state)
{
    (void)state;
    static const struct fault FAULTS[] = {
        {SCENE_OF_MATERIAL("'_type': 'layered', 'Coat': 2"), RT_INVALID, "Coat: 2 is above 1"},
        {SCENE_OF_MATERIAL("'_type': 'layered', 'FilmIndex': 0.5"), RT_INVALID, "FilmIndex: 0.5 is below 1"},
        {SCENE_OF_MATERIAL("'Textures': 'a'"), RT_INVALID, "\"a\" has no DecalMode"},
        {SCENE_OF_MATERIAL("'Maps': {'coat': 'c'}"), RT_INVALID, "Maps.coat: no TextureMap has the id \"c\""},
        {SCENE_OF_MESH(TRIANGLE "'TangentData': '1 0 0 1'"), RT_INVALID, "TangentData: has values for 1 vertices"},
        {SCENE("'Lights': {'RectangleLight': {'Position': '0 0 0', 'Normal': '0 1 0', 'Across': '0 2 0', 'Size': '1 1',"
               "'Radiance': '1 1 1'}}"),
         RT_INVALID, "Across is parallel"},
    };
    for (size_t index = 0; index < RT_COUNT_OF(FAULTS); index++) {
        assert_refused("a.json", FAULTS[index].text, FAULTS[index].code, FAULTS[index].part);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_layered_material_has_the_defaults_of_gltf_and_takes_every_key),
        cmocka_unit_test(a_ggx_material_is_a_layered_one_of_index_one_and_a_half),
        cmocka_unit_test(lamps_have_sizes_and_a_sky_turns),
        cmocka_unit_test(a_camera_may_be_orthographic_shifted_and_clipped),
        scratch_unit_test(further_vertex_lists_come_inline_or_from_a_mesh_file),
        cmocka_unit_test(faults_name_their_keys),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
