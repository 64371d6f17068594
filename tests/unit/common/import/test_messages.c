/* What a user reads about a faulty course scene. */
#include "common/base/buffer.h"
#include "common/base/memory.h"
#include "tests/unit/common/import/reading.h"

#define NAMED_CAMERA(keys) SCENE_OF_CAMERA("'ImageName': 'a.png', " keys)
#define SPHERE(keys) SCENE_OF_OBJECTS("'Sphere': {'_id': 3, " keys "}")
#define MESH(faces) SCENE_OF_OBJECTS("'Mesh': {'Material': 1, 'Faces': " faces "}")

struct refusal {
    const char *text, *part;
};

static void assert_all_refused(const char *path, enum rt_code code, const struct refusal *cases, size_t count)
{
    for (size_t index = 0; index < count; index++) {
        assert_refused(path, cases[index].text, code, cases[index].part);
    }
}

static void broken_json_has_a_line_a_column_and_a_cause(void **state)
{
    (void)state;
    static const struct refusal CASES[] = {
        {" \n", "is empty"},
        {"\xff\xfe{", "UTF-16"},
        {"{'Scene': {\r\n  'é': '1' 'b': 2}}", "line 2, column 12: not valid JSON: \"b\" is where a comma"},
        {"{'Scene': {'a': '1',\n}}", "line 2, column 1: not valid JSON: \"}\" follows a comma"},
        {"{'Scene': {'a': '1", "column 17: not valid JSON: \"1 has no closing quote"},
        {"{'Scene': {'a': '1,\n'b': '2'}}", "a closing quote seems to be missing above"},
        {"{'Scene': {'a': 1}", "is cut off"},
        {"{'Scene': {}}}", "follows the end of the JSON"},
        {"{Scene: 1}", "column 2: not valid JSON: \"Scene\" is where a key in double quotes"},
        {"// note\n{}", "starts a comment"},
        {"{'a': NaN}", "\"NaN\" is not a finite number"},
        {"{'a': 1,5}", "decimal comma"},
        {"{'a': 'models\\cube.ply'}", "lone backslash"},
        {"{'asset': {}}", "is not a scene: it starts with \"asset\""},
    };
    assert_all_refused("a.json", RT_INVALID, CASES, RT_COUNT_OF(CASES));
}

static void broken_xml_has_a_line(void **state)
{
    (void)state;
    static const struct refusal CASES[] = {
        {"<Scene>\n<A>\n</B></Scene>", "line 3, column 3: not valid XML: inside the <A> of line 2: mismatched tag"},
        {"<Scene><A>", "the XML is cut off"},
        {"<Scene><!-- k\xfcre --></Scene>",
         "column 14: not valid XML: inside the <Scene> of line 1: this letter is not UTF-8"},
        {"<!DOCTYPE a [<!ENTITY b 'c'>]><Scene/>", "the entity \"b\" is declared"},
        {"<Scene>\n\n<BackgroundColor>1 x 1</BackgroundColor></Scene>",
         "line 3: BackgroundColor: \"x\" is not a number"},
    };
    assert_all_refused("a.xml", RT_INVALID, CASES, RT_COUNT_OF(CASES));
}

static void a_bad_value_has_an_element_and_a_key(void **state)
{
    (void)state;
    static const struct refusal CASES[] = {
        {"{'Scene': {'Lights': {}}}", "Scene: Cameras is missing"},
        {"{'Scene': {'cameras': 1}}", "there is \"cameras\", but names must be spelt exactly"},
        {SPHERE("'Material': 2, 'Center': 1, 'Radius': 1, 'Odd': 1"),
         "Objects.Sphere[id 3].Material: no Material has the id \"2\""},
        {SPHERE("'Material': 1, 'Center': 6, 'Radius': 1"), "Center: there is no vertex 6: VertexData has 5"},
        {SPHERE("'Material': 1, 'Center': '1 2', 'Radius': 1"), "\"1 2\" has too few numbers: it needs 3"},
        {SPHERE("'Material': 1, 'Center': 1, 'Radius': 'nan'"), "Radius: \"nan\" is not a finite number"},
        {SPHERE("'Material': 1, 'Center': 1, 'Radius': '1e39'"), "\"1e39\" is too large"},
        {SPHERE("'Material': 1, 'Center': 1, 'Radius': '0,5'"), "\"0,5\" has a comma"},
        {SPHERE("'Material': 1, 'Center': '0 \u22121 0', 'Radius': 1"), "typographic minus"},
        {SPHERE("'Material': 1, 'Center': 1, 'Radius': -1"), "-1 is out of range: the least is 0"},
        {SPHERE("'Material': 1, 'Center': 1, 'Radius': null"), "Radius: is empty"},
        {SPHERE("'Material': 1, 'Center': 1, 'Radius': 1, 'Transformations': 't9'"), "no Translation has the id \"9\""},
        {SPHERE("'Material': 1, 'Center': 1, 'Radius': 1, 'Textures': '4'"), "no TextureMap has the id \"4\""},
        {MESH("'1 2 3  1 2 0'"), "Faces: face 2: there is no vertex 0"},
        {MESH("'1 2 3.5'"), "there is no vertex 3.5"},
        {MESH("'1 2 3 4'"), "has 4 numbers, which do not make whole triples"},
        {MESH("[1, null, 2, 3]"), "face 1: \"null\" is not a number"},
        {SCENE("'VertexData': '0 0 0  0 -inf 0'"), "VertexData: vertex 2: \"-inf\" is not a finite number"},
        {SCENE("'Materials': {'Material': {'_type': 'glass'}}"), "\"glass\" is unknown: it must be plain, mirror,"},
        {SCENE_OF_OBJECTS("'MeshInstance': [{'_id': 1, '_baseMeshId': 2}, {'_id': 2, '_baseMeshId': 1}]"),
         "MeshInstance[2, id 2]._baseMeshId: \"1\" leads back to this instance"},
        {SCENE_OF_OBJECTS("'MeshInstance': {'_id': 1, '_baseMeshId': 1}"), "cycle"},
        {NAMED_CAMERA("'Up': '0 0 3', " CAMERA_VIEW), "the up vector 0 0 3 is zero or parallel"},
        {NAMED_CAMERA("'FovY': 180, " CAMERA_VIEW), "180 degrees is not above 0 and below 180"},
        {NAMED_CAMERA("'ImageResolution': '0 4', " CAMERA_VIEW), "0 x 4 is not two whole numbers of 1 or more"},
        {NAMED_CAMERA(CAMERA_VIEW ", 'ApertureSize': 1"), "FocusDistance is missing"},
        {NAMED_CAMERA(CAMERA_VIEW ", 'Region': '4 0 5 1'"), "is not a part of the 8x4 image"},
        {NAMED_CAMERA(CAMERA_VIEW ", 'Tonemap': [{'Gamma': 1}, {'Gamma': 2}]"), "both named \"a.png\""},
        {NAMED_CAMERA(CAMERA_VIEW ", 'Tonemap': 'ACES'"), "Tonemap: is \"ACES\", but needs keys such as TMO"},
        {SCENE_OF_CAMERA(CAMERA_VIEW ", 'ImageName': 'a/..'"), "names a folder"},
    };
    assert_all_refused("a.json", RT_INVALID, CASES, RT_COUNT_OF(CASES));
}

static void a_refusal_names_its_limit(void **state)
{
    (void)state;
    static const struct refusal CASES[] = {
        {NAMED_CAMERA("'ImageResolution': '16385 16384', " CAMERA_VIEW), "and 268435456 in all"},
        {NAMED_CAMERA("'ImageResolution': '1e30 1', " CAMERA_VIEW), "limit of 65536 pixels a side"},
        {NAMED_CAMERA(CAMERA_VIEW ", 'NumSamples': 1048577"), "NumSamples: 1048577 is over the limit of 1048576"},
        {SCENE("'MaxRecursionDepth': 65"), "65 is over the limit of 64"},
    };
    assert_all_refused("a.json", RT_LIMIT, CASES, RT_COUNT_OF(CASES));
    read_scene("a.json", NAMED_CAMERA("'ImageResolution': '16384 16384', 'NumSamples': 65536, " CAMERA_VIEW));
}

static void deep_nesting_is_refused_however_deep(void **state)
{
    (void)state;
    static const char *const KINDS[][3] = {{"a.json", "[", "]"}, {"a.json", "{'a':", "}"}, {"a.xml", "<a>", "</a>"}};
    for (int number = 0; number < 6; number++) {
        const char *const *kind = KINDS[number % 3];
        int depth = number < 3 ? 40 : 100000;
        struct rt_buffer text = {0};
        for (int level = 0; level < 2 * depth; level++) {
            rt_buffer_printf(&text, "%s%s", level == depth ? "1" : "", kind[1 + (level >= depth)]);
        }
        assert_refused(kind[0], (const char *)text.data, RT_LIMIT, "nesting is over the limit of 32");
        rt_buffer_release(&text);
    }
}

static void oddities_get_a_warning(void **state)
{
    (void)state;
    const struct rt_scene *scene = read_scene(
        "a.json", SCENE("'BackgroundColor': '1 2 3 4', 'BackgroundColor': '7 7 7', 'Fog': {'Depth': 1}, 'lights': 1,"
                        "'_comment': 'fine', 'Materials': {'Material': [{'_id': 1, 'Shine': 1}, {'_id': '1.0'}]},"
                        "'Objects': {'Sphere': {'Material': '+1', 'Center': '0 0 0', 'Radius': 1}}"));
    assert_vector(scene->settings.background, 1, 2, 3);
    assert_int_equal(scene->objects[0].material_index, 0);
    assert_contains(last_warnings(), "a.json: BackgroundColor[1]: takes 3 numbers; \"4\" after that is ignored");
    assert_contains(last_warnings(), "BackgroundColor[2]: is given more than once");
    assert_contains(last_warnings(), "Fog: unknown element, ignored\n");
    assert_contains(last_warnings(), "lights: unknown element, ignored (names are case-sensitive)");
    assert_contains(last_warnings(), "Materials.Material[1, id 1].Shine: unknown element");
    assert_contains(last_warnings(), "more than one Material has the id \"+1\"");
    assert_true(!strstr(last_warnings(), "Depth") && !strstr(last_warnings(), "_comment"));
}

static void a_flood_of_warnings_is_counted(void **state)
{
    (void)state;
    struct rt_buffer text = {0};
    rt_buffer_printf(&text, "{'Scene': {" CAMERAS);
    for (int index = 0; index < 50020; index++) {
        rt_buffer_printf(&text, ", 'Odd%d': 1", index);
    }
    rt_buffer_printf(&text, "}}");
    read_scene("a.json", (const char *)text.data);
    assert_contains(last_warnings(), "50000 more warnings are not shown");
    rt_buffer_release(&text);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(broken_json_has_a_line_a_column_and_a_cause),
        cmocka_unit_test(broken_xml_has_a_line),
        cmocka_unit_test(a_bad_value_has_an_element_and_a_key),
        cmocka_unit_test(a_refusal_names_its_limit),
        cmocka_unit_test(deep_nesting_is_refused_however_deep),
        cmocka_unit_test(oddities_get_a_warning),
        cmocka_unit_test(a_flood_of_warnings_is_counted),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
