/* Times one pose of a character of 100,000 triangles, on one thread and on all, beside one pass over its mesh. */
#include "common/animation/pose.h"
#include "common/base/clock.h"
#include "common/base/cpus.h"
#include "common/base/memory.h"
#include "common/scene/validate.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { COLUMNS = 101, ROWS = 501, VERTICES = COLUMNS * ROWS, JOINTS = 100, INFLUENCES = 4, MORPHS = 8, RUNS = 200 };

static struct rt_mesh *make_sheet(void)
{
    struct rt_mesh *mesh = rt_mesh_new();
    mesh->positions = rt_alloc(VERTICES, sizeof *mesh->positions);
    mesh->normals = rt_alloc(VERTICES, sizeof *mesh->normals);
    mesh->triangles = rt_alloc(2 * VERTICES, sizeof *mesh->triangles);
    for (uint32_t at = 0; at < VERTICES; at = ++mesh->vertex_count) {
        uint32_t row = at / COLUMNS, column = at % COLUMNS;
        mesh->positions[at] = rt_vec3((float)column, (float)row, 0);
        mesh->normals[at] = rt_vec3(0, 0, 1);
        if (row && column) {
            uint32_t corners[] = {at, at - 1, at - COLUMNS, at - 1, at - COLUMNS - 1, at - COLUMNS};
            memcpy(mesh->triangles + mesh->triangle_count, corners, sizeof corners);
            mesh->triangle_count += 2;
        }
    }
    return mesh;
}

/* A chain of turning joints, and morphs that each move an eighth of the vertices. */
static void make_character(struct rt_scene *scene)
{
    rt_table_append(scene, RT_TABLE_NUMBERS, (float[]){0, 1, 0, 0, 0, 1, 0.01F, 0, 0, 1}, 10);
    struct rt_node node = rt_node_at_rest();
    for (uint32_t index = 0; index < JOINTS; index++) {
        node.parent_index = rt_scene_add_node(scene, &node);
        struct rt_track track = {RT_TARGET(NODE, node.parent_index, struct rt_node, rotation), RT_INTERPOLATE_LINEAR, 2,
                                 0, 2};
        rt_table_append(scene, RT_TABLE_JOINTS, &(struct rt_joint){node.parent_index, RT_IDENTITY}, 1);
        rt_table_append(scene, RT_TABLE_TRACKS, &track, 1);
    }
    rt_table_append(scene, RT_TABLE_CLIPS, &(struct rt_clip){0, 0, JOINTS, 1}, 1);
    for (uint32_t at = 0; at < VERTICES * INFLUENCES; at++) {
        struct rt_influence influence = {(at / INFLUENCES * JOINTS / VERTICES + at % INFLUENCES) % JOINTS,
                                         1.0F / INFLUENCES};
        rt_table_append(scene, RT_TABLE_INFLUENCES, &influence, 1);
    }
    for (uint32_t at = 0; at < VERTICES; at++) {
        rt_table_append(scene, RT_TABLE_DELTAS, &(struct rt_delta){at, {0, 0, 1}}, 1);
    }
    for (uint32_t at = 0; at < MORPHS; at++) {
        rt_table_append(scene, RT_TABLE_WEIGHTS, &(float){0.5F}, 1);
        rt_table_append(scene, RT_TABLE_MORPHS, &(struct rt_morph){at, 0, at * (VERTICES / MORPHS), VERTICES / MORPHS},
                        1);
    }
    struct rt_material material = rt_material_layered();
    struct rt_deformer deformer = {0, MORPHS, 0, MORPHS, 0, JOINTS, 0, INFLUENCES};
    rt_scene_add_object(scene, &(struct rt_object){.material_index = rt_scene_add_material(scene, &material),
                                                   .mesh_index = rt_scene_add_mesh(scene, make_sheet()),
                                                   .world_from_object = RT_IDENTITY,
                                                   .deformer_index = rt_scene_add_deformer(scene, &deformer)});
}

static double now_ms(void)
{
    return 1e-6 * (double)rt_now_ns();
}

/* The best of the runs; negative after a failure. */
static double pose_ms(const struct rt_scene *scene, struct rt_pool *pool, struct rt_error *err)
{
    double best = INFINITY;
    for (int run = 0; run < RUNS; run++) {
        struct rt_scene still;
        double start = now_ms();
        if (!rt_pose(&still, scene, (struct rt_moment){RT_PLAY_DEFAULT, (double)run / RUNS}, pool, err)) {
            return -1;
        }
        rt_scene_release(&still);
        best = fmin(best, now_ms() - start);
    }
    return best;
}

static double check_ms(const struct rt_mesh *mesh, struct rt_error *err)
{
    double best = INFINITY;
    for (int run = 0; run < RUNS; run++) {
        double start = now_ms();
        best = rt_mesh_validate(mesh, err) ? fmin(best, now_ms() - start) : -1;
    }
    return best;
}

int main(void)
{
    struct rt_scene scene = {.settings.background_texture = RT_NONE};
    struct rt_error err;
    make_character(&scene);
    struct rt_pool *pool = rt_scene_validate(&scene, &err) ? rt_pool_new(rt_usable_cpu_count(), &err) : NULL;
    double alone = pool ? pose_ms(&scene, NULL, &err) : -1, together = pool ? pose_ms(&scene, pool, &err) : -1;
    double checked = check_ms(scene.meshes[0], &err);
    bool ok = alone >= 0 && together >= 0;
    if (ok) {
        printf("%u triangles: %.2f ms on 1 thread, which is %.1f times a check of the mesh; %.2f ms on %u\n",
               scene.meshes[0]->triangle_count, alone, alone / checked, together, rt_pool_thread_count(pool));
    } else {
        fprintf(stderr, "bench_pose: %s\n", err.message);
    }
    rt_pool_free(pool);
    rt_scene_release(&scene);
    return ok ? EXIT_SUCCESS : EXIT_FAILURE;
}
