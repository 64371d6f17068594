/* Many workers in one process, for load.py. They speak the protocol and trace nothing: each returns made-up tiles at a
 * set pace, compressed as a real worker's are off loopback. They redial until the process is ended. */
#include "common/base/log.h"
#include "common/base/memory.h"
#include "common/cli/options.h"
#include "common/scene/revision.h"
#include "proto/messages/messages.h"
#include "proto/messages/tile_codec.h"
#include "proto/net/connection.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>

enum { LEASES_MAX = 8, VARIANT_COUNT = 16, SIDE_MAX = 128, REDIAL_MS = 500, CATCH_UP_MS = 100 };

struct encoded_tile {
    struct rt_buffer bytes;
    uint32_t checksum;
};

struct load {
    uv_loop_t loop;
    struct address master;
    struct key key;
    bool has_key;
    unsigned worker_count;
    double tile_ms;
    struct encoded_tile *tiles[SIDE_MAX + 1][SIDE_MAX + 1]; /* the variants of each size, made when first needed */
    struct rt_buffer scratch;
};

struct held_lease {
    struct message_lease lease;
    struct rt_rect region;
    uint32_t next;
};

struct load_worker {
    struct load *load;
    unsigned number;
    struct connection *connection; /* NULL unless open */
    uv_timer_t pacer, pulse;
    struct held_lease *leases[LEASES_MAX];
    unsigned lease_count;
    double due_ms;
    uint64_t work_count;
};

/* A ramp with 3% of noise, which packs about as badly as a path-traced tile. */
static void make_tile(struct encoded_tile *out, struct rt_rect rect, unsigned variant)
{
    struct rt_tile tile = {.rect = rect, .channels = 1 << RT_CHANNEL_COLOR};
    size_t count = rt_tile_value_count(rect, tile.channels);
    tile.values = rt_alloc(count, sizeof *tile.values);
    for (size_t index = 0; index < count; index++) {
        tile.values[index] = (float)((40 + 8 * variant + index % rect.width) * (1 + 0.03 * drand48()));
    }
    struct tile_codec *codec = tile_codec_new();
    tile_encode(codec, &tile, true, &out->bytes);
    out->checksum = tile_checksum(&tile);
    tile_codec_free(codec);
    free(tile.values);
}

static const struct encoded_tile *tile_for(struct load *load, struct rt_rect rect, uint32_t tile_index)
{
    struct encoded_tile **variants = &load->tiles[rect.width][rect.height];
    if (!*variants) {
        *variants = rt_alloc(VARIANT_COUNT, sizeof **variants);
        for (unsigned variant = 0; variant < VARIANT_COUNT; variant++) {
            make_tile(&(*variants)[variant], rect, variant);
        }
    }
    return &(*variants)[tile_index % VARIANT_COUNT];
}

static void say(struct load_worker *worker, const struct message *message)
{
    struct rt_buffer *bytes = &worker->load->scratch;
    rt_buffer_truncate(bytes, 0);
    message_encode(message, bytes);
    if (message->kind == MESSAGE_TILE) {
        const struct held_lease *held = worker->leases[0];
        connection_send_batched(worker->connection, bytes->data, bytes->size, held->next == held->lease.tile_count);
    } else {
        connection_send(worker->connection, bytes->data, bytes->size);
    }
}

static void drop_lease(struct load_worker *worker, unsigned slot)
{
    free(worker->leases[slot]);
    for (worker->lease_count--; slot < worker->lease_count; slot++) {
        worker->leases[slot] = worker->leases[slot + 1];
    }
}

static void end_lease(struct load_worker *worker, unsigned slot, enum lease_outcome outcome)
{
    const struct held_lease *held = worker->leases[slot];
    uint64_t trace_ns = (uint64_t)(held->next * worker->load->tile_ms * 1e6);
    say(worker, &(struct message){.kind = MESSAGE_LEASE_END,
                                  .lease_end = {held->lease.lease_id, outcome, {.trace_ns = trace_ns}, ""}});
    drop_lease(worker, slot);
}

static void send_tile(struct load_worker *worker)
{
    struct held_lease *held = worker->leases[0];
    uint32_t index = held->lease.tile_indices[held->next++];
    struct rt_rect rect = rt_tile_rect(held->region, held->lease.tile_side, index);
    const struct encoded_tile *tile = tile_for(worker->load, rect, index);
    say(worker, &(struct message){.kind = MESSAGE_TILE,
                                  .tile = {.lease_id = held->lease.lease_id,
                                           .tile_index = index,
                                           .checksum = tile->checksum,
                                           .ray_count = (uint64_t)rect.width * rect.height,
                                           .thread_ns = (uint64_t)(worker->load->tile_ms * 1e6),
                                           .pixels = {tile->bytes.data, tile->bytes.size}}});
    worker->work_count++;
    if (held->next == held->lease.tile_count) {
        end_lease(worker, 0, LEASE_DONE);
    }
}

static void on_tile_due(uv_timer_t *pacer)
{
    struct load_worker *worker = pacer->data;
    double now_ms = (double)uv_now(pacer->loop);
    worker->due_ms = RT_MAX(worker->due_ms, now_ms - CATCH_UP_MS);
    while (worker->lease_count > 0 && worker->due_ms <= now_ms) {
        send_tile(worker);
        worker->due_ms += worker->load->tile_ms;
    }
    if (worker->lease_count > 0) {
        uv_timer_start(pacer, on_tile_due, (uint64_t)(worker->due_ms - now_ms) + 1, 0);
    }
}

static void take_lease(struct load_worker *worker, const struct message_lease *lease)
{
    struct rt_camera camera;
    struct rt_error err;
    if (!camera_decode(&camera, lease->camera.data, lease->camera.size, &err) || lease->tile_side > SIDE_MAX ||
        rt_camera_channels(&camera) != 1 << RT_CHANNEL_COLOR || worker->lease_count == LEASES_MAX) {
        rt_log_error("a lease that load workers cannot serve");
        exit(EXIT_FAILURE);
    }
    struct held_lease *held = worker->leases[worker->lease_count++] = rt_alloc(1, sizeof *held);
    *held = (struct held_lease){.lease = *lease, .region = camera.region};
    if (worker->lease_count == 1) {
        /* Uneven, or all workers would keep step with their first leases. */
        worker->due_ms = (double)uv_now(&worker->load->loop) + worker->load->tile_ms * (0.5 + drand48());
        on_tile_due(&worker->pacer);
    }
}

static void on_frame(struct connection *connection, const uint8_t *data, size_t size)
{
    struct load_worker *worker = connection_context(connection);
    struct message message;
    struct rt_error err;
    if (!message_decode(&message, data, size, &err)) {
        connection_abort(connection, &err);
    } else if (message.kind == MESSAGE_LEASE) {
        take_lease(worker, &message.lease);
    } else if (message.kind == MESSAGE_REVOKE) {
        for (unsigned slot = worker->lease_count; slot-- > 0;) {
            if (worker->leases[slot]->lease.lease_id == message.lease_id) {
                end_lease(worker, slot, LEASE_RETURNED);
            }
        }
    }
}

static void on_heartbeat_due(uv_timer_t *pulse)
{
    struct load_worker *worker = pulse->data;
    say(worker, &(struct message){.kind = MESSAGE_HEARTBEAT, .heartbeat = {PHASE_TRACING, ++worker->work_count}});
}

static void on_open(struct connection *connection)
{
    struct load_worker *worker = connection_context(connection);
    struct message message = {.kind = MESSAGE_HELLO,
                              .hello = {.protocol_version = MESSAGE_PROTOCOL_VERSION,
                                        .role = ROLE_WORKER,
                                        .renderer_revision = RT_RENDERER_REVISION,
                                        .thread_count = 1,
                                        .isa = "none"}};
    snprintf(message.hello.name, sizeof message.hello.name, "load-%u", worker->number);
    worker->connection = connection;
    say(worker, &message);
    uv_timer_start(&worker->pulse, on_heartbeat_due, worker->number % MESSAGE_HEARTBEAT_MS, MESSAGE_HEARTBEAT_MS);
}

static void dial(uv_timer_t *pulse);

static void on_close(struct connection *connection, const struct rt_error *reason)
{
    (void)reason;
    struct load_worker *worker = connection_context(connection);
    worker->connection = NULL;
    while (worker->lease_count > 0) {
        drop_lease(worker, 0);
    }
    uv_timer_start(&worker->pulse, dial, (uint64_t)(drand48() * REDIAL_MS), 0);
}

static void dial(uv_timer_t *pulse)
{
    static const struct connection_events events = {.on_open = on_open, .on_frame = on_frame, .on_close = on_close};
    struct load_worker *worker = pulse->data;
    struct load *load = worker->load;
    connection_dial(&load->loop, &load->master, load->has_key ? &load->key : NULL, &events, worker);
}

static error_t on_flag(int key, char *text, struct argp_state *state)
{
    struct load *load = state->input;
    struct rt_error err;
    bool ok = true;
    if (key == 'm') {
        ok = address_parse(&load->master, text, ADDRESS_FARM_PORT, &err);
    } else if (key == 'k') {
        ok = load->has_key = key_load(&load->key, text, &err);
    } else if (key == 'w') {
        load->worker_count = (unsigned)rt_option_integer(state, "--workers", text, 1, 50000);
    } else if (key == 't') {
        load->tile_ms = rt_option_number(state, "--tile-ms", text, 0.001, 1e6);
    } else if (key == ARGP_KEY_END) {
        ok = load->master.port != 0 || rt_fail(&err, RT_INVALID, "give --master");
    } else {
        return ARGP_ERR_UNKNOWN;
    }
    if (!ok) {
        argp_error(state, "%s", err.message);
    }
    return 0;
}

int main(int argc, char **argv)
{
    static const struct argp_option flags[] = {
        {"master", 'm', "HOST:PORT", 0, "A master whose images may be spoilt", 0},
        {"key-file", 'k', "FILE", 0, "Its key", 0},
        {"workers", 'w', "N", 0, "How many (default 1000)", 0},
        {"tile-ms", 't', "MS", 0, "The time that each takes over a tile (default 200)", 0},
        {0},
    };
    static struct load load = {.worker_count = 1000, .tile_ms = 200};
    rt_program_start("bench_load_workers");
    argp_parse(&(struct argp){.options = flags, .parser = on_flag}, argc, argv, 0, NULL, &load);
    struct rlimit descriptors = {0};
    getrlimit(RLIMIT_NOFILE, &descriptors);
    descriptors.rlim_cur = descriptors.rlim_max;
    setrlimit(RLIMIT_NOFILE, &descriptors);

    uv_loop_init(&load.loop);
    struct load_worker *workers = rt_alloc(load.worker_count, sizeof *workers);
    for (unsigned number = 0; number < load.worker_count; number++) {
        struct load_worker *worker = &workers[number];
        *worker = (struct load_worker){.load = &load, .number = number};
        uv_timer_init(&load.loop, &worker->pacer);
        uv_timer_init(&load.loop, &worker->pulse);
        worker->pacer.data = worker->pulse.data = worker;
        dial(&worker->pulse);
    }
    uv_run(&load.loop, UV_RUN_DEFAULT);
    free(workers);
    return EXIT_SUCCESS;
}
