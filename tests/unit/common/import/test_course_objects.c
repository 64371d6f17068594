#include "common/base/buffer.h"
#include "tests/unit/common/import/reading.h"

#define MOVES                                                                                                          \
    "'Transformations': {'Translation': {'_id': '1', '_data': '1 0 0'}, 'Rotation': {'_id': '1', '_data': '90 0 0 "    \
    "5'},"                                                                                                             \
    "'Scaling': [{'_id': '1', '_data': '2 2 2'}, {'_id': 'flat', '_data': '1 0 1'}],"                                  \
    "'Composite': {'_id': '4', '_data': '1 0 0 3  0 1 0 4  0 0 1 5  0 0 0 1'}}"
#define MOVED_OBJECTS(objects) SCENE(MOVES ", " MATERIALS ", " VERTICES ", 'Objects': {" objects "}")

static struct rt_vec3 moved(const struct rt_object *object)
{
    return rt_transform_point(&object->world_from_object, rt_vec3(1, 0, 0));
}

static void the_leftmost_transformation_applies_first(void **state)
{
    (void)state;
    const struct rt_scene *scene = read_scene(
        "a.json",
        MOVED_OBJECTS("'Sphere': [{'Material': 1, 'Center': 5, 'Radius': 2, 'Transformations': 's1 t1 r1 c4'},"
                      "{'Material': 1, 'Center': 5, 'Radius': 2, 'Transformations': 'sflat'}]"));
    assert_int_equal(scene->object_count, 1);
    assert_contains(last_warnings(), "Objects.Sphere[2]: its Transformations flatten it");
    assert_vector(scene->objects[0].center, 5, 6, 7);
    assert_vector(moved(&scene->objects[0]), 3, 7, 5);
}

static void copies_apply_after_the_transformations(void **state)
{
    (void)state;
    const struct rt_scene *scene = read_scene(
        "a.json", MOVED_OBJECTS("'Mesh': {'Material': 1, 'Faces': '1 2 3', 'Transformations': 's1', 'Copies': "
                                "'1 0 0 5  0 1 0 0  0 0 1 0   0 0 0 0  0 0 0 0  0 0 0 0   "
                                "0 -1 0 0  1 0 0 0  0 0 1 7'}"));
    assert_int_equal(scene->object_count, 2);
    assert_int_equal(scene->mesh_count, 1);
    assert_contains(last_warnings(), "Copies: 1 of them flatten it");
    assert_vector(moved(&scene->objects[0]), 7, 0, 0);
    assert_vector(moved(&scene->objects[1]), 0, 2, 7);
    assert_refused("a.json", SCENE_OF_OBJECTS("'Mesh': {'Material': 1, 'Faces': '1 2 3', 'Copies': '1 0 0'}"),
                   RT_INVALID, "three rows of four");
}

static void instances_inherit_all_but_motion(void **state)
{
    (void)state;
    const struct rt_scene *scene = read_scene(
        "a.json",
        MOVED_OBJECTS(
            "'MeshInstance': [{'_id': 3, '_baseMeshId': 2, 'Transformations': 't1'},"
            "{'_id': 2, '_baseMeshId': 1, 'Material': 1, 'Transformations': 'r1'},"
            "{'_baseMeshId': 3, '_resetTransform': 'true', '_twoSided': true, 'Transformations': 't1'}],"
            "'Mesh': {'_id': 1, 'Material': 7, 'Faces': '1 2 3', 'Transformations': 's1', 'MotionBlur': '0 1 0'}"));
    const struct rt_object *objects = scene->objects;
    assert_int_equal(scene->object_count, 4);
    assert_int_equal(scene->mesh_count, 1);
    assert_vector(objects[0].motion, 0, 1, 0);
    assert_vector(objects[2].motion, 0, 0, 0);
    assert_vector(moved(&objects[1]), 1, 2, 0);
    assert_vector(moved(&objects[2]), 0, 2, 0);
    assert_vector(moved(&objects[3]), 2, 0, 0);
    assert_true(objects[0].material_index == 1 && objects[1].material_index == 0);
    assert_true(objects[1].flags == RT_OBJECT_CULL_BACK && objects[3].flags == RT_OBJECT_TWO_SIDED);
}

static void a_long_chain_of_instances_needs_no_stack(void **state)
{
    (void)state;
    enum { COUNT = 50000 };
    struct rt_buffer text = {0};
    rt_buffer_printf(&text, "{'Scene': {" CAMERAS "," MATERIALS "," VERTICES ", 'Objects': {'MeshInstance': [");
    for (int index = 0; index < COUNT; index++) {
        rt_buffer_printf(&text, "%s{'_id': '%d', '_baseMeshId': '%d'}", index ? "," : "", index + 5000, index + 5001);
    }
    rt_buffer_printf(&text, "], 'Mesh': {'_id': '%d', '_hidden': true, 'Material': 7, 'Faces': '1 2 3'}}}}",
                     COUNT + 5000);
    const struct rt_scene *scene = read_scene("a.json", (const char *)text.data);
    assert_int_equal(scene->object_count, COUNT);
    assert_int_equal(scene->objects[0].material_index, 1);
    rt_buffer_release(&text);
}

static void a_mesh_keeps_only_its_vertices_and_weighs_normals_by_area(void **state)
{
    (void)state;
    const struct rt_scene *scene = read_scene(
        "a.json", SCENE(MATERIALS ", 'VertexData': '9 9 9  0 0 0  1 0 0  0 3 0  0 0 4', 'TexCoordData': '.1 .2  .3 .4',"
                                  "'Objects': {'Mesh': {'Material': 1, '_shadingMode': 'smooth',"
                                  "'Faces': {'_vertexOffset': 2, '_textureOffset': 1, '_data': '0 1 2  0 3 1'}}}"));
    const struct rt_mesh *mesh = scene->meshes[0];
    assert_int_equal(mesh->vertex_count, 4);
    assert_memory_equal(mesh->triangles, ((uint32_t[]){0, 1, 2, 0, 3, 1}), 2 * sizeof *mesh->triangles);
    assert_vector(mesh->positions[2], 0, 3, 0);
    assert_vector(mesh->normals[0], 0, 0.8, 0.6);
    assert_vector(mesh->normals[2], 0, 0, 1);
    assert_memory_equal(mesh->uvs[0], ((float[]){0.1F, 0.2F, 0.3F, 0.4F, 0, 0}), 3 * sizeof *mesh->uvs[0]);
}

static void a_mesh_can_have_lists_of_its_own(void **state)
{
    (void)state;
    const struct rt_scene *scene = read_scene(
        "a.json",
        SCENE_OF_OBJECTS("'Mesh': {'Material': 1, 'VertexData': [[2, 0, 0], [3, 0, 0], [2, 1, 0]], 'Faces': [1, 2, 3],"
                         "'NormalData': '0 0 2  0 3 4  0 0 1', 'ColorData': '1 2 3  4 5 6  7 8 999'}"));
    assert_vector(scene->meshes[0]->positions[0], 2, 0, 0);
    assert_vector(scene->meshes[0]->normals[1], 0, 0.6, 0.8);
    assert_memory_equal(scene->meshes[0]->colors[2], ((uint8_t[]){7, 8, 255}), 3);
}

static void long_lists_read_the_same_with_escaped_line_ends(void **state)
{
    (void)state;
    enum { COUNT = 9000 };
    struct rt_buffer text = {0};
    rt_buffer_printf(&text, "{'Scene': {" CAMERAS "," MATERIALS ", 'VertexData': '");
    for (int index = 0; index < COUNT; index++) {
        rt_buffer_printf(&text, "%d\\t0.5 -1\\r\\n", index);
    }
    rt_buffer_printf(&text, "', 'ShadowRayEpsilon': .5, 'Objects': {'Mesh': {'Material': 1, 'Faces': ['");
    for (int index = COUNT; index > 0; index--) {
        rt_buffer_printf(&text, "%d ", index);
    }
    rt_buffer_printf(&text, "']}}}}");
    const struct rt_mesh *mesh = read_scene("a.json", (const char *)text.data)->meshes[0];
    assert_int_equal(mesh->triangle_count, COUNT / 3);
    for (int index = 0; index < COUNT; index++) {
        assert_vector(mesh->positions[mesh->triangles[index / 3][index % 3]], COUNT - 1 - index, 0.5, -1);
    }
    rt_buffer_release(&text);
}

static void like_triangles_in_a_row_are_one_mesh(void **state)
{
    (void)state;
    const struct rt_scene *scene = read_scene(
        "a.json",
        SCENE_OF_OBJECTS("'Triangle': [{'Material': 1, 'Indices': '1 2 3'}, {'Material': 1, 'Indices': '1 3 5'},"
                         "{'Material': 7, 'Indices': '1 2 3'}, {'Material': 7, 'Vertices': '0 0 0 1 0 0 0 9 0',"
                         "'Normals': '0 0 1  0 0 1  0 2 0'}]"));
    assert_int_equal(scene->object_count, 3);
    assert_int_equal(scene->meshes[0]->triangle_count, 2);
    assert_vector(scene->meshes[0]->positions[5], 5, 6, 7);
    assert_null(scene->meshes[1]->normals);
    assert_vector(scene->meshes[2]->positions[2], 0, 9, 0);
    assert_vector(scene->meshes[2]->normals[2], 0, 1, 0);
}

/* Positive if the mesh is closed and faces outward. */
static double volume_of(const struct rt_mesh *mesh)
{
    double volume = 0;
    for (uint32_t index = 0; index < mesh->triangle_count; index++) {
        const uint32_t *at = mesh->triangles[index];
        volume += rt_dot(mesh->positions[at[0]], rt_cross(mesh->positions[at[1]], mesh->positions[at[2]])) / 6;
    }
    return volume;
}

static void the_other_shapes_have_their_sizes(void **state)
{
    (void)state;
    const struct rt_scene *scene = read_scene(
        "a.json",
        SCENE_OF_OBJECTS("'Plane': {'Material': 1, 'Center': 5, 'Normal': '0 3 0'},"
                         "'Cylinder': {'Material': 1, 'Center': 2, 'Axis': '0 0 2', 'Radius': 3, 'Height': 4,"
                         "'EndPosition': '1 1 0'},"
                         "'Prism': [{'Material': 1, 'Corner': 5, 'EdgeA': '2 0 0', 'EdgeB': '0 3 0', 'EdgeC': '1 0 4'},"
                         "{'Material': 1, 'Corner': 5, 'EdgeA': '0 3 0', 'EdgeB': '2 0 0', 'EdgeC': '0 0 4'}],"
                         "'Quad': {'Material': 1, 'Corner': '1 1 1', 'EdgeA': '2 0 0', 'EdgeB': '0 3 0'}"));
    assert_vector(scene->meshes[0]->positions[2], 3, 4, 1);
    assert_int_equal(scene->objects[0].flags, RT_OBJECT_TWO_SIDED | RT_OBJECT_THIN);
    assert_near(volume_of(scene->meshes[1]), 24, 1e-3);
    assert_near(volume_of(scene->meshes[2]), 24, 1e-3);
    const struct rt_object *cylinder = &scene->objects[3], *plane = &scene->objects[4];
    assert_true(cylinder->shape == RT_SHAPE_CYLINDER && cylinder->radius == 3 && cylinder->height == 4);
    assert_vector(cylinder->axis, 0, 0, 1);
    assert_vector(cylinder->motion, 0, 1, 0);
    assert_vector(plane->center, 5, 6, 7);
    assert_vector(plane->axis, 0, 1, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_leftmost_transformation_applies_first),
        cmocka_unit_test(copies_apply_after_the_transformations),
        cmocka_unit_test(instances_inherit_all_but_motion),
        cmocka_unit_test(a_long_chain_of_instances_needs_no_stack),
        cmocka_unit_test(a_mesh_keeps_only_its_vertices_and_weighs_normals_by_area),
        cmocka_unit_test(a_mesh_can_have_lists_of_its_own),
        cmocka_unit_test(long_lists_read_the_same_with_escaped_line_ends),
        cmocka_unit_test(like_triangles_in_a_row_are_one_mesh),
        cmocka_unit_test(the_other_shapes_have_their_sizes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
