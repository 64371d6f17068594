/* The light tree and the parts of glowing meshes: stated chances, and means against plain sampling. */
#include "tests/unit/worker/render/kernel/chi_square.h"
#include "tests/unit/worker/render/kernel/studio.h"
#include "worker/render/kernel/light/choose.h"
#include "worker/render/prepare/stage.h"

#include <stdlib.h>

enum { WITH_MIS = RT_PATH_IMPORTANCE | RT_PATH_NEXT_EVENT | RT_PATH_MIS, LAMP_COUNT = 150 };

static unsigned short generator[3];

static struct rt_vec3 any_point(float reach)
{
    float x = (float)erand48(generator), y = (float)erand48(generator), z = (float)erand48(generator);
    return rt_scale(rt_vec3(2 * x - 1, 2 * y - 1, 2 * z - 1), reach);
}

/* Five suns, so that one is in the tree. */
static void add_lamps_of_every_kind(struct studio *studio)
{
    static const enum rt_light_kind kinds[] = {RT_LIGHT_POINT, RT_LIGHT_SPOT, RT_LIGHT_RECTANGLE, RT_LIGHT_DISC,
                                               RT_LIGHT_AREA};
    generator[0] = generator[1] = generator[2] = 7;
    for (int index = 0; index < LAMP_COUNT; index++) {
        struct rt_light *light = add_light(studio, index < 5 ? RT_LIGHT_DIRECTIONAL : kinds[index % 5], any_point(5),
                                           1 + (float)(index % 7));
        light->direction = rt_unit(any_point(1));
        light->side = light->height = light->radius = 0.4F;
        light->cos_inner = 0.8F;
        light->cos_outer = 0.6F;
    }
}

static void assert_choices_match_chances(const struct lighting *lighting, struct lit_point point)
{
    double observed[LAMP_COUNT] = {0}, expected[LAMP_COUNT], sum = 0;
    for (uint32_t index = 0; index < LAMP_COUNT; index++) {
        vint branch = visplat((int32_t)lighting->sources[index].branch_index);
        float chance = light_tree_chance(&lighting->tree, point, &branch, vmask_if(true))[0];
        assert_true(chance > 0);
        expected[index] = (uint32_t)branch[0] < lighting->tree.lone_count ? 0 : (double)chance * DRAWS;
        sum += expected[index];
    }
    assert_near(sum / DRAWS, 1, 1e-5);
    for (uint32_t first = 0; first < DRAWS; first += LANES) {
        struct choice choice;
        vuint bits = draw_at(first).u;
        light_tree_choose(&lighting->tree, point, &bits, vmask_if(true), &choice);
        FOR_EACH_LANE(lane, ALL_LANES) {
            observed[choice.index[lane]]++;
            assert_near((double)choice.probability[lane] * DRAWS / expected[choice.index[lane]], 1, 1e-5);
        }
    }
    assert_true(chi_square_passes(observed, expected, LAMP_COUNT));
}

static void the_tree_chooses_as_often_as_it_says(void **state)
{
    struct studio *studio = *state;
    struct stage stage;
    struct derived_cache cache = {0};
    add_lamps_of_every_kind(studio);
    assert_true(stage_init(&stage, &studio->scene, &cache, NULL, NULL));
    assert_int_equal(stage.lighting.tree.lone_count, LONE_SOURCES_MAX);
    for (int kind = 0; kind < 3; kind++) {
        struct vvec3 position = v3_splat(any_point(3)), normal = v3_splat(rt_vec3(0.6F, 0, -0.8F));
        vint stance = stance_of(normal, vmask_if(kind == 0));
        vint gleam = gleam_packed(&(struct gleam){v3_splat(rt_vec3(0, 0, -1)), vsplat(0.1F), vsplat(0.5F)});
        assert_choices_match_chances(&stage.lighting,
                                     (struct lit_point){&position, &stance, kind == 2 ? &gleam : NULL});
    }
    stage_release(&stage);
}

static double relative_variance(const struct studio *studio)
{
    picture frame = studio_render(studio);
    double sum = 0, squares = 0, count = frame.rect.width * frame.rect.height;
    for (size_t index = 0; index < (size_t)count; index++) {
        sum += frame.values[index];
        squares += (double)frame.values[index] * frame.values[index];
    }
    free(frame.values);
    return squares * count / (sum * sum) - 1;
}

/* Chosen by power alone, a sample's relative variance would be over 200. */
static void near_lamps_above_the_horizon_get_the_samples(void **state)
{
    struct studio *studio = *state;
    add_plane(studio, matte(1), GREY(0), rt_vec3(0, 0, 1));
    for (int index = 0; index < 512; index++) {
        int row = index / 32;
        add_light(studio, RT_LIGHT_POINT, rt_vec3((float)(index / 2 % 16) * 3, (float)row * 3, index % 2 ? 1 : -1), 1);
    }
    studio_aim(studio, rt_vec3(21, 21, 0.1F), rt_vec3(21, 21, 0), 1e-6F);
    studio_resize(studio, 64, 64);
    studio_trace_paths(studio, WITH_MIS, 0, 1);
    assert_true(relative_variance(studio) < 4);
}

/* One mesh of many small closed boxes, in no order. */
static struct rt_object *add_string_of_lights(struct studio *studio, uint32_t count)
{
    struct rt_object *object = add_box(studio, glowing(3), GREY(-0.15F), GREY(0.15F));
    struct rt_mesh *box = studio->scene.meshes[object->mesh_index];
    struct rt_mesh *mesh = rt_mesh_new();
    mesh->vertex_count = count * box->vertex_count;
    mesh->triangle_count = count * box->triangle_count;
    mesh->positions = rt_alloc(mesh->vertex_count, sizeof *mesh->positions);
    mesh->triangles = rt_alloc(mesh->triangle_count, sizeof *mesh->triangles);
    generator[0] = generator[1] = generator[2] = 3;
    for (uint32_t copy = 0; copy < count; copy++) {
        struct rt_vec3 at = rt_add(any_point(1.5F), rt_vec3(0, 0, 2));
        for (uint32_t vertex = 0; vertex < box->vertex_count; vertex++) {
            mesh->positions[copy * box->vertex_count + vertex] = rt_add(box->positions[vertex], at);
        }
        for (uint32_t corner = 0; corner < 3 * box->triangle_count; corner++) {
            mesh->triangles[copy * box->triangle_count + corner / 3][corner % 3] =
                box->triangles[corner / 3][corner % 3] + copy * box->vertex_count;
        }
    }
    rt_mesh_drop(box);
    studio->scene.meshes[object->mesh_index] = mesh;
    return object;
}

static void assert_samples_agree_with_bounces(struct studio *studio)
{
    studio_resize(studio, 16, 16);
    studio_trace_paths(studio, RT_PATH_IMPORTANCE, 1, 1024);
    double expected = studio_mean(studio);
    for (uint32_t options = RT_PATH_IMPORTANCE | RT_PATH_NEXT_EVENT; options <= WITH_MIS; options += RT_PATH_MIS) {
        studio_trace_paths(studio, options, 1, 128);
        assert_near(studio_mean(studio) / expected, 1, 0.02);
    }
}

static void a_scattered_mesh_is_cut_into_parts_and_keeps_its_light(void **state)
{
    struct studio *studio = *state;
    add_plane(studio, layered(0.8F, 0.5F, 0.4F), GREY(0), rt_vec3(0, 0, 1));
    struct rt_object *lights = add_string_of_lights(studio, 8);
    lights->world_from_object = rt_scaling(rt_vec3(-1.2F, 0.7F, 1));
    lights->flags |= RT_OBJECT_TWO_SIDED;
    studio_aim(studio, rt_vec3(0, 0.1F, 0.2F), GREY(0), 0.5F);

    struct stage stage;
    struct derived_cache cache = {0};
    assert_true(stage_init(&stage, &studio->scene, &cache, NULL, NULL));
    const struct source *whole = stage.lighting.sources;
    assert_true(whole->glow->part_count > 1 && stage.lighting.sources[whole->first_part].traits & SOURCE_SIDED);
    stage_release(&stage);
    assert_samples_agree_with_bounces(studio);

    /* Whitted samples the mesh whole. */
    studio->scene.materials[0] = layered(0.8F, 0, 1);
    double by_parts = studio_mean(studio);
    studio->camera.transport.integrator = RT_INTEGRATOR_WHITTED;
    assert_near(studio_mean(studio) / by_parts, 1, 0.03);
}

/* Spread evenly over the six faces, a sample's relative variance would be 5. */
static void a_closed_mesh_is_sampled_on_the_side_that_is_seen(void **state)
{
    struct studio *studio = *state;
    add_plane(studio, layered(0.8F, 0, 1), GREY(0), rt_vec3(0, 0, 1));
    add_box(studio, glowing(3), rt_vec3(-0.3F, -0.3F, 2), rt_vec3(0.4F, 0.4F, 2.7F))->flags |= RT_OBJECT_TWO_SIDED;
    studio_aim(studio, rt_vec3(0, 0, 0.1F), GREY(0), 1e-6F);
    assert_samples_agree_with_bounces(studio);
    studio_resize(studio, 64, 64);
    studio_trace_paths(studio, WITH_MIS, 0, 1);
    assert_true(relative_variance(studio) < 1.5);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        studio_test(the_tree_chooses_as_often_as_it_says),
        studio_test(near_lamps_above_the_horizon_get_the_samples),
        studio_test(a_scattered_mesh_is_cut_into_parts_and_keeps_its_light),
        studio_test(a_closed_mesh_is_sampled_on_the_side_that_is_seen),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
