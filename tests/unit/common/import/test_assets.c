/* The files that a scene names, and what the frames of an animation share. */
#include "common/base/buffer.h"
#include "tests/unit/common/import/reading.h"
#include "tests/unit/scratch.h"

#include <sys/stat.h>

#define PLY(last_vertex)                                                                                               \
    "ply\nformat ascii 1.0\nelement vertex 3\nproperty float x\nproperty float y\nproperty float z\n"                  \
    "property float nx\nproperty float ny\nproperty float nz\nproperty uchar red\nproperty uchar green\n"              \
    "property uchar blue\nelement face 1\nproperty list uchar int vertex_indices\nend_header\n"                        \
    "0 0 0  1 0 0  1 2 3\n1 0 0  0 0 0  1 2 3\n" last_vertex "  1 0 0  1 2 3\n3 0 1 2\n"
#define PLY_MESH(name) "{'Material': 1, 'Faces': {'_plyFile': '" name "'}}"
#define TEXTURES(name)                                                                                                 \
    "'Textures': {'Images': {'Image': [{'_id': 1, '_data': 'unused.png'}, {'_id': 2, '_data': '" name "'}]},"          \
    "'TextureMap': {'_id': 1, '_type': 'image', 'ImageId': 2, 'DecalMode': 'replace_background'}}"

static void a_ply_gives_what_the_mesh_asks_of_it(void **state)
{
    (void)state;
    assert_int_equal(mkdir("my métier", 0700), 0);
    write_text("my métier/a.ply", PLY("0 1 0"));
    const struct rt_scene *scene = read_scene(
        "my métier/a.json", SCENE_OF_OBJECTS("'Mesh': [" PLY_MESH("a.ply") "," PLY_MESH(
                                "..\\\\my métier\\\\a.ply") ", {'Material': 1,"
                                                            "'_shadingMode': 'smooth', 'Faces': {'_plyFile': 'a.ply', "
                                                            "'_vertexColors': true}}]"));
    assert_true(scene->object_count == 3 && scene->mesh_count == 2);
    assert_true(!scene->meshes[0]->normals && !scene->meshes[0]->colors);
    assert_vector(scene->meshes[1]->normals[0], 1, 0, 0);
    assert_vector(scene->meshes[1]->normals[1], 0, 0, 1);
    assert_int_equal(scene->meshes[1]->colors[0][2], 3);
}

static void a_missing_file_is_explained(void **state)
{
    (void)state;
    assert_int_equal(mkdir("Ply", 0700), 0);
    write_text("Ply/a.PLY", "ply\n");
    assert_refused("a.json", SCENE_OF_OBJECTS("'Mesh': " PLY_MESH("b.ply")), RT_NOT_FOUND,
                   "Objects.Mesh.Faces._plyFile: b.ply: No such file");
    assert_refused("a.json", SCENE_OF_OBJECTS("'Mesh': " PLY_MESH("ply/a.ply")), RT_INVALID, "Ply/a.PLY: is cut off");
    assert_refused("a.json", SCENE(TEXTURES("C:\\\\a.png")), RT_NOT_FOUND, "Windows drive");
    assert_refused("a.json", SCENE(TEXTURES("maps\\tile.png")), RT_NOT_FOUND, "control characters");
    assert_refused("a.json", SCENE(TEXTURES("Ply/a.PLY")), RT_INVALID, "Image[id 2]: Ply/a.PLY: is not a readable");
}

static void images_keep_their_texels(void **state)
{
    (void)state;
    write_text("grey.pgm", "P5 2 1 255\nAB");
    const struct rt_scene *scene = read_scene("a.json", SCENE(TEXTURES("grey.pgm")));
    assert_true(scene->image_count == 1 && scene->settings.background_texture == 0);
    assert_memory_equal(scene->images[0]->texels, "AAA\377BBB\377", 8);

    write_text("deep.pgm", "P5 1 1 65535\nAB");
    assert_true(read_scene("a.json", SCENE(TEXTURES("deep.pgm")))->textures[0].normalizer == 65535);

    write_text("sky.hdr", "#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 1 +X 1\n\x80\x40\x20\x83");
    scene = read_scene("a.json", SCENE(TEXTURES("sky.hdr")));
    assert_int_equal(scene->images[0]->format, RT_TEXELS_RGB_FLOAT);
    assert_memory_equal(scene->images[0]->texels, ((float[]){4, 2, 1}), 3 * sizeof(float));
}

static void a_file_that_two_images_name_is_held_once(void **state)
{
    (void)state;
    write_text("grey.pgm", "P5 2 1 255\nAB");
    const struct rt_scene *scene = read_scene(
        "a.json", SCENE("'Textures': {'Images': {'Image': [{'_id': 1, '_data': 'grey.pgm'}, {'_id': 2, '_data': "
                        "'grey.pgm'}]}, 'TextureMap': [{'_type': 'image', 'ImageId': 2, 'DecalMode': 'replace_kd'},"
                        "{'_type': 'image', 'ImageId': 1, 'DecalMode': 'replace_background'}]}"));
    assert_true(scene->texture_count == 2 && scene->image_count == 1 && scene->images[0]->width == 2);
}

static struct rt_scene read_frame(struct rt_importer *importer, int middle_height)
{
    struct rt_buffer text = {0};
    rt_buffer_printf(&text,
                     "{'Scene': {" CAMERAS "," MATERIALS
                     "," TEXTURES("grey.pgm") ", 'VertexData': '0 0 0  1 %d 0  0 0 1',"
                                              "'Objects': {'Mesh': [" PLY_MESH("a.ply") ", {'Material': 1, 'Faces': '",
                     middle_height);
    for (int face = 0; face < 100; face++) {
        rt_buffer_printf(&text, "1 2 3 ");
    }
    rt_buffer_printf(&text, "'}]}}}");
    write_text("frame.json", (const char *)text.data);
    rt_buffer_release(&text);
    struct rt_scene scene = {0};
    struct rt_error err;
    assert_true(rt_import(importer, &scene, "frame.json", &err));
    return scene;
}

static void frames_share_what_has_not_changed(void **state)
{
    (void)state;
    write_text("a.ply", PLY("0 1 0"));
    write_text("grey.pgm", "P5 2 1 255\nAB");
    struct rt_importer *importer = rt_importer_new(NULL);
    struct rt_scene first = read_frame(importer, 0), second = read_frame(importer, 0);
    write_text("a.ply", PLY("0 2 0"));
    struct rt_scene third = read_frame(importer, 5);
    rt_importer_free(importer);

    assert_memory_equal(second.meshes, first.meshes, 2 * sizeof *first.meshes);
    assert_ptr_equal(third.images[0], first.images[0]);
    assert_vector(third.meshes[0]->positions[2], 0, 2, 0);
    assert_vector(third.meshes[1]->positions[1], 1, 5, 0);
    rt_scene_release(&first);
    rt_scene_release(&second);
    rt_scene_release(&third);
}

static void a_model_is_held_once_however_often_it_is_placed(void **state)
{
    (void)state;
    write_text("a.ply", PLY("0 1 0"));
    const struct rt_scene *scene = read_scene(
        "a.json",
        SCENE_OF_OBJECTS("'Model': [{'_file': 'a.ply'}, {'_file': 'a.ply', 'Material': 7, 'MotionBlur': '1 0 0'}]"));
    assert_true(scene->object_count == 2 && scene->mesh_count == 1);
    assert_true(scene->objects[0].material_index == 2 && scene->objects[1].material_index == 1);
    assert_vector(scene->objects[1].motion, 1, 0, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        scratch_unit_test(a_ply_gives_what_the_mesh_asks_of_it),
        scratch_unit_test(a_missing_file_is_explained),
        scratch_unit_test(images_keep_their_texels),
        scratch_unit_test(a_file_that_two_images_name_is_held_once),
        scratch_unit_test(frames_share_what_has_not_changed),
        scratch_unit_test(a_model_is_held_once_however_often_it_is_placed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
