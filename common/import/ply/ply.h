/* common/import/ply/ply.h: meshes from PLY files, in text or either byte order.
 *
 * Polygons become fans. Stored normals, texture coordinates (as written) and vertex colours are kept; a normal that is
 * zero or not finite comes back as zero. A file without faces is an error. What comes back is valid, and has one
 * reference. The pool may be NULL. */
#pragma once

#include "common/base/pool.h"
#include "common/scene/assets.h"

/* data[size] is 0. */
struct rt_mesh *rt_ply_parse(const char *data, size_t size, struct rt_pool *pool, struct rt_error *err);
/* Errors start with the path. Tells whether the file gives its faces a texture or colours, which the mesh lacks. */
struct rt_mesh *rt_ply_load(const char *path, struct rt_pool *pool, bool *has_painted_faces, struct rt_error *err);
