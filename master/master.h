/* master/master.h: the master as a whole: the I/O round the scheduler, on one loop that never blocks.
 *
 * Events go to the scheduler as they come. Its actions are carried out once in each turn of the loop, before it sleeps.
 * Sockets and TLS run on other threads (proto/net/switchboard.h), and so does all decoding of tiles.
 *
 * The folders are layers. Each includes and calls only those before it, and reports upward by a result, a callback that
 * it was given, or struct master_events:
 *
 *     scheduler/  who renders what; pure            store/  the state folder
 *     sharing/    from whom each worker gets each blob; pure
 *     core/       the shared state, the queues, the journal and the memory plan
 *     jobs/       a job's states and its log
 *     frames/     frames in memory: their tiles, and their way to the scheduler
 *     finish/     from a complete frame to its images
 *     peers/      connections, and the workers on them
 *     api/        requests and their JSON; looking at images; removing jobs
 *     clients/    rtctl's side of the farm port: submits, fetches and watches
 *     uploads/    files that come over HTTP, and the confined rtctl that makes jobs of them
 *     status/     the status port
 *
 * The files beside this one join them: port.c gives each connection its role, and master.c turns the loop. */
#pragma once

#include "master/core/state.h"

/* Opens the store and the farm port. Borrows what the options point to. */
struct master *master_start(uv_loop_t *loop, const struct master_options *options, struct rt_error *err);
/* Closes the port and every connection. The loop ends once what is in hand is on disk. */
void master_stop(struct master *master);
/* After the loop has ended; it runs the loop a little more. */
void master_free(struct master *master);

/* With this machine's name in place of a wildcard. */
struct address_text master_dialable_address(struct address listening);
