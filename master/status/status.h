/* master/status/status.h: the status port: the dashboard, the JSON API and metrics, on the master's loop. */
#pragma once

#include "common/base/error.h"

#include <uv.h>

struct master;
struct status_server;
struct uploads;

struct status_options {
    int listen_fd;     /* bound and listening; the server takes it, even if it fails to start */
    const char *host;  /* as given to --status, without the port: a name that requests may carry in Host */
    const char *token; /* NULL if the farm has no key */
    bool any_host;     /* --insecure off loopback: the master may go by any name */
    const char *certificate_file, *key_file; /* PEM; NULL for plain HTTP */
    struct uploads *uploads;
};

struct status_server *status_start(uv_loop_t *loop, struct master *master, const struct status_options *options,
                                   struct rt_error *err);
/* Closes every connection, and frees the server once the loop has run on. NULL is harmless. */
void status_stop(struct status_server *server);
