#include "common/film/manifests.h"

#include "common/base/memory.h"

#include <cjson/cJSON.h>
#include <inttypes.h>
#include <string.h>

/* Six bytes for each of a name's, at worst, and its id. */
enum { ENTRY_BYTES_MAX = 6 * RT_NAME_BYTES + 32 };

void rt_manifest_builder_add(void *context, enum rt_matte_kind kind, const char *name)
{
    struct rt_manifest_builder *builder = context;
    struct rt_buffer *text = &builder->manifests->by_kind[kind];
    if (text->size + ENTRY_BYTES_MAX > RT_MANIFEST_BYTES_MAX) {
        return;
    }
    uint32_t *listed = rt_map_entry(&builder->listed[kind], name, strlen(name));
    if (*listed != RT_NONE) {
        return;
    }
    *listed = 0;
    char quoted[ENTRY_BYTES_MAX];
    cJSON_PrintPreallocated(&(cJSON){.type = cJSON_String, .valuestring = (char *)name}, quoted, sizeof quoted, false);
    bool is_first = !text->size;
    if (!is_first) {
        rt_buffer_truncate(text, text->size - 1);
    }
    rt_buffer_printf(text, "%c%s:\"%08" PRIx32 "\"}", is_first ? '{' : ',', quoted, rt_matte_id(name));
}

void rt_manifest_builder_release(struct rt_manifest_builder *builder)
{
    for (int kind = 0; kind < RT_MATTE_KIND_COUNT; kind++) {
        rt_map_release(&builder->listed[kind]);
    }
}

struct rt_manifests rt_manifests_of_scene(const struct rt_scene *scene)
{
    struct rt_manifests manifests = {0};
    struct rt_manifest_builder builder = {.manifests = &manifests};
    rt_matte_visit_names(scene, (uint32_t[RT_MATTE_KIND_COUNT]){0}, rt_manifest_builder_add, &builder);
    rt_manifest_builder_release(&builder);
    return manifests;
}

struct rt_manifests rt_manifests_copy(const struct rt_manifests *manifests)
{
    struct rt_manifests copy = {0};
    for (int kind = 0; kind < RT_MATTE_KIND_COUNT; kind++) {
        if (manifests->by_kind[kind].size) {
            rt_buffer_append(&copy.by_kind[kind], manifests->by_kind[kind].data, manifests->by_kind[kind].size);
        }
    }
    return copy;
}

const char *rt_manifest_text(const struct rt_manifests *manifests, enum rt_matte_kind kind)
{
    return manifests->by_kind[kind].size ? (const char *)manifests->by_kind[kind].data : "{}";
}

void rt_manifests_release(struct rt_manifests *manifests)
{
    for (int kind = 0; kind < RT_MATTE_KIND_COUNT; kind++) {
        rt_buffer_release(&manifests->by_kind[kind]);
    }
}
