/* master/frames/tile_table.h: where each finished tile of a frame lies in its spool, and who made it. */
#pragma once

#include "common/base/map.h"
#include "master/store/spool.h"

#include <cjson/cJSON.h>

struct tile_entry {
    uint64_t offset; /* 0 until the tile is done */
    uint32_t checksum, cost_us, worker_index;
};

struct tile_table {
    struct tile_entry *entries;
    uint32_t count, done_count;
    struct rt_list worker_names;
    struct rt_map worker_indices;
};

void tile_table_init(struct tile_table *table, uint32_t count);
void tile_table_release(struct tile_table *table);
void tile_table_set(struct tile_table *table, const struct spool_record *record);
void tile_table_clear(struct tile_table *table, uint32_t tile_index);
/* The caller frees them. */
struct tile_entry *tile_table_copy_entries(const struct tile_table *table);
const char *tile_table_worker_name(const struct tile_table *table, uint32_t tile_index);

/* The tiles JSON of master/api/control.h. The holders, which may be NULL, name the worker that has each tile on lease.
 */
cJSON *tile_table_report(const struct tile_table *table, uint32_t frame_index, struct rt_rect region,
                         uint32_t tile_side, const char *const *holders);
