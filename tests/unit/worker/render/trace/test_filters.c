/* What rays pass through: backs, hidden objects, alpha and panes. Every answer is the same in each way of tracing. */
#include "common/base/memory.h"
#include "tests/unit/unit.h"
#include "tests/unit/worker/render/trace/shapes.h"

#include <stdlib.h>

enum { RAY_COUNT = 4096 };

struct range {
    struct rt_scene scene;
    struct probe_ray rays[RAY_COUNT];
    struct probe_hit *hits;
};

static int open_range(void **state)
{
    struct range *range = *state = rt_alloc(1, sizeof *range);
    struct rt_material layered = rt_material_layered();
    rt_scene_add_material(&range->scene, &layered);
    return 0;
}

static int close_range(void **state)
{
    struct range *range = *state;
    rt_scene_release(&range->scene);
    free(range->hits);
    free(range);
    return 0;
}

#define range_test(test) cmocka_unit_test_setup_teardown(test, open_range, close_range)

static float material_alpha(const void *context, const struct surface_spot *spot)
{
    const struct rt_scene *scene = context;
    return scene->materials[scene->objects[spot->object_index].material_index].alpha;
}

/* From that height, at places near the origin. */
static void shoot(struct range *range, float y, int32_t passes)
{
    uint64_t state = 1;
    for (uint32_t index = 0; index < RAY_COUNT; index++) {
        range->rays[index] =
            ray_towards(rt_add(rt_vec3(0, y, 0), random_point(&state, 0.2F)), random_point(&state, 0.2F));
        range->rays[index].passes = passes;
        range->rays[index].seed = index;
    }
    struct world_builder *builder = world_builder_new(NULL, RENDER_ISA_PORTABLE);
    struct world *world = world_new(builder, &range->scene, NULL);
    world_set_coverage(world, material_alpha, &range->scene);
    free(range->hits);
    range->hits = probe_every_way(&range->scene, world, range->rays, RAY_COUNT);
    world_free(world);
    world_builder_free(builder);
}

struct shares {
    double hit, blocked, veiled;
};

static struct shares shares_of(const struct range *range, int32_t object)
{
    struct shares shares = {0};
    for (const struct probe_hit *hit = range->hits; hit < range->hits + RAY_COUNT; hit++) {
        shares.hit += (double)(hit->object == object) / RAY_COUNT;
        shares.blocked += (double)hit->blocked / RAY_COUNT;
        shares.veiled += (double)hit->veiled / RAY_COUNT;
    }
    return shares;
}

/* Motion makes it an instance, where a still mesh is baked. */
static void set_instanced(struct range *range, bool is_instanced)
{
    for (uint32_t index = 0; index < range->scene.object_count; index++) {
        range->scene.objects[index].motion.x = is_instanced;
    }
}

static void single_sided_backs_are_unseen_but_cast_shadows(void **state)
{
    struct range *range = *state;
    struct rt_object *floor = add_mesh(&range->scene, floor_mesh(1, 0));
    floor->flags = RT_OBJECT_SINGLE_SIDED;
    for (int way = 0; way < 4; way++) {
        floor->world_from_object = rt_scaling(rt_vec3(way & 1 ? -1 : 1, 1, 1));
        set_instanced(range, way & 2);
        shoot(range, 3, RT_OBJECT_SINGLE_SIDED);
        assert_near(shares_of(range, 0).hit, 1, 0);
        shoot(range, -3, RT_OBJECT_SINGLE_SIDED);
        assert_near(shares_of(range, 0).hit, 0, 0);
        assert_near(shares_of(range, 0).blocked, 1, 0);
    }
    shoot(range, -3, RT_OBJECT_CULL_BACK);
    assert_near(shares_of(range, 0).hit, 1, 0);
    range->scene.materials[0].flags = RT_LAYERS_SOLID;
    range->scene.materials[0].layers.transmission = 1;
    shoot(range, -3, RT_OBJECT_SINGLE_SIDED);
    assert_near(shares_of(range, 0).hit, 1, 0);
}

/* Tilted and cut along different diagonals, so their distances differ by rounding. */
static void of_faces_in_one_place_the_front_wins(void **state)
{
    struct range *range = *state;
    struct rt_transform tilt = rt_rotation(20, rt_unit(rt_vec3(1, 0.3F, 2))), flip = rt_rotation(180, rt_vec3(1, 0, 0));
    add_mesh(&range->scene, floor_mesh(1, 0))->world_from_object = tilt;
    add_mesh(&range->scene, floor_mesh(1.3F, 0))->world_from_object = rt_compose(&tilt, &flip);
    for (int way = 0; way < 2; way++) {
        set_instanced(range, way);
        shoot(range, 3, 0);
        assert_near(shares_of(range, 0).hit, 1, 0);
        shoot(range, -3, 0);
        assert_near(shares_of(range, 1).hit, 1, 0);
    }
}

static void hidden_objects_let_their_kinds_of_ray_through(void **state)
{
    struct range *range = *state;
    add_mesh(&range->scene, floor_mesh(1, 1))->flags = RT_OBJECT_NO_CAMERA;
    add_shape(&range->scene, RT_SHAPE_SPHERE, rt_vec3(0, 0, 0), 0.8F)->flags =
        RT_OBJECT_NO_CAMERA | RT_OBJECT_NO_GLOSSY;
    add_shape(&range->scene, RT_SHAPE_PLANE, rt_vec3(0, -2, 0), 0);
    range->scene.objects[0].flags |= RT_OBJECT_NO_DIFFUSE;
    static const int32_t kinds[] = {RT_OBJECT_NO_GLOSSY, RT_OBJECT_NO_DIFFUSE, RT_OBJECT_NO_CAMERA};
    for (int32_t object = 0; object < 3; object++) {
        shoot(range, 3, kinds[object]);
        assert_near(shares_of(range, object).hit, 1, 0);
    }
}

static void make_half_clear(struct range *range)
{
    range->scene.materials[0].alpha_mode = RT_ALPHA_BLEND;
    range->scene.materials[0].alpha = 0.5F;
}

static void each_of_a_pile_of_blended_copies_counts(void **state)
{
    struct range *range = *state;
    make_half_clear(range);
    struct rt_mesh *pile = mesh_with_room(3, 2);
    memcpy(pile->positions, (struct rt_vec3[]){{-9, 0, 9}, {9, 0, 9}, {0, 0, -9}}, 3 * sizeof *pile->positions);
    memcpy(pile->triangles, (uint32_t[]){0, 1, 2, 0, 1, 2}, 2 * sizeof *pile->triangles);
    add_mesh(&range->scene, pile);
    add_instance(&range->scene, 0);
    for (int way = 0; way < 2; way++) {
        set_instanced(range, way);
        shoot(range, 3, 0);
        assert_near(shares_of(range, 0).hit, 0.75, 0.02);
        assert_near(shares_of(range, 1).hit, 0.1875, 0.02);
        assert_near(shares_of(range, 0).blocked, 0.9375, 0.02);
    }
}

static void both_sides_of_a_blended_shape_count(void **state)
{
    struct range *range = *state;
    make_half_clear(range);
    add_shape(&range->scene, RT_SHAPE_SPHERE, rt_vec3(0, 1, 0), 1);
    shoot(range, 3, 0);
    assert_near(shares_of(range, 0).hit, 0.75, 0.02);
    add_shape(&range->scene, RT_SHAPE_CYLINDER, rt_vec3(0, -1.1F, 0), 1);
    shoot(range, 3, 0);
    assert_near(shares_of(range, 0).hit, 0.75, 0.02);
    assert_near(shares_of(range, 1).hit, 0.1875, 0.02);
}

static void panes_veil_a_shadow_ray_that_nothing_blocks(void **state)
{
    struct range *range = *state;
    make_half_clear(range);
    struct rt_material pane = rt_material_layered();
    pane.layers.transmission = 1;
    uint32_t pane_index = rt_scene_add_material(&range->scene, &pane);
    add_mesh(&range->scene, floor_mesh(1, 1))->material_index = pane_index;
    add_mesh(&range->scene, floor_mesh(1, 0));
    shoot(range, 3, 0);
    struct shares shares = shares_of(range, 0);
    assert_near(shares.hit, 1, 0);
    assert_near(shares.blocked, 0.5, 0.02);
    assert_near(shares.veiled + shares.blocked, 1, 0);
}

static void a_thicket_thins_rays_by_its_alpha(void **state)
{
    struct range *range = *state;
    uint64_t seed = 5;
    add_mesh(&range->scene, soup_mesh(&seed, 300, 0.3F));
    add_instance(&range->scene, 0)->motion.x = 1;
    range->scene.objects[1].world_from_object = rt_rotation(70, rt_vec3(0, 0, 1));
    shoot(range, 3, 0);
    double opaque = shares_of(range, -1).hit;
    make_half_clear(range);
    shoot(range, 3, 0);
    struct shares misses = shares_of(range, -1);
    assert_true(misses.hit > opaque + 0.05);
    assert_near(misses.hit + misses.blocked, 1, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        range_test(single_sided_backs_are_unseen_but_cast_shadows),
        range_test(of_faces_in_one_place_the_front_wins),
        range_test(hidden_objects_let_their_kinds_of_ray_through),
        range_test(each_of_a_pile_of_blended_copies_counts),
        range_test(both_sides_of_a_blended_shape_count),
        range_test(panes_veil_a_shadow_ray_that_nothing_blocks),
        range_test(a_thicket_thins_rays_by_its_alpha),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
