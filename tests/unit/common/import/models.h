/* tests/unit/common/import/models.h: reading a model file as it is, with no staging. */
#pragma once

#include "tests/unit/common/import/reading.h"
#include "tests/unit/scratch.h"

#define SQUARE "v -1 -1 0\nv 1 -1 0\nv 1 1 0\nv -1 1 0\nvt 0 0\nvt 1 0\nvt 1 1\nvt 0 1\n"
#define SQUARE_FACE "f 1/1 2/2 3/3 4/4\n"

/* What a reading gave. It lasts until the next one. */
struct model {
    struct rt_scene scene;
    struct rt_origin origin;
    struct rt_error err; /* its code is 0 if the model was read */
    char warnings[4096], inputs[4096];
};

void write_bytes(const char *path, const void *data, size_t size);
const struct model *try_model(const char *path, struct rt_import_options options);
/* Writes the text to the path first. The test fails unless that is a model. */
const struct model *read_model(const char *path, const char *text);
/* The sum of its triangles' areas, as seen from +z, where those that face away count against it. */
double signed_area(const struct rt_mesh *mesh);
double unsigned_area(const struct rt_mesh *mesh);
