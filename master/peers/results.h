/* master/peers/results.h: what comes back of a worker's leases. Loop thread only. A failure is the worker's fault. */
#pragma once

#include "master/peers/worker.h"

bool results_take_tile(struct worker *worker, struct message_tile tile, struct rt_error *err);
bool results_take_piece(struct worker *worker, struct message_tile piece, struct rt_error *err);
bool results_take_lease_end(struct worker *worker, const struct message_lease_end *end, struct rt_error *err);
/* It has gone without a word, and is not removed yet. */
void results_blame_loss(struct worker *worker);
