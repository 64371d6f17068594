#include "common/base/file.h"
#include "common/base/memory.h"
#include "proto/bundle/format.h"
#include "tests/unit/proto/sample_scene.h"
#include "tests/unit/unit.h"

#include <stdlib.h>

/* A store in memory between one writer and one loader. */
struct shelf {
    struct blob_ref refs[64];
    struct rt_buffer blobs[64];
    size_t count, put_bytes, get_count;
    struct bundle_writer *writer;
    struct bundle_loader *loader;
    struct rt_scene scene;
};

static bool put_blob(void *context, const struct blob_ref *ref, struct rt_buffer *bytes, struct rt_error *err)
{
    (void)err;
    struct shelf *shelf = context;
    struct hash hash = hash_of(bytes->data, bytes->size);
    assert_true(hash_equal(&hash, &ref->hash) && ref->size == bytes->size && shelf->count < RT_COUNT_OF(shelf->refs));
    shelf->refs[shelf->count] = *ref;
    shelf->blobs[shelf->count++] = *bytes;
    shelf->put_bytes += bytes->size;
    *bytes = (struct rt_buffer){0};
    return true;
}

static const struct rt_buffer *find(const struct shelf *shelf, const struct blob_ref *ref)
{
    size_t index = 0;
    while (!hash_equal(&shelf->refs[index].hash, &ref->hash)) {
        assert_true(++index < shelf->count);
    }
    return &shelf->blobs[index];
}

static bool get_blob(void *context, const struct blob_ref *ref, struct rt_buffer *out, struct rt_error *err)
{
    (void)err;
    struct shelf *shelf = context;
    shelf->get_count++;
    rt_buffer_truncate(out, 0);
    rt_buffer_append(out, find(shelf, ref)->data, find(shelf, ref)->size);
    return true;
}

static const struct rt_buffer *write_scene(struct shelf *shelf)
{
    struct blob_ref manifest;
    shelf->put_bytes = 0;
    assert_true(bundle_write(shelf->writer, &shelf->scene, &manifest, &(struct rt_error){0}));
    return find(shelf, &manifest);
}

static struct rt_scene load(struct shelf *shelf, const struct rt_buffer *manifest)
{
    struct rt_scene scene;
    struct rt_error err;
    if (!bundle_load(shelf->loader, manifest->data, manifest->size, &scene, &err)) {
        fail_msg("%s", err.message);
    }
    return scene;
}

#define assert_same_array(a, b, array, count)                                                                          \
    do {                                                                                                               \
        assert_true((a)->count == (b)->count && !(a)->array == !(b)->array);                                           \
        assert_memory_equal((a)->array, (b)->array, (a)->array ? (a)->count * sizeof *(a)->array : 0);                 \
    } while (0)

/* NOLINTBEGIN(bugprone-suspicious-memory-comparison): equal bits are the point. */
static void assert_loads_as(struct shelf *shelf, const struct rt_buffer *manifest, const struct rt_scene *expected)
{
    struct rt_scene loaded = load(shelf, manifest);
    assert_memory_equal(&loaded.settings, &expected->settings, sizeof loaded.settings);
    assert_same_array(&loaded, expected, objects, object_count);
    assert_same_array(&loaded, expected, materials, material_count);
    assert_same_array(&loaded, expected, textures, texture_count);
    assert_same_array(&loaded, expected, lights, light_count);
    assert_true(loaded.mesh_count == expected->mesh_count && loaded.image_count == expected->image_count);
    for (uint32_t index = 0; index < loaded.mesh_count; index++) {
        const struct rt_mesh *a = loaded.meshes[index], *b = expected->meshes[index];
        assert_same_array(a, b, positions, vertex_count);
        assert_same_array(a, b, normals, vertex_count);
        assert_same_array(a, b, uvs[0], vertex_count);
        assert_same_array(a, b, colors, vertex_count);
        assert_same_array(a, b, triangles, triangle_count);
    }
    for (uint32_t index = 0; index < loaded.image_count; index++) {
        const struct rt_image *a = loaded.images[index], *b = expected->images[index];
        assert_true(a->width == b->width && a->height == b->height && a->format == b->format);
        assert_memory_equal(a->texels, b->texels, rt_image_bytes(a));
    }
    rt_scene_release(&loaded);
}
/* NOLINTEND(bugprone-suspicious-memory-comparison) */

static void add_objects(struct rt_scene *scene, uint32_t count)
{
    struct rt_object object = sample_object(RT_SHAPE_SPHERE);
    for (uint32_t index = 0; index < count; index++) {
        object.center.x = (float)index;
        rt_scene_add_object(scene, &object);
    }
}

static void a_small_scene_is_one_blob(void **state)
{
    struct shelf *shelf = *state;
    assert_loads_as(shelf, write_scene(shelf), &shelf->scene);
    assert_int_equal(shelf->count, 1);
}

static void thousands_of_meshes_and_objects_make_few_blobs(void **state)
{
    struct shelf *shelf = *state;
    add_objects(&shelf->scene, 30000);
    for (uint32_t index = 0; index < 3000; index++) {
        rt_scene_add_mesh(&shelf->scene, sample_mesh(index % 1000 == 500 ? 2000 : 1, (float)(index % 2000)));
    }
    struct rt_mesh *bare = shelf->scene.meshes[9];
    free(bare->normals), free(bare->colors);
    bare->normals = NULL, bare->colors = NULL;
    const struct rt_buffer *manifest = write_scene(shelf);
    assert_loads_as(shelf, manifest, &shelf->scene);
    assert_in_range(shelf->count, 8, 12);

    struct blob_ref *refs;
    size_t count;
    assert_true(bundle_list_blobs(manifest->data, manifest->size, &refs, &count, &(struct rt_error){0}));
    assert_int_equal(count, shelf->count - 1);
    for (size_t index = 0; index < count; index++) {
        assert_int_equal(find(shelf, &refs[index])->size, refs[index].size);
    }
    free(refs);
}

static void the_next_frame_adds_only_what_changed(void **state)
{
    struct shelf *shelf = *state;
    rt_scene_add_mesh(&shelf->scene, sample_mesh(20000, 0));
    write_scene(shelf);
    size_t first_bytes = shelf->put_bytes;
    struct rt_camera camera = sample_camera();
    rt_scene_add_camera(&shelf->scene, &camera);
    write_scene(shelf);
    assert_int_equal(shelf->put_bytes, 0);

    /* A mesh must not change. That this one can, unnoticed, shows that it is not hashed again. */
    shelf->scene.meshes[1]->positions[0].x = 99;
    shelf->scene.objects[1].center.x = 5;
    write_scene(shelf);
    assert_in_range(shelf->put_bytes, 1, first_bytes / 100);

    add_objects(&shelf->scene, 100000);
    write_scene(shelf);
    first_bytes = shelf->put_bytes;
    shelf->scene.objects[50000].radius = 2;
    write_scene(shelf);
    assert_in_range(shelf->put_bytes, 1, first_bytes / 8);
}

static void scenes_share_a_mesh_for_as_long_as_one_holds_it(void **state)
{
    struct shelf *shelf = *state;
    rt_scene_add_mesh(&shelf->scene, sample_mesh(2000, 0));
    struct rt_scene first = load(shelf, write_scene(shelf));
    bundle_loader_trim(shelf->loader);
    shelf->scene.objects[1].center.x = 5;
    const struct rt_buffer *manifest = write_scene(shelf);
    struct rt_scene second = load(shelf, manifest);
    assert_true(first.meshes[0] == second.meshes[0] && first.meshes[1] == second.meshes[1]);
    assert_int_equal(shelf->get_count, 1);
    rt_scene_release(&first);
    rt_scene_release(&second);
    bundle_loader_trim(shelf->loader);
    assert_loads_as(shelf, manifest, &shelf->scene);
    assert_int_equal(shelf->get_count, 2);
}

static void assert_refused(struct shelf *shelf, const void *manifest, size_t size, const char *cause)
{
    struct rt_error err;
    assert_false(bundle_load(shelf->loader, manifest, size, &(struct rt_scene){0}, &err));
    assert_contains(err.message, cause);
}

static void what_is_loaded_is_validated(void **state)
{
    struct shelf *shelf = *state;
    shelf->scene.objects[0].material_index = 1;
    const struct rt_buffer *manifest = write_scene(shelf);
    assert_refused(shelf, manifest->data, manifest->size, "material");
    shelf->scene.objects[0].material_index = 0;
    shelf->scene.meshes[0]->triangles[0][2] = 3;
    manifest = write_scene(shelf);
    assert_refused(shelf, manifest->data, manifest->size, "vertex 3");
    assert_refused(shelf, manifest->data, manifest->size - 1, "cut short");
    assert_refused(shelf, "\x91\x03", 2, "upgrade");
}

static void a_camera_travels_alone(void **state)
{
    (void)state;
    struct rt_camera camera = sample_camera(), decoded;
    struct rt_buffer bytes = {0};
    struct rt_error err;
    for (camera.output_count = 0; camera.output_count < RT_OUTPUTS_MAX; camera.output_count++) {
        memset(camera.outputs[camera.output_count].name, 'a' + (int)camera.output_count, RT_NAME_BYTES - 1);
    }
    camera_encode(&camera, &bytes);
    assert_true(bytes.size <= CAMERA_ENCODED_BYTES_MAX);
    assert_true(camera_decode(&decoded, bytes.data, bytes.size, &err));
    assert_memory_equal(&decoded, &camera, sizeof camera);

    rt_buffer_truncate(&bytes, 0);
    memcpy(camera.outputs[3].name, "../", 3);
    camera_encode(&camera, &bytes);
    assert_false(camera_decode(&decoded, bytes.data, bytes.size, &err));
    assert_contains(err.message, "plain file name");
    rt_buffer_release(&bytes);
}

/* Masters hold jobs across upgrades. If this fails, keep the stored files, and follow proto/bundle/format.h. */
static void what_format_1_stored_still_opens(void **state)
{
    struct shelf *shelf = *state;
    struct rt_buffer bytes = {0};
    struct rt_error err;
    assert_true(rt_read_file(&bytes, STORED_FOLDER "/manifest-1.bin", SIZE_MAX, &err));
    assert_loads_as(shelf, &bytes, &shelf->scene);
    struct rt_camera expected = sample_camera(), camera;
    assert_true(rt_read_file(&bytes, STORED_FOLDER "/camera-1.bin", SIZE_MAX, &err));
    assert_true(camera_decode(&camera, bytes.data, bytes.size, &err));
    expected.number = RT_NONE;
    assert_memory_equal(&camera, &expected, sizeof camera);
    rt_buffer_release(&bytes);
}

static void pack_section(struct rt_buffer *manifest, uint32_t tag, bool is_required, const void *bytes, size_t size)
{
    pack_list(manifest, 4);
    pack_uint(manifest, tag);
    pack_bool(manifest, is_required);
    pack_uint(manifest, 7);
    pack_list(manifest, 1);
    pack_bytes(manifest, bytes, size);
}

/* One material, whose only stored field has that tag, and then a section of a later release. */
static struct rt_buffer later_manifest(uint32_t field_tag, bool is_required)
{
    struct rt_buffer manifest = {0};
    pack_list(&manifest, 2);
    pack_uint(&manifest, BUNDLE_VERSION);
    pack_list(&manifest, 2);
    const uint32_t rows[] = {1, 1, 1 << 16 | field_tag, RT_MATERIAL_MIRROR};
    pack_section(&manifest, RT_TABLES[RT_TABLE_MATERIALS].tag, true, rows, sizeof rows);
    pack_section(&manifest, 999, is_required, "later", 5);
    return manifest;
}

static void absent_fields_take_their_defaults_and_an_optional_section_is_skipped(void **state)
{
    struct rt_buffer manifest = later_manifest(1, false);
    struct rt_scene scene = load(*state, &manifest);
    const struct rt_material *material = scene.materials;
    assert_true(material->kind == RT_MATERIAL_MIRROR && material->alpha == 1 && material->exponent == 1);
    assert_int_equal(material->textures[RT_SLOT_COUNT - 1], RT_NONE);
    rt_scene_release(&scene);
    rt_buffer_release(&manifest);
}

static void an_unknown_field_or_required_section_is_refused_by_name(void **state)
{
    struct rt_buffer manifest = later_manifest(1, true);
    assert_refused(*state, manifest.data, manifest.size, "section 999 of format 7");
    rt_buffer_release(&manifest);
    manifest = later_manifest(900, false);
    assert_refused(*state, manifest.data, manifest.size, "material field 900 is unknown");
    rt_buffer_release(&manifest);
}

static int set_up(void **state)
{
    struct shelf *shelf = *state = rt_alloc(1, sizeof *shelf);
    shelf->writer = bundle_writer_new(put_blob, shelf);
    shelf->loader = bundle_loader_new(get_blob, shelf);
    shelf->scene = sample_scene();
    return 0;
}

static int tear_down(void **state)
{
    struct shelf *shelf = *state;
    bundle_writer_free(shelf->writer);
    bundle_loader_free(shelf->loader);
    rt_scene_release(&shelf->scene);
    for (size_t index = 0; index < shelf->count; index++) {
        rt_buffer_release(&shelf->blobs[index]);
    }
    free(shelf);
    return 0;
}

#define SHELF_TEST(test) cmocka_unit_test_setup_teardown(test, set_up, tear_down)

int main(void)
{
    const struct CMUnitTest tests[] = {
        SHELF_TEST(a_small_scene_is_one_blob),
        SHELF_TEST(thousands_of_meshes_and_objects_make_few_blobs),
        SHELF_TEST(the_next_frame_adds_only_what_changed),
        SHELF_TEST(scenes_share_a_mesh_for_as_long_as_one_holds_it),
        SHELF_TEST(what_is_loaded_is_validated),
        cmocka_unit_test(a_camera_travels_alone),
        SHELF_TEST(what_format_1_stored_still_opens),
        SHELF_TEST(absent_fields_take_their_defaults_and_an_optional_section_is_skipped),
        SHELF_TEST(an_unknown_field_or_required_section_is_refused_by_name),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
