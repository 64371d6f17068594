/* The geometry of OBJ, STL and PLY models: polygons, normals, colours and distance from zero. */
#include "common/base/buffer.h"
#include "common/math/elementary.h"
#include "tests/unit/common/import/models.h"

/* Two faces that meet along the y axis, each tilted by the angle whose tangent is the drop. */
#define ROOF(drop) "v 0 0 0\nv 0 1 0\nv -1 0 -" drop "\nv 1 0 -" drop "\n"
#define PLY_SQUARE(comments, vertex_properties, face_properties)                                                       \
    "ply\nformat ascii 1.0\n" comments                                                                                 \
    "element vertex 4\nproperty float x\nproperty float y\nproperty float z\n" vertex_properties                       \
    "element face 2\nproperty list uchar int vertex_indices\n" face_properties "end_header\n"
#define RGB(type) "property " type " red\nproperty " type " green\nproperty " type " blue\n"

static const struct rt_mesh *mesh_of(const char *path, const char *text)
{
    return read_model(path, text)->scene.meshes[0];
}

static struct rt_vec3 normal_at(const struct rt_mesh *mesh, uint32_t triangle, int corner)
{
    return mesh->normals[mesh->triangles[triangle][corner]];
}

static const uint8_t *color_at(const struct rt_mesh *mesh, uint32_t triangle, int corner)
{
    return mesh->colors[mesh->triangles[triangle][corner]];
}

static void stars_are_cut_with_no_triangle_turned_over(void **state)
{
    (void)state;
    uint32_t seed = 1;
    for (int count = 4; count < 120; count++) {
        struct rt_buffer text = {0};
        for (int corner = 0; corner < count; corner++) {
            seed = seed * 1664525 + 1013904223;
            double radius = 1 + (seed >> 24) / 32.0, degrees = (count % 2 ? 360.0 : -360.0) * corner / count;
            double x = radius * rt_cos_degrees(degrees), y = radius * rt_sin_degrees(degrees);
            rt_buffer_printf(&text, "v %.4f %.4f %.4f\nvt %.4f 0\n", x, y, x / 3, x);
        }
        rt_buffer_printf(&text, "f");
        for (int corner = 1; corner <= count; corner++) {
            rt_buffer_printf(&text, " %d/%d", corner, corner);
        }
        const struct rt_mesh *mesh = mesh_of("a.obj", (const char *)text.data);
        rt_buffer_release(&text);
        assert_int_equal(mesh->triangle_count, count - 2);
        assert_near(unsigned_area(mesh), (count % 2 ? 1 : -1) * signed_area(mesh), 1e-3);
        for (uint32_t vertex = 0; vertex < mesh->vertex_count; vertex++) {
            assert_true(mesh->uvs[0][vertex][0] == mesh->positions[vertex].x);
        }
    }
}

static void a_face_with_a_bridge_keeps_its_hole(void **state)
{
    (void)state;
    const struct rt_mesh *mesh = mesh_of("a.obj", "v 0 0 0\nv 4 0 0\nv 4 4 0\nv 0 4 0\nv 2 0 0\n"
                                                  "v 1 1 0\nv 1 3 0\nv 3 3 0\nv 3 1 0\nf 1 5 2 3 4 1 6 7 8 9 6\n");
    assert_near(unsigned_area(mesh), 12, 1e-6);
}

static void normals_follow_angles_or_smoothing_groups(void **state)
{
    (void)state;
    static const struct {
        const char *text;
        bool is_smooth;
    } CASES[] = {
        {ROOF("0.35") "f 1 2 3\nf 2 1 4", true},
        {ROOF("0.38") "f 1 2 3\nf 2 1 4", false},
        {ROOF("2") "s 1\nf 1 2 3\nf 2 1 4", true},
        {ROOF("0.1") "s 1\nf 1 2 3\ns 2\nf 2 1 4", false},
        {ROOF("0.1") "s 1\nf 1 2 3\ns off\nf 2 1 4", false},
        {ROOF("0.1") "usemtl a\nf 1 2 3\nusemtl b\nf 2 1 4", true},
        {ROOF("0.1") "vn 0 0 0\nvn nan -1.#IND 0\nf 1//1 2//2 3//1\nf 2//1 1//2 4//1", true},
        {ROOF("0.1") "v 0.000001 0 0\nv 0 1.000001 0\nf 1 2 3\nf 6 5 4", true},
        {ROOF("0.1") "v 0.001 0 0\nv 0.001 1 0\nf 1 2 3\nf 6 5 4", false},
    };
    for (size_t index = 0; index < RT_COUNT_OF(CASES); index++) {
        struct rt_vec3 normal = normal_at(mesh_of("a.obj", CASES[index].text), 0, 0);
        assert_int_equal(normal.x > -1e-4, CASES[index].is_smooth);
        assert_true(normal.z > 0.9);
    }
    assert_null(mesh_of("a.obj", ROOF("0.1") "s 0\nf 1 2 3\nf 2 1 4")->normals);
    const struct rt_mesh *mixed = mesh_of("a.obj", ROOF("0") "vn 0 2 0\nf 1//1 2//1 3//1\nf 2 1 4");
    assert_vector(normal_at(mixed, 0, 0), 0, 1, 0);
    assert_vector(normal_at(mixed, 1, 1), 0, 0, 1);
}

static void a_face_may_come_before_its_vertices(void **state)
{
    (void)state;
    assert_near(signed_area(mesh_of("a.obj", SQUARE_FACE SQUARE)), 4, 0);
}

static void objects_carry_their_names(void **state)
{
    (void)state;
    const struct rt_scene *scene =
        &read_model("a.obj", SQUARE "g left leg\nf 1 2 3\ng default\ng top\nf 1 2 3\ng left leg\nf 1 3 4\n"
                                    "o Chair #2\ng ignored\nf 1 2 3\n")
             ->scene;
    assert_int_equal(scene->object_count, 3);
    assert_string_equal(rt_scene_name(scene, scene->objects[0].name), "left leg");
    assert_int_equal(scene->meshes[0]->triangle_count, 2);
    assert_string_equal(rt_scene_name(scene, scene->objects[2].name), "Chair #2");
    scene = &read_model("a.stl", "solid\nendsolid\nsolid lid\nfacet\nvertex 0 0 0\nvertex 1 0 0\nvertex 0 1 0\n"
                                 "end facet\nend solid\n")
                 ->scene;
    assert_true(scene->object_count == 1 && strcmp(rt_scene_name(scene, scene->objects[0].name), "lid") == 0);
}

static void a_survey_keeps_its_millimetres(void **state)
{
    (void)state;
#define FAR(start)                                                                                                     \
    start "512345.001 5412346.25 310\n" start "512347.002 5412346.25 310\n" start "512345.001 5412346.753 310\n"
    static const char *const FILES[][2] = {
        {"a.obj", "v 0 0 0\n" FAR("v ") "f 2 3 4\n"},
        {"a.stl", "solid\nfacet\n" FAR("vertex ") "endfacet\nendsolid\n"},
        {"a.ply", PLY_SQUARE("", "", "") FAR("") "0 0 0\n3 0 1 2\n3 0 0 0\n"},
    };
    for (size_t index = 0; index < RT_COUNT_OF(FILES); index++) {
        const struct model *model = read_model(FILES[index][0], FILES[index][1]);
        const struct rt_mesh *mesh = model->scene.meshes[0];
        assert_near(signed_area(mesh), 2.001 * 0.503 / 2, 1e-6);
        assert_near(mesh->positions[2].y + model->origin.at[1], 5412346.753, 1e-6);
    }
    const struct rt_scene *scene =
        read_scene("a.json", SCENE("'Transformations': {'Translation': {'_id': 1, '_data': '-512345 -5412346 -310'}},"
                                   "'Objects': {'Model': {'_file': 'a.obj', 'Transformations': 't1'}}"));
    assert_vector(rt_transform_point(&scene->objects[0].world_from_object, scene->meshes[0]->positions[2]), 0.001,
                  0.753, 0);
    assert_true(read_model("a.obj", "v 10 0 0\nv 11 0 0\nv 10 1 0\nf 1 2 3\n")->origin.at[0] == 0);
}

static void obj_colours_come_in_any_scale(void **state)
{
    (void)state;
    const struct rt_mesh *mesh = mesh_of("a.obj", "v 0 0 0\nv 1 0 0 1 0.2 0\nv 0 1 0 0.5\nf 1 2 3\n");
    assert_memory_equal(color_at(mesh, 0, 0), "\xff\xff\xff", 3);
    assert_memory_equal(color_at(mesh, 0, 1), "\xff\x33\x00", 3);
    assert_memory_equal(color_at(mesh_of("a.obj", "v 0 0 0 1 0 1\nv 1 0 0 9 9 9 255\nv 0 1 0\nf 1 2 3\n"), 0, 0),
                        "\1\0\1", 3);
    mesh = mesh_of("a.obj", SQUARE "#MRGB ff010203ff040506\n#MRGB ff070809ff0a0B0c\nf 1 2 4\n");
    assert_memory_equal(color_at(mesh, 0, 2), "\x0a\x0b\x0c", 3);
}

static const struct rt_mesh *stl_of(const char *title, uint16_t first_color, uint16_t second_color)
{
    char file[84 + 2 * 50] = {[80] = 2};
    snprintf(file, 80, "%s", title);
    for (int facet = 0; facet < 2; facet++) {
        memcpy(file + 84 + 50 * facet + 12, (float[]){0, 0, 0, 1, 0, 0, 0, facet ? -1 : 1, 0}, 9 * sizeof(float));
        memcpy(file + 84 + 50 * facet + 48, facet ? &second_color : &first_color, sizeof first_color);
    }
    write_bytes("a.stl", file, sizeof file);
    return try_model("a.stl", (struct rt_import_options){0})->scene.meshes[0];
}

static void stl_colours_follow_their_writer(void **state)
{
    (void)state;
    const struct rt_mesh *mesh = stl_of("STLEXP COLOR=abc\xff", 0x001f, 0x8000);
    assert_memory_equal(color_at(mesh, 0, 0), "\xff\0\0", 3);
    assert_memory_equal(color_at(mesh, 1, 0), "abc", 3);
    assert_memory_equal(color_at(stl_of("COLOR=abc\xff", 0, 0), 0, 0), "abc", 3);
    assert_memory_equal(color_at(stl_of("VisCAM", 0x801f, 0), 0, 0), "\0\0\xff", 3);
    assert_null(stl_of("solid", 0x2020, 0x2020)->colors);
}

static void ply_faces_have_colours_of_their_own(void **state)
{
    (void)state;
    const struct rt_mesh *mesh =
        mesh_of("a.ply", PLY_SQUARE("", "", RGB("uchar")) "0 0 0\n1 0 0\n1 1 0\n0 1 0\n3 0 1 2 1 2 3\n3 0 2 3 4 5 6\n");
    assert_memory_equal(color_at(mesh, 0, 0), "\1\2\3", 3);
    assert_memory_equal(color_at(mesh, 1, 0), "\4\5\6", 3);
    mesh = mesh_of("a.ply", PLY_SQUARE("", RGB("float"), RGB("uchar")) "0 0 0 1 0 1\n1 0 0 200 0 0\n1 1 0 0 0 0\n"
                                                                       "0 1 0 0 0 0\n3 0 1 2 9 9 9\n3 0 2 3 9 9 9\n");
    assert_memory_equal(color_at(mesh, 0, 0), "\1\0\1", 3);
}

static void ply_faces_choose_among_textures(void **state)
{
    (void)state;
    write_text("my map.pgm", "P5 1 1 255\nA");
    write_text("b.pgm", "P5 1 1 255\nB");
#define TEXTURED                                                                                                       \
    PLY_SQUARE("comment TextureFile unused.png\ncomment TextureFile my map.pgm \ncomment TextureFile b.pgm\n", "",     \
               "property list uchar float texcoord\nproperty int texnumber\n")                                         \
    "0 0 0\n1 0 0\n1 1 0\n0 1 0\n3 0 1 2 6 0 0 1 0 1 0.25 2\n3 0 2 3 6 0 0 1 1 0 1 "
    const struct rt_scene *scene = &read_model("a.ply", TEXTURED "1\n")->scene;
    assert_true(scene->object_count == 2 && scene->image_count == 2);
    const struct rt_material *material = &scene->materials[scene->objects[1].material_index];
    const struct rt_mesh *mesh = scene->meshes[scene->objects[1].mesh_index];
    assert_memory_equal(scene->images[scene->textures[material->textures[RT_SLOT_DIFFUSE]].image_index]->texels, "B",
                        1);
    assert_true(mesh->uvs[0][mesh->triangles[0][2]][1] == 0.75F);
    assert_int_equal(read_model("a.ply", TEXTURED "-1\n")->scene.image_count, 1);
    write_text("a.ply", TEXTURED "3\n");
    assert_contains(try_model("a.ply", (struct rt_import_options){0})->err.message, "line 20: face 1: uses texture 3");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        scratch_unit_test(stars_are_cut_with_no_triangle_turned_over),
        scratch_unit_test(a_face_with_a_bridge_keeps_its_hole),
        scratch_unit_test(normals_follow_angles_or_smoothing_groups),
        scratch_unit_test(a_face_may_come_before_its_vertices),
        scratch_unit_test(objects_carry_their_names),
        scratch_unit_test(a_survey_keeps_its_millimetres),
        scratch_unit_test(obj_colours_come_in_any_scale),
        scratch_unit_test(stl_colours_follow_their_writer),
        scratch_unit_test(ply_faces_have_colours_of_their_own),
        scratch_unit_test(ply_faces_choose_among_textures),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
