/* common/import/import.h: from a user's file to a validated scene.
 *
 * Errors name the file, the place and the cause. Warnings go to common/base/log.h. */
#pragma once

#include "common/base/pool.h"
#include "common/scene/scene.h"

/* Remembers the meshes and images of the last scene it read, so that the frames of an animation share them. */
struct rt_importer;

/* Borrows the pool, which may be NULL, and uses it only inside rt_import. */
struct rt_importer *rt_importer_new(struct rt_pool *pool);
void rt_importer_free(struct rt_importer *importer);
bool rt_import(struct rt_importer *importer, struct rt_scene *out, const char *path, struct rt_error *err);
/* The same for a scene file that is in memory, with text[size] 0. It may overwrite the text.
 * The path gives the format and the folder. */
bool rt_import_text(struct rt_importer *importer, struct rt_scene *out, const char *path, char *text, size_t size,
                    struct rt_error *err);
