/* master/status/server.h: what the status port's files share. Loop thread only. */
#pragma once

#include "master/status/throughput.h"

#include <microhttpd.h>
#include <sys/queue.h>
#include <uv.h>

struct status_server {
    struct master *master;
    struct uploads *uploads;
    char *host, *token; /* the token is NULL without a key */
    bool any_host, has_tls, stopping;
    bool took_body; /* in libmicrohttpd's latest run */
    int listen_fd;
    struct MHD_Daemon *daemon;
    uv_poll_t listener, events;
    uv_idle_t idler;
    uv_timer_t run_timer, second_timer;
    unsigned open_handle_count;
    TAILQ_HEAD(, visitor) visitors; /* the one whose last request is oldest comes first */
    unsigned visitor_count;
    LIST_HEAD(, exchange) suspended;
    size_t gathered_bytes;   /* set aside for bodies on their way in */
    size_t held_bytes;       /* of answers on their way out */
    unsigned partial_count;  /* of pictures so far that are being encoded */
    unsigned download_count; /* of archives */
    struct throughput throughput;
    /* Has libmicrohttpd run soon: a resumed connection waits for that. */
    void (*wake)(struct status_server *server);
};
