/* rtctl/video/projection.h: a reel's files as 8-bit pictures. Float files are developed by their looks. */
#pragma once

#include "common/codecs/encode.h"
#include "rtctl/files/destination.h"
#include "rtctl/video/reel.h"

/* Gives the looks whose operators measure their frame one exposure, so that the film does not flicker. */
bool projection_expose(struct reel *reel, const struct destination *destination, struct rt_error *err);
/* Fails unless the file is of the picture's size. The caller frees the bytes. */
bool projection_load(struct rt_picture *out, const struct reel_picture *picture, const struct destination *destination,
                     struct rt_error *err);
