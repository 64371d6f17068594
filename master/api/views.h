/* master/api/views.h: looking at one image of a job. control_picture is here too. */
#pragma once

#include "master/api/control.h"

/* Replies with the tiles JSON of the image's frame. */
void views_report_tiles(struct master *master, uint64_t job_id, const char *image_name, control_on_reply *on_reply,
                        void *context);
