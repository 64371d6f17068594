/* Seeded scenes with every feature give the same floats however they are cut up, and can be stopped. */
#include "tests/unit/worker/render/kernel/studio.h"

#include "common/base/memory.h"

#include <stdlib.h>

static unsigned short generator[3];
static uint32_t layered_quarters; /* of the scene's materials */

static float between(float low, float high)
{
    return low + (high - low) * (float)erand48(generator);
}

static uint32_t below(uint32_t count)
{
    return (uint32_t)nrand48(generator) % count;
}

static struct rt_vec3 any_vector(float low, float high)
{
    float x = between(low, high), y = between(low, high);
    return rt_vec3(x, y, between(low, high));
}

static uint32_t any_texture(struct studio *studio)
{
    struct rt_texture texture = {.normalizer = 255, .octave_count = 2, .scale = 2, .strength = 0.1F, .white = GREY(1)};
    texture.kind = below(3);
    texture.filter = below(2);
    texture.wrap = texture.wrap_v = below(4);
    texture.curve = below(3);
    return rt_scene_add_texture(&studio->scene, &texture);
}

static float sometimes(float high)
{
    return below(3) ? 0 : below(3) ? between(0, high) : high;
}

static void add_any_layers(struct rt_material *material)
{
    struct rt_layers *layers = &material->layers;
    material->kind = RT_MATERIAL_LAYERED;
    material->flags = below(2) * RT_LAYERS_SOLID;
    material->flags |= below(8) ? 0 : below(2) ? RT_LAYERS_UNLIT : RT_LAYERS_GLOSSINESS;
    material->flags |= below(4) ? 0 : below(4) * RT_LAYERS_BURLEY;
    material->diffuse = any_vector(0.3F, 1);
    material->refraction_index = below(6) ? material->refraction_index : (float)below(2);
    material->metallic = sometimes(1);
    layers->specular_weight = 1 - sometimes(1);
    layers->specular_tint = below(3) ? GREY(1) : any_vector(0, 2);
    layers->transmission = below(2) ? 1 - sometimes(1) : 0;
    layers->dispersion = sometimes(2);
    layers->coat = sometimes(1);
    layers->coat_roughness = sometimes(1);
    layers->sheen = below(3) ? GREY(0) : any_vector(0, 1);
    layers->sheen_roughness = between(0, 1);
    layers->anisotropy = sometimes(1);
    layers->anisotropy_rotation = between(0, 6);
    layers->iridescence = sometimes(1);
    layers->translucency = sometimes(1);
}

static struct rt_material any_material(struct studio *studio)
{
    struct rt_material material = glass(between(1, 2));
    material.kind = below(RT_MATERIAL_LAYERED);
    material.brdf = below(5);
    material.flags = below(8);
    material.ambient = material.diffuse = any_vector(0, 0.3F);
    material.specular = below(2) ? any_vector(0, 0.3F) : GREY(0);
    material.mirror = material.transmission = material.absorption = any_vector(0, 0.6F);
    material.emission = below(8) ? GREY(0) : any_vector(0, 3);
    material.exponent = below(2) ? between(0, 50) : 1;
    material.roughness = below(2) ? between(0, 0.5F) : 0;
    material.metallic = material.absorption_index = between(0, 1);
    material.diffuse_mode = material.normal_mode = below(3);
    for (int slot = 0; slot < RT_SLOT_COUNT; slot++) {
        material.textures[slot] = below(slot == RT_SLOT_UNLIT ? 30 : 5) ? RT_NONE : any_texture(studio);
    }
    if (below(4) < layered_quarters) {
        add_any_layers(&material);
    }
    return material;
}

static void add_any_object(struct studio *studio)
{
    struct rt_material material = any_material(studio);
    struct rt_vec3 place = any_vector(-2, 2), a = any_vector(-2, 2), b = any_vector(-2, 2);
    struct rt_object *object = below(2)   ? add_sphere(studio, material, place, 0.6F)
                               : below(2) ? add_quad(studio, material, place, a, b)
                                          : add_box(studio, material, place, rt_add(place, GREY(1)));
    if (object->shape == RT_SHAPE_MESH && below(2)) {
        struct rt_mesh *mesh = studio->scene.meshes[object->mesh_index];
        mesh->normals = rt_alloc(mesh->vertex_count, sizeof *mesh->normals);
        for (uint32_t index = 0; index < mesh->vertex_count; index++) {
            mesh->normals[index] = rt_unit(rt_sub(mesh->positions[index], rt_add(place, GREY(0.5F))));
        }
    }
    if (object->shape == RT_SHAPE_SPHERE && !below(3)) {
        object->shape = RT_SHAPE_CYLINDER;
        object->axis = rt_unit(a);
        object->height = 1;
    }
    object->flags = below(16);
    object->flags |= below(4) ? 0 : RT_OBJECT_NO_CAMERA << below(5);
    object->motion = below(4) ? GREY(0) : any_vector(-0.3F, 0.3F);
    if (below(2)) {
        struct rt_transform turn = rt_rotation(between(0, 360), a), stretch = rt_scaling(any_vector(0.5F, 1.5F));
        object->world_from_object = rt_compose(&turn, &stretch);
    }
}

static void build_any_scene(struct studio *studio, unsigned short seed)
{
    generator[0] = generator[1] = generator[2] = seed;
    layered_quarters = seed / 6;
    static const uint8_t texels[][4] = {{9, 200, 255}, {250, 128, 200}, {128, 128, 255}, {70, 30, 180}};
    add_byte_image(studio, 2, 2, texels);
    studio->scene.settings = (struct rt_settings){below(4), 1e-3F, GREY(0.3F), GREY(0.1F), RT_NONE};
    add_plane(studio, any_material(studio), rt_vec3(0, -2, 0), rt_vec3(0, 1, 0));
    for (int index = 0; index < 24; index++) {
        add_any_object(studio);
    }
    for (enum rt_light_kind kind = 0; kind < RT_LIGHT_ENVIRONMENT + (seed / 2 & 1U); kind++) {
        struct rt_light *light = add_light(studio, kind, any_vector(2, 5), kind == RT_LIGHT_POINT ? 20 : 1);
        light->side = light->cos_inner = 0.9F;
        light->image_index = kind == RT_LIGHT_ENVIRONMENT ? add_sunny_image(studio) : RT_NONE;
    }

    studio_resize(studio, 23, 19);
    studio_aim(studio, rt_vec3(0, 1, 6), GREY(0), 0.5F);
    static const uint32_t counts[] = {1, 3, 20, 70, 1};
    if (seed & 1) {
        studio_trace_paths(studio, below(16), 5, 1);
        studio->camera.transport.splitting = 1 + below(2);
        if (seed % 8 == 5) {
            struct rt_transport *transport = &studio->camera.transport;
            transport->path_options |= RT_PATH_LIMITS;
            transport->diffuse_max = transport->glossy_max = transport->transmission_max = 2;
            transport->direct_clamp = transport->indirect_clamp = transport->glossy_blur = 1;
        }
    }
    studio->camera.sampling = (struct rt_sampling){.count = counts[seed % 5], .noise_target = seed % 3 ? 0 : 0.1F};
    studio->camera.sampling.pattern = below(3);
    studio->camera.sampling.shutter = below(3);
    studio->camera.view.lens_side = below(2) ? 0.2F : 0;
    studio->camera.view.focus_distance = 6;
    for (enum rt_channel channel = RT_CHANNEL_DEPTH; seed % 4 == 3 && channel <= RT_CHANNEL_ID; channel++) {
        studio_add_pass(studio, channel);
    }
}

static void floats_do_not_depend_on_tiles_threads_or_instruction_set(void **state)
{
    static const struct render_setup setups[] = {
        {RENDER_ISA_PORTABLE, 1, 7}, {RENDER_ISA_AVX2, 3, 5}, {RENDER_ISA_AVX512, 2, 11}, {RENDER_ISA_AUTO, 1, 1}};
    for (unsigned short seed = 0; seed < 30; seed++) {
        studio_close(state);
        studio_open(state);
        build_any_scene(*state, seed);
        picture expected = studio_render(*state);
        size_t count = rt_tile_value_count(expected.rect, expected.channels), varied = 0;
        for (size_t index = 1; index < count; index++) {
            assert_true(isfinite(expected.values[index]));
            varied += expected.values[index] != expected.values[index - 1];
        }
        assert_true(varied > count / 8);
        for (int index = 0; index < 4; index++) {
            if (render_isa_available(setups[index].isa)) {
                picture actual = studio_render_with(*state, setups[index]);
                if (memcmp((void *)actual.values, (void *)expected.values, count * sizeof(float)) != 0) {
                    fail_msg("seed %d differs in setup %d", seed, index);
                }
                free(actual.values);
            }
        }
        free(expected.values);
    }
}

struct stopper {
    struct render_control control;
    int tile_count;
};

static void cancel_on_first_tile(void *context, size_t rect_index, const struct rt_tile *tile, struct render_cost cost)
{
    (void)rect_index;
    (void)tile;
    struct stopper *stopper = context;
    stopper->tile_count += cost.ray_count > 0;
    stopper->control.cancelled = true;
}

static void cancelling_delivers_no_further_tile(void **state)
{
    struct studio *studio = *state;
    build_any_scene(studio, 2);
    struct rt_error err;
    struct renderer *renderer = renderer_new(NULL, RENDER_ISA_AUTO, &err);
    struct stopper stopper = {0};
    struct render_scene *scene = render_scene_new(renderer, &studio->scene, &stopper.control);
    const struct rt_rect rects[] = {{0, 0, 8, 8}, {8, 8, 8, 8}};
    struct render_request request = {&studio->camera, rects, 2, cancel_on_first_tile, &stopper};
    assert_false(render_tiles(scene, &request, &stopper.control));
    assert_int_equal(stopper.tile_count, 1);
    assert_true(stopper.control.work_count > 0);
    assert_null(render_scene_new(renderer, &studio->scene, &stopper.control));
    render_scene_free(scene);
    renderer_free(renderer);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        studio_test(floats_do_not_depend_on_tiles_threads_or_instruction_set),
        studio_test(cancelling_delivers_no_further_tile),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
