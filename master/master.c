#include "master/master.h"

#include "common/base/clock.h"
#include "common/base/memory.h"
#include "common/base/random.h"
#include "master/api/cleanup.h"
#include "master/api/control.h"
#include "master/clients/client.h"
#include "master/finish/assembly.h"
#include "master/frames/feed.h"
#include "master/frames/luts.h"
#include "master/frames/upkeep.h"
#include "master/peers/sources.h"
#include "master/port.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    CHECKPOINT_MS = 1000,
    FILE_THREAD_COUNT = 4,
};

struct address_text master_dialable_address(struct address listening)
{
    if (strcmp(listening.host, "0.0.0.0") == 0 || strcmp(listening.host, "::") == 0) {
        gethostname(listening.host, sizeof listening.host);
    }
    return address_to_text(&listening);
}

static void carry_out(struct master *master, const struct action *action)
{
    switch (action->kind) {
    case ACTION_GRANT:
        worker_send_lease(action->worker, action);
        break;
    case ACTION_REVOKE:
        worker_send_revoke(action->worker, action->lease_id);
        break;
    case ACTION_OPEN_FRAME:
        feed_open_frame(master, action->job);
        break;
    case ACTION_RELEASE_FRAME:
        frame_drop(action->frame);
        break;
    case ACTION_REPORT_SILENT:
        worker_report_stall(action->worker, "has gone silent");
        break;
    case ACTION_REPORT_STUCK:
        worker_report_stall(action->worker, "makes no progress");
        break;
    }
}

static void dispatch(struct master *master)
{
    scheduler_set_held(master->scheduler, master->tail_bytes > master->options.memory.tail_bytes);
    struct action action;
    while (scheduler_next_action(master->scheduler, master_now_ms(master), &action)) {
        carry_out(master, &action);
    }
}

static void on_loop_turn(uv_prepare_t *dispatcher)
{
    dispatch(dispatcher->data);
}

static void each_second(struct master *master, uint64_t elapsed_ms)
{
    jobs_measure(master, elapsed_ms);
    workers_measure(master, elapsed_ms);
    control_checkpoint(master);
    if (master->journal.changes.count > 0) {
        journal_write(&master->journal, RT_WRITE_FAST, NULL, NULL);
    }
    disk_watch_tick(&master->disk);
    cleanup_tick(master);
}

static void on_tick(uv_timer_t *ticker)
{
    struct master *master = ticker->data;
    uint64_t now_ms = master_now_ms(master);
    dispatch(master);
    scheduler_tick(master->scheduler, now_ms);
    dispatch(master);
    feed_tick(master);
    assembly_tick(master);
    frames_tick(master);
    port_tick(master);
    if (now_ms - master->checkpoint_ms >= CHECKPOINT_MS) {
        each_second(master, now_ms - master->checkpoint_ms);
        master->checkpoint_ms = now_ms;
    }
}

static void on_job_loaded(void *context, struct job_record record)
{
    job_add(context, record);
}

static void on_frame_done_loaded(void *context, uint64_t job_id, uint32_t frame_index)
{
    job_take_frame(job_find(context, job_id), frame_index);
}

static void on_drained_loaded(void *context, const char *worker_name)
{
    struct master *master = context;
    rt_list_append(&master->drained_names, rt_strdup(worker_name));
}

static struct master *master_new(uv_loop_t *loop, const struct master_options *options)
{
    struct master *master = rt_alloc(1, sizeof *master);
    *master = (struct master){.loop = loop,
                              .options = *options,
                              .scheduler = scheduler_new(),
                              .events = {clients_notice_job, feed_stop_job, assembly_start},
                              .store_queue = work_queue_new(loop, 1),
                              .spool_queue = work_queue_new(loop, 1),
                              .view_queue = work_queue_new(loop, 1),
                              .check_queue = work_queue_new(loop, 1),
                              .file_queue = work_queue_new(loop, FILE_THREAD_COUNT),
                              .checkpoint_ms = uv_now(loop),
                              .metrics.started_unix_ms = rt_unix_ms()};
    sources_start(master);
    film_queue_init(&master->films, loop, &options->memory);
    uv_timer_init(loop, &master->ticker);
    uv_prepare_init(loop, &master->dispatcher);
    master->ticker.data = master->dispatcher.data = master;
    return master;
}

struct master *master_start(uv_loop_t *loop, const struct master_options *options, struct rt_error *err)
{
    struct master *master = master_new(loop, options);
    struct store_loader loader = {on_job_loaded, on_frame_done_loaded, on_drained_loaded, master};
    master->store = store_open(options->state_folder, err);
    master->journal =
        (struct journal){.store = master->store, .store_queue = master->store_queue, .disk = &master->disk, .batch = 1};
    if (!master->store || !store_load(master->store, &loader, err) || !port_open(master, err)) {
        master_free(master);
        return NULL;
    }
    master->address = master_dialable_address(switchboard_address(master->switchboard));
    memcpy(master->identity.state_id, store_id(master->store), sizeof master->identity.state_id);
    snprintf(master->identity.run_id, sizeof master->identity.run_id, "%016" PRIx64, rt_random_u64());
    master->identity.is_insecure = options->insecure && !options->key;
    jobs_resume_after_start(master);
    uv_timer_start(&master->ticker, on_tick, 0, SCHEDULER_TICK_MS);
    uv_prepare_start(&master->dispatcher, on_loop_turn);
    return master;
}

void master_stop(struct master *master)
{
    master->stopping = true;
    uv_timer_stop(&master->ticker);
    uv_prepare_stop(&master->dispatcher);
    port_close(master);
    film_queue_cancel_waiting(&master->films);
}

static void save_what_is_left(struct master *master)
{
    for (size_t index = master->jobs.count; index-- > 0;) {
        job_unschedule(master, master->jobs.items[index]);
    }
    dispatch(master);
    frames_tick(master);
    uv_run(master->loop, UV_RUN_DEFAULT);
    control_checkpoint(master);
    journal_write(&master->journal, RT_WRITE_FAST, NULL, NULL);
    uv_run(master->loop, UV_RUN_DEFAULT);
}

void master_free(struct master *master)
{
    master->stopping = true;
    save_what_is_left(master);
    frames_free_all(master);
    jobs_free_all(master);
    sources_stop(master);
    scheduler_free(master->scheduler);
    film_queue_release(&master->films);
    work_queue_free(master->store_queue);
    work_queue_free(master->spool_queue);
    work_queue_free(master->view_queue);
    work_queue_free(master->check_queue);
    switchboard_free(master->switchboard);
    work_queue_free(master->file_queue);
    uv_close((uv_handle_t *)&master->ticker, NULL);
    uv_close((uv_handle_t *)&master->dispatcher, NULL);
    uv_run(master->loop, UV_RUN_DEFAULT);
    luts_drop(master->last_luts);
    store_close(master->store);
    journal_release(&master->journal);
    rt_list_release(&master->peers);
    rt_list_release(&master->workers);
    rt_list_release(&master->clients);
    rt_list_free_items(&master->drained_names);
    rt_map_release(&master->workers_by_instance);
    free(master);
}
