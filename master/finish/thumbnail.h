/* master/finish/thumbnail.h: the small picture of a finished frame. Any thread. */
#pragma once

#include "master/frames/replay.h"

enum { THUMBNAIL_SIDE = 320 };

/* A short frame's would be a large part of its cost, and most are never looked at. So where the frame's one image is a
 * PNG, none is kept, and that image is shrunk when someone asks. */
bool thumbnail_is_kept(const struct frame_layout *layout);
