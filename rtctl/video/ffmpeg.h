/* rtctl/video/ffmpeg.h: an ffmpeg process that turns raw frames into a video. It is given no text of the user's. */
#pragma once

#include "common/base/error.h"

#include <stdint.h>
#include <stdio.h>
#include <sys/types.h>

struct container {
    const char *ending, *encoder;
    bool holds_alpha;
    const char *const *arguments;
};

/* By the name's ending, or NULL. */
const struct container *container_of(const char *name);

struct ffmpeg_input {
    uint32_t width, height; /* even */
    bool has_alpha;         /* a pixel is 4 bytes of sRGB and straight alpha in any case */
    float fps;
};

struct ffmpeg {
    pid_t process;
    int frames_fd;
    FILE *output; /* has no name */
};

/* Call ffmpeg_release even after a failure. */
bool ffmpeg_start(struct ffmpeg *ffmpeg, const struct container *container, struct ffmpeg_input input,
                  struct rt_error *err);
/* Waits for it to encode all that was written to frames_fd. */
bool ffmpeg_finish(struct ffmpeg *ffmpeg, struct rt_error *err);
void ffmpeg_release(struct ffmpeg *ffmpeg);
