/* worker/sharing/source_link.h: the connection to a worker from which this one fetches. Loop thread only. */
#pragma once

#include "worker/sharing/share_port.h"

struct source_link;

struct source_link_events {
    /* Anything but PING. False ends the link, with the error as the reason. */
    bool (*on_message)(void *context, const struct message *message, struct rt_error *err);
    /* The link is gone after this, or after source_link_close, which has no event. */
    void (*on_failed)(void *context, const struct rt_error *reason);
};

/* A source that cannot be reached, or falls silent, fails within a few seconds. Borrows the events. */
struct source_link *source_link_dial(uv_loop_t *loop, const struct address *source, const struct share_access *access,
                                     const struct source_link_events *events, void *context);
void source_link_request(struct source_link *link, const struct hash *blob, uint64_t offset);
/* These do nothing with NULL. */
void source_link_set_paused(struct source_link *link, bool paused);
void source_link_close(struct source_link *link);
