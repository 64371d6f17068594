#include "tests/unit/worker/render/kernel/movers.h"

#include "common/base/memory.h"
#include "common/scene/validate.h"

enum { TURN_KEYS_MAX = 200 };

void add_track(struct studio *studio, struct rt_target target, enum rt_interpolation interpolation, uint32_t key_count,
               const float *values)
{
    struct rt_scene *scene = &studio->scene;
    uint32_t first_time = scene->animation.number_count;
    struct rt_track track = {target, interpolation, key_count, first_time, first_time + key_count};
    for (uint32_t key = 0; key < key_count; key++) {
        rt_table_append(scene, RT_TABLE_NUMBERS, &(float){(float)key / (float)(key_count - 1)}, 1);
    }
    rt_table_append(scene, RT_TABLE_NUMBERS, values, (uint32_t)rt_track_value_count(&track));
    rt_table_append(scene, RT_TABLE_TRACKS, &track, 1);
    if (!scene->animation.clip_count) {
        rt_table_append(scene, RT_TABLE_CLIPS, &(struct rt_clip){.length_s = 1}, 1);
    }
    scene->animation.clips->track_count++;
    studio->camera.playing = RT_PLAY_DEFAULT;
    studio->camera.shutter_s = 1;
}

uint32_t add_node(struct studio *studio, uint32_t parent_index, struct rt_vec3 place)
{
    struct rt_node node = rt_node_at_rest();
    node.parent_index = parent_index;
    node.translation = place;
    return rt_scene_add_node(&studio->scene, &node);
}

uint32_t add_slider(struct studio *studio, struct rt_vec3 way)
{
    uint32_t node = add_node(studio, 0, GREY(0));
    add_track(studio, RT_TARGET(NODE, node, struct rt_node, translation), RT_INTERPOLATE_LINEAR, 2,
              (float[]){0, 0, 0, way.x, way.y, way.z});
    return node;
}

uint32_t add_spinner(struct studio *studio, struct rt_vec3 axis, double turns)
{
    float keys[TURN_KEYS_MAX][4];
    uint32_t node = add_node(studio, 0, GREY(0)), step_count = (uint32_t)ceil(turns * 3);
    for (uint32_t key = 0; key <= step_count; key++) {
        struct rt_vec3 part = rt_scale(axis, (float)sin(M_PI * turns * key / step_count));
        memcpy(keys[key], (float[]){part.x, part.y, part.z, (float)cos(M_PI * turns * key / step_count)}, sizeof *keys);
    }
    add_track(studio, RT_TARGET(NODE, node, struct rt_node, rotation), RT_INTERPOLATE_LINEAR, step_count + 1, *keys);
    return node;
}

void skin(struct studio *studio, struct rt_object *object, uint32_t node)
{
    struct rt_scene *scene = &studio->scene;
    const struct rt_mesh *mesh = scene->meshes[object->mesh_index];
    struct rt_deformer deformer = {.first_joint = scene->animation.joint_count,
                                   .joint_count = 2,
                                   .first_influence = scene->animation.influence_count,
                                   .influences_per_vertex = 1};
    rt_table_append(scene, RT_TABLE_JOINTS, (struct rt_joint[]){{0, RT_IDENTITY}, {node, RT_IDENTITY}}, 2);
    for (uint32_t vertex = 0; vertex < mesh->vertex_count; vertex++) {
        rt_table_append(scene, RT_TABLE_INFLUENCES, &(struct rt_influence){mesh->positions[vertex].x > 0.5F, 1}, 1);
    }
    object->deformer_index = rt_scene_add_deformer(scene, &deformer);
}

struct rt_object *add_grid(struct studio *studio, struct rt_material material, struct rt_vec3 corner, float side)
{
    enum { ROW = 13 };
    struct rt_object *object = add_quad(studio, material, corner, X, Y);
    struct rt_mesh *mesh = rt_mesh_new();
    rt_mesh_drop(studio->scene.meshes[object->mesh_index]);
    studio->scene.meshes[object->mesh_index] = mesh;
    mesh->positions = rt_alloc(ROW * ROW, sizeof *mesh->positions);
    mesh->normals = rt_alloc(ROW * ROW, sizeof *mesh->normals);
    mesh->uvs[0] = rt_alloc(ROW * ROW, sizeof **mesh->uvs);
    mesh->triangles = rt_alloc(2 * ROW * ROW, sizeof *mesh->triangles);
    for (uint32_t at = 0; at < ROW * ROW; at = ++mesh->vertex_count) {
        uint32_t row = at / ROW, column = at % ROW;
        float u = mesh->uvs[0][at][0] = (float)column / (ROW - 1), v = mesh->uvs[0][at][1] = (float)row / (ROW - 1);
        mesh->positions[at] = rt_add(corner, rt_vec3(u * side, v * side, 0));
        mesh->normals[at] = rt_unit(rt_vec3(u - 0.5F, 0, 2));
        if (row && column) {
            uint32_t corners[] = {at, at - 1, at - ROW, at - 1, at - ROW - 1, at - ROW};
            memcpy(mesh->triangles + mesh->triangle_count, corners, sizeof corners);
            mesh->triangle_count += 2;
        }
    }
    return object;
}
