/* A scene's tables, handled alike, and the canonical bytes of all its parts. */
#include "common/scene/records.h"

#include "common/base/memory.h"

#include <string.h>

void *rt_table_records(const struct rt_scene *scene, enum rt_table table)
{
    void *records;
    memcpy(&records, (const char *)scene + RT_TABLES[table].records_offset, sizeof records);
    return records;
}

uint32_t rt_table_count(const struct rt_scene *scene, enum rt_table table)
{
    return *(const uint32_t *)((const char *)scene + RT_TABLES[table].count_offset);
}

void *rt_table_extend(struct rt_scene *scene, enum rt_table table, size_t count)
{
    const struct rt_table_kind *kind = &RT_TABLES[table];
    char *base = (char *)scene;
    size_t first = rt_table_count(scene, table), bytes = kind->record->bytes;
    char *records =
        rt_grow(rt_table_records(scene, table), (size_t *)(base + kind->capacity_offset), first + count, bytes);
    memcpy(base + kind->records_offset, &records, sizeof records);
    *(uint32_t *)(base + kind->count_offset) += count;
    return records + first * bytes;
}

uint32_t rt_table_append(struct rt_scene *scene, enum rt_table table, const void *records, size_t count)
{
    uint32_t first = rt_table_count(scene, table);
    if (count) {
        memcpy(rt_table_extend(scene, table, count), records, count * RT_TABLES[table].record->bytes);
    }
    return first;
}

bool rt_table_check_room(const struct rt_scene *scene, enum rt_table table, uint64_t count, struct rt_error *err)
{
    const struct rt_table_kind *kind = &RT_TABLES[table];
    return rt_table_count(scene, table) + count <= kind->count_max ||
           rt_fail(err, RT_LIMIT, "the %s are over the limit of %u", kind->name, kind->count_max);
}

static void feed_rows(const struct rt_record_kind *kind, const void *records, size_t count, struct rt_feed feed)
{
    struct rt_buffer bytes = {0};
    rt_rows_encode(kind, records, count, &bytes);
    feed.take(feed.context, bytes.data, bytes.size);
    rt_buffer_release(&bytes);
}

void rt_record_feed(const struct rt_record_kind *kind, const void *record, struct rt_feed feed)
{
    feed_rows(kind, record, 1, feed);
}

void rt_scene_feed(const struct rt_scene *scene, struct rt_feed feed)
{
    enum { PIECE_COUNT = 4096 };
    rt_record_feed(&RT_SETTINGS_RECORD, &scene->settings, feed);
    for (enum rt_table table = 0; table < RT_TABLE_COUNT; table++) {
        const struct rt_table_kind *kind = &RT_TABLES[table];
        const char *records = rt_table_records(scene, table);
        size_t count = rt_table_count(scene, table);
        for (size_t first = 0; first < count; first += PIECE_COUNT) {
            feed.take(feed.context, &kind->tag, sizeof kind->tag);
            feed_rows(kind->record, records + first * kind->record->bytes, RT_MIN(count - first, PIECE_COUNT), feed);
        }
    }
}

static void append(void *buffer, const void *data, size_t size)
{
    rt_buffer_append(buffer, data, size);
}

struct rt_feed rt_buffer_feed(struct rt_buffer *buffer)
{
    return (struct rt_feed){append, buffer};
}

void rt_mesh_feed(const struct rt_mesh *mesh, struct rt_feed feed)
{
    uint32_t header[3] = {mesh->vertex_count, mesh->triangle_count, 0};
    for (size_t index = 1; index < RT_VERTEX_ARRAY_COUNT; index++) {
        header[2] |= *rt_mesh_array(mesh, index) ? 1U << (index - 1) : 0;
    }
    feed.take(feed.context, header, sizeof header);
    for (size_t index = 0; index < RT_VERTEX_ARRAY_COUNT; index++) {
        if (*rt_mesh_array(mesh, index)) {
            feed.take(feed.context, *rt_mesh_array(mesh, index),
                      mesh->vertex_count * RT_VERTEX_ARRAYS[index].item_bytes);
        }
    }
    if (mesh->triangles) {
        feed.take(feed.context, mesh->triangles, mesh->triangle_count * sizeof *mesh->triangles);
    }
}

void rt_image_feed(const struct rt_image *image, struct rt_feed feed)
{
    uint32_t header[3] = {image->width, image->height, image->format};
    feed.take(feed.context, header, sizeof header);
    feed.take(feed.context, image->texels, rt_image_bytes(image));
}
