/* rtctl/farm/job.h: what a job's JSON means to a person. */
#pragma once

#include "rtctl/farm/json.h"
#include "rtctl/terminal/text.h"

bool job_has_ended(const cJSON *job);
/* Fails, with the cause, if the job has failed or was cancelled. */
bool job_is_sound(const cJSON *job, struct rt_error *err);
/* From its start to its end or to now; 0 before it starts. */
double job_elapsed_s(const cJSON *job);
/* For the state of a job or a worker, or the level of an event. */
enum color color_of_state(const char *state);
