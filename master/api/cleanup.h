/* master/api/cleanup.h: removing ended jobs, by request or by age, with all files that no other job needs. */
#pragma once

#include "master/api/reply.h"
#include "master/jobs/job.h"

/* These two reply as control_request does. */
void cleanup_remove_job(struct master *master, struct job *job, control_on_reply *on_reply, void *context);
/* Jobs that ended at least this long ago; none if it is negative. */
void cleanup_collect(struct master *master, int64_t age_s, control_on_reply *on_reply, void *context);
/* Applies the master's retention. */
void cleanup_tick(struct master *master);
