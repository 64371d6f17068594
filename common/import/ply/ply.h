/* common/import/ply/ply.h: meshes from PLY files, in text or either byte order.
 *
 * Stored normals, texture coordinates (as written) and vertex colours are kept; a normal that is zero or not finite
 * comes back as zero. A file without faces is an error. What comes back is valid, and has one reference. The pool may
 * be NULL. As a model (rt_read_ply), a file also gives its textures and face colours. */
#pragma once

#include "common/base/buffer.h"
#include "common/base/pool.h"
#include "common/scene/assets.h"

/* data[size] is 0. */
struct rt_mesh *rt_ply_parse(const char *data, size_t size, struct rt_pool *pool, struct rt_error *err);
/* In these two, errors start with the path. */
struct rt_mesh *rt_ply_load_mesh(const char *path, struct rt_pool *pool, struct rt_error *err);
/* The bytes, once the header of a huge file has been checked. */
bool rt_ply_read_file(struct rt_buffer *out, const char *path, struct rt_error *err);
