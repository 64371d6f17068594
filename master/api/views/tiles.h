/* master/api/views/tiles.h: who rendered each tile of an image's frame, and what it cost. Loop thread only. */
#pragma once

#include "master/api/reply.h"

#include <stdint.h>

struct master;

void views_report_tiles(struct master *master, uint64_t job_id, const char *image_name, control_on_reply *on_reply,
                        void *context);
