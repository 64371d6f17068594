/* rtctl/farm/outcome.h: what submit, wait and fetch do once the images are down: the video, and --json. */
#pragma once

#include "rtctl/farm/download.h"
#include "rtctl/video/video.h"

#include <cjson/cJSON.h>

/* Takes a job with all its images listed. */
void outcome_fill_reel(struct reel *reel, const cJSON *job);
/* As video_write, after asking the master for the looks that the reel lacks. */
bool outcome_write_video(struct client *client, struct video *video, struct reel *reel,
                         const struct destination *destination, struct rt_error *err);
/* The job as the master has it, less its images, with `files` and `video`. Of a master that is away, the id alone; with
 * an id of 0, null. */
void outcome_print_json(struct client *client, uint64_t job_id, const struct download *download,
                        const struct video *video);
/* Asks the master, but gives it only a moment. NULL if it does not answer. */
cJSON *outcome_glance(struct client *client, uint64_t job_id);
