/* No ray leaves a closed surface without hitting it, least of all one aimed at a seam. */
#include "common/base/memory.h"
#include "tests/unit/unit.h"
#include "tests/unit/worker/render/trace/shapes.h"

#include <stdlib.h>

enum { RAY_COUNT = 48 * PROBE_GROUP_RAYS };

static void assert_all_hit(const struct rt_scene *scene, const struct probe_ray *rays)
{
    struct probe_hit *hits = probe_scene(scene, rays, RAY_COUNT);
    for (size_t index = 0; index < RAY_COUNT; index++) {
        if (hits[index].object < 0 || !hits[index].blocked) {
            fail_msg("ray %zu leaks", index);
        }
    }
    free(hits);
}

/* A corner, the middle of an edge, or any point of one. A group's targets are neighbours in the mesh's order. */
static struct rt_vec3 seam_point(uint64_t *state, const struct rt_mesh *mesh, size_t ray_index)
{
    const uint32_t *corners =
        mesh->triangles[(ray_index / PROBE_GROUP_RAYS * 7919 + random_below(state, 4)) % mesh->triangle_count];
    uint32_t corner = random_below(state, 3), kind = random_below(state, 3);
    struct rt_vec3 from = mesh->positions[corners[corner]], to = mesh->positions[corners[(corner + 1) % 3]];
    return rt_add(from, rt_scale(rt_sub(to, from), kind < 2 ? (float)kind / 2 : random_between(state, 0, 1)));
}

/* The scene's first object is a mesh round its own origin. */
static void assert_mesh_is_tight(uint64_t *state, const struct rt_scene *scene)
{
    const struct rt_object *object = scene->objects;
    struct probe_ray *rays = rt_alloc(RAY_COUNT, sizeof *rays);
    struct rt_vec3 inside = {0};
    for (size_t index = 0; index < RAY_COUNT; index++) {
        inside = index % (4 * PROBE_GROUP_RAYS) || index == 0 ? inside : random_point(state, 0.2F);
        rays[index] =
            ray_towards(rt_transform_point(&object->world_from_object, inside),
                        rt_transform_point(&object->world_from_object, seam_point(state, scene->meshes[0], index)));
    }
    assert_all_hit(scene, rays);
    free(rays);
}

/* Takes the mesh. A still mesh is baked into the world, and a moving one is entered in its own space. */
static void assert_tight_anywhere(uint64_t *state, struct rt_mesh *mesh)
{
    struct rt_scene scene = {0};
    struct rt_object *object = add_mesh(&scene, mesh);
    static const struct rt_vec3 scales[] = {{1, 1, 1}, {1000, 1000, 1000}, {0.001F, 0.001F, 0.001F}, {-30, 0.1F, 1}};
    for (size_t index = 0; index < 2 * RT_COUNT_OF(scales); index++) {
        struct rt_transform scale = rt_scaling(scales[index / 2]),
                            turn = rt_rotation(index < 2 ? 0 : 37, rt_vec3(1, 2, 3));
        object->world_from_object = rt_compose(&turn, &scale);
        object->world_from_object.m[1][3] = index < 2 ? 0 : 100 * scales[index / 2].z;
        object->motion.x = (float)(index % 2) * scales[index / 2].z;
        assert_mesh_is_tight(state, &scene);
    }
    rt_scene_release(&scene);
}

static void a_ball_of_quads_is_tight(void **state)
{
    (void)state;
    uint64_t seed = 1;
    assert_tight_anywhere(&seed, ball_mesh(24, 0.2F));
}

static void a_ball_of_lone_triangles_is_tight(void **state)
{
    (void)state;
    uint64_t seed = 2;
    struct rt_mesh *mesh = ball_mesh(24, 0.2F);
    shuffle_triangles(&seed, mesh);
    assert_tight_anywhere(&seed, mesh);
}

/* Its faces lie in those of their boxes, and rays from its centre meet its edges with no rounding at all. */
static void a_cube_is_tight(void **state)
{
    (void)state;
    static const uint32_t triangles[12][3] = {{0, 2, 3}, {0, 3, 1}, {4, 5, 7}, {4, 7, 6}, {0, 1, 5}, {0, 5, 4},
                                              {2, 6, 7}, {2, 7, 3}, {0, 4, 6}, {0, 6, 2}, {1, 3, 7}, {1, 7, 5}};
    struct rt_mesh *mesh = mesh_with_room(8, 12);
    memcpy(mesh->triangles, triangles, sizeof triangles);
    for (int corner = 0; corner < 8; corner++) {
        mesh->positions[corner] = rt_vec3(corner & 1 ? 1 : -1, corner & 2 ? 1 : -1, corner & 4 ? 1 : -1);
    }
    uint64_t seed = 3;
    assert_tight_anywhere(&seed, mesh);
}

static void a_cylinder_is_tight_at_its_rims(void **state)
{
    (void)state;
    uint64_t seed = 4;
    struct rt_scene scene = {0};
    add_shape(&scene, RT_SHAPE_CYLINDER, rt_vec3(0, 0, 0), 1);
    struct probe_ray *rays = rt_alloc(RAY_COUNT, sizeof *rays);
    for (size_t index = 0; index < RAY_COUNT; index++) {
        float angle = random_between(&seed, 0, 7);
        rays[index] = ray_towards(random_point(&seed, 0.5F), rt_vec3(cosf(angle), index % 2 ? 1 : -1, sinf(angle)));
    }
    assert_all_hit(&scene, rays);
    free(rays);
    rt_scene_release(&scene);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_ball_of_quads_is_tight),
        cmocka_unit_test(a_ball_of_lone_triangles_is_tight),
        cmocka_unit_test(a_cube_is_tight),
        cmocka_unit_test(a_cylinder_is_tight_at_its_rims),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
