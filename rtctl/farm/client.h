/* rtctl/farm/client.h: a blocking conversation with the master, which outlasts the master's restarts. */
#pragma once

#include "proto/messages/messages.h"
#include "proto/net/connection.h"
#include "rtctl/terminal/progress.h"

struct client {
    uv_loop_t loop;
    uv_timer_t timer, deadline;
    uv_signal_t interrupt;
    struct connection *connection; /* NULL between connections */
    struct rt_buffer inbox;        /* frames not yet read, each after its size */
    size_t inbox_offset;
    struct rt_buffer outgoing;
    struct progress progress; /* cleared before the client says anything */
    char *farewell;
    uint64_t job_id;        /* once set, a master with another state folder is refused. A request sets it */
    uint64_t away_since_ms; /* 0 while the master answers */
    unsigned trouble_count; /* tries that a master in trouble has turned away */
    struct rt_error close_reason;
    struct address address;
    struct key key;
    char state_id[MESSAGE_ID_BYTES];
    bool started, has_key, open, said_away, interrupted, is_overdue;
    bool has_answered;      /* ever */
    bool worth_another_try; /* of the last failure */
    bool is_masters_child;  /* has one connection, and never dials */
    bool patient;           /* waits for ever for a master that has gone away */
};

/* Reads the address and the key, and connects only when asked for something. The struct must not move. */
bool client_init(struct client *client, struct rt_error *err);
/* For the master's own child, in place of that: greets the master on a socket that it was handed. */
bool client_init_on_socket(struct client *client, int fd, struct rt_error *err);
/* Waits until all that was sent has left. */
void client_flush(struct client *client);
/* After Ctrl-C, this says the farewell and ends the process by that signal. */
void client_release(struct client *client);
/* From here on Ctrl-C makes calls fail, and never cuts the writing of a file short. Takes the farewell. */
void client_catch_interrupt(struct client *client, char *farewell);

/* Once that many seconds have passed, calls fail and is_overdue is set, until this is called again. Negative for never.
 */
void client_set_deadline(struct client *client, double seconds);

/* The next conversation connects again. */
void client_hang_up(struct client *client);
/* Runs the exchange on an open connection, and again from its start whenever that is lost. */
bool client_converse(struct client *client, bool (*exchange)(struct client *, void *context, struct rt_error *),
                     void *context, struct rt_error *err);
/* Waits while the connection is congested. False once that has closed; client_receive then tells why. */
bool client_send(struct client *client, const struct message *message);
/* BYE and ERROR become errors. The message borrows from the client until its next call. */
bool client_receive(struct client *client, struct message *out, struct rt_error *err);
bool client_fail_unexpected(const struct message *message, struct rt_error *err);
/* False only after Ctrl-C or the deadline. */
bool client_sleep(struct client *client, uint64_t duration_ms, struct rt_error *err);
