/* proto/net/connection/state.h: what a connection holds, for the files of this folder.
 *
 * Each calls only those before it: state.c, sending.c, ticking.c, receiving.c, opening.c. */
#pragma once

#include "proto/net/channel.h"
#include "proto/net/connection_private.h"

enum { CONNECTION_TICK_MS = 250 };

enum connection_state { DIALLING, SHAKING_HANDS, OPEN, FLUSHING, CLOSING };

struct connection {
    enum connection_state state;
    struct dial *dial;
    uv_tcp_t *socket;
    uv_timer_t timer;
    uv_write_t write;
    uv_shutdown_t shutdown;
    struct channel channel;
    struct rt_buffer wire; /* being written; one write at a time, so that small frames gather behind it */
    bool paused, owes_drain, has_shut_down, peer_is_loopback, requires_own_user;
    size_t frame_bytes_max, unsent_at_last_tick;
    unsigned state_ms, silent_ms, silence_ms_max, stalled_ms;
    struct rt_error *reason;
    struct address_text peer;
    uint64_t batched_ms;
    const struct connection_events *events;
    void (*on_bytes)(struct connection *connection, struct rt_buffer bytes);
    void *context;
    struct connection_lobby *lobby;
    TAILQ_ENTRY(connection) lobby_entry;
};

uv_stream_t *connection_stream(const struct connection *connection);
int connection_descriptor(const struct connection *connection);
void connection_enter(struct connection *connection, enum connection_state state);
/* The first cause of closing is the one that is reported. */
void connection_record_reason(struct connection *connection, const struct rt_error *reason);
void connection_abort_for(struct connection *connection, const char *cause);

/* Starts the next write unless one is under way, and ends the stream of one that is FLUSHING and has no more. */
void connection_flush(struct connection *connection);
void connection_start_ticking(struct connection *connection);
void connection_start_reading(struct connection *connection);
