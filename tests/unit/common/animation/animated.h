/* tests/unit/common/animation/animated.h: animated scenes from JSON, in which ' stands for ". */
#pragma once

#include "common/animation/pose.h"
#include "tests/unit/common/import/reading.h"

#define ANIMATED_CAMERA(keys)                                                                                          \
    "'Cameras': {'Camera': {" keys CAMERA_VIEW                                                                         \
    ", 'ImageName': 'a.png'}}, 'Materials': {'Material': {'_id': 'm', '_type': 'layered'}}"
#define ANIMATED(animation, objects)                                                                                   \
    "{'Scene': {" ANIMATED_CAMERA("") ", 'Animation': {" animation "}, 'Objects': {" objects "}}}"
#define TRIANGLE "'Material': 'm', 'VertexData': '0 0 0  1 0 0  0 1 0', 'Faces': '3 1 2'"

/* Each fails the test unless it succeeds. A result lasts until the next call of the same function. */
struct rt_scene *read_animated(const char *text);
/* Of the scene that was last read. */
const struct rt_scene *pose_at(uint32_t playing, double time_s);
/* The message with which the text is refused. */
const char *refusal_of(const char *text);
/* Where a point of the posed scene's object lies in the world. */
struct rt_vec3 world_point(const struct rt_scene *still, uint32_t object_index, struct rt_vec3 point);
