/* Building: large and hostile input, threads, sharing and cancelling. */
#include "common/base/memory.h"
#include "tests/unit/unit.h"
#include "tests/unit/worker/render/trace/reference.h"
#include "tests/unit/worker/render/trace/shapes.h"
#include "worker/render/bvh/layout.h"

#include <pthread.h>
#include <sched.h>
#include <stdlib.h>

enum { PILE_COUNT = 100000, UNBAKED_RINGS = 160, RAY_COUNT = 32 * PROBE_GROUP_RAYS };

struct fixture {
    struct rt_pool *pool;
    struct world_builder *builder;
    struct rt_scene scene;
    struct world *world;
};

static int set_up(void **state)
{
    struct fixture *fixture = *state = rt_alloc(1, sizeof *fixture);
    struct rt_error err;
    fixture->pool = rt_pool_new(3, &err);
    fixture->builder = world_builder_new(fixture->pool, RENDER_ISA_PORTABLE);
    return 0;
}

static int tear_down(void **state)
{
    struct fixture *fixture = *state;
    world_free(fixture->world);
    rt_scene_release(&fixture->scene);
    world_builder_free(fixture->builder);
    rt_pool_free(fixture->pool);
    free(fixture);
    return 0;
}

static const struct world *build(struct fixture *fixture)
{
    world_free(fixture->world);
    return fixture->world = world_new(fixture->builder, &fixture->scene, NULL);
}

static struct probe_hit hit_of(const struct fixture *fixture, struct rt_vec3 origin, struct rt_vec3 target)
{
    struct probe_ray ray = ray_towards(origin, target);
    struct probe_hit *hits = probe_every_way(&fixture->scene, fixture->world, &ray, 1), hit = *hits;
    free(hits);
    return hit;
}

static size_t items_in_leaves(const struct tree *tree)
{
    size_t count = 0;
    for (const struct node *node = tree->nodes; node < tree->nodes + tree->node_count; node++) {
        for (int child = 0; child < NODE_WIDTH; child++) {
            count += link_kind(node->children[child]) == LINK_NODE ? 0 : link_count(node->children[child]);
        }
    }
    return count;
}

/* Groups through a lens that is focused inside the scene, ever wider open. */
static struct probe_ray *lens_rays(uint64_t *seed)
{
    struct probe_ray *rays = rt_alloc(RAY_COUNT, sizeof *rays);
    for (size_t first = 0; first < RAY_COUNT; first += PROBE_GROUP_RAYS) {
        struct rt_vec3 eye = rt_scale(random_direction(seed), 4), focus = random_point(seed, 1);
        float share = (float)first / RAY_COUNT;
        for (struct probe_ray *ray = rays + first; ray < rays + first + PROBE_GROUP_RAYS; ray++) {
            struct rt_vec3 origin = rt_add(eye, random_point(seed, 3 * share * share * share));
            *ray = ray_towards(origin, rt_add(focus, random_point(seed, 0.01F)));
        }
    }
    return rays;
}

static void a_large_scene_is_the_same_on_any_threads(void **state)
{
    struct fixture *fixture = *state;
    uint64_t seed = 1;
    add_mesh(&fixture->scene, ball_mesh(UNBAKED_RINGS, 0.2F));
    rt_scene_add_mesh(&fixture->scene, ball_mesh(2, 0));
    for (int index = 0; index < 6000; index++) {
        struct rt_object *object = index % 2 ? add_instance(&fixture->scene, 1)
                                             : add_shape(&fixture->scene, RT_SHAPE_SPHERE, rt_vec3(0, 0, 0), 1);
        struct rt_transform shift = rt_translation(random_point(&seed, 2)),
                            shrink = rt_scaling(rt_vec3(0.02F, 0.02F, 0.02F));
        object->world_from_object = rt_compose(&shift, &shrink);
        object->motion.y = index % 3 ? 0 : 0.05F;
    }
    struct probe_ray *rays = lens_rays(&seed);
    struct probe_hit *hits = probe_every_way(&fixture->scene, build(fixture), rays, RAY_COUNT);
    struct probe_hit *on_one_thread = probe_scene(&fixture->scene, rays, RAY_COUNT);
    assert_same_hits(hits, on_one_thread, RAY_COUNT, "on three threads");
    assert_int_equal(items_in_leaves(&fixture->world->tree), fixture->world->tree.item_count);
    for (size_t index = 0; index < RAY_COUNT; index += RAY_COUNT / 16) {
        struct probe_hit expected = reference_trace(&fixture->scene, &rays[index]);
        assert_int_equal(hits[index].object, expected.object);
        assert_int_equal(hits[index].part, expected.part);
    }
    free(on_one_thread);
    free(hits);
    free(rays);
}

static void a_pile_of_triangles_becomes_its_first(void **state)
{
    struct fixture *fixture = *state;
    struct rt_mesh *mesh = mesh_with_room(3, PILE_COUNT + 1);
    memcpy(mesh->positions, (struct rt_vec3[]){{0, 0, 0}, {1, 0, 0}, {0, 1, 0}}, 3 * sizeof *mesh->positions);
    for (uint32_t index = 1; index <= PILE_COUNT; index++) {
        memcpy(mesh->triangles[index], (uint32_t[]){0, 1, 2}, sizeof *mesh->triangles);
    }
    add_mesh(&fixture->scene, mesh);
    assert_int_equal(items_in_leaves(build(fixture)->instances->tree), 1);
    assert_int_equal(hit_of(fixture, rt_vec3(0, 0, 5), rt_vec3(0.2F, 0.2F, 0)).part, 1);
}

static void a_pile_of_objects_becomes_its_first(void **state)
{
    struct fixture *fixture = *state;
    rt_scene_add_mesh(&fixture->scene, floor_mesh(1, 0));
    rt_scene_add_mesh(&fixture->scene, ball_mesh(4, 0));
    while (fixture->scene.object_count < PILE_COUNT) {
        add_instance(&fixture->scene, 0);
        add_shape(&fixture->scene, RT_SHAPE_SPHERE, rt_vec3(0, 0, 0), 0.5F);
        add_shape(&fixture->scene, RT_SHAPE_CYLINDER, rt_vec3(3, 0, 0), 0.5F);
        add_instance(&fixture->scene, 1)->world_from_object = rt_translation(rt_vec3(6, 0, 0));
    }
    assert_int_equal(items_in_leaves(&build(fixture)->tree), 4);
    static const float places[] = {0.9F, 0.1F, 3, 6};
    for (int object = 0; object < 4; object++) {
        assert_int_equal(hit_of(fixture, rt_vec3(places[object], 5, 0.1F), rt_vec3(places[object], 0, 0.1F)).object,
                         object);
    }
}

/* Each split can take only the few largest spheres off the rest. */
static void sizes_that_double_keep_the_tree_shallow(void **state)
{
    struct fixture *fixture = *state;
    for (int exponent = -120; exponent <= 125; exponent++) {
        for (int way = 0; way < 6; way++) {
            float place = ldexpf(way < 3 ? 1 : -1, exponent);
            struct rt_vec3 center = rt_scale(rt_vec3(way % 3 == 0, way % 3 == 1, way % 3 == 2), place);
            add_shape(&fixture->scene, RT_SHAPE_SPHERE, center, fabsf(place) / 8);
        }
    }
    assert_in_range(build(fixture)->depth, 2, TREE_DEPTH_MAX);
    for (int exponent = -40; exponent <= 40; exponent += 10) {
        float place = ldexpf(1, exponent);
        struct probe_hit hit = hit_of(fixture, rt_vec3(place, place / 2, 0), rt_vec3(place, 0, 0));
        assert_int_equal(hit.object, 6 * (exponent + 120));
        assert_near(hit.t / place, 0.375, 1e-6);
    }
}

static void a_floor_under_many_small_things_stays_at_the_root(void **state)
{
    struct fixture *fixture = *state;
    uint64_t seed = 1;
    add_mesh(&fixture->scene, soup_mesh(&seed, 10000, 0.01F));
    add_mesh(&fixture->scene, floor_mesh(50, -0.9F));
    add_mesh(&fixture->scene, soup_mesh(&seed, 10000, 0.01F));
    const struct tree *tree = &build(fixture)->tree;
    assert_int_equal(items_in_leaves(tree), 20001);
    for (const struct node *node = tree->nodes + 1; node < tree->nodes + tree->node_count; node++) {
        for (int child = 0; child < NODE_WIDTH; child++) {
            assert_true(node->bounds[0][1][child] < 2);
        }
    }
    assert_int_equal(hit_of(fixture, rt_vec3(30, 1, 0), rt_vec3(30, 0, 0)).object, 1);
}

static void spheres_with_one_centre_are_all_kept(void **state)
{
    struct fixture *fixture = *state;
    for (int index = 1; index <= 3000; index++) {
        add_shape(&fixture->scene, RT_SHAPE_SPHERE, rt_vec3(0, 0, 0), (float)index);
    }
    assert_int_equal(items_in_leaves(&build(fixture)->tree), 3000);
    assert_int_equal(hit_of(fixture, rt_vec3(1234.5F, 0, 0), rt_vec3(0, 0, 0)).object, 1233);
}

static void live_worlds_share_a_meshs_tree(void **state)
{
    struct fixture *fixture = *state;
    struct rt_scene earlier = {0};
    struct rt_mesh *mesh = ball_mesh(UNBAKED_RINGS, 0);
    add_mesh(&earlier, mesh);
    struct world *earlier_world = world_new(fixture->builder, &earlier, NULL);
    add_mesh(&fixture->scene, rt_mesh_hold(mesh))->world_from_object = rt_translation(rt_vec3(0, 2, 0));
    assert_ptr_equal(build(fixture)->instances->tree, earlier_world->instances->tree);

    world_free(earlier_world);
    rt_scene_release(&earlier);
    assert_near(hit_of(fixture, rt_vec3(5, 2, 0), rt_vec3(0, 2, 0)).t, 4, 1e-3);
    world_free(fixture->world);
    fixture->world = NULL;
    assert_int_equal(mesh->reference_count, 1);
}

struct canceller {
    struct render_control control;
    uint64_t work_count;
};

static void *cancel_later(void *context)
{
    struct canceller *canceller = context;
    while (canceller->control.work_count < canceller->work_count) {
        sched_yield();
    }
    canceller->control.cancelled = true;
    return NULL;
}

static void a_cancelled_build_leaves_nothing_behind(void **state)
{
    struct fixture *fixture = *state;
    add_mesh(&fixture->scene, ball_mesh(UNBAKED_RINGS, 0));
    add_mesh(&fixture->scene, ball_mesh(30, 0))->world_from_object = rt_translation(rt_vec3(0, 3, 0));
    struct render_control whole = {0}, at_once = {.cancelled = true};
    world_free(world_new(fixture->builder, &fixture->scene, &whole));
    assert_true(whole.work_count > 100);
    assert_null(world_new(fixture->builder, &fixture->scene, &at_once));
    assert_true(at_once.work_count < 10);
    for (uint64_t fifth = 1; fifth < 5; fifth++) {
        struct canceller canceller = {.work_count = whole.work_count * fifth / 5};
        pthread_t thread;
        assert_int_equal(pthread_create(&thread, NULL, cancel_later, &canceller), 0);
        world_free(world_new(fixture->builder, &fixture->scene, &canceller.control));
        pthread_join(thread, NULL);
        assert_int_equal(fixture->scene.meshes[0]->reference_count, 1);
    }
    build(fixture);
    assert_near(hit_of(fixture, rt_vec3(5, 0, 0), rt_vec3(0, 0, 0)).t, 4, 1e-3);
}

#define WORLD_TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void)
{
    const struct CMUnitTest tests[] = {
        WORLD_TEST(a_large_scene_is_the_same_on_any_threads),
        WORLD_TEST(a_pile_of_triangles_becomes_its_first),
        WORLD_TEST(a_pile_of_objects_becomes_its_first),
        WORLD_TEST(sizes_that_double_keep_the_tree_shallow),
        WORLD_TEST(spheres_with_one_centre_are_all_kept),
        WORLD_TEST(live_worlds_share_a_meshs_tree),
        WORLD_TEST(a_cancelled_build_leaves_nothing_behind),
        WORLD_TEST(a_floor_under_many_small_things_stays_at_the_root),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
