#include "worker/tracer/tracer.h"

#include "common/base/clock.h"
#include "common/base/memory.h"
#include "proto/net/connection.h"
#include "proto/net/framing.h"

#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    READ_BYTES = 320 << 10,
    WATCH_MS = 500,
    STUCK_BUSY_MS = 3500, /* of CPU within TRACER_STUCK_MS: a loop in the renderer, not a frozen or swapping process */
    MOURNING_MS = 200,    /* if whatever killed the process kills rtworker too, no job gets the blame */
    EXIT_PATIENCE_MS = 1000,
    FRUGAL_MS = 10 * 60 * 1000,
};

enum tracer_state { TRACER_ABSENT, TRACER_RUNNING, TRACER_DYING };

struct tracer {
    enum tracer_state state;
    uv_process_t process;
    uv_pipe_t socket;
    uv_timer_t timer;
    unsigned open_handle_count; /* of the first two */
    bool has_exited, paused, closing;
    struct tracer_ending ending;
    struct tracer_shared *shared;
    int shared_fd;
    struct framing_inbox inbox;
    size_t order_count; /* that have not ended */
    uint64_t seen_work_count, cpu_ms_at_progress, loading_cpu_ms;
    unsigned still_ms;
    const struct tracer_events *events;
    void *context;
};

struct order_write {
    uv_write_t request;
    struct trace_order order;
};

static void on_mourned(uv_timer_t *timer)
{
    struct tracer *tracer = timer->data;
    struct tracer_death death = tracer_explain_death(&tracer->ending, tracer->shared);
    /* Memory that other scenes took is not this one's fault. Its next try has the process to itself. */
    if (death.outcome == LEASE_OUT_OF_MEMORY && tracer->shared->holds_other_scenes) {
        death.outcome = LEASE_RETURNED;
        tracer->shared->frugal_until_ms = rt_now_ms() + FRUGAL_MS;
    }
    tracer->state = TRACER_ABSENT;
    tracer->events->on_death(tracer->context, &death);
}

static void on_timer_closed(uv_handle_t *handle)
{
    struct tracer *tracer = handle->data;
    munmap(tracer->shared, sizeof *tracer->shared);
    close(tracer->shared_fd);
    rt_buffer_release(&tracer->inbox.bytes);
    free(tracer);
}

static void on_handle_closed(uv_handle_t *handle)
{
    struct tracer *tracer = handle->data;
    if (--tracer->open_handle_count) {
        return;
    }
    tracer->state = TRACER_DYING;
    if (tracer->closing) {
        uv_close((uv_handle_t *)&tracer->timer, on_timer_closed);
    } else {
        uv_timer_start(&tracer->timer, on_mourned, MOURNING_MS, 0);
    }
}

static void close_handle(void *handle)
{
    if (!uv_is_closing(handle)) {
        uv_close(handle, on_handle_closed);
    }
}

static void kill_process(struct tracer *tracer)
{
    if (!tracer->has_exited) {
        uv_process_kill(&tracer->process, SIGKILL);
    }
}

static void deliver(struct tracer *tracer, struct rt_bytes frame)
{
    struct trace_report report;
    memcpy(&report, frame.data, sizeof report);
    struct rt_bytes body = {frame.data + sizeof report, frame.size - sizeof report};
    tracer->still_ms = 0;
    if (report.is_end) {
        struct trace_end end;
        memcpy(&end, body.data, sizeof end);
        tracer->order_count--;
        tracer->events->on_end(tracer->context, report.serial, &end);
    } else {
        tracer->events->on_tile(tracer->context, report.serial, body);
    }
}

static void on_allocate(uv_handle_t *handle, size_t suggested_size, uv_buf_t *out)
{
    (void)suggested_size;
    struct tracer *tracer = handle->data;
    *out = uv_buf_init((char *)rt_buffer_extend(&tracer->inbox.bytes, READ_BYTES), READ_BYTES);
}

static void on_read(uv_stream_t *stream, ssize_t count, const uv_buf_t *bytes)
{
    struct tracer *tracer = stream->data;
    rt_buffer_truncate(&tracer->inbox.bytes, tracer->inbox.bytes.size - bytes->len + (size_t)RT_MAX(count, 0));
    struct rt_bytes frame;
    struct rt_error err;
    while (!tracer->closing && framing_take(&tracer->inbox, CONNECTION_FRAME_BYTES_MAX, &frame, &err) && frame.data) {
        deliver(tracer, frame);
    }
    if (count < 0) {
        close_handle(stream);
    }
}

void tracer_set_paused(struct tracer *tracer, bool paused)
{
    tracer->paused = paused;
    if (tracer->state != TRACER_RUNNING || uv_is_closing((uv_handle_t *)&tracer->socket)) {
        return;
    }
    /* What a dead process left is read in any case, since its death is reported only after that. */
    if (paused && !tracer->has_exited) {
        uv_read_stop((uv_stream_t *)&tracer->socket);
    } else {
        uv_read_start((uv_stream_t *)&tracer->socket, on_allocate, on_read);
    }
}

static void on_process_exit(uv_process_t *process, int64_t status, int signal_number)
{
    struct tracer *tracer = process->data;
    tracer->has_exited = true;
    tracer->ending.exit_status = status;
    tracer->ending.exit_signal = signal_number;
    tracer_set_paused(tracer, tracer->paused);
    close_handle(process);
}

static uint64_t process_cpu_ms(const struct tracer *tracer)
{
    clockid_t clock;
    bool known = !tracer->has_exited && clock_getcpuclockid(tracer->process.pid, &clock) == 0;
    return known ? rt_clock_ns(clock) / 1000000 : tracer->cpu_ms_at_progress;
}

/* Counts its own ticks, so that time for which the whole worker was frozen is not held against the process. */
static void on_watch(uv_timer_t *timer)
{
    struct tracer *tracer = timer->data;
    uint64_t cpu_ms = process_cpu_ms(tracer);
    /* Checking one huge mesh takes seconds and counts no steps, but it cannot loop. There, CPU time is progress. */
    if (tracer->shared->phase == PHASE_LOADING) {
        tracer->loading_cpu_ms += cpu_ms - tracer->cpu_ms_at_progress;
    }
    uint64_t work_count = tracer_work_count(tracer);
    if (work_count != tracer->seen_work_count || !tracer->order_count || tracer->paused) {
        tracer->seen_work_count = work_count;
        tracer->cpu_ms_at_progress = cpu_ms;
        tracer->still_ms = 0;
    } else if ((tracer->still_ms += WATCH_MS) >= TRACER_STUCK_MS && !tracer->ending.stuck) {
        tracer->ending.stuck = cpu_ms - tracer->cpu_ms_at_progress >= STUCK_BUSY_MS ? STUCK_BUSY : STUCK_IDLE;
        kill_process(tracer);
    }
}

static void reset_for_start(struct tracer *tracer)
{
    struct tracer_shared *shared = tracer->shared;
    *shared = (struct tracer_shared){.config = shared->config,
                                     .frugal_until_ms = shared->frugal_until_ms,
                                     .control.work_count = shared->control.work_count};
    rt_buffer_release(&tracer->inbox.bytes);
    tracer->inbox.taken_size = tracer->order_count = tracer->cpu_ms_at_progress = tracer->still_ms = 0;
    tracer->ending = (struct tracer_ending){0};
    tracer->state = TRACER_RUNNING;
    tracer->open_handle_count = 2;
}

static void start(struct tracer *tracer)
{
    reset_for_start(tracer);
    uv_pipe_init(tracer->timer.loop, &tracer->socket, false);
    uv_stdio_container_t descriptors[] = {
        [STDERR_FILENO] = {UV_INHERIT_FD, {.fd = STDERR_FILENO}},
        [TRACER_SOCKET_FD] = {UV_CREATE_PIPE | UV_READABLE_PIPE | UV_WRITABLE_PIPE,
                              {.stream = (uv_stream_t *)&tracer->socket}},
        [TRACER_SHARED_FD] = {UV_INHERIT_FD, {.fd = tracer->shared_fd}},
    };
    /* /proc/self/exe stays this very program when an upgrade replaces its file, so the revision stays true. */
    uv_process_options_t options = {.exit_cb = on_process_exit,
                                    .file = "/proc/self/exe",
                                    .args = (char *[]){"rtworker", TRACER_ARGUMENT, NULL},
                                    .stdio_count = RT_COUNT_OF(descriptors),
                                    .stdio = descriptors};
    int status = uv_spawn(tracer->timer.loop, &tracer->process, &options);
    tracer->process.data = tracer->socket.data = tracer;
    tracer->has_exited = status != 0;
    if (status != 0) {
        rt_fail(&tracer->shared->start_error, RT_IO, "%s", uv_strerror(status));
        close_handle(&tracer->process);
        close_handle(&tracer->socket);
        return;
    }
    tracer_set_paused(tracer, tracer->paused);
    uv_timer_start(&tracer->timer, on_watch, WATCH_MS, WATCH_MS);
}

struct tracer *tracer_new(uv_loop_t *loop, const struct tracer_config *config, const struct tracer_events *events,
                          void *context, struct rt_error *err)
{
    int fd = memfd_create("rtworker", MFD_CLOEXEC);
    struct tracer_shared *shared = fd >= 0 && ftruncate(fd, sizeof *shared) == 0
                                       ? mmap(NULL, sizeof *shared, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0)
                                       : MAP_FAILED;
    if (shared == MAP_FAILED) {
        rt_fail_errno(err, "cannot share memory with the tracing process");
        close(fd);
        return NULL;
    }
    shared->config = *config;
    struct tracer *tracer = rt_alloc(1, sizeof *tracer);
    *tracer = (struct tracer){.shared = shared, .shared_fd = fd, .events = events, .context = context};
    uv_timer_init(loop, &tracer->timer);
    tracer->timer.data = tracer;
    start(tracer);
    return tracer;
}

static void on_out_of_patience(uv_timer_t *timer)
{
    kill_process(timer->data);
}

void tracer_close(struct tracer *tracer)
{
    tracer->closing = true;
    if (tracer->state == TRACER_RUNNING) {
        close_handle(&tracer->socket);
        uv_timer_start(&tracer->timer, on_out_of_patience, EXIT_PATIENCE_MS, 0);
    } else {
        uv_close((uv_handle_t *)&tracer->timer, on_timer_closed);
    }
}

static void on_written(uv_write_t *request, int status)
{
    (void)status; /* A write fails only to a dead process, and that is reported anyway. */
    free(request);
}

static void write_order(struct tracer *tracer, const struct trace_order *order)
{
    if (tracer->state != TRACER_RUNNING || uv_is_closing((uv_handle_t *)&tracer->socket)) {
        return;
    }
    struct order_write *write = rt_alloc(1, sizeof *write);
    write->order = *order;
    uv_buf_t bytes = uv_buf_init((char *)&write->order, sizeof write->order);
    if (uv_write(&write->request, (uv_stream_t *)&tracer->socket, &bytes, 1, on_written) != 0) {
        free(write);
    }
}

void tracer_order(struct tracer *tracer, const struct trace_order *order)
{
    if (tracer->state == TRACER_ABSENT) {
        start(tracer);
    }
    tracer->order_count++;
    write_order(tracer, order);
}

void tracer_cancel(struct tracer *tracer, uint64_t serial)
{
    write_order(tracer, &(struct trace_order){.serial = serial, .is_cancellation = true});
}

bool tracer_holds_scene(const struct tracer *tracer, const struct hash *manifest)
{
    bool held = false;
    for (size_t index = 0; index < TRACER_SCENES_MAX; index++) {
        held |= tracer->shared->scene_tags[index] == tracer_scene_tag(manifest);
    }
    return held && tracer->state == TRACER_RUNNING;
}

enum worker_phase tracer_phase(const struct tracer *tracer)
{
    return tracer->state == TRACER_RUNNING ? tracer->shared->phase : PHASE_IDLE;
}

uint64_t tracer_work_count(const struct tracer *tracer)
{
    return tracer->shared->control.work_count + tracer->loading_cpu_ms;
}
