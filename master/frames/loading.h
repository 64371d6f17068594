/* master/frames/loading.h: a frame's way into memory: its record from the store, then its tiles from the spool. */
#pragma once

#include "master/frames/frame.h"

/* Holds the frame, and starts to load it if it is not loaded. */
struct open_frame *frame_acquire(struct master *master, struct job *job, uint32_t index);
/* After frame_acquire. May call back at once. The error is NULL on success. */
void frame_when_loaded(struct open_frame *frame, void (*callback)(void *context, const struct rt_error *err),
                       void *context);
