#include "master/api/views/tiles.h"

#include "common/base/memory.h"
#include "master/api/views/view.h"
#include "master/peers/worker.h"
#include "master/store/json.h"

#include <stdlib.h>

struct tiles_view {
    struct view view;
    control_on_reply *on_reply;
    void *context;
};

struct holders {
    const struct open_frame *frame;
    const char *worker_name;
    const char **names;
};

static void on_owed_tile(void *context, void *frame, uint32_t tile_index)
{
    struct holders *holders = context;
    if (frame == holders->frame) {
        holders->names[tile_index] = holders->worker_name;
    }
}

static cJSON *report_live_tiles(const struct open_frame *frame)
{
    const struct rt_list *workers = &frame->master->workers;
    struct holders holders = {.frame = frame, .names = rt_alloc(frame->tiles.count, sizeof *holders.names)};
    for (size_t index = 0; index < workers->count; index++) {
        const struct worker *worker = workers->items[index];
        holders.worker_name = worker->hello.name;
        scheduler_each_owed_tile(worker->scheduled, on_owed_tile, &holders);
    }
    cJSON *map = tile_table_report(&frame->tiles, frame->index, frame->layout.camera.region, frame->layout.tile_side,
                                   holders.names);
    free(holders.names);
    return map;
}

static void on_found(struct view *view)
{
    struct tiles_view *tiles = (struct tiles_view *)view;
    cJSON *map = NULL;
    if (view->ok) {
        map = view->frame ? report_live_tiles(view->frame)
                          : cJSON_ParseWithLength((const char *)view->keepsake.data, view->keepsake.size);
        view->ok = map || rt_fail(&view->err, RT_IO, "the stored map of tiles is damaged");
    }
    if (view->ok) {
        json_add_count(map, "frame_number", view->image.frame_number);
    }
    tiles->on_reply(tiles->context, map, &view->err);
    cJSON_Delete(map);
    view_release(view);
    free(tiles);
}

void views_report_tiles(struct master *master, uint64_t job_id, const char *image_name, control_on_reply *on_reply,
                        void *context)
{
    struct tiles_view *tiles = rt_alloc(1, sizeof *tiles);
    *tiles = (struct tiles_view){
        {.wants_keepsake = true, .keepsake_kind = KEEPSAKE_TILE_MAP, .on_found = on_found}, on_reply, context};
    view_find(&tiles->view, master, job_id, image_name);
}
