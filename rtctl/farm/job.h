/* rtctl/farm/job.h: what a job's JSON means to a person. */
#pragma once

#include "rtctl/farm/json.h"
#include "rtctl/terminal/text.h"

bool job_has_ended(const cJSON *job);
/* Fails, with the cause, if the job has failed or was cancelled. */
bool job_is_sound(const cJSON *job, struct rt_error *err);
/* Fails, saying that the id has come to mean another job. */
bool job_fail_swapped(uint64_t job_id, struct rt_error *err);
/* For the state of a job or a worker, or the level of an event. */
enum color color_of_state(const char *state);
