#include "common/base/memory.h"
#include "common/scene/validate.h"
#include "proto/bundle/bundle.h"
#include "tests/unit/common/animation/animated.h"

#include <stdlib.h>

/* The triangle's second vertex follows both joints, and its third the arm alone. The arm turns about 1 0 0. */
#define ARM(root_keys)                                                                                                 \
    ANIMATED(                                                                                                          \
        "'Node': [{'_id': 'root'" root_keys "}, {'_id': 'arm', 'Parent': 'root', 'Translation': '1 0 0'},"             \
        "         {'_id': 'far', 'Translation': '0 0 50'}],"                                                           \
        "'Skin': {'_id': 1, 'Nodes': 'root arm', 'InverseBinds': '1 0 0 0 0 1 0 0 0 0 1 0  1 0 0 -1 0 1 0 0 0 0 1 "    \
        "0'},"                                                                                                         \
        "'SkinWeights': {'_id': 1, 'PerVertex': 2, 'Joints': '0 0  0 1  1 0', 'Weights': '1 0  3 3  1 0'},"            \
        "'Morphs': {'_id': 1, 'Morph': {'Vertices': '1', 'Changes': '2 0 0'}},"                                        \
        "'MorphWeights': {'_id': 1, 'Weights': '0'},"                                                                  \
        "'Formula': {'_id': 1, '_type': 'absorption', 'Material': 'm', 'Property': 'AbsorptionCoefficient'},"          \
        "'Clip': {'Track': [{'Node': 'arm', 'Property': 'Rotation', 'Times': '0 1', 'Values': '0 0 0 1  0 0 1 1'},"    \
        "                   {'MorphWeights': 1, 'Times': '0 1', 'Values': '0 1'},"                                     \
        "                   {'Formula': 1, 'Property': 'Amount', 'Times': '0 1', 'Values': '1 2'}]}",                  \
        "'Mesh': [{'Node': 'far', 'Skin': 1, 'SkinWeights': 1, 'Morphs': 1, 'MorphWeights': 1, " TRIANGLE ","          \
        "          'NormalData': '1 0 0  1 0 0  1 0 0', 'TexCoordData': '0 0  1 0  0 1'},"                             \
        "         {'Node': 'arm', " TRIANGLE "}, {'Node': 'far', " TRIANGLE "}]")

static void morphs_come_before_joints_which_ignore_the_objects_node(void **state)
{
    (void)state;
    read_animated(ARM(""));
    const struct rt_scene *still = pose_at(RT_PLAY_DEFAULT, 1);
    const struct rt_mesh *mesh = still->meshes[0];
    assert_vector(world_point(still, 0, mesh->positions[0]), 0, 0, 0);
    assert_vector(world_point(still, 0, mesh->positions[1]), 2, 1, 0);
    assert_vector(world_point(still, 0, mesh->positions[2]), 0, -1, 0);
    assert_vector(mesh->normals[1], M_SQRT1_2, M_SQRT1_2, 0);
    assert_vector(mesh->normals[2], 0, 1, 0);
}

static void a_mirrored_skin_keeps_its_front(void **state)
{
    (void)state;
    read_animated(ARM(", 'Scale': '1 -1 1'"));
    const struct rt_scene *still = pose_at(RT_PLAY_NOTHING, 0);
    const struct rt_vec3 *points = still->meshes[0]->positions;
    assert_vector(world_point(still, 0, points[2]), 0, -1, 0);
    struct rt_transform inverse;
    assert_true(rt_invert(&inverse, &still->objects[0].world_from_object));
    assert_vector(rt_transform_normal(&inverse, rt_cross(points[1], points[2])), 0, 0, 1);
}

static void what_does_not_bend_is_shared(void **state)
{
    (void)state;
    const struct rt_scene *scene = read_animated(ARM("")), *still = pose_at(RT_PLAY_DEFAULT, 0.5);
    assert_ptr_equal(still->meshes[0]->triangles, scene->meshes[0]->triangles);
    assert_ptr_equal(still->meshes[0]->uvs[0], scene->meshes[0]->uvs[0]);
    assert_ptr_equal(still->meshes[1], scene->meshes[1]);
    assert_int_not_equal(scene->objects[1].node_index, 0);
    assert_int_equal(scene->objects[2].node_index, 0);
    assert_vector(world_point(scene, 2, rt_vec3(0, 0, 0)), 0, 0, 50);
}

static void a_scene_with_no_track_is_a_still(void **state)
{
    (void)state;
    const struct rt_scene *scene =
        read_animated(ANIMATED("'Node': {'_id': 'n', 'Scale': '2 2 0'}, 'MorphWeights': {'_id': 1, 'Weights': '0.5'},"
                               "'Morphs': {'_id': 1, 'Morph': {'Changes': '0 0 0  2 0 8'}}",
                               "'Mesh': {'Node': 'n', 'Morphs': 1, 'MorphWeights': 1, " TRIANGLE "}"));
    assert_false(rt_scene_is_animated(scene));
    struct rt_vec3 flattened = world_point(scene, 0, scene->meshes[0]->positions[1]);
    assert_near(flattened.x, 4, 0);
    assert_near(flattened.z, 0, 1e-3);
}

static void what_is_hidden_or_shrunk_to_nothing_is_left_out(void **state)
{
    (void)state;
    read_animated(ANIMATED(
        "'Node': [{'_id': 'a', '_hidden': true}, {'_id': 'child', 'Parent': 'a'}, {'_id': 'b'}], 'Clip': {'Track': ["
        "{'Node': 'a', 'Property': 'Visibility', 'Interpolation': 'step', 'Times': '0 1', 'Values': '0 1'},"
        "{'Node': 'b', 'Property': 'Scale', 'Times': '0 1', 'Values': '1 1 1  0 0 0'}]}",
        "'Mesh': [{'_name': 'shown', 'Node': 'child', " TRIANGLE "}, {'_name': 'shrunk', 'Node': 'b', " TRIANGLE "}]"));
    for (int second = 0; second < 2; second++) {
        const struct rt_scene *still = pose_at(RT_PLAY_DEFAULT, second);
        assert_int_equal(still->object_count, 1);
        assert_int_equal(still->mesh_count, 1);
        assert_string_equal(rt_scene_name(still, still->objects[0].name), second ? "shown" : "shrunk");
    }
}

/* Makes the first mesh long enough for many tasks, by repeating its vertices. */
static void lengthen(struct rt_scene *scene, uint32_t count)
{
    struct rt_mesh *mesh = scene->meshes[0];
    mesh->positions = rt_realloc(mesh->positions, count, sizeof *mesh->positions);
    mesh->normals = rt_realloc(mesh->normals, count, sizeof *mesh->normals);
    free(mesh->uvs[0]);
    mesh->uvs[0] = NULL;
    for (; mesh->vertex_count < count; mesh->vertex_count++) {
        uint32_t vertex = mesh->vertex_count;
        struct rt_influence own[] = {scene->animation.influences[2], scene->animation.influences[3]};
        mesh->positions[vertex] = mesh->positions[1];
        mesh->normals[vertex] = mesh->normals[1];
        rt_table_append(scene, RT_TABLE_INFLUENCES, own, 2);
        rt_table_append(scene, RT_TABLE_DELTAS, &(struct rt_delta){vertex, {2, 0, 0}}, 1);
        scene->animation.morphs[0].delta_count++;
    }
}

struct store {
    struct blob_ref refs[16];
    struct rt_buffer blobs[16];
    size_t count;
};

static bool keep_blob(void *context, const struct blob_ref *ref, struct rt_buffer *bytes, struct rt_error *err)
{
    (void)err;
    struct store *store = context;
    assert_true(store->count < RT_COUNT_OF(store->refs));
    store->refs[store->count] = *ref;
    rt_buffer_append(&store->blobs[store->count++], bytes->data, bytes->size);
    return true;
}

static bool give_blob(void *context, const struct blob_ref *ref, struct rt_buffer *out, struct rt_error *err)
{
    (void)err;
    const struct store *store = context;
    rt_buffer_truncate(out, 0);
    for (size_t index = 0; index < store->count; index++) {
        if (hash_equal(&store->refs[index].hash, &ref->hash)) {
            rt_buffer_append(out, store->blobs[index].data, store->blobs[index].size);
        }
    }
    return true;
}

static void a_bundle_poses_to_the_same_bits_on_many_threads(void **state)
{
    (void)state;
    enum { VERTEX_COUNT = 10000 };
    struct rt_scene *scene = read_animated(ARM("")), loaded, still;
    lengthen(scene, VERTEX_COUNT);
    struct store store = {0};
    struct rt_error err;
    struct bundle_writer *writer = bundle_writer_new(keep_blob, &store);
    struct bundle_loader *loader = bundle_loader_new(give_blob, &store);
    struct rt_pool *pool = rt_pool_new(3, &err);
    assert_true(bundle_write(writer, scene, &(struct blob_ref){0}, &err));
    const struct rt_buffer *manifest = &store.blobs[store.count - 1];
    assert_true(manifest->size < 4096);
    assert_true(bundle_load(loader, manifest->data, manifest->size, &loaded, &err));
    assert_true(rt_pose(&still, &loaded, (struct rt_moment){RT_PLAY_DEFAULT, 0.3}, pool, &err));

    const struct rt_mesh *expected = pose_at(RT_PLAY_DEFAULT, 0.3)->meshes[0], *mesh = still.meshes[0];
    assert_memory_equal(mesh->positions, expected->positions, VERTEX_COUNT * sizeof *mesh->positions);
    assert_memory_equal(mesh->normals, expected->normals, VERTEX_COUNT * sizeof *mesh->normals);
    for (uint32_t vertex = 3; vertex < VERTEX_COUNT; vertex++) {
        assert_memory_equal(&mesh->positions[vertex], &mesh->positions[1], sizeof *mesh->positions);
    }
    rt_scene_release(&still);
    rt_scene_release(&loaded);
    rt_pool_free(pool);
    bundle_loader_free(loader);
    bundle_writer_free(writer);
    while (store.count) {
        rt_buffer_release(&store.blobs[--store.count]);
    }
}

/* Returns whether it was refused. */
static bool pose_if_valid(const struct rt_scene *scene)
{
    struct rt_scene still = {0};
    struct rt_error err;
    if (!rt_scene_validate(scene, &err) ||
        !rt_pose(&still, scene, (struct rt_moment){RT_PLAY_DEFAULT, 0.5}, NULL, &err)) {
        return true;
    }
    assert_true(rt_scene_validate(&still, &err));
    for (uint32_t index = 0; index < still.mesh_count; index++) {
        assert_true(rt_mesh_validate(still.meshes[index], &err));
    }
    rt_scene_release(&still);
    return false;
}

static void any_spoilt_word_is_refused_or_poses_to_a_valid_still(void **state)
{
    (void)state;
    static const uint32_t WORDS[] = {0, 1, 2, 3, 4, 5, 6, 9, 0x7f7fffff, 0xff7fffff, 0x7fc00000, 0xffffffff};
    struct rt_scene *scene = read_animated(ARM(""));
    size_t refused_count = 0, count = 0;
    for (enum rt_table table = 0; table < RT_TABLE_COUNT; table++) {
        uint32_t *words = rt_table_records(scene, table);
        for (size_t at = 0; at < rt_table_count(scene, table) * RT_TABLES[table].record->bytes / 4; at++) {
            uint32_t sound = words[at];
            for (size_t index = 0; index < RT_COUNT_OF(WORDS); index++, count++) {
                words[at] = WORDS[index];
                refused_count += pose_if_valid(scene);
            }
            words[at] = sound;
        }
    }
    assert_in_range(refused_count, count / 10, count * 9 / 10);
}

static void a_deformer_must_fit_its_mesh(void **state)
{
    (void)state;
    assert_contains(refusal_of(ANIMATED("'Node': {'_id': 1}, 'Skin': {'_id': 1, 'Nodes': '1'},"
                                        "'SkinWeights': {'_id': 1, 'PerVertex': 1, 'Joints': '0 0', 'Weights': '1 1'}",
                                        "'Mesh': {'Skin': 1, 'SkinWeights': 1, " TRIANGLE "}")),
                    "has 3 vertices, but SkinWeights for 2");
    assert_contains(refusal_of(ANIMATED("'Morphs': {'_id': 1, 'Morph': {'Changes': '1 0 0'}}",
                                        "'Mesh': {'Morphs': 1, " TRIANGLE "}")),
                    "its Morphs need 1 MorphWeights, not 0");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(morphs_come_before_joints_which_ignore_the_objects_node),
        cmocka_unit_test(a_mirrored_skin_keeps_its_front),
        cmocka_unit_test(what_does_not_bend_is_shared),
        cmocka_unit_test(a_scene_with_no_track_is_a_still),
        cmocka_unit_test(what_is_hidden_or_shrunk_to_nothing_is_left_out),
        cmocka_unit_test(a_bundle_poses_to_the_same_bits_on_many_threads),
        cmocka_unit_test(any_spoilt_word_is_refused_or_poses_to_a_valid_still),
        cmocka_unit_test(a_deformer_must_fit_its_mesh),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
