/* rtctl/sandbox/stored.h: a job's frames as the master keeps them, with other settings. */
#pragma once

#include "rtctl/farm/parcel.h"
#include "rtctl/frames/flags/options.h"

/* Asks the master for the frames and their scenes, applies the flags, stamps the images anew, and packs them. */
bool stored_pack_frames(struct client *client, const struct frame_options *options, struct parcel *parcel,
                        struct rt_list *warnings, struct rt_error *err);
