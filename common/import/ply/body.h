/* common/import/ply/body.h: what the rows of a PLY file hold. */
#pragma once

#include "common/import/mesh/faces.h"
#include "common/import/ply/header.h"

struct ply_body {
    struct ply_header header;
    /* Its normals and coordinates go with its positions and are as written. Its parts are texture numbers. */
    struct rt_faces faces;
    float (*corner_uvs)[2]; /* what faces.uv_corners refers to; v = 0 is the top */
};

/* Only a model gets exact positions, and its faces' own colours and coordinates. data[size] is 0.
 * The body needs releasing in either case. */
bool ply_body_parse(struct ply_body *out, const char *data, size_t size, bool is_model, struct rt_pool *pool,
                    struct rt_error *err);
void ply_body_release(struct ply_body *body);
