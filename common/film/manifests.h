/* common/film/manifests.h: Cryptomatte's lists of names, as JSON objects from each name to its id. */
#pragma once

#include "common/base/buffer.h"
#include "common/base/map.h"
#include "common/scene/matte.h"

/* Of each list. The names that follow are left out, and their mattes can be picked only by id. */
enum { RT_MANIFEST_BYTES_MAX = 4 << 20, RT_MANIFESTS_BYTES_MAX = RT_MATTE_KIND_COUNT * RT_MANIFEST_BYTES_MAX };

/* A zeroed one lists nothing. */
struct rt_manifests {
    struct rt_buffer by_kind[RT_MATTE_KIND_COUNT];
};

struct rt_manifest_builder {
    struct rt_manifests *manifests;
    struct rt_map listed[RT_MATTE_KIND_COUNT]; /* the caller zeroes these */
};

/* An rt_on_matte_name, whose context is a builder. */
void rt_manifest_builder_add(void *context, enum rt_matte_kind kind, const char *name);
void rt_manifest_builder_release(struct rt_manifest_builder *builder);

struct rt_manifests rt_manifests_of_scene(const struct rt_scene *scene);
struct rt_manifests rt_manifests_copy(const struct rt_manifests *manifests);
const char *rt_manifest_text(const struct rt_manifests *manifests, enum rt_matte_kind kind);
void rt_manifests_release(struct rt_manifests *manifests);
