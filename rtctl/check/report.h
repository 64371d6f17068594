/* rtctl/check/report.h: what a job's scenes hold and what they will cost, as JSON. */
#pragma once

#include "rtctl/frames/source.h"

#include <cjson/cJSON.h>

/* Reads every scene. With no renderer there is no estimate. The caller deletes the report. */
cJSON *check_report(struct frame_source *source, struct local_renderer *renderer, struct rt_error *err);
