/* common/denoise/bleed.h: keeps the empty part of a transparent picture from darkening its subject's edge. */
#pragma once

#include "common/denoise/process/task.h"

/* Continues the subject a few pixels into those that it does not cover, and a catcher's shadow likewise. Their
 * shares stay 0. */
void rt_bleed_past_edges(struct denoise_task *task);
