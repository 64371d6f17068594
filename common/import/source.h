/* common/import/source.h: what the reader of a scene format is given, and the readers.
 *
 * A reader fills an empty scene, which needs releasing even after a failure. Its errors and warnings name the place,
 * and leave the file's name to the caller. */
#pragma once

#include "common/base/pool.h"
#include "common/import/assets/cache.h"
#include "common/import/import.h"
#include "common/import/inputs.h"
#include "common/import/warnings.h"

struct rt_source {
    char *text; /* text[size] is 0; a reader may overwrite it */
    size_t size;
    const char *folder; /* in which the files that it names are looked for */
    struct rt_pool *pool;
    struct rt_asset_cache *cache;
    struct rt_warnings *warnings;
    const struct rt_import_options *options;
    struct rt_inputs *inputs; /* a reader notes here every further file that it opens */
    struct rt_origin *origin;
};

bool rt_read_json_scene(struct rt_scene *scene, const struct rt_source *source, struct rt_error *err);
bool rt_read_xml_scene(struct rt_scene *scene, const struct rt_source *source, struct rt_error *err);
bool rt_read_scn_scene(struct rt_scene *scene, const struct rt_source *source, struct rt_error *err);
