#include "worker/service.h"

#include "common/base/log.h"
#include "common/base/memory.h"
#include "worker/leases/denoisings.h"
#include "worker/leases/held_leases.h"

#include <unistd.h>

/* Past this, whatever is left (a name lookup, a process stuck on a dead disk) is not worth waiting for. */
enum { LEAVE_MS_MAX = 1600 };
static const int STOP_SIGNALS[] = {SIGTERM, SIGINT};

struct service {
    const struct service_config *config;
    uv_loop_t loop;
    struct cache *cache;
    uv_timer_t heartbeat_timer, idle_timer, deadline_timer;
    uv_signal_t signals[RT_COUNT_OF(STOP_SIGNALS)];
    struct held_leases leases; /* which holds the uplink, the fetcher and the tracer */
    struct denoisings denoisings;
    uint64_t drain_count;
    bool leaving;
    struct rt_error failure;
};

static void on_deadline(uv_timer_t *timer)
{
    const struct service *service = timer->data;
    _exit(service->failure.code ? 1 : 0);
}

static size_t lease_count(const struct service *service)
{
    return service->leases.count + service->denoisings.held.count;
}

static void leave(struct service *service, const char *farewell)
{
    if (service->leaving) {
        return;
    }
    service->leaving = true;
    leases_return_all(&service->leases);
    denoisings_return_all(&service->denoisings);
    downloads_reset(fetcher_downloads(service->leases.fetcher));
    uplink_close(service->leases.uplink, farewell);
    tracer_close(service->leases.tracer);
    uv_timer_stop(&service->heartbeat_timer);
    uv_timer_stop(&service->idle_timer);
    uv_timer_start(&service->deadline_timer, on_deadline, LEAVE_MS_MAX, 0);
}

static void on_signal(uv_signal_t *handle, int number)
{
    struct service *service = handle->data;
    rt_log_info("leaving on SIG%s, and handing back %zu leases", sigabbrev_np(number), lease_count(service));
    leave(service, "it was told to stop");
}

static void on_idle_limit(uv_timer_t *timer)
{
    struct service *service = timer->data;
    rt_log_info("leaving after %g s without work", (double)service->config->idle_ms_max / 1000);
    leave(service, "it had no work");
}

static void on_lease_count_changed(void *context)
{
    struct service *service = context;
    if (lease_count(service) || !service->config->idle_ms_max) {
        uv_timer_stop(&service->idle_timer);
    } else {
        uv_timer_start(&service->idle_timer, on_idle_limit, service->config->idle_ms_max, 0);
    }
}

static void on_heartbeat(uv_timer_t *timer)
{
    const struct service *service = timer->data;
    const struct held_leases *leases = &service->leases;
    uint64_t wait_count = downloads_tick(fetcher_downloads(leases->fetcher));
    struct message_heartbeat heartbeat = {
        .phase = service->denoisings.held.count ? PHASE_DENOISING : tracer_phase(leases->tracer),
        .work_count = tracer_work_count(leases->tracer) + cache_work_count(service->cache) + service->drain_count +
                      service->denoisings.work_count + wait_count,
    };
    if (heartbeat.phase == PHASE_IDLE && leases->count) {
        heartbeat.phase = PHASE_FETCHING;
    }
    uplink_send(leases->uplink, &(struct message){.kind = MESSAGE_HEARTBEAT, .heartbeat = heartbeat});
}

static void on_joined(void *context, const struct message_welcome *welcome, const struct address *own_address)
{
    const struct service *service = context;
    struct share_access access = {*own_address, service->config->uplink.key, welcome->is_insecure};
    access.address.port = service->config->share_port;
    if (service->config->shares) {
        downloads_share(fetcher_downloads(service->leases.fetcher), &access);
    }
}

static bool on_message(void *context, const struct message *message, struct rt_error *err)
{
    struct held_leases *leases = &((struct service *)context)->leases;
    struct denoisings *denoisings = &((struct service *)context)->denoisings;
    switch (message->kind) {
    case MESSAGE_LEASE:
        return leases_add(leases, &message->lease, err);
    case MESSAGE_DENOISE:
        return denoisings_add(denoisings, &message->denoise, err);
    case MESSAGE_TILE:
        return denoisings_take_tile(denoisings, &message->tile, err);
    case MESSAGE_REVOKE:
        denoisings_revoke(denoisings, message->lease_id);
        leases_revoke(leases, message->lease_id);
        return true;
    case MESSAGE_FILE:
    case MESSAGE_CHUNK:
    case MESSAGE_NO_BLOB:
    case MESSAGE_SOURCE:
    case MESSAGE_DIGESTS:
        return downloads_receive(fetcher_downloads(leases->fetcher), message, err);
    default:
        return rt_fail(err, RT_PROTOCOL, "it sent %s, which is not for a worker", message_kind_name(message->kind));
    }
}

static void on_drain(void *context)
{
    struct service *service = context;
    service->drain_count++;
    denoisings_go_on(&service->denoisings);
    tracer_set_paused(service->leases.tracer, false);
}

static void on_lost(void *context)
{
    struct service *service = context;
    leases_return_all(&service->leases);
    denoisings_return_all(&service->denoisings);
    downloads_reset(fetcher_downloads(service->leases.fetcher));
    tracer_set_paused(service->leases.tracer, false);
}

static void on_refused(void *context, const struct rt_error *reason)
{
    struct service *service = context;
    service->failure = *reason;
    leave(service, reason->message);
}

static void on_fetch_message(void *context, const struct message *message)
{
    const struct service *service = context;
    uplink_send(service->leases.uplink, message);
}

static void on_disk_backlog(void *context, bool is_behind)
{
    const struct service *service = context;
    if (!service->leaving) {
        uplink_set_paused(service->leases.uplink, is_behind);
    }
}

static void on_fetch_progress(void *context)
{
    leases_advance(&((struct service *)context)->leases);
}

/* None of these keeps the loop running: it ends once the uplink and the tracer have closed and the disk is idle. */
static void start_own_handles(struct service *service)
{
    uv_timer_t *timers[] = {&service->heartbeat_timer, &service->idle_timer, &service->deadline_timer};
    for (size_t index = 0; index < RT_COUNT_OF(timers); index++) {
        uv_timer_init(&service->loop, timers[index]);
        uv_unref((uv_handle_t *)timers[index]);
        timers[index]->data = service;
    }
    for (size_t index = 0; index < RT_COUNT_OF(STOP_SIGNALS); index++) {
        uv_signal_init(&service->loop, &service->signals[index]);
        uv_signal_start(&service->signals[index], on_signal, STOP_SIGNALS[index]);
        uv_unref((uv_handle_t *)&service->signals[index]);
        service->signals[index].data = service;
    }
    uv_timer_start(&service->heartbeat_timer, on_heartbeat, MESSAGE_HEARTBEAT_MS, MESSAGE_HEARTBEAT_MS);
    on_lease_count_changed(service);
}

static void close_handle(uv_handle_t *handle, void *context)
{
    (void)context;
    if (!uv_is_closing(handle)) {
        uv_close(handle, NULL);
    }
}

static bool serve(struct service *service, struct rt_error *err)
{
    static const struct uplink_events uplink_events = {on_joined, on_message, on_drain, on_lost, on_refused};
    static const struct download_events download_events = {on_fetch_message, on_disk_backlog, on_fetch_progress};
    const struct service_config *config = service->config;
    struct held_leases *leases = &service->leases;
    *leases = (struct held_leases){.on_count_changed = on_lease_count_changed, .context = service};
    leases_init(leases);
    start_own_handles(service);
    leases->tracer = tracer_new(&service->loop, &config->tracer, &LEASES_TRACER_EVENTS, leases, err);
    if (!leases->tracer) {
        return false;
    }
    rt_log_info("worker %s: %u thread%s, %s%s, cache in %s", config->uplink.name, config->tracer.thread_count,
                config->tracer.thread_count == 1 ? "" : "s", render_isa_names[config->tracer.isa],
                config->uplink.can_denoise ? ", denoiser" : "", config->tracer.cache_folder);
    leases->fetcher = fetcher_new(&service->loop, service->cache, &download_events, service);
    leases->uplink = uplink_new(&service->loop, &config->uplink, &uplink_events, service);
    service->denoisings = (struct denoisings){.uplink = leases->uplink,
                                              .thread_count = config->tracer.thread_count,
                                              .memory_bytes_max = config->tracer.memory_bytes_max,
                                              .on_count_changed = on_lease_count_changed,
                                              .context = service};
    denoisings_init(&service->denoisings, &service->loop);
    uv_run(&service->loop, UV_RUN_DEFAULT);
    denoisings_release(&service->denoisings);
    fetcher_free(leases->fetcher);
    *err = service->failure;
    return !err->code;
}

bool service_run(const struct service_config *config, struct rt_error *err)
{
    struct service service = {.config = config};
    int status = uv_loop_init(&service.loop);
    if (status != 0) {
        return rt_fail(err, RT_IO, "cannot start: %s", uv_strerror(status));
    }
    service.cache = cache_open(config->tracer.cache_folder, config->is_cache_named, config->cache_bytes_max, err);
    bool ok = service.cache && serve(&service, err);
    cache_close(service.cache);
    /* Without a handler again, a second signal would turn a clean exit into a death. */
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, NULL);
    uv_walk(&service.loop, close_handle, NULL);
    uv_run(&service.loop, UV_RUN_DEFAULT);
    uv_loop_close(&service.loop);
    return ok;
}
