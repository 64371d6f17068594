/* tests/unit/common/import/reading.h: reading a scene from a string. In JSON, ' stands for ". */
#pragma once

#include "common/import/import.h"
#include "tests/unit/unit.h"

#define CAMERA_PLACE "'Position': '0 0 5', 'Gaze': '0 0 -1', 'Up': '0 1 0', "
#define CAMERA_VIEW CAMERA_PLACE "'FovY': '90', 'ImageResolution': '8 4'"
#define CAMERAS "'Cameras': {'Camera': {" CAMERA_VIEW ", 'ImageName': 'a.png'}}"
#define MATERIALS "'Materials': {'Material': [{'_id': '1', 'DiffuseReflectance': '1 0 0'}, {'_id': '7'}]}"
#define VERTICES "'VertexData': '0 0 0  1 0 0  1 1 0  0 1 0  5 6 7'"
#define SCENE(keys) "{'Scene': {" CAMERAS ", " keys "}}"
#define SCENE_OF_CAMERA(keys) "{'Scene': {'Cameras': {'Camera': {" keys "}}}}"
#define SCENE_OF_OBJECTS(objects) SCENE(MATERIALS ", " VERTICES ", 'Objects': {" objects "}")

#define assert_vector(actual, x_expected, y_expected, z_expected)                                                      \
    do {                                                                                                               \
        assert_near((actual).x, x_expected, 1e-5);                                                                     \
        assert_near((actual).y, y_expected, 1e-5);                                                                     \
        assert_near((actual).z, z_expected, 1e-5);                                                                     \
    } while (0)

struct fault {
    const char *text;
    enum rt_code code;
    const char *part; /* of the message */
};

/* The test fails unless the text is a scene. The scene and the warnings last until the next of these calls. */
const struct rt_scene *read_scene(const char *path, const char *text);
const char *last_warnings(void);
/* The test fails unless the text is refused, without a warning, with that code and a message that holds the part. */
void assert_refused(const char *path, const char *text, enum rt_code code, const char *part);
/* With these options, and whether or not it succeeds. Returns the scene, or NULL. */
struct rt_scene *try_reading(const char *path, const char *text, struct rt_import_options options,
                             struct rt_error *err);
void write_text(const char *path, const char *text);
