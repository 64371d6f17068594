/* tests/unit/proto/sample_scene.h: a small valid scene with every kind of record and array, for tests and fuzzers. */
#pragma once

#include "common/scene/scene.h"

/* A strip of triangles, with normals, uvs and colours. Another depth makes another mesh. */
struct rt_mesh *sample_mesh(uint32_t triangle_count, float depth);
struct rt_object sample_object(enum rt_shape shape);
struct rt_camera sample_camera(void);
/* It has no camera. */
struct rt_scene sample_scene(void);
