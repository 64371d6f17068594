/* MTL materials as their exporters write them, and the images that they name. */
#include "tests/unit/common/import/models.h"

#include <sys/stat.h>

#define OBJ "mtllib a.mtl\n" SQUARE "usemtl m\n" SQUARE_FACE
#define GREY "P5 1 1 255\nA"
#define BLENDER "# Blender 3.4.1 MTL File: 'None'\n"

static const struct model *model;

static const struct rt_material *material_of(const char *library)
{
    write_text("a.mtl", library);
    model = read_model("a.obj", OBJ);
    return &model->scene.materials[model->scene.objects[0].material_index];
}

static const struct rt_texture *texture_of(const char *library, enum rt_texture_slot slot)
{
    uint32_t index = material_of(library)->textures[slot];
    assert_int_not_equal(index, RT_NONE);
    return &model->scene.textures[index];
}

static void numbers_become_layers(void **state)
{
    (void)state;
    const struct rt_material *material = material_of("newmtl M\nKd 0.5\nKs 0.25 0 0\nNs 250\nNi 1.25\nKe 3 2 -1\n");
    assert_string_equal(rt_scene_name(&model->scene, material->name), "M");
    assert_vector(material->diffuse, 0.5, 0.5, 0.5);
    assert_vector(material->layers.specular_tint, 1, 0, 0);
    assert_vector(material->emission, 3, 2, 0);
    assert_true(material->roughness == 0.5F && material->layers.specular_weight == 0.5F &&
                material->refraction_index == 1.25F);
    material = material_of("newmtl m\nNs 250\nPr 0.125\nPm 0.75\nPs 0.5\nPc 1\nPcr 0.25\naniso 0.5\nanisor 0.25\n");
    assert_true(material->roughness == 0.125F && material->metallic == 0.75F && material->layers.sheen.y == 0.5F);
    assert_true(material->layers.coat == 1 && material->layers.coat_roughness == 0.25F &&
                material->layers.anisotropy == 0.5F);
    assert_near(material->layers.anisotropy_rotation, 1.5708, 1e-4);
    assert_true(material_of("newmtl m\nKs 1\nillum 1\n")->layers.specular_weight == 0);
    assert_string_equal(model->warnings, "");
}

static void mirrors_are_metals(void **state)
{
    (void)state;
    const struct rt_material *material = material_of("newmtl m\nKd 0\nKs 0.75\nillum 3\n");
    assert_true(material->metallic == 1 && material->diffuse.x == 0.75F);
    material = material_of(BLENDER "newmtl m\nKa 0.25\nKd 0\nKs 0.5\nNi 1.45\nd 0.5\nillum 6\n");
    assert_true(material->metallic == 0.25F && material->diffuse.x == 0 && material->alpha == 0.5F);
    assert_true(material->layers.transmission == 0);
}

static void each_exporter_has_its_own_transparency(void **state)
{
    (void)state;
    static const struct {
        const char *text;
        float alpha, transmission;
        bool is_solid;
    } CASES[] = {
        {"newmtl m\nd 0.75\n", 0.75F, 0, false},
        {"newmtl m\nd -halo 0.75\n", 0.75F, 0, false},
        {"newmtl m\nTr 0.25\n", 0.75F, 0, false},
        {"newmtl m\nd 1\nTr 1\n", 1, 0, false},
        {"newmtl m\nTr 1\n", 1, 0, false},
        {"newmtl m\nd 0\n", 1, 0, false},
        {"newmtl m\nillum 4\nTf 1 1 1\nNi 1\n", 1, 0, false},
        {"newmtl m\nillum 4\nTf 0.25 0.25 0.25\nNi 1\n", 0.25F, 0, false},
        {"newmtl m\nillum 4\nTf 0 1 0\n", 1, 1, false},
        {"newmtl m\nillum 7\nNi 1.25\nd 0.1\n", 1, 1, true},
        {BLENDER "newmtl m\nillum 2\nPr 0\nTf 0.5 0.5 0.5\n", 1, 0.5F, true},
    };
    for (size_t index = 0; index < RT_COUNT_OF(CASES); index++) {
        const struct rt_material *material = material_of(CASES[index].text);
        assert_true(material->alpha == CASES[index].alpha &&
                    material->layers.transmission == CASES[index].transmission);
        assert_int_equal(material->alpha_mode, material->alpha < 1 ? RT_ALPHA_BLEND : RT_ALPHA_OPAQUE);
        assert_int_equal((material->flags & RT_LAYERS_SOLID) != 0, CASES[index].is_solid);
        assert_int_equal(model->scene.objects[0].flags, CASES[index].is_solid ? 0 : RT_OBJECT_TWO_SIDED);
    }
}

static void options_stand_on_either_side_of_a_name(void **state)
{
    (void)state;
    write_text("2 - a.pgm", GREY);
    static const char *const LINES[] = {
        "newmtl m\nmap_Kd -s 2 4 1 -o 0.5 0.25 0 -clamp on -blendu off 2 - a.pgm\n",
        "newmtl m\nMAP_KD 2 - a.pgm -clamp ON -o .5 .25 -s 2 4 # comment\n",
        "newmtl m\nmap_Kd -mm 0 1 -o 0.5 0.25 -s 2 4 '2 - a.pgm' -clamp on\n",
    };
    for (size_t index = 0; index < RT_COUNT_OF(LINES); index++) {
        const struct rt_texture *texture = texture_of(LINES[index], RT_SLOT_DIFFUSE);
        assert_true(texture->is_transformed && texture->wrap == RT_WRAP_CLAMP && texture->curve == RT_CURVE_SRGB);
        assert_memory_equal(texture->uv_scale, ((float[]){2, 4}), sizeof texture->uv_scale);
        assert_memory_equal(texture->uv_offset, ((float[]){0.5F, -3.25F}), sizeof texture->uv_offset);
    }
    write_text("a.mtl", "newmtl m\nmap_Kd -s 2 1,5 a.pgm\n");
    assert_contains(try_model("a.obj", (struct rt_import_options){0})->err.message,
                    "a.mtl: line 2: -s: \"1,5\" has a comma");
}

static void maps_replace_the_values_beside_them(void **state)
{
    (void)state;
    write_text("a.pgm", GREY);
    const struct rt_material *material =
        material_of("newmtl m\nKd 0\nKe 0\nNs 900\nmap_Kd a.pgm\nmap_Ke a.pgm\nmap_Ns a.pgm\nmap_refl a.pgm\n");
    assert_true(material->diffuse.x == 1 && material->emission.x == 1 && material->roughness == 1 &&
                material->metallic == 1);
    assert_true(!material->flags && model->scene.image_count == 1);
    material = material_of("# 3ds Max Wavefront OBJ Exporter\nnewmtl m\nmap_Ns a.pgm\nmap_refl lost.jpg\n");
    assert_true(material->flags == RT_LAYERS_GLOSSINESS && material->metallic == 0);
    assert_true(material_of("newmtl m\nrefl -type sphere lost.jpg\nmap_Kd .\n")->metallic == 0);
}

static void an_image_tells_how_it_is_meant(void **state)
{
    (void)state;
    write_text("grey.pgm", "P2 1 1 1000 500");
    write_text("blue.ppm", "P3 1 1 255 128 128 255");
    write_text("clear.pam", "P7\nWIDTH 1\nHEIGHT 1\nDEPTH 2\nMAXVAL 255\nENDHDR\nAB");
    assert_int_equal(texture_of("newmtl m\nmap_d grey.pgm\n", RT_SLOT_ALPHA)->part, RT_PART_LUMINANCE);
    assert_int_equal(texture_of("newmtl m\nmap_d clear.pam\n", RT_SLOT_ALPHA)->part, RT_PART_OF_SLOT);
    assert_int_equal(texture_of("newmtl m\nmap_d -imfchan g clear.pam\n", RT_SLOT_ALPHA)->part, RT_PART_GREEN);
    assert_true(texture_of("newmtl m\nmap_Bump -bm 0.5 blue.ppm\n", RT_SLOT_NORMAL)->strength == 0.5F);
    assert_int_equal(model->scene.materials[0].normal_mode, RT_NORMAL_MAP_GREEN_UP);
    const struct rt_texture *height = texture_of("newmtl m\nbump grey.pgm -bm 10\n", RT_SLOT_NORMAL);
    assert_true(model->scene.materials[0].normal_mode == RT_NORMAL_HEIGHT && height->normalizer == 65535);
    assert_near(height->strength, 0.004 * 2 * 10, 1e-6);

    const struct rt_scene *scene = read_scene(
        "a.json", SCENE("'Transformations': {'Scaling': {'_id': 1, '_data': '4 4 4'}}, 'Objects': {'Model': ["
                        "{'_file': 'a.obj', 'Transformations': 's1'}, {'_file': 'a.obj', 'Transformations': 's1'}]}"));
    const struct rt_material *placed = &scene->materials[scene->objects[0].material_index];
    assert_near(scene->textures[placed->textures[RT_SLOT_NORMAL]].strength, 4 * 0.004 * 2 * 10, 1e-6);
    assert_int_equal(scene->objects[1].material_index, scene->objects[0].material_index);
    assert_string_equal(rt_scene_name(scene, placed->name), "m");
}

static void only_a_texture_in_use_must_be_readable(void **state)
{
    (void)state;
    write_text("broken.png", "\x89PNG");
    material_of("newmtl other\nmap_Kd broken.png\nmap_Ke lost.png\nnewmtl m\nmap_Ka lost.png\n");
    assert_true(model->scene.image_count == 0 && !model->warnings[0]);
    assert_contains(model->inputs, "broken.png");
    model = read_model("b.obj", "mtllib a.mtl\n" SQUARE "usemtl other\nf 1 2 3\n");
    assert_contains(model->warnings, "usemtl other: its faces have no texture coordinates");
    static const char *const FAULTS[][2] = {{"lost.png", "a.obj: a.mtl: line 4: lost.png: No such file"},
                                            {"broken.png", "a.obj: a.mtl: line 4: broken.png: the image is cut off"}};
    for (size_t index = 0; index < RT_COUNT_OF(FAULTS); index++) {
        char *library = rt_format("newmtl m\nKd 0.5\nKe 1\nmap_Kd %s\nmap_Ke %s\n", FAULTS[index][0], FAULTS[index][0]);
        write_text("a.mtl", library);
        free(library);
        assert_contains(try_model("a.obj", (struct rt_import_options){0})->err.message, FAULTS[index][1]);
        model = try_model("a.obj", (struct rt_import_options){.allow_missing = true});
        assert_contains(model->warnings, FAULTS[index][1]);
        const struct rt_material *material = &model->scene.materials[0];
        assert_true(material->diffuse.x == 0.5F && material->emission.x == 0 && model->scene.texture_count == 0);
    }
}

static void a_name_finds_the_only_file_that_it_can_mean(void **state)
{
    (void)state;
    assert_int_equal(mkdir("maps", 0700), 0);
    write_text("maps/wood.pgm", GREY);
    texture_of("newmtl m\nmap_Kd D:\\work\\Maps\\WOOD.pgm\n", RT_SLOT_DIFFUSE);
    write_text("maps/Wood.pgm", GREY);
    texture_of("newmtl m\nmap_Kd maps/Wood.pgm\n", RT_SLOT_DIFFUSE);
    write_text("a.mtl", "newmtl m\nmap_Kd maps/WOOD.pgm\n");
    assert_contains(try_model("a.obj", (struct rt_import_options){0})->err.message,
                    "2 others differ from it only in letter case");
}

static void udim_tiles_are_linked_in_order(void **state)
{
    (void)state;
    write_text("t.1011.pgm", "P2 1 1 65535 3");
    write_text("t.1002.pgm", GREY);
    write_text("t.1005.pgm", "P5");
    write_text("t.0999.pgm", "P5");
    write_text("t.10011.pgm", "P5");
    write_text("a.mtl", "newmtl m\nmap_Ks lost.png\nmap_Kd t.<udim>.pgm\n");
    write_text("a.obj", OBJ);
    const struct rt_scene *scene = &try_model("a.obj", (struct rt_import_options){.allow_missing = true})->scene;
    assert_true(scene->texture_count == 2 && scene->textures[0].udim_tile == 1002 && scene->textures[0].next_tile == 1);
    assert_true(scene->textures[1].udim_tile == 1011 && scene->textures[1].normalizer == 65535);

    assert_int_equal(remove("t.1005.pgm"), 0);
    write_text("a.mtl", "newmtl m\nmap_Kd t.<UDIM>.pgm\ndisp a.png\n");
    write_text("b.obj", OBJ);
    scene = read_scene("a.json", SCENE("'Objects': {'Model': [{'_file': 'a.obj'}, {'_file': 'b.obj'}]}"));
    assert_true(scene->texture_count == 4 && scene->textures[2].next_tile == 3 && scene->textures[3].next_tile == 0);
    assert_contains(last_warnings(), "a.json: b.obj: a.mtl: \"disp\" lines are not supported");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        scratch_unit_test(numbers_become_layers),
        scratch_unit_test(mirrors_are_metals),
        scratch_unit_test(each_exporter_has_its_own_transparency),
        scratch_unit_test(options_stand_on_either_side_of_a_name),
        scratch_unit_test(maps_replace_the_values_beside_them),
        scratch_unit_test(an_image_tells_how_it_is_meant),
        scratch_unit_test(only_a_texture_in_use_must_be_readable),
        scratch_unit_test(a_name_finds_the_only_file_that_it_can_mean),
        scratch_unit_test(udim_tiles_are_linked_in_order),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
