#include "master/uploads/uploads.h"

#include "common/base/clock.h"
#include "common/base/log.h"
#include "common/base/memory.h"
#include "common/base/module.h"
#include "master/store/json.h"
#include "master/store/uploads.h"
#include "master/uploads/intake.h"
#include "master/uploads/readings.h"
#include "proto/messages/upload.h"

#include <errno.h>
#include <linux/landlock.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { TICK_MS = 1000, DISK_THREAD_COUNT = 2 };

static void sweep(void *context)
{
    struct uploads *uploads = context;
    uint64_t now_ms = rt_unix_ms();
    store_sweep_uploads(uploads->master->store, now_ms - RT_MIN(now_ms, 1000 * uploads->options.retention_s));
}

static void empty_trash(void *context)
{
    store_empty_trash(((struct uploads *)context)->master->store);
}

static void on_trash_emptied(void *context)
{
    ((struct uploads *)context)->sweeping = false;
}

static void on_swept(void *context)
{
    work_queue_add(((struct uploads *)context)->disk_queue, empty_trash, on_trash_emptied, context);
}

static void on_tick(uv_timer_t *ticker)
{
    struct uploads *uploads = ticker->data;
    uint64_t now_ms = master_now_ms(uploads->master);
    readings_tick(uploads);
    bool is_due = now_ms - uploads->swept_ms >= RT_MIN(100 * uploads->options.retention_s, UPLOAD_IN_USE_MS);
    if (is_due && !uploads->sweeping && !uploads->writing.count) {
        uploads->sweeping = true;
        uploads->swept_ms = now_ms;
        work_queue_add(uploads->master->store_queue, sweep, on_swept, uploads);
    }
}

/* The reader checks the kernel again, and never runs unconfined. This only spares users a useless upload. */
static bool find_reader(struct uploads *uploads, struct rt_error *err)
{
    if (!uploads->options.disk_bytes) {
        return rt_fail(err, RT_REFUSED, "it was started with --upload-space 0");
    }
    if (syscall(SYS_landlock_create_ruleset, NULL, 0, LANDLOCK_CREATE_RULESET_VERSION) < 0) {
        return rt_fail(err, RT_REFUSED,
                       "it cannot confine their reading without Landlock (%s), which needs Linux 5.13, landlock among "
                       "the kernel's security modules, and a container that lets its calls through",
                       strerror(errno));
    }
    uploads->rtctl_path = rt_program_sibling("rtctl", err);
    return uploads->rtctl_path &&
           (access(uploads->rtctl_path, X_OK) == 0 || rt_fail_errno(err, "it needs %s", uploads->rtctl_path));
}

struct uploads *uploads_start(struct master *master, struct upload_options options)
{
    struct uploads *uploads = rt_alloc(1, sizeof *uploads);
    *uploads = (struct uploads){.master = master,
                                .options = options,
                                .disk_queue = work_queue_new(master->loop, DISK_THREAD_COUNT),
                                .reader_queue = work_queue_new(master->loop, UPLOAD_READERS_MAX)};
    if (!find_reader(uploads, &uploads->refusal)) {
        rt_wrap(&uploads->refusal, "this master takes jobs only from rtctl submit");
        rt_log(options.disk_bytes ? RT_LOG_WARNING : RT_LOG_INFO, "%s", uploads->refusal.message);
    }
    uv_timer_init(master->loop, &uploads->ticker);
    uploads->ticker.data = uploads;
    uv_timer_start(&uploads->ticker, on_tick, TICK_MS, TICK_MS);
    return uploads;
}

void uploads_stop(struct uploads *uploads)
{
    if (uploads) {
        uv_close((uv_handle_t *)&uploads->ticker, NULL);
        readings_stop(uploads);
    }
}

void uploads_free(struct uploads *uploads)
{
    if (!uploads) {
        return;
    }
    readings_free_all(uploads);
    work_queue_free(uploads->disk_queue);
    work_queue_free(uploads->reader_queue);
    rt_map_release(&uploads->writing);
    free(uploads->rtctl_path);
    free(uploads);
}

cJSON *uploads_report(const struct uploads *uploads)
{
    cJSON *json = cJSON_CreateObject();
    json_add_text(json, "refusal", uploads->refusal.code ? uploads->refusal.message : NULL);
    json_add_count(json, "bytes_max", uploads->options.disk_bytes);
    json_add_count(json, "files_max", UPLOAD_FILES_MAX);
    json_add_count(json, "piece_bytes_max", INTAKE_PIECE_BYTES_MAX);
    return json;
}
