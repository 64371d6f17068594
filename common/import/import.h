/* common/import/import.h: from a user's file to a validated scene.
 *
 * Errors name the file, the place and the cause. Warnings go to common/base/log.h. */
#pragma once

#include "common/base/pool.h"
#include "common/import/blend/blend.h"
#include "common/import/inputs.h"
#include "common/import/model/origin.h"
#include "common/scene/scene.h"

/* Remembers the meshes and images of the last scene it read, so that the frames of an animation share them. */
struct rt_importer;

struct rt_import_options {
    bool allow_missing;   /* a texture that cannot be read is left out with a warning, and is no error */
    const char *variant;  /* the glTF material variant to use, or NULL */
    bool keeps_animation; /* a scene comes unposed, with its clips, and not as the still of its stored pose */
    bool parks_images;    /* all but the first few megabytes of them, for a caller that only passes them on */
    bool is_part;         /* set for a model that a scene places, which need not have variants */
    /* If set, no file outside the working folder is looked at, and the first name that needs one is reported here. */
    struct rt_error *escape;
};

/* Borrows the pool, which may be NULL, and uses it only inside rt_import. */
struct rt_importer *rt_importer_new(struct rt_pool *pool);
/* Before the first import. The text is borrowed. */
void rt_importer_set_options(struct rt_importer *importer, struct rt_import_options options);
void rt_importer_free(struct rt_importer *importer);
/* Every file read so far. */
const struct rt_inputs *rt_importer_inputs(const struct rt_importer *importer);
/* The warnings printed so far, each starting with its file's path. */
const struct rt_list *rt_importer_warnings(const struct rt_importer *importer);
/* A quiet importer drops its warnings, for files that are read again or out of turn. */
void rt_importer_set_quiet(struct rt_importer *importer, bool is_quiet);

/* These two read a file that a flag names, and note it as an input. The first is as in common/import/assets/cube.h. */
bool rt_import_lut(struct rt_importer *importer, struct rt_scene *scene, const char *path, uint32_t *lut,
                   struct rt_error *err);
/* A reference to an image of linear floats. An importer reads one sky, once. */
struct rt_image *rt_import_sky(struct rt_importer *importer, const char *path, struct rt_error *err);

/* A model is staged by itself, and a .blend file gives its current frame. */
bool rt_import(struct rt_importer *importer, struct rt_scene *out, const char *path, struct rt_error *err);
bool rt_import_blend_frame(struct rt_importer *importer, struct rt_scene *out, const struct rt_blend *blend,
                           size_t frame_index, struct rt_error *err);
/* A model as its file has it, for a stage that holds others too. They share the origin, which the first one chooses. */
bool rt_import_model(struct rt_importer *importer, struct rt_scene *out, const char *path, struct rt_origin *origin,
                     struct rt_error *err);
/* As rt_import, for a scene file that is in memory, with text[size] 0. It may overwrite the text.
 * The path gives the format and the folder. */
bool rt_import_text(struct rt_importer *importer, struct rt_scene *out, const char *path, char *text, size_t size,
                    struct rt_error *err);
