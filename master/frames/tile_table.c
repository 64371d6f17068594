#include "master/frames/tile_table.h"

#include "common/base/memory.h"
#include "common/scene/tile.h"
#include "master/store/json.h"

#include <stdlib.h>
#include <string.h>

enum { MAP_CELLS_MAX = 16384 };
enum cell_state { CELL_QUEUED, CELL_LEASED, CELL_DONE };

void tile_table_init(struct tile_table *table, uint32_t count)
{
    *table = (struct tile_table){.entries = rt_alloc(count, sizeof *table->entries), .count = count};
}

void tile_table_release(struct tile_table *table)
{
    rt_map_release(&table->worker_indices);
    rt_list_free_items(&table->worker_names);
    free(table->entries);
    *table = (struct tile_table){0};
}

static uint32_t index_of_worker(struct tile_table *table, const char *name)
{
    uint32_t *index = rt_map_entry(&table->worker_indices, name, strlen(name) + 1);
    if (*index == RT_NONE) {
        *index = (uint32_t)table->worker_names.count;
        rt_list_append(&table->worker_names, rt_strdup(name));
    }
    return *index;
}

void tile_table_set(struct tile_table *table, const struct spool_record *record)
{
    struct tile_entry *entry = &table->entries[record->tile_index];
    table->done_count += entry->offset == 0;
    *entry = (struct tile_entry){record->offset, record->checksum, record->cost_us,
                                 index_of_worker(table, record->worker_name)};
}

void tile_table_clear(struct tile_table *table, uint32_t tile_index)
{
    table->entries[tile_index].offset = 0;
    table->done_count--;
}

struct tile_entry *tile_table_copy_entries(const struct tile_table *table)
{
    size_t entry_bytes = sizeof *table->entries;
    return memcpy(rt_alloc_bulk(table->count, entry_bytes), table->entries, table->count * entry_bytes);
}

const char *tile_table_worker_name(const struct tile_table *table, uint32_t tile_index)
{
    return table->worker_names.items[table->entries[tile_index].worker_index];
}

struct cell {
    const char *worker_name;
    uint64_t cost_us;
    bool has_undone, has_leased;
};

static void add_to_cell(struct cell *cell, const struct tile_table *table, uint32_t tile_index, const char *holder)
{
    if (table->entries[tile_index].offset != 0) {
        cell->cost_us += table->entries[tile_index].cost_us;
        cell->worker_name = cell->has_leased ? cell->worker_name : tile_table_worker_name(table, tile_index);
        return;
    }
    cell->has_undone = true;
    cell->has_leased |= holder != NULL;
    cell->worker_name = holder ? holder : cell->worker_name;
}

static void report_cells(cJSON *map, const struct cell *cells, uint32_t count)
{
    cJSON *names = cJSON_AddArrayToObject(map, "workers"), *states = cJSON_AddArrayToObject(map, "state");
    cJSON *workers = cJSON_AddArrayToObject(map, "worker"), *costs = cJSON_AddArrayToObject(map, "cost_us");
    struct tile_table shown = {0};
    for (const struct cell *cell = cells; cell < cells + count; cell++) {
        enum cell_state state = cell->has_leased ? CELL_LEASED : cell->has_undone ? CELL_QUEUED : CELL_DONE;
        cJSON *worker =
            cell->worker_name ? json_count(index_of_worker(&shown, cell->worker_name)) : cJSON_CreateRaw("-1");
        cJSON_AddItemToArray(states, json_count(state));
        cJSON_AddItemToArray(workers, worker);
        cJSON_AddItemToArray(costs, json_count(cell->cost_us));
    }
    for (size_t index = 0; index < shown.worker_names.count; index++) {
        cJSON_AddItemToArray(names, json_text(shown.worker_names.items[index]));
    }
    tile_table_release(&shown);
}

cJSON *tile_table_report(const struct tile_table *table, uint32_t frame_index, struct rt_rect region,
                         uint32_t tile_side, const char *const *holders)
{
    uint32_t cell_side = tile_side;
    while (rt_tile_count(region, cell_side) > MAP_CELLS_MAX) {
        cell_side *= 2;
    }
    uint32_t cell_count = rt_tile_count(region, cell_side), column_count = (region.width + cell_side - 1) / cell_side;
    struct cell *cells = rt_alloc(cell_count, sizeof *cells);
    for (uint32_t index = 0; index < table->count; index++) {
        struct rt_rect rect = rt_tile_rect(region, tile_side, index);
        struct cell *cell = &cells[(rect.y - region.y) / cell_side * column_count + (rect.x - region.x) / cell_side];
        add_to_cell(cell, table, index, holders ? holders[index] : NULL);
    }
    cJSON *map = cJSON_CreateObject();
    json_add_count(map, "frame", frame_index);
    json_add_count(map, "width", region.width);
    json_add_count(map, "height", region.height);
    json_add_count(map, "tile_side", cell_side);
    json_add_count(map, "columns", column_count);
    json_add_count(map, "rows", cell_count / column_count);
    report_cells(map, cells, cell_count);
    free(cells);
    return map;
}
