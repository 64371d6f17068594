#include "common/base/memory.h"
#include "tests/unit/unit.h"
#include "tests/unit/worker/render/trace/shapes.h"
#include "worker/render/trace/trace.h"

#include <stdlib.h>

static int new_scene(void **state)
{
    struct rt_scene *scene = *state = rt_alloc(1, sizeof *scene);
    scene->settings.ray_epsilon = 1e-3F;
    return 0;
}

static int free_scene(void **state)
{
    rt_scene_release(*state);
    free(*state);
    return 0;
}

static struct probe_hit hit_of(const struct rt_scene *scene, struct probe_ray ray)
{
    struct probe_hit *hits = probe_scene(scene, &ray, 1), hit = *hits;
    free(hits);
    return hit;
}

static struct probe_ray ray_down(float x, float y, float z)
{
    return (struct probe_ray){.origin = {x, y, z}, .direction = {0, -1, 0}, .t_max = INFINITY};
}

static void an_empty_scene_is_missed(void **state)
{
    assert_int_equal(hit_of(*state, ray_down(0, 1, 0)).object, -1);
    add_mesh(*state, mesh_with_room(0, 0))->motion.x = 1;
    add_shape(*state, RT_SHAPE_SPHERE, rt_vec3(0, 0, 0), 0);
    assert_int_equal(hit_of(*state, ray_down(0, 1, 0)).object, -1);
}

static void weights_follow_each_triangles_own_corners(void **state)
{
    struct rt_mesh *mesh = floor_mesh(1, 0);
    add_mesh(*state, mesh);
    for (int turn = 0; turn < 9; turn++) {
        uint32_t *turned = mesh->triangles[turn % 3 == 0];
        memcpy(turned, (uint32_t[]){turned[1], turned[2], turned[0]}, sizeof *mesh->triangles);
        for (int side = -1; side <= 1; side += 2) {
            struct probe_hit hit = hit_of(*state, ray_down(0.5F * side, 3, 0.25F));
            assert_int_equal(hit.part, side > 0);
            const uint32_t *corners = mesh->triangles[hit.part];
            struct rt_vec3 a = mesh->positions[corners[0]], b = mesh->positions[corners[1]],
                           c = mesh->positions[corners[2]];
            assert_near(a.x + hit.u * (b.x - a.x) + hit.v * (c.x - a.x), 0.5 * side, 1e-6);
            assert_near(a.z + hit.u * (b.z - a.z) + hit.v * (c.z - a.z), 0.25, 1e-6);
            assert_near(hit.t, 3, 1e-6);
        }
    }
}

static void hits_lie_strictly_between_zero_and_t_max(void **state)
{
    add_mesh(*state, floor_mesh(1, 0));
    add_shape(*state, RT_SHAPE_PLANE, rt_vec3(0, 0, 0), 0);
    struct probe_ray ray = ray_down(0.5F, 2, 0);
    ray.t_max = 2;
    assert_false(hit_of(*state, ray).blocked);
    assert_int_equal(hit_of(*state, ray).object, -1);
    ray.t_max = nextafterf(2, 3);
    assert_true(hit_of(*state, ray).blocked);
    assert_int_equal(hit_of(*state, ray_down(0.5F, 0, 0)).object, -1);
}

/* Planes are tested before the tree, and a moving mesh in its own space. */
static void a_tie_goes_to_the_lower_object_then_the_lower_triangle(void **state)
{
    add_mesh(*state, floor_mesh(1, 0))->motion.x = 1;
    add_mesh(*state, floor_mesh(2, 0));
    add_shape(*state, RT_SHAPE_PLANE, rt_vec3(0, 0, 0), 0);
    struct probe_hit on_diagonal = hit_of(*state, ray_down(0.5F, 2, 0.5F));
    assert_int_equal(on_diagonal.object, 0);
    assert_int_equal(on_diagonal.part, 0);
    assert_int_equal(hit_of(*state, ray_down(1.5F, 2, 0)).object, 1);
    assert_int_equal(hit_of(*state, ray_down(2.5F, 2, 0)).object, 2);
}

static void culling_keeps_the_outside_of_a_mirrored_mesh(void **state)
{
    struct rt_object *ball = add_mesh(*state, ball_mesh(8, 0));
    ball->flags = RT_OBJECT_CULL_BACK;
    struct probe_ray outside = ray_down(0.01F, 3, 0.02F), inside = ray_down(0.01F, 0, 0.02F);
    outside.passes = RT_OBJECT_CULL_BACK;
    for (int way = 0; way < 4; way++) {
        ball->world_from_object = rt_scaling(rt_vec3(way % 2 ? -1 : 1, 1, 1));
        ball->motion.x = way < 2 ? 0 : 1;
        assert_near(hit_of(*state, outside).t, 2, 0.01);
        inside.passes = 0;
        assert_near(hit_of(*state, inside).t, 1, 0.01);
        inside.passes = RT_OBJECT_CULL_BACK;
        assert_int_equal(hit_of(*state, inside).object, -1);
        assert_true(hit_of(*state, inside).blocked);
    }
}

static void triangles_without_area_are_never_hit(void **state)
{
    struct rt_mesh *mesh = mesh_with_room(3, 3);
    memcpy(mesh->positions, (struct rt_vec3[]){{-1, 0, -3}, {0, 0, 0}, {2, 0, 6}}, 3 * sizeof *mesh->positions);
    memcpy(mesh->triangles, (uint32_t[]){0, 1, 2, 0, 2, 2, 1, 1, 1}, 3 * sizeof *mesh->triangles);
    add_mesh(*state, mesh);
    uint64_t seed = 1;
    for (int attempt = 0; attempt < 50; attempt++) {
        assert_false(hit_of(*state, ray_towards(random_point(&seed, 5), rt_vec3(0, 0, 0))).blocked);
    }
}

static void rays_leave_a_vast_floor_and_a_huge_sphere_cleanly(void **state)
{
    struct rt_scene *scene = *state;
    add_shape(scene, RT_SHAPE_SPHERE, rt_vec3(0, -1e6F, 0), 1e6F);
    uint64_t seed = 2;
    for (int attempt = 0; attempt < 200; attempt++) {
        if (attempt == 100) {
            scene->object_count = 0;
            add_mesh(scene, floor_mesh(1e6F, 0));
        }
        struct probe_ray ray = {random_point(&seed, 1), random_direction(&seed), INFINITY, 0, false, 0, 0};
        ray.origin.y = 1e-3F;
        struct probe_hit hit = hit_of(scene, ray);
        if (ray.direction.y > 0) {
            assert_false(hit.blocked);
        } else if (ray.direction.y < -0.1F) {
            assert_near(hit.t * -ray.direction.y, 1e-3, 2e-6);
        }
    }
}

static void a_tiny_distant_sphere_keeps_its_outline(void **state)
{
    add_shape(*state, RT_SHAPE_SPHERE, rt_vec3(0, -1e4F, 0), 0.01F);
    assert_near(hit_of(*state, ray_down(0.007F, 0, 0.007F)).t, 1e4 - 0.0014, 1e-3);
    assert_int_equal(hit_of(*state, ray_down(0.0072F, 0, 0.0072F)).object, -1);
}

static void an_ellipsoid_is_hit_from_outside_and_inside(void **state)
{
    add_shape(*state, RT_SHAPE_SPHERE, rt_vec3(0, 1, 0), 1)->world_from_object = rt_scaling(rt_vec3(5, 2, 1));
    assert_near(hit_of(*state, ray_down(3, 10, 0)).t, 10 - 2 - 2 * 0.8, 1e-5);
    assert_near(hit_of(*state, ray_down(3, 2, 0)).t, 2 * 0.8, 1e-5);
}

static void a_cylinder_names_the_part_that_is_hit(void **state)
{
    add_shape(*state, RT_SHAPE_CYLINDER, rt_vec3(0, 0, 0), 1)->height = 4;
    struct probe_hit top = hit_of(*state, ray_down(0.5F, 5, 0)), bottom = hit_of(*state, ray_down(0.5F, 1, 0));
    struct probe_hit side = hit_of(*state, ray_towards(rt_vec3(5, 1, 0.6F), rt_vec3(0, 1, 0.6F)));
    assert_true(top.object == 0 && top.part == CYLINDER_TOP && top.t == 3);
    assert_true(bottom.object == 0 && bottom.part == CYLINDER_BOTTOM && bottom.t == 3);
    assert_int_equal(side.part, CYLINDER_SIDE);
    assert_near(side.t, 4.2, 1e-5);
    assert_int_equal(hit_of(*state, ray_down(0.8F, 5, 0.8F)).object, -1);
    assert_int_equal(hit_of(*state, ray_towards(rt_vec3(5, 2.1F, 0), rt_vec3(0, 2.1F, 0))).object, -1);
}

static void every_shape_moves_with_time(void **state)
{
    struct rt_scene *scene = *state;
    rt_scene_add_mesh(scene, floor_mesh(1, 1));
    struct probe_ray ray = ray_down(3, 10, 0);
    ray.time = 0.75F;
    for (enum rt_shape shape = RT_SHAPE_MESH; shape <= RT_SHAPE_CYLINDER; shape++) {
        scene->object_count = 0;
        add_shape(scene, shape, rt_vec3(0, shape == RT_SHAPE_PLANE, 0), 1)->motion = rt_vec3(4, 2, 0);
        assert_near(hit_of(scene, ray).t, 10 - 1 - 1.5, 1e-5);
    }
}

static void broken_rays_miss_and_leave_their_neighbours_alone(void **state)
{
    add_mesh(*state, ball_mesh(8, 0));
    add_instance(*state, 0)->motion.y = -1;
    struct probe_ray rays[PROBE_GROUP_RAYS];
    for (int index = 0; index < PROBE_GROUP_RAYS; index++) {
        rays[index] = ray_down(0.001F * index, 3, 0.01F);
    }
    static const float breaks[] = {NAN, INFINITY, -INFINITY};
    for (size_t kind = 0; kind < RT_COUNT_OF(breaks); kind++) {
        rays[8].origin.x = rays[9].origin.z = rays[10].direction.z = breaks[kind];
        rays[11].direction = rt_vec3(0, 0, 0);
        rays[12].t_max = NAN;
        struct probe_hit *hits = probe_scene(*state, rays, PROBE_GROUP_RAYS);
        for (int index = 0; index < PROBE_GROUP_RAYS; index++) {
            assert_int_equal(hits[index].object, index >= 8 && index <= 12 ? -1 : 0);
        }
        free(hits);
    }
}

#define SCENE_TEST(name) cmocka_unit_test_setup_teardown(name, new_scene, free_scene)

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCENE_TEST(an_empty_scene_is_missed),
        SCENE_TEST(weights_follow_each_triangles_own_corners),
        SCENE_TEST(hits_lie_strictly_between_zero_and_t_max),
        SCENE_TEST(a_tie_goes_to_the_lower_object_then_the_lower_triangle),
        SCENE_TEST(culling_keeps_the_outside_of_a_mirrored_mesh),
        SCENE_TEST(triangles_without_area_are_never_hit),
        SCENE_TEST(rays_leave_a_vast_floor_and_a_huge_sphere_cleanly),
        SCENE_TEST(a_tiny_distant_sphere_keeps_its_outline),
        SCENE_TEST(an_ellipsoid_is_hit_from_outside_and_inside),
        SCENE_TEST(a_cylinder_names_the_part_that_is_hit),
        SCENE_TEST(every_shape_moves_with_time),
        SCENE_TEST(broken_rays_miss_and_leave_their_neighbours_alone),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
