/* master/frames/upkeep.h: saving what the frames in memory hold, and letting go of them. Loop thread only. */
#pragma once

#include "master/frames/frame.h"

/* Writes tails, and frees the frames that are not needed. */
void frames_tick(struct master *master);
/* Notes their progress in the journal. */
void frames_checkpoint(struct master *master);
/* The job has been removed from the store. Those of its frames that are held live on without it. */
void frames_leave_job(struct job *job);
void frames_free_all(struct master *master);
