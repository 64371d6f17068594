/* master/peers/sources.h: between the workers' messages about sharing blobs and the planner. Loop thread only. */
#pragma once

#include "master/peers/worker.h"

void sources_start(struct master *master);
/* Once every worker has left and the queues are empty. */
void sources_stop(struct master *master);
/* Takes SHARE, SEEK, SEEK_END, SOURCE_FAILED and RECEIVED. */
bool sources_receive(struct worker *worker, const struct message *message, struct rt_error *err);
void sources_remove_worker(struct worker *worker);
