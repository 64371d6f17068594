/* The BVH against brute force. `trace_test_random_scenes N` tries N seeds. */
#include "common/base/memory.h"
#include "tests/unit/unit.h"
#include "tests/unit/worker/render/trace/reference.h"
#include "tests/unit/worker/render/trace/shapes.h"
#include "worker/render/bvh/layout.h"

#include <stdlib.h>

enum { RAY_COUNT = 16 * PROBE_GROUP_RAYS };

static uint64_t seed_count = 24;

static void place_at_random(uint64_t *state, struct rt_object *object, float scale)
{
    object->flags = random_below(state, 2) ? RT_OBJECT_CULL_BACK : 0;
    object->axis = random_below(state, 3) ? random_direction(state) : object->axis;
    object->motion = random_below(state, 5) ? object->motion : random_point(state, scale);
    if (random_below(state, 3)) {
        float size = random_between(state, 0.3F, 1), mirror = random_below(state, 3) ? 1 : -1;
        struct rt_transform stretch = rt_scaling(rt_vec3(size * mirror, size, random_below(state, 2) ? size : 1.5F));
        float degrees = random_between(state, 0, 360);
        struct rt_transform turn = rt_rotation(degrees, random_direction(state));
        struct rt_transform shift = rt_translation(random_point(state, 2 * scale));
        struct rt_transform linear = random_below(state, 2) ? rt_compose(&turn, &stretch) : rt_compose(&stretch, &turn);
        object->world_from_object = rt_compose(&shift, &linear);
    }
}

static struct rt_mesh *random_mesh(uint64_t *state, float scale)
{
    uint32_t size = 2 + random_below(state, 7);
    struct rt_mesh *mesh = random_below(state, 2) ? ball_mesh(size, 0.2F) : soup_mesh(state, size * size, 0.4F);
    if (random_below(state, 2)) {
        shuffle_triangles(state, mesh);
    }
    struct rt_vec3 shift = random_point(state, 2);
    for (uint32_t vertex = 0; vertex < mesh->vertex_count; vertex++) {
        mesh->positions[vertex] = rt_scale(rt_add(mesh->positions[vertex], shift), scale);
    }
    return mesh;
}

static struct rt_scene random_scene(uint64_t *state, float scale)
{
    struct rt_scene scene = {.settings.ray_epsilon = 1e-3F * scale};
    uint32_t object_count = 1 + random_below(state, random_below(state, 3) ? 40 : 5);
    while (scene.object_count < object_count) {
        uint32_t kind = random_below(state, 20);
        struct rt_vec3 center = random_point(state, 2 * scale);
        float radius = random_between(state, 0.05F, 0.7F) * scale;
        enum rt_shape shape = kind == 19 ? RT_SHAPE_PLANE : kind > 15 ? RT_SHAPE_CYLINDER : RT_SHAPE_SPHERE;
        if (kind < 4 && scene.mesh_count > 0) {
            struct rt_object *instance = add_instance(&scene, random_below(state, scene.mesh_count));
            place_at_random(state, instance, scale);
            instance->world_from_object.m[0][3] += center.x;
        } else {
            place_at_random(state,
                            kind < 8 ? add_mesh(&scene, random_mesh(state, scale))
                                     : add_shape(&scene, shape, center, radius),
                            scale);
        }
    }
    return scene;
}

/* Groups that leave a point or a lens, meet in a point, or have nothing in common, from narrow to wide. */
static void random_group(uint64_t *state, float scale, struct probe_ray *rays)
{
    static const float spreads[] = {0, 0.02F, 0.3F, 4};
    struct rt_vec3 from = random_point(state, 4 * scale), to = random_point(state, 2 * scale);
    float from_spread = spreads[random_below(state, 4)] * scale,
          to_spread = spreads[1 + random_below(state, 3)] * scale;
    uint32_t idle_share = random_below(state, 3) ? 0 : random_below(state, 10), ends = random_below(state, 2);
    for (struct probe_ray *ray = rays; ray < rays + PROBE_GROUP_RAYS; ray++) {
        struct rt_vec3 origin = rt_add(from, random_point(state, from_spread)),
                       target = rt_add(to, random_point(state, to_spread));
        *ray = ends ? ray_towards(target, origin) : ray_towards(origin, target);
        ray->t_max = ends ? (float)rt_length(rt_sub(target, origin)) : INFINITY;
        ray->time = random_between(state, 0, 1);
        ray->passes = random_below(state, 2) ? RT_OBJECT_CULL_BACK : 0;
        ray->idle = random_below(state, 10) < idle_share;
    }
}

/* With every box round everything, tracing is brute force with the same tests of shapes. */
static void open_boxes(const struct tree *tree, float reach)
{
    for (struct node *node = tree->nodes; node && node < tree->nodes + tree->node_count; node++) {
        for (int entry = 0; entry < 3 * NODE_WIDTH; entry++) {
            float *lo = &node->bounds[entry % 3][0][entry / 3], *hi = &node->bounds[entry % 3][1][entry / 3];
            if (*lo <= *hi) {
                *lo = -reach;
                *hi = reach;
            }
        }
    }
}

static void assert_boxes_hide_nothing(const struct rt_scene *scene, struct world *world, const struct probe_ray *rays,
                                      const struct probe_hit *hits, float scale)
{
    open_boxes(&world->tree, 1000 * scale);
    for (uint32_t index = 0; index < world->instance_count; index++) {
        if (scene->objects[world->instances[index].owner & OWNER_OBJECT_MASK].shape == RT_SHAPE_MESH) {
            open_boxes(world->instances[index].tree, 1000 * scale);
        }
    }
    struct probe_hit brute[RAY_COUNT];
    probe_portable(&(struct probe_request){scene, world, rays, RAY_COUNT, 0, PROBE_GROUP_RAYS}, brute);
    assert_same_hits(hits, brute, RAY_COUNT, "against open boxes");
}

static bool agrees(struct probe_hit hit, struct probe_hit expected, float scale)
{
    return hit.object == expected.object && hit.part == expected.part && hit.blocked == expected.blocked &&
           fabsf(hit.t - expected.t) <= 1e-4F * (scale + expected.t) && fabsf(hit.u - expected.u) <= 1e-3F &&
           fabsf(hit.v - expected.v) <= 1e-3F;
}

/* A ray that grazes an edge or a surface has no one right answer in floats: moving it a hair changes the reference. */
static bool is_borderline(uint64_t *state, const struct rt_scene *scene, const struct probe_ray *ray, float scale)
{
    struct probe_hit expected = reference_trace(scene, ray);
    for (int attempt = 0; attempt < 30; attempt++) {
        struct probe_ray moved = *ray;
        moved.origin = rt_add(moved.origin, random_point(state, 1e-5F * scale));
        moved.direction = rt_add(moved.direction, random_point(state, 2e-7F));
        if (!agrees(reference_trace(scene, &moved), expected, scale)) {
            return true;
        }
    }
    return false;
}

/* Returns how many rays hit. */
static int check_seed(struct world_builder *builder, uint64_t seed)
{
    uint64_t state = seed * 0x9E3779B97F4A7C15U;
    float scale = seed % 4 == 0 ? 1000 : seed % 4 == 1 ? 0.001F : 1;
    struct rt_scene scene = random_scene(&state, scale);
    struct probe_ray rays[RAY_COUNT];
    for (int first = 0; first < RAY_COUNT; first += PROBE_GROUP_RAYS) {
        random_group(&state, scale, rays + first);
    }
    struct world *world = world_new(builder, &scene, NULL);
    struct probe_hit *hits = probe_every_way(&scene, world, rays, RAY_COUNT);
    int hit_count = 0;
    for (int index = 0; index < RAY_COUNT; index++) {
        struct probe_hit expected = reference_trace(&scene, &rays[index]);
        if (!agrees(hits[index], expected, scale) && !is_borderline(&state, &scene, &rays[index], scale)) {
            print_error("seed %d, ray %d\n", (int)seed, index);
            assert_same_hits(&hits[index], &expected, 1, "against the reference");
        }
        hit_count += expected.object >= 0;
    }
    assert_boxes_hide_nothing(&scene, world, rays, hits, scale);
    free(hits);
    world_free(world);
    rt_scene_release(&scene);
    return hit_count;
}

static void hits_match_brute_force(void **state)
{
    (void)state;
    struct rt_error err;
    struct rt_pool *pool = rt_pool_new(2, &err);
    struct world_builder *builder = world_builder_new(pool, RENDER_ISA_PORTABLE);
    uint64_t hit_count = 0;
    for (uint64_t seed = 1; seed <= seed_count; seed++) {
        hit_count += check_seed(builder, seed);
    }
    assert_in_range(hit_count, seed_count * RAY_COUNT / 5, seed_count * RAY_COUNT * 4 / 5);
    world_builder_free(builder);
    rt_pool_free(pool);
}

int main(int argc, char **argv)
{
    seed_count = argc > 1 ? strtoull(argv[1], NULL, 10) : seed_count;
    const struct CMUnitTest tests[] = {cmocka_unit_test(hits_match_brute_force)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
