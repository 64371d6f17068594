/* proto/net/dial.h: from a name to a connected socket. */
#pragma once

#include "proto/net/address.h"

#include <uv.h>

struct dial;

/* Calls back once, from the loop, and is then gone. The callback gets a socket on the heap, or NULL and the reason. */
struct dial *dial_start(uv_loop_t *loop, const struct address *address,
                        void (*on_done)(void *context, uv_tcp_t *socket, const struct rt_error *reason), void *context);
/* No callback follows. */
void dial_cancel(struct dial *dial);
/* Closes a handle that is a heap block of its own, and frees it. */
void dial_discard_socket(uv_tcp_t *socket);
