#include "common/base/buffer.h"
#include "common/base/memory.h"
#include "common/import/ply/ply.h"
#include "tests/unit/common/import/reading.h"

#define TEXT_START "ply\nformat ascii 1.0\n"
#define XYZ "property float x\nproperty float y\nproperty float z\n"
#define FACES(count) "element face " #count "\nproperty list uchar int vertex_indices\n"
#define TRIANGLE_HEADER TEXT_START "element vertex 3\n" XYZ FACES(1) "end_header\n"

static const float POINTS[5][3] = {{10, 0, 0}, {1, 0, 13}, {1, 1, 0}, {0, 1, 0}, {0, 0, 13}};
static const uint32_t TRIANGLES[4][3] = {{0, 1, 2}, {4, 3, 2}, {4, 2, 1}, {2, 3, 4}};

struct layout {
    const char *encoding, *line_end, *coordinate, *count, *index;
    bool has_extras;
};

static void put(struct rt_buffer *out, const struct layout *layout, const char *type, double value)
{
    if (layout->encoding[0] == 'a') {
        rt_buffer_printf(out, "%g ", value);
        return;
    }
    size_t size = strstr(type, "64") ? 8 : strstr(type, "32") ? 4 : strstr(type, "16") ? 2 : 1;
    union {
        int64_t whole;
        float narrow;
        double wide;
        uint8_t bytes[8];
    } number = {.whole = (int64_t)value};
    if (type[0] == 'f' && size == 4) {
        number.narrow = (float)value;
    } else if (type[0] == 'f') {
        number.wide = value;
    }
    for (size_t index = 0; index < size; index++) {
        rt_buffer_append(out, &number.bytes[strstr(layout->encoding, "big") ? size - 1 - index : index], 1);
    }
}

static void put_faces(struct rt_buffer *out, const struct layout *layout)
{
    static const int FACES[3][5] = {{3, 0, 1, 2}, {4, 4, 3, 2, 1}, {3, 2, 3, 4}};
    for (int face = 0; face < 3; face++) {
        if (layout->has_extras) {
            put(out, layout, "uint8", 1);
            put(out, layout, "float32", 0.5);
        }
        for (int index = 0; index <= FACES[face][0]; index++) {
            put(out, layout, index ? layout->index : layout->count, FACES[face][index]);
        }
    }
}

static void put_vertices(struct rt_buffer *out, const struct layout *layout)
{
    for (int vertex = 0; vertex < 5; vertex++) {
        for (int axis = 0; axis < 3; axis++) {
            put(out, layout, layout->coordinate, POINTS[vertex][layout->has_extras ? 2 - axis : axis]);
        }
        if (layout->has_extras) {
            put(out, layout, "int16", -7);
        }
    }
}

/* With extras, the faces come first, the axes in reverse, and there are properties and an element to skip. */
static struct rt_buffer write_ply(const struct layout *layout)
{
    struct rt_buffer header = {0}, out = {0};
    const char *type = layout->coordinate;
    rt_buffer_printf(&header, "ply\nformat %s 1.0\ncomment end_header comes later\nobj_info x\n", layout->encoding);
    if (layout->has_extras) {
        rt_buffer_printf(&header,
                         "element edge 1\nproperty short a\nelement face 3\nproperty list uchar float texcoord\n"
                         "property list %s %s vertex_index\nelement vertex 5\nproperty %s z\nproperty %s y\n"
                         "property %s x\nproperty short quality\nend_header\n",
                         layout->count, layout->index, type, type, type);
    } else {
        rt_buffer_printf(&header,
                         "element vertex 5\nproperty %s x\nproperty %s y\nproperty %s z\n"
                         "element face 3\nproperty list %s %s vertex_indices\nend_header\n",
                         type, type, type, layout->count, layout->index);
    }
    for (size_t at = 0; at < header.size; at++) {
        rt_buffer_printf(&out, "%s", header.data[at] == '\n' ? layout->line_end : (char[]){(char)header.data[at], 0});
    }
    if (layout->has_extras) {
        put(&out, layout, "int16", '\n');
        put_faces(&out, layout);
    }
    put_vertices(&out, layout);
    if (!layout->has_extras) {
        put_faces(&out, layout);
    }
    rt_buffer_release(&header);
    return out;
}

static struct rt_mesh *parse(const void *data, size_t size)
{
    struct rt_error err;
    struct rt_mesh *mesh = rt_ply_parse(data, size, NULL, &err);
    if (!mesh) {
        fail_msg("%s", err.message);
    }
    return mesh;
}

static void assert_fault(const void *data, size_t size, enum rt_code code, const char *part)
{
    struct rt_error err = {0};
    assert_null(rt_ply_parse(data, size, NULL, &err));
    assert_contains(err.message, part);
    assert_int_equal(err.code, code);
}

static void every_layout_gives_the_same_mesh(void **state)
{
    (void)state;
    static const char *const ENCODINGS[] = {"ascii", "binary_little_endian", "binary_big_endian"};
    static const char *const LINE_ENDS[] = {"\n", "\r\n", "\r"};
    static const char *const TYPES[] = {"int8",   "uint8", "int16",  "uint16",  "int32",
                                        "uint32", "int64", "uint64", "float32", "float64"};
    /* Every seventh of all combinations, which still pairs each choice with each other. */
    for (int number = 0; number < 3 * 3 * 10 * 8 * 8 * 2; number += 7) {
        struct layout layout = {ENCODINGS[number % 3],  LINE_ENDS[number / 3 % 3], TYPES[number / 9 % 10],
                                TYPES[number / 90 % 8], TYPES[number / 720 % 8],   number / 5760};
        struct rt_buffer file = write_ply(&layout);
        struct rt_mesh *mesh = parse(file.data, file.size);
        assert_int_equal(mesh->vertex_count, 5);
        assert_int_equal(mesh->triangle_count, 4);
        assert_memory_equal(mesh->positions, POINTS, sizeof POINTS);
        assert_memory_equal(mesh->triangles, TRIANGLES, sizeof TRIANGLES);
        assert_true(!mesh->normals && !mesh->uvs[0] && !mesh->colors);
        rt_mesh_drop(mesh);
        rt_buffer_release(&file);
    }
}

static void attributes_are_kept(void **state)
{
    (void)state;
    static const char TEXT[] =
        TEXT_START "element vertex 2\n" XYZ "property float nx\nproperty float ny\nproperty float nz\n"
                   "property float s\nproperty float t\nproperty uchar red\nproperty ushort green\n"
                   "property float blue\n" FACES(1) "end_header\n0 0 0  0 0 2  .25 .75  9 65535 .2\n"
                                                    "1 0 0  nan 0 0  0 0  0 0 1.5\n3 0 1 1";
    struct rt_mesh *mesh = parse(TEXT, strlen(TEXT));
    assert_vector(mesh->normals[0], 0, 0, 1);
    assert_vector(mesh->normals[1], 0, 0, 0);
    assert_memory_equal(mesh->uvs[0][0], ((float[]){0.25F, 0.75F}), sizeof *mesh->uvs[0]);
    assert_memory_equal(mesh->colors, ((uint8_t[]){9, 255, 51, 255, 0, 0, 255, 255}), 8);
    rt_mesh_drop(mesh);
}

static void strips_keep_their_winding(void **state)
{
    (void)state;
    static const char TEXT[] = TEXT_START "element vertex 4\n" XYZ "element tristrips 1\n"
                                          "property list int int vertex_indices\nend_header\n"
                                          "0 0 0 1 0 0 0 1 0 1 1 0\n8 0 1 2 3 -1 3 2 1\n";
    struct rt_mesh *mesh = parse(TEXT, strlen(TEXT));
    assert_int_equal(mesh->triangle_count, 3);
    assert_memory_equal(mesh->triangles, ((uint32_t[]){0, 1, 2, 2, 1, 3, 3, 2, 1}), 3 * sizeof *mesh->triangles);
    rt_mesh_drop(mesh);
}

static void faults_name_their_place(void **state)
{
    (void)state;
    static const struct fault CASES[] = {
        {"solid cube\n", RT_INVALID, "is not a PLY file"},
        {TEXT_START "element vertex 3\n", RT_INVALID, "no end_header"},
        {TEXT_START "element vertex 3\nproperty half x\n", RT_INVALID, "line 4: \"half\" is not a PLY number type"},
        {TEXT_START "element vertex -3\n", RT_INVALID, "\"-3\" is not a count"},
        {TEXT_START "element vertex 4000000000\n", RT_LIMIT, "4000000000 vertices is over the limit of 300000000"},
        {TEXT_START "element vertex 200000000\n" XYZ FACES(1) "end_header\n0 0 0\n", RT_INVALID, "room for only 1"},
        {TEXT_START "element vertex 1\n" XYZ "end_header\n0 0 0\n", RT_INVALID, "has no faces"},
        {TRIANGLE_HEADER "0 0 0\n1 0 0\n0 1 0\n3 0 1 3\n", RT_INVALID, "line 13: face 0: uses vertex 3, but there are"},
        {TRIANGLE_HEADER "0 0 0\n1 0 0\n0 1 0\n3 0 1 -1\n", RT_INVALID, "uses vertex -1"},
        {TRIANGLE_HEADER "0 0 0\n1 nan 0\n0 1 0\n3 0 1 2\n", RT_INVALID, "line 11: vertex 1: \"nan\" is not a finite"},
        {TRIANGLE_HEADER "0 0 0\n1 0,5 0\n0 1 0\n3 0 1 2\n", RT_INVALID, "\"0,5\" has a comma"},
        {TRIANGLE_HEADER "0 0 0\n1 0 0\n0 1 0\n3 0 1\n", RT_INVALID, "is cut off: it ends in face 0"},
        {TRIANGLE_HEADER "0 0 0\n1 0 0\n0 1 0\n3 0 1 2\n3 2 1 0\n", RT_INVALID, "line 14: there are more numbers"},
    };
    for (size_t index = 0; index < RT_COUNT_OF(CASES); index++) {
        assert_fault(CASES[index].text, strlen(CASES[index].text), CASES[index].code, CASES[index].part);
    }
}

static void binary_faults_are_found_on_the_fast_path(void **state)
{
    (void)state;
    enum { FACE_BYTES = 13 + 17 + 13, VERTEX_BYTES = 12 };
    struct rt_buffer file =
        write_ply(&(struct layout){"binary_little_endian", "\n", "float32", "uint8", "int32", false});
    file.data[file.size - 4] = 5;
    assert_fault(file.data, file.size, RT_INVALID, "face 2: uses vertex 5, but there are only 5");
    uint8_t *last_x = file.data + file.size - FACE_BYTES - VERTEX_BYTES;
    memcpy(last_x, &(float){NAN}, sizeof(float));
    assert_fault(file.data, file.size, RT_INVALID, "vertex 4: x is nan");
    memset(last_x, 0, sizeof(float));
    while (file.size > strlen("ply")) {
        rt_buffer_truncate(&file, file.size - 1);
        struct rt_error err;
        assert_null(rt_ply_parse((const char *)file.data, file.size, NULL, &err));
        assert_contains(err.message, "is cut off");
    }
    rt_buffer_release(&file);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_layout_gives_the_same_mesh),
        cmocka_unit_test(attributes_are_kept),
        cmocka_unit_test(strips_keep_their_winding),
        cmocka_unit_test(faults_name_their_place),
        cmocka_unit_test(binary_faults_are_found_on_the_fast_path),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
