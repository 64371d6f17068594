/* worker/link/uplink.h: the connection to the master, dialled again for as long as it takes. Loop thread only. */
#pragma once

#include "proto/messages/messages.h"
#include "proto/net/connection.h"

struct uplink;

struct uplink_config {
    struct address master;
    bool is_master_named;  /* by the user. Without that or a key, only a master of the same user will do */
    const struct key *key; /* may be NULL */
    char name[RT_NAME_BYTES];
    unsigned thread_count;
    const char *isa_name;
    bool can_denoise;
};

struct uplink_events {
    /* The address is this side's of the connection. */
    void (*on_joined)(void *context, const struct message_welcome *welcome, const struct address *own_address);
    /* Anything but WELCOME, PING and BYE. False drops the connection, with the error as the reason. */
    bool (*on_message)(void *context, const struct message *message, struct rt_error *err);
    /* There is room to send again. */
    void (*on_drain)(void *context);
    /* A connection on which the worker had joined has ended. */
    void (*on_lost)(void *context);
    /* The master turns away a worker that has never joined, which is a mistake for its user to mend. Nothing follows.
     * One that has joined before keeps dialling instead, so that a mistake on the master cannot empty the farm. */
    void (*on_refused)(void *context, const struct rt_error *reason);
};

/* Borrows the config and the events. */
struct uplink *uplink_new(uv_loop_t *loop, const struct uplink_config *config, const struct uplink_events *events,
                          void *context);
/* Sends what is queued and the farewell, and frees the uplink within about a second. No event follows. */
void uplink_close(struct uplink *uplink, const char *farewell);

/* The inbound brake. A new connection starts without it. */
void uplink_set_paused(struct uplink *uplink, bool paused);
/* Both do nothing unless the worker has joined. */
void uplink_send(struct uplink *uplink, const struct message *message);
/* Tiles share writes, as connection_send_batched says. The last of a lease waits for the lease's end. */
void uplink_send_tile(struct uplink *uplink, struct rt_bytes message, bool is_last);
bool uplink_is_congested(const struct uplink *uplink);
/* Whether the master is on this machine, where compressing tiles costs more than it saves. */
bool uplink_is_local(const struct uplink *uplink);
