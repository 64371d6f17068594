/* proto/net/line_private.h: what the switchboard's own files share.
 *
 * A line has a near end on the caller's loop and a far end on a socket thread. Neither touches the other's fields:
 * they exchange letters. Each direction has a window of bytes that are posted and not yet taken, which the taker
 * credits in large steps, so that a slow side holds the other back and a small frame costs one letter.
 *
 * near_on_close is the far end's last letter. The near end's last is far_free, which ends the line. */
#pragma once

#include "proto/loop/mailbox.h"
#include "proto/net/framing.h"
#include "proto/net/switchboard.h"

enum { LINE_WINDOW_BYTES = 256 << 10, LINE_CREDIT_BYTES = LINE_WINDOW_BYTES / 2 };

struct socket_thread {
    struct switchboard *switchboard;
    pthread_t thread;
    uv_loop_t loop;
    struct mailbox mailbox;
    struct listener *listener;
};

struct switchboard {
    struct mailbox mailbox;
    bool checks_users;
    unsigned thread_count;
    struct socket_thread *threads;

    /* The caller's loop only. */
    const struct switchboard_events *events;
    void *context;
    struct address address;
    size_t busy_count; /* lines, and threads that listen */
    bool stopped;
};

struct line {
    struct socket_thread *thread;
    struct address_text peer; /* fixed before the near end sees the line */

    struct {
        const struct line_events *events;
        void *context;
        struct framing_inbox inbox;
        size_t frame_bytes_max, unsent_bytes, uncredited_bytes;
        bool paused, closing, far_end_closed, closed;
        struct rt_error *reason;
    } near;

    struct {
        struct connection *connection; /* NULL once closed */
        size_t untaken_bytes, uncredited_bytes;
        bool paused;
    } far;
};

struct refusal {
    struct address_text peer;
    struct rt_error reason;
};

typedef void letter_handler(struct letter *letter);

/* line.c */
struct line *line_new(struct socket_thread *thread);
/* Keeps the caller's loop running while the count is above 0. */
void switchboard_count_busy(struct switchboard *switchboard, int change);
/* The bytes of these two are an rt_error, or none. */
letter_handler near_on_open, near_on_close;
letter_handler near_on_bytes, near_on_credit;
/* Its subject is the switchboard, and its bytes are a refusal. */
letter_handler near_on_refused;

/* far_end.c */
/* For a listener whose context is its socket thread. */
extern const struct connection_events FAR_END_EVENTS;
letter_handler far_open_pair_end, far_send, far_credit, far_set_paused, far_set_silence_limit;
letter_handler far_close, far_abort, far_free;
