/* master/uploads/reader_link.h: the master's side of a reader's socket. Loop thread only.
 *
 * A reader may do just what its order needs: make that one job, under the order's token and priority, and read the
 * job that it renders again. Anything else ends the link. */
#pragma once

#include "master/clients/submit.h"
#include "master/peers/transfer.h"
#include "master/uploads/order.h"

struct reader_link {
    /* The owner sets these. */
    const struct order *order;
    uint64_t blob_bytes_left; /* that the reader may yet send */
    void (*on_closed)(void *context);
    void *context;

    /* The outcome, which the owner releases. */
    cJSON *found;            /* what the reader has told */
    uint64_t job_id;         /* 0 if none was made */
    struct rt_error refusal; /* why the master ended the link; its code is 0 if it did not */

    struct peer *peer;
    struct transfer transfer;
    struct submit *submit;
    struct job_source source;
    bool greeted, in_task;
    uint32_t frame_index;
    struct frame_record frame;
    bool ok;
    struct rt_error err;
};

/* Takes the socket. on_closed comes once it has closed, and nothing uses the link any more. */
void reader_link_open(struct reader_link *link, struct master *master, int socket_fd);
