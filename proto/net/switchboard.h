/* proto/net/switchboard.h: a port whose sockets, handshakes and encryption run on threads of their own.
 *
 * The caller's loop sees each open connection as a line, and deals only in plain frames. A line behaves as
 * proto/net/connection.h describes. All calls and events are on that loop, and no function here calls an event itself.
 */
#pragma once

#include "common/base/buffer.h"
#include "proto/net/connection.h"

/* What each thread holds open. */
enum { SWITCHBOARD_THREAD_DESCRIPTORS = 6 };

struct switchboard;
struct line;

struct line_events {
    void (*on_frame)(void *context, const uint8_t *data, size_t size);
    void (*on_drain)(void *context);
    /* Exactly once, and the line is gone afterwards. */
    void (*on_close)(void *context, const struct rt_error *reason);
};

struct switchboard_events {
    /* Must call line_attend. Without a key, and unless insecure, the refusal is set for a peer of another user. */
    void (*on_open)(void *context, struct line *line, const struct rt_error *refusal);
    /* A handshake failed, and not for the network's sake. */
    void (*on_refused)(void *context, const char *peer, const struct rt_error *reason);
};

struct switchboard_options {
    struct address address;
    const struct key *key; /* may be NULL, and is copied */
    bool insecure;
    unsigned thread_count;
};

/* Listens as listener_new does, and keeps the loop running. */
struct switchboard *switchboard_new(uv_loop_t *loop, const struct switchboard_options *options,
                                    const struct switchboard_events *events, void *context, struct rt_error *err);
/* With the real port. */
struct address switchboard_address(const struct switchboard *switchboard);
/* Takes the listening end of a socket pair with a child. Call line_attend before the loop runs on. */
struct line *switchboard_open_pair_end(struct switchboard *switchboard, int fd);
/* Closes the port, and none of its events follow. The loop can end once the caller has closed its lines. */
void switchboard_stop(struct switchboard *switchboard);
/* Once the loop has ended. Run it again afterwards. */
void switchboard_free(struct switchboard *switchboard);

/* Borrows the events. */
void line_attend(struct line *line, const struct line_events *events, void *context);
/* HOST:PORT of the other side. */
const char *line_peer(const struct line *line);
/* Takes the frame's bytes. */
void line_send(struct line *line, struct rt_buffer *frame);
bool line_is_congested(const struct line *line);
void line_set_paused(struct line *line, bool paused);
void line_set_silence_limit(struct line *line, unsigned silence_ms);
void line_set_frame_limit(struct line *line, size_t bytes_max);
void line_close(struct line *line);
