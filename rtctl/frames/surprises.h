/* rtctl/frames/surprises.h: warnings for flags that will do as asked, but probably not as meant. */
#pragma once

#include "common/base/list.h"
#include "rtctl/frames/flags/options.h"

/* What has been said already: each is said once for a whole job. */
struct surprises {
    bool region, samples;
};

/* Takes a camera with the options applied and its exposure settled. Prints each warning, and appends it to the list. */
void warn_of_surprises(struct surprises *warned, const struct frame_options *options, const struct rt_camera *camera,
                       struct rt_list *warnings);
/* Takes the text. */
void warn_and_keep(struct rt_list *warnings, char *text);
