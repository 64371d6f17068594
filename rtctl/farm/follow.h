/* rtctl/farm/follow.h: staying with a job until it ends, as `wait` and `submit --wait` do. */
#pragma once

#include "rtctl/farm/download.h"

/* Makes Ctrl-C say how to get back to the job. */
void follow_catch_interrupt(struct client *client, uint64_t job_id, const char *folder);
/* Shows progress, and writes each image as it is finished unless the download is NULL. Fails unless the job ends done.
 */
bool follow_job(struct client *client, uint64_t job_id, struct download *download, struct rt_error *err);
/* Writes the images that are finished already, and says nothing of the job. */
bool follow_finished_images(struct client *client, uint64_t job_id, struct download *download, struct rt_error *err);
