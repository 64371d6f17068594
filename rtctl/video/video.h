/* rtctl/video/video.h: --video: a job's pictures, read back from the disk, as one MP4 or WebM file. ffmpeg encodes it.
 */
#pragma once

#include "common/cli/options.h"
#include "rtctl/files/destination.h"
#include "rtctl/files/inputs.h"
#include "rtctl/video/reel.h"

/* Zeroed, it is no video, and the calls below do nothing. */
struct video {
    char *path;
    const struct container *container;
    bool is_written;
};

#define VIDEO_OPTION_DOC "Also make this .mp4 or .webm file of the frames, in the output folder, with ffmpeg"

/* Returns the text, if it ends as a video's name does. */
const char *video_read_name(struct argp_state *state, const char *text);
/* The name may be NULL. Fails on all that can be known before the frames are there, such as a missing ffmpeg. */
bool video_init(struct video *video, const char *name, const struct destination *destination,
                const struct inputs *inputs, struct rt_error *err);
/* Arranges the reel, whose float files must have their looks. The file appears whole or not at all. */
bool video_write(struct video *video, struct reel *reel, const struct destination *destination, struct rt_error *err);
void video_release(struct video *video);
