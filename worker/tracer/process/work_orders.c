/* The tracing process. One thread takes orders and cancellations; the main thread works the orders in turn, as the
 * first member of the render pool. It ends when rtworker closes the socket. */
#include "common/base/clock.h"
#include "common/base/file.h"
#include "common/base/log.h"
#include "common/base/memory.h"
#include "proto/messages/tile_codec.h"
#include "proto/net/framing.h"
#include "worker/tracer/process/held_scenes.h"
#include "worker/tracer/process/memory_watch.h"

#include <errno.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/queue.h>
#include <sys/socket.h>
#include <unistd.h>

enum {
    /* Quick tiles leave in batches, since each write wakes rtworker and then the master. */
    BATCH_BYTES = 256 << 10,
    BATCH_NS = 20000000,
    SOCKET_BUFFER_BYTES = 1 << 20,
    KEEP_SCENES_S = 600,
};

struct queued_order {
    struct trace_order order;
    bool cancelled;
    TAILQ_ENTRY(queued_order) entry;
};

struct tracing_process {
    struct tracer_shared *shared;
    struct held_scenes *scenes;

    pthread_mutex_t queue_mutex;
    pthread_cond_t queue_changed;
    TAILQ_HEAD(, queued_order) queue; /* the first is in hand */
    bool closed;

    pthread_mutex_t output_mutex;
    struct rt_buffer output;
    uint64_t flushed_ns;
};

/* What one rendering thread reuses from tile to tile. It lasts as long as the process. */
struct tile_scratch {
    struct tile_codec *codec;
    struct rt_buffer pixels, report;
};

static void send_report(struct tracing_process *tracing, const void *report, size_t size, bool at_once)
{
    pthread_mutex_lock(&tracing->output_mutex);
    framing_append(&tracing->output, report, size);
    uint64_t now_ns = rt_now_ns();
    if (at_once || tracing->output.size >= BATCH_BYTES || now_ns - tracing->flushed_ns >= BATCH_NS) {
        /* A write fails only once the socket is closed, which the listening thread acts on. */
        rt_write_all(TRACER_SOCKET_FD, tracing->output.data, tracing->output.size);
        rt_buffer_truncate(&tracing->output, 0);
        tracing->flushed_ns = now_ns;
    }
    pthread_mutex_unlock(&tracing->output_mutex);
}

struct tile_context {
    struct tracing_process *tracing;
    const struct trace_order *order;
};

static void on_tile(void *argument, size_t rect_index, const struct rt_tile *tile, struct render_cost cost)
{
    static _Thread_local struct tile_scratch scratch;
    const struct tile_context *context = argument;
    const struct trace_order *order = context->order;
    scratch.codec = scratch.codec ? scratch.codec : tile_codec_new();
    rt_buffer_truncate(&scratch.pixels, 0);
    tile_encode(scratch.codec, tile, order->use_zstd, &scratch.pixels);

    struct message message;
    message.kind = MESSAGE_TILE;
    message.tile = (struct message_tile){.lease_id = order->lease_id,
                                         .tile_index = order->tile_indices[rect_index],
                                         .checksum = tile_checksum(tile),
                                         .ray_count = cost.ray_count,
                                         .thread_ns = cost.thread_ns,
                                         .pixels = {scratch.pixels.data, scratch.pixels.size}};
    rt_buffer_truncate(&scratch.report, 0);
    rt_buffer_append(&scratch.report, &(struct trace_report){.serial = order->serial}, sizeof(struct trace_report));
    message_encode(&message, &scratch.report);
    send_report(context->tracing, scratch.report.data, scratch.report.size, false);
}

static void work(struct tracing_process *tracing, struct trace_order *order, struct trace_end *end)
{
    struct render_scene *scene = held_scenes_get(tracing->scenes, &order->scene, &order->camera, end);
    if (!scene) {
        return;
    }
    struct rt_rect rects[MESSAGE_LEASE_TILES_MAX];
    for (uint32_t index = 0; index < order->tile_count; index++) {
        rects[index] = rt_tile_rect(order->camera.region, order->tile_side, order->tile_indices[index]);
    }
    struct render_request request = {.camera = &order->camera,
                                     .rects = rects,
                                     .rect_count = order->tile_count,
                                     .on_tile = on_tile,
                                     .context = &(struct tile_context){tracing, order}};
    tracing->shared->phase = PHASE_TRACING;
    uint64_t start_ns = rt_now_ns();
    end->outcome = render_tiles(scene, &request, &tracing->shared->control) ? TRACE_DONE : TRACE_CANCELLED;
    end->stages.trace_ns = rt_now_ns() - start_ns;
}

/* Waits for an order and takes it in hand. NULL once the socket is closed. */
static struct queued_order *next_order(struct tracing_process *tracing)
{
    struct timespec deadline = {.tv_sec = (time_t)(rt_now_ms() / 1000) + KEEP_SCENES_S};
    pthread_mutex_lock(&tracing->queue_mutex);
    while (!tracing->closed && TAILQ_EMPTY(&tracing->queue)) {
        if (pthread_cond_timedwait(&tracing->queue_changed, &tracing->queue_mutex, &deadline) == ETIMEDOUT) {
            held_scenes_clear(tracing->scenes);
            deadline.tv_sec += KEEP_SCENES_S;
        }
    }
    struct queued_order *next = tracing->closed ? NULL : TAILQ_FIRST(&tracing->queue);
    if (next) {
        tracing->shared->control.cancelled = next->cancelled;
        tracing->shared->serial = next->order.serial;
    }
    pthread_mutex_unlock(&tracing->queue_mutex);
    return next;
}

static void work_orders(struct tracing_process *tracing)
{
    for (struct queued_order *next; (next = next_order(tracing));) {
        struct {
            struct trace_report report;
            struct trace_end end;
        } ending = {{.serial = next->order.serial, .is_end = true}, {.outcome = TRACE_CANCELLED}};
        if (render_control_step(&tracing->shared->control)) {
            work(tracing, &next->order, &ending.end);
        }
        /* While the order is still in hand: were it lost in between, the next process would repeat its tiles. */
        send_report(tracing, &ending, sizeof ending, true);
        pthread_mutex_lock(&tracing->queue_mutex);
        TAILQ_REMOVE(&tracing->queue, next, entry);
        tracing->shared->serial = 0;
        tracing->shared->phase = PHASE_IDLE;
        pthread_mutex_unlock(&tracing->queue_mutex);
        free(next);
    }
}

static void cancel(struct tracing_process *tracing, uint64_t serial)
{
    for (struct queued_order *queued = TAILQ_FIRST(&tracing->queue); queued; queued = TAILQ_NEXT(queued, entry)) {
        queued->cancelled |= queued->order.serial == serial;
    }
    if (tracing->shared->serial == serial) {
        tracing->shared->control.cancelled = true;
    }
}

static bool has_orders(struct tracing_process *tracing)
{
    pthread_mutex_lock(&tracing->queue_mutex);
    bool found = !TAILQ_EMPTY(&tracing->queue);
    pthread_mutex_unlock(&tracing->queue_mutex);
    return found;
}

/* Watches memory meanwhile, for as long as there is work that could take more. */
static bool read_order(struct tracing_process *tracing, struct trace_order *out)
{
    struct pollfd socket = {.fd = TRACER_SOCKET_FD, .events = POLLIN};
    for (int wait_ms = 1; has_orders(tracing) && poll(&socket, 1, wait_ms) == 0;) {
        wait_ms = tracing->shared->serial ? memory_watch_check() : wait_ms;
    }
    return rt_read_all(TRACER_SOCKET_FD, out, sizeof *out);
}

static void *listen_for_orders(void *argument)
{
    struct tracing_process *tracing = argument;
    for (bool open = true; open;) {
        struct queued_order *queued = rt_alloc(1, sizeof *queued);
        open = read_order(tracing, &queued->order);
        pthread_mutex_lock(&tracing->queue_mutex);
        if (open && !queued->order.is_cancellation) {
            TAILQ_INSERT_TAIL(&tracing->queue, queued, entry);
        } else {
            cancel(tracing, open ? queued->order.serial : tracing->shared->serial);
            free(queued);
        }
        tracing->closed = !open;
        pthread_mutex_unlock(&tracing->queue_mutex);
        pthread_cond_signal(&tracing->queue_changed);
    }
    return NULL;
}

/* Slurm, systemd and Ctrl-C signal every process of a group. rtworker alone decides what follows. */
static void settle_in(void)
{
    signal(SIGTERM, SIG_IGN);
    signal(SIGINT, SIG_IGN);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    prctl(PR_SET_NAME, "rtworker-trace");
    setsockopt(TRACER_SOCKET_FD, SOL_SOCKET, SO_SNDBUF, &(int){SOCKET_BUFFER_BYTES}, sizeof(int));
}

static bool start_listening(struct tracing_process *tracing, pthread_t *thread, struct rt_error *err)
{
    pthread_condattr_t steady;
    pthread_condattr_init(&steady);
    pthread_condattr_setclock(&steady, CLOCK_MONOTONIC);
    pthread_cond_init(&tracing->queue_changed, &steady);
    TAILQ_INIT(&tracing->queue);
    errno = pthread_create(thread, NULL, listen_for_orders, tracing);
    return !errno || rt_fail_errno(err, "cannot start a thread");
}

int tracer_main(void)
{
    static struct tracing_process tracing = {.queue_mutex = PTHREAD_MUTEX_INITIALIZER,
                                             .output_mutex = PTHREAD_MUTEX_INITIALIZER};
    struct tracer_shared *shared = mmap(NULL, sizeof *shared, PROT_READ | PROT_WRITE, MAP_SHARED, TRACER_SHARED_FD, 0);
    if (shared == MAP_FAILED) {
        rt_log_error("%s is for rtworker's own use", TRACER_ARGUMENT);
        return 2;
    }
    tracing.shared = shared;
    settle_in();
    memory_watch_init(shared->config.memory_bytes_max);
    pthread_t listener;
    struct rt_pool *pool = rt_pool_new(shared->config.thread_count, &shared->start_error);
    struct renderer *renderer = pool ? renderer_new(pool, shared->config.isa, &shared->start_error) : NULL;
    if (!renderer || !start_listening(&tracing, &listener, &shared->start_error)) {
        _exit(1);
    }
    tracing.scenes = held_scenes_new(renderer, pool, shared);
    shared->has_started = true;
    work_orders(&tracing);
    pthread_join(listener, NULL);
    /* Freeing gigabytes of BVH piece by piece would only delay the exit, and all of it is still in reach of here. */
    return 0;
}
