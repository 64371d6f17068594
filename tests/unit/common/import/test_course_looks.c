#include "common/base/buffer.h"
#include "tests/unit/common/import/reading.h"

static void lights_are_read_kind_by_kind(void **state)
{
    (void)state;
    const struct rt_scene *scene = read_scene(
        "a.json",
        SCENE("'Transformations': {'Rotation': {'_id': 1, '_data': '90 0 0 1'}}, 'Lights': {'AmbientLight': '1 2 3',"
              "'SphericalDirectionalLight': {'Radiance': '4 5 6'},"
              "'AreaLight': {'Position': '1 0 0', 'Normal': '2 0 0', 'Size': 3, 'Intensity': '7 7 7', "
              "'Transformations': 'r1'},"
              "'DirectionalLight': {'Direction': '0 -2 0', 'Radiance': '1 1 1'},"
              "'SpotLight': {'Position': '0 0 0', 'Direction': '0 0 1', 'Intensity': '1 1 1', 'CoverageAngle': 180,"
              "'FalloffAngle': 120}, 'PointLight': {'Position': '1 1 1', 'EndPosition': '3 1 1', 'Intensity': '9 8 "
              "7'}}"));
    const struct rt_light *lights = scene->lights;
    assert_int_equal(scene->light_count, 5);
    assert_vector(scene->settings.ambient, 1, 2, 3);
    assert_vector(lights[0].motion, 2, 0, 0);
    assert_near(lights[1].cos_inner, 0.5, 1e-6);
    assert_near(lights[1].cos_outer, 0, 1e-6);
    assert_int_equal(lights[1].falloff_power, 4);
    assert_vector(lights[2].direction, 0, -1, 0);
    assert_vector(lights[3].position, 0, 1, 0);
    assert_vector(lights[3].direction, 0, 1, 0);
    assert_vector(lights[3].color, 7, 7, 7);
    assert_true(lights[4].kind == RT_LIGHT_ENVIRONMENT && lights[4].image_index == RT_NONE);
}

static void material_keys_reach_the_material(void **state)
{
    (void)state;
    const struct rt_scene *scene = read_scene(
        "a.json",
        SCENE("'BRDFs': {'ModifiedPhong': {'_id': 5, '_normalized': 'true', 'Exponent': 30}},"
              "'Materials': {'Material': [{'MirrorReflectance': '1 1 1'},"
              "{'_type': 'weighted', '_BRDF': 5, '_degamma': 'true', '_fresnel': 'schlick', 'PhongExponent': 2,"
              "'DiffuseReflectance': '.5 1 0', 'MirrorReflectance': '.5 .5 .5', 'Transmittance': '.1 .2 .3'},"
              "{'_type': 'ggx', 'Metallic': 1, 'Roughness': 0.25, 'Emission': '4 4 4'}]}"));
    const struct rt_material *materials = scene->materials;
    assert_int_equal(materials[0].kind, RT_MATERIAL_PLAIN);
    assert_true(materials[1].kind == RT_MATERIAL_WEIGHTED && materials[1].brdf == RT_BRDF_MODIFIED_PHONG);
    assert_int_equal(materials[1].flags, RT_BRDF_NORMALIZED | RT_FRESNEL_SCHLICK);
    assert_near(materials[1].exponent, 30, 0);
    assert_vector(materials[1].diffuse, 0.2176376, 1, 0);
    assert_vector(materials[1].mirror, 0.5, 0.5, 0.5);
    assert_vector(materials[1].transmission, 0.1, 0.2, 0.3);
    assert_true(materials[2].metallic == 1 && materials[2].roughness == 0.25F && materials[2].emission.x == 4);
    assert_int_equal(scene->settings.flags, RT_OFFSET_BY_GEOMETRY);
}

static void an_index_of_zero_is_kept_unless_it_would_refract(void **state)
{
    (void)state;
    const struct rt_material *materials =
        read_scene("a.json", SCENE("'Materials': {'Material': [{'_type': 'conductor', 'RefractionIndex': 0},"
                                   "{'_type': 'dielectric', 'RefractionIndex': 0, 'AbsorptionIndex': 2}]}"))
            ->materials;
    assert_true(materials[0].refraction_index == 0 && materials[1].refraction_index == 1);
}

static void a_path_traced_scene_keeps_its_ambient_light_for_the_other_integrator(void **state)
{
    (void)state;
    const struct rt_scene *scene =
        read_scene("a.json", "{'Scene': {'Lights': {'AmbientLight': '1 2 3'}, 'Cameras': {'Camera': {" CAMERA_VIEW
                             ", 'ImageName': 'a.png', 'Renderer': 'PathTracing'}}}}");
    assert_vector(scene->settings.ambient, 1, 2, 3);
}

#define BALL "'Center': 1, 'Radius': 1"

static void textures_and_radiance_make_shared_materials(void **state)
{
    (void)state;
    const struct rt_scene *scene = read_scene(
        "a.json",
        SCENE(MATERIALS "," VERTICES ", 'Textures': {'TextureMap': ["
                        "{'_id': 1, '_type': 'perlin', 'DecalMode': 'replace_kd', 'NoiseScale': 3},"
                        "{'_id': 2, '_type': 'checkerboard', 'DecalMode': 'blend_kd', 'Scale': 4},"
                        "{'_id': 3, '_type': 'perlin', 'DecalMode': 'bump_normal', 'BumpFactor': 5}]}, 'Objects': {"
                        "'Sphere': [{" BALL ", 'Material': 1, 'Textures': '1 2 3'}, {" BALL
                        ", 'Material': 1, 'Textures': [3, 2]}], 'LightSphere': {" BALL
                        ", 'Material': 1, 'Radiance': '1 2 3'}}"));
    assert_int_equal(scene->material_count, 4);
    assert_int_equal(scene->objects[0].material_index, scene->objects[1].material_index);
    const struct rt_material *textured = &scene->materials[scene->objects[0].material_index];
    assert_vector(textured->diffuse, 1, 0, 0);
    assert_true(textured->textures[RT_SLOT_DIFFUSE] == 1 && textured->diffuse_mode == RT_DIFFUSE_BLEND);
    assert_true(textured->textures[RT_SLOT_NORMAL] == 2 && textured->normal_mode == RT_NORMAL_BUMP);
    assert_true(scene->textures[0].scale == 3 && scene->textures[1].scale == 4 && scene->textures[2].strength == 5);
    const struct rt_material *light = &scene->materials[scene->objects[2].material_index];
    assert_vector(light->emission, 1, 2, 3);
    assert_vector(light->diffuse, 0, 0, 0);
}

static const struct rt_scene *read_xml_materials(const char *settings, const char *attributes)
{
    struct rt_buffer text = {0};
    rt_buffer_printf(&text,
                     "\n<?xml version='1.0'?><Scene>%s<Cameras><Camera id='1'><Position>0 0 0</Position><Up>0 1 0</Up>"
                     "<Gaze>0 0 1</Gaze><FovY>40</FovY><ImageResolution>1 1</ImageResolution>x<!-- <FovY/> -->"
                     "<ImageName>\r\n a.ppm </ImageName></Camera></Cameras><TexCoordData /><Materials><Material %s/>"
                     "<Material><MirrorReflectance>1 1 1</MirrorReflectance></Material>"
                     "<Material><Transparency>1 0.5 0</Transparency></Material></Materials></Scene>",
                     settings, attributes);
    const struct rt_scene *scene = read_scene("a.XML", (const char *)text.data);
    rt_buffer_release(&text);
    assert_string_equal(last_warnings(), "");
    assert_string_equal(scene->cameras[0].outputs[0].name, "a.ppm");
    return scene;
}

static void only_old_xml_gets_types_from_its_colours(void **state)
{
    (void)state;
    const char *depth = "<MaxRecursionDepth>2</MaxRecursionDepth>";
    const struct rt_material *materials = read_xml_materials(depth, "id='1'")->materials;
    assert_true(materials[0].kind == RT_MATERIAL_PLAIN && materials[1].kind == RT_MATERIAL_MIRROR);
    assert_int_equal(materials[2].kind, RT_MATERIAL_DIELECTRIC);
    assert_near(materials[2].absorption.x, 0, 1e-9);
    assert_near(materials[2].absorption.y, log(2), 1e-6);
    assert_true(materials[2].absorption.z > 50);
    assert_int_equal(read_xml_materials("", "id='1'")->materials[1].kind, RT_MATERIAL_PLAIN);
    assert_int_equal(read_xml_materials(depth, "type='mirror'")->materials[1].kind, RT_MATERIAL_PLAIN);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(lights_are_read_kind_by_kind),
        cmocka_unit_test(material_keys_reach_the_material),
        cmocka_unit_test(an_index_of_zero_is_kept_unless_it_would_refract),
        cmocka_unit_test(a_path_traced_scene_keeps_its_ambient_light_for_the_other_integrator),
        cmocka_unit_test(textures_and_radiance_make_shared_materials),
        cmocka_unit_test(only_old_xml_gets_types_from_its_colours),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
