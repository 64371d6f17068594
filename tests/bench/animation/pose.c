/* Times the step from one frame to the next, posing and BVHs together, for a character of 100,000 triangles: alone,
 * with a normal map, under an open shutter, and in a large set that stays. Each stands beside its first frame. */
#include "common/base/clock.h"
#include "common/base/cpus.h"
#include "common/base/memory.h"
#include "common/scene/validate.h"
#include "worker/render/posed_scene.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { COLUMNS = 101, ROWS = 501, VERTICES = COLUMNS * ROWS, JOINTS = 100, INFLUENCES = 4, MORPHS = 8, FRAMES = 24 };
enum { SET_MESHES = 20, SKY_SIDE = 2048 };

static struct rt_mesh *make_sheet(void)
{
    struct rt_mesh *mesh = rt_mesh_new();
    mesh->positions = rt_alloc(VERTICES, sizeof *mesh->positions);
    mesh->normals = rt_alloc(VERTICES, sizeof *mesh->normals);
    mesh->uvs[0] = rt_alloc(VERTICES, sizeof **mesh->uvs);
    mesh->triangles = rt_alloc(2 * VERTICES, sizeof *mesh->triangles);
    for (uint32_t at = 0; at < VERTICES; at = ++mesh->vertex_count) {
        uint32_t row = at / COLUMNS, column = at % COLUMNS;
        mesh->positions[at] = rt_vec3((float)column, (float)row, 0);
        mesh->normals[at] = rt_vec3(0, 0, 1);
        memcpy(mesh->uvs[0][at], &mesh->positions[at], sizeof **mesh->uvs);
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

static uint32_t add_black_image(struct rt_scene *scene, uint32_t side)
{
    struct rt_image *image = rt_image_new();
    image->width = image->height = side;
    image->format = RT_TEXELS_RGB_FLOAT;
    image->texels = rt_alloc(rt_image_bytes(image), 1);
    return rt_scene_add_image(scene, image);
}

static void add_normal_map(struct rt_scene *scene)
{
    struct rt_texture texture = {.image_index = add_black_image(scene, 1024),
                                 .filter = RT_FILTER_MIPMAP,
                                 .wrap = RT_WRAP_REPEAT,
                                 .wrap_v = RT_WRAP_REPEAT,
                                 .normalizer = 1};
    scene->materials->textures[RT_SLOT_NORMAL] = rt_scene_add_texture(scene, &texture);
    scene->materials->normal_mode = RT_NORMAL_MAP_GREEN_UP;
}

/* Two million triangles, of which some glow, under a sun and a sky. */
static void add_set(struct rt_scene *scene)
{
    struct rt_material material = rt_material_layered();
    for (int index = 1; index <= SET_MESHES; index++) {
        material.emission.x = index <= 2 ? 1 : 0;
        rt_scene_add_object(scene,
                            &(struct rt_object){.material_index = rt_scene_add_material(scene, &material),
                                                .mesh_index = rt_scene_add_mesh(scene, make_sheet()),
                                                .world_from_object = rt_translation(rt_vec3(0, 0, (float)-index))});
    }
    struct rt_light light = {RT_LIGHT_DIRECTIONAL, .color = {1, 1, 1}, .direction = {0, 0, -1}, .falloff_power = 1,
                             .image_index = RT_NONE};
    rt_scene_add_light(scene, &light);
    light.kind = RT_LIGHT_ENVIRONMENT;
    light.image_index = add_black_image(scene, SKY_SIDE);
    rt_scene_add_light(scene, &light);
}

static double ms_of(clockid_t clock)
{
    return 1e-6 * (double)rt_clock_ns(clock);
}

static bool run(const char *name, struct posed_scene posed, float shutter, struct rt_error *err)
{
    double first_ms = 0, cpu_ms = 0, wall_ms = 0;
    bool ok = rt_scene_validate(posed.scene, err);
    for (int frame = 0; ok && frame <= FRAMES; frame++) {
        struct rt_camera camera = {
            .playing = RT_PLAY_DEFAULT, .time_s = (float)frame / (FRAMES + 1), .shutter_s = shutter / FRAMES};
        double cpu_start = ms_of(CLOCK_PROCESS_CPUTIME_ID), wall_start = ms_of(CLOCK_MONOTONIC);
        ok = posed_scene_show(&posed, &camera, NULL, err);
        *(frame ? &cpu_ms : &first_ms) += ms_of(CLOCK_PROCESS_CPUTIME_ID) - cpu_start;
        wall_ms += frame ? ms_of(CLOCK_MONOTONIC) - wall_start : 0;
    }
    if (ok) {
        printf("%-20s %6.1f ms a frame on %u threads; %6.1f ms of CPU, which is %.2f of the first frame's\n", name,
               wall_ms / FRAMES, rt_pool_thread_count(posed.pool), cpu_ms / FRAMES, cpu_ms / FRAMES / first_ms);
    }
    posed_scene_release(&posed);
    return ok;
}

int main(void)
{
    struct rt_scene scene = {.settings.background_texture = RT_NONE};
    struct rt_error err;
    struct posed_scene posed = {.pool = rt_pool_new(rt_usable_cpu_count(), &err), .scene = &scene};
    posed.renderer = posed.pool ? renderer_new(posed.pool, RENDER_ISA_AUTO, &err) : NULL;
    make_character(&scene);
    bool ok = posed.renderer && run("alone", posed, 0, &err) && run("with --shutter 0.5", posed, 0.5F, &err);
    add_set(&scene);
    ok = ok && run("in a set", posed, 0, &err);
    add_normal_map(&scene);
    ok = ok && run("and a normal map", posed, 0, &err);
    if (!ok) {
        fprintf(stderr, "bench_pose: %s\n", err.message);
    }
    renderer_free(posed.renderer);
    rt_pool_free(posed.pool);
    rt_scene_release(&scene);
    return ok ? EXIT_SUCCESS : EXIT_FAILURE;
}
