/* rtctl/frames/surprises.h: warnings for flags that will do as asked, but probably not as meant. */
#pragma once

#include "rtctl/frames/options.h"

/* What has been said already: each is said once for a whole job. */
struct surprises {
    bool stretch, region, samples, tilt;
};

/* Takes a camera as the scene has it, and with the options applied. */
void warn_of_surprises(struct surprises *warned, const struct frame_options *options, const struct rt_camera *before,
                       const struct rt_camera *camera);
