/* worker/worker.h: rtworker from start to end. */
#pragma once

#include "worker/config.h"

/* Returns true after a signal or the idle limit, and false if it cannot start or is refused. */
bool worker_run(const struct worker_config *config, struct rt_error *err);
