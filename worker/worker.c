#include "worker/worker.h"

#include "common/base/log.h"
#include "common/base/memory.h"
#include "worker/link/leases.h"

#include <unistd.h>

/* Past this, whatever is left (a name lookup, a process stuck on a dead disk) is not worth waiting for. */
enum { LEAVE_MS_MAX = 1600 };
static const int STOP_SIGNALS[] = {SIGTERM, SIGINT};

struct worker {
    const struct worker_config *config;
    uv_loop_t loop;
    uv_timer_t heartbeat_timer, idle_timer, deadline_timer;
    uv_signal_t signals[RT_COUNT_OF(STOP_SIGNALS)];
    struct leases leases; /* which holds the uplink, the fetcher and the tracer */
    uint64_t drain_count;
    bool leaving;
    struct rt_error failure;
};

static void on_deadline(uv_timer_t *timer)
{
    const struct worker *worker = timer->data;
    _exit(worker->failure.code ? 1 : 0);
}

static void leave(struct worker *worker, const char *farewell)
{
    if (worker->leaving) {
        return;
    }
    worker->leaving = true;
    leases_return_all(&worker->leases);
    uplink_close(worker->leases.uplink, farewell);
    tracer_close(worker->leases.tracer);
    uv_timer_stop(&worker->heartbeat_timer);
    uv_timer_stop(&worker->idle_timer);
    uv_timer_start(&worker->deadline_timer, on_deadline, LEAVE_MS_MAX, 0);
}

static void on_signal(uv_signal_t *handle, int number)
{
    struct worker *worker = handle->data;
    rt_log_info("leaving on SIG%s, and handing back %zu leases", sigabbrev_np(number), worker->leases.count);
    leave(worker, "it was told to stop");
}

static void on_idle_limit(uv_timer_t *timer)
{
    struct worker *worker = timer->data;
    rt_log_info("leaving after %g s without work", (double)worker->config->idle_ms_max / 1000);
    leave(worker, "it had no work");
}

static void on_lease_count_changed(void *context)
{
    struct worker *worker = context;
    if (worker->leases.count || !worker->config->idle_ms_max) {
        uv_timer_stop(&worker->idle_timer);
    } else {
        uv_timer_start(&worker->idle_timer, on_idle_limit, worker->config->idle_ms_max, 0);
    }
}

static void on_heartbeat(uv_timer_t *timer)
{
    const struct worker *worker = timer->data;
    const struct leases *leases = &worker->leases;
    struct message_heartbeat heartbeat = {
        .phase = tracer_phase(leases->tracer),
        .work_count = tracer_work_count(leases->tracer) + fetcher_bytes_received(leases->fetcher) + worker->drain_count,
    };
    if (heartbeat.phase == PHASE_IDLE && leases->count) {
        heartbeat.phase = PHASE_FETCHING;
    }
    uplink_send(leases->uplink, &(struct message){.kind = MESSAGE_HEARTBEAT, .heartbeat = heartbeat});
}

static bool on_message(void *context, const struct message *message, struct rt_error *err)
{
    struct leases *leases = &((struct worker *)context)->leases;
    switch (message->kind) {
    case MESSAGE_LEASE:
        return leases_add(leases, &message->lease, err);
    case MESSAGE_REVOKE:
        leases_revoke(leases, message->lease_id);
        return true;
    case MESSAGE_FILE:
    case MESSAGE_CHUNK:
    case MESSAGE_NO_BLOB:
        if (!fetcher_receive(leases->fetcher, message, err)) {
            return false;
        }
        leases_advance(leases);
        return true;
    default:
        return rt_fail(err, RT_PROTOCOL, "it sent %s, which is not for a worker", message_kind_name(message->kind));
    }
}

static void on_drain(void *context)
{
    struct worker *worker = context;
    worker->drain_count++;
    tracer_set_paused(worker->leases.tracer, false);
}

static void on_lost(void *context)
{
    struct worker *worker = context;
    leases_return_all(&worker->leases);
    fetcher_reset(worker->leases.fetcher);
    tracer_set_paused(worker->leases.tracer, false);
}

static void on_refused(void *context, const struct rt_error *reason)
{
    struct worker *worker = context;
    worker->failure = *reason;
    leave(worker, reason->message);
}

static void send_to_master(void *context, const struct message *message)
{
    uplink_send(((struct worker *)context)->leases.uplink, message);
}

/* None of these keeps the loop running: it ends once the uplink and the tracer have closed. */
static void start_own_handles(struct worker *worker)
{
    uv_timer_t *timers[] = {&worker->heartbeat_timer, &worker->idle_timer, &worker->deadline_timer};
    for (size_t index = 0; index < RT_COUNT_OF(timers); index++) {
        uv_timer_init(&worker->loop, timers[index]);
        uv_unref((uv_handle_t *)timers[index]);
        timers[index]->data = worker;
    }
    for (size_t index = 0; index < RT_COUNT_OF(STOP_SIGNALS); index++) {
        uv_signal_init(&worker->loop, &worker->signals[index]);
        uv_signal_start(&worker->signals[index], on_signal, STOP_SIGNALS[index]);
        uv_unref((uv_handle_t *)&worker->signals[index]);
        worker->signals[index].data = worker;
    }
    uv_timer_start(&worker->heartbeat_timer, on_heartbeat, MESSAGE_HEARTBEAT_MS, MESSAGE_HEARTBEAT_MS);
    on_lease_count_changed(worker);
}

static void close_handle(uv_handle_t *handle, void *context)
{
    (void)context;
    uv_close(handle, NULL);
}

static bool serve(struct worker *worker, struct cache *cache, struct rt_error *err)
{
    static const struct uplink_events uplink_events = {on_message, on_drain, on_lost, on_refused};
    const struct worker_config *config = worker->config;
    struct leases *leases = &worker->leases;
    *leases = (struct leases){.on_count_changed = on_lease_count_changed, .context = worker};
    leases_init(leases);
    start_own_handles(worker);
    leases->tracer = tracer_new(&worker->loop, &config->tracer, &LEASES_TRACER_EVENTS, leases, err);
    if (!leases->tracer) {
        return false;
    }
    rt_log_info("worker %s: %u thread%s, %s, cache in %s", config->name, config->tracer.thread_count,
                config->tracer.thread_count == 1 ? "" : "s", render_isa_names[config->tracer.isa],
                config->tracer.cache_folder);
    leases->fetcher = fetcher_new(cache, send_to_master, worker);
    leases->uplink = uplink_new(&worker->loop, config, &uplink_events, worker);
    uv_run(&worker->loop, UV_RUN_DEFAULT);
    fetcher_free(leases->fetcher);
    *err = worker->failure;
    return !err->code;
}

bool worker_run(const struct worker_config *config, struct rt_error *err)
{
    struct worker worker = {.config = config};
    int status = uv_loop_init(&worker.loop);
    if (status != 0) {
        return rt_fail(err, RT_IO, "cannot start: %s", uv_strerror(status));
    }
    struct cache *cache = cache_open(config->tracer.cache_folder, config->cache_bytes_max, err);
    bool ok = cache && serve(&worker, cache, err);
    cache_close(cache);
    /* Without a handler again, a second signal would turn a clean exit into a death. */
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, NULL);
    uv_walk(&worker.loop, close_handle, NULL);
    uv_run(&worker.loop, UV_RUN_DEFAULT);
    uv_loop_close(&worker.loop);
    return ok;
}
