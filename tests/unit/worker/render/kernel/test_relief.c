/* Tangent frames, and the normals and highlights that follow them. */
#include "common/base/memory.h"
#include "tests/unit/worker/render/kernel/sheets.h"

enum { NORMAL_X = 3, NORMAL_Y, NORMAL_Z };

/* An even map that leans by 0.6 towards red and 0.48 towards green. */
static struct rt_mesh *add_leaning_sheet(struct studio *studio)
{
    uint32_t image_index = add_image_of(studio, RT_TEXELS_RGB_FLOAT, 1, 1, (float[]){0.8F, 0.74F, 0.82F});
    add_sheet(studio, RT_SLOT_NORMAL, model_texture(studio, image_index));
    studio->scene.materials[0].normal_mode = RT_NORMAL_MAP_GREEN_UP;
    studio_add_pass(studio, RT_CHANNEL_NORMAL);
    struct rt_mesh *mesh = studio->scene.meshes[0];
    mesh->normals = rt_alloc(4, sizeof *mesh->normals);
    for (int corner = 0; corner < 4; corner++) {
        mesh->normals[corner].z = 1;
    }
    return mesh;
}

static void assert_lean(struct studio *studio, float x, float y, double lean_x, double lean_y)
{
    assert_near(value_at(studio, x, y, NORMAL_X), lean_x, 1e-3);
    assert_near(value_at(studio, x, y, NORMAL_Y), lean_y, 1e-3);
}

static void stored_tangents_decide_the_frame(void **state)
{
    struct studio *studio = *state;
    struct rt_mesh *mesh = add_leaning_sheet(studio);
    mesh->tangents = on_all_corners(0, 1, 0, 1);
    assert_lean(studio, 0.3F, 0.6F, -0.48, 0.6);
    for (int corner = 0; corner < 4; corner++) {
        mesh->tangents[corner][3] = -1;
    }
    assert_lean(studio, 0.3F, 0.6F, 0.48, 0.6);
    studio->scene.objects[0].world_from_object = rt_scaling(rt_vec3(-1, 1, 1));
    assert_lean(studio, -0.3F, 0.6F, -0.48, 0.6);
}

static void a_mirrored_half_keeps_its_own_tangents(void **state)
{
    struct studio *studio = *state;
    struct rt_mesh *mesh = add_leaning_sheet(studio);
    mesh->uvs[0][3][0] = 1;
    mesh->uvs[0][3][1] = 0;
    assert_lean(studio, 0.51F, 0.5F, 0.6, -0.48);
    assert_lean(studio, 0.49F, 0.5F, -0.48, 0.6);
}

/* In the second triangle u rises along -y, so the shared corners take the direction half-way to that. */
static void computed_tangents_are_smooth_across_an_edge(void **state)
{
    struct studio *studio = *state;
    struct rt_mesh *mesh = add_leaning_sheet(studio);
    mesh->uvs[0][3][0] = -1;
    mesh->uvs[0][3][1] = 0;
    double cos = sqrt(0.5), sin = -cos;
    assert_lean(studio, 0.5001F, 0.5F, 0.6 * cos + 0.48 * sin, 0.6 * sin - 0.48 * cos);
    assert_lean(studio, 0.4999F, 0.5F, 0.6 * cos + 0.48 * sin, 0.6 * sin - 0.48 * cos);
}

static void computed_tangents_turn_with_the_texture(void **state)
{
    struct studio *studio = *state;
    add_leaning_sheet(studio);
    struct rt_texture *texture = &studio->scene.textures[0];
    texture->is_transformed = true;
    texture->uv_scale[0] = texture->uv_scale[1] = 3;
    texture->uv_rotation = 1.5707963F;
    assert_lean(studio, 0.3F, 0.6F, 0.48, 0.6);
}

static void heights_are_in_the_worlds_units(void **state)
{
    struct studio *studio = *state;
    uint16_t ramp[16][4] = {0};
    for (int column = 0; column < 16; column++) {
        ramp[column][0] = ramp[column][1] = ramp[column][2] = (uint16_t)(column * 100);
    }
    struct rt_texture texture = model_texture(studio, add_image_of(studio, RT_TEXELS_RGBA16, 16, 1, ramp));
    texture.strength = 65535 * 1.5F / 1600;
    add_sheet(studio, RT_SLOT_NORMAL, texture)->world_from_object = rt_scaling(rt_vec3(2, 5, 7));
    studio->scene.materials[0].normal_mode = RT_NORMAL_HEIGHT;
    studio_add_pass(studio, RT_CHANNEL_NORMAL);
    assert_lean(studio, 0.7F, 0.6F, -0.6, 0);
    assert_lean(studio, 1.13F, 0.6F, -0.6, 0);
}

static double highlight(struct studio *studio, float x, float y, float z)
{
    studio->scene.lights[0].direction = rt_unit(rt_vec3(-x, -y, -z));
    return value_at(studio, 0.3F, 0.6F, 0);
}

static void the_coat_has_its_own_normal(void **state)
{
    struct studio *studio = *state;
    struct rt_texture texture =
        model_texture(studio, add_image_of(studio, RT_TEXELS_RGB_FLOAT, 1, 1, (float[]){0.64F, 0.5F, 0.98F}));
    struct rt_material material = rt_material_layered();
    material.diffuse = GREY(0);
    material.layers.coat = 1;
    material.layers.coat_roughness = 0.2F;
    material.textures[RT_SLOT_COAT_NORMAL] = rt_scene_add_texture(&studio->scene, &texture);
    add_sheet_of(studio, material);
    add_light(studio, RT_LIGHT_DIRECTIONAL, GREY(0), 1);
    assert_true(highlight(studio, 2 * 0.28F * 0.96F, 0, 2 * 0.96F * 0.96F - 1) > 50 * highlight(studio, 0, 0, 1));
}

static void anisotropy_turns_from_the_tangent_towards_green(void **state)
{
    struct studio *studio = *state;
    struct rt_material metal = rt_material_layered();
    metal.metallic = 1;
    metal.roughness = 0.2F;
    metal.layers.anisotropy = 0.8F;
    add_sheet_of(studio, metal);
    add_light(studio, RT_LIGHT_DIRECTIONAL, GREY(0), 1);
    double along = highlight(studio, 1, 0, 1);
    assert_true(along > 10 * highlight(studio, 0, 1, 1));
    studio->scene.materials[0].layers.anisotropy_rotation = 0.78539816F;
    assert_near(highlight(studio, 1, -1, sqrtf(2)), along, along * 1e-3);

    struct rt_texture texture =
        model_texture(studio, add_image_of(studio, RT_TEXELS_RGB_FLOAT, 1, 1, (float[]){1, 1, 1}));
    studio->scene.materials[0].textures[RT_SLOT_ANISOTROPY] = rt_scene_add_texture(&studio->scene, &texture);
    assert_near(highlight(studio, 0, 1, 1), along, along * 1e-3);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        studio_test(stored_tangents_decide_the_frame),
        studio_test(a_mirrored_half_keeps_its_own_tangents),
        studio_test(computed_tangents_are_smooth_across_an_edge),
        studio_test(computed_tangents_turn_with_the_texture),
        studio_test(heights_are_in_the_worlds_units),
        studio_test(the_coat_has_its_own_normal),
        studio_test(anisotropy_turns_from_the_tangent_towards_green),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
