/* master/frames/feed.h: a job's frames on their way to the scheduler, and back from it. Loop thread only. */
#pragma once

#include "master/frames/frame.h"

/* Carries out ACTION_OPEN_FRAME: hands the scheduler the job's next frame, once that is loaded. */
void feed_open_frame(struct master *master, struct job *job);
/* The job has left the scheduler. */
void feed_stop_job(struct job *job);
/* It has all its tiles. */
/* It has all its tiles: it goes on to denoising, if that is left to do, or else to assembly. */
void feed_complete_frame(struct open_frame *frame);
/* One of its tiles has turned out damaged. Assembly finds all that are, and reopens the frame. */
void feed_give_up_denoising(struct open_frame *frame);
/* A complete frame needs tiles again. */
void feed_reopen_frame(struct open_frame *frame);
/* A complete frame's images are durable. */
void feed_finish_frame(struct open_frame *frame);
/* Tries again the loads that the disk refused. */
void feed_tick(struct master *master);
