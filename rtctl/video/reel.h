/* rtctl/video/reel.h: the picture that stands for each frame of a job, in the order of a film. Zeroed at first. */
#pragma once

#include "common/base/error.h"
#include "common/base/list.h"
#include "common/scene/camera.h"

#include <stddef.h>

struct reel_picture {
    char *name;
    size_t frame_index; /* in the job */
    uint32_t number, width, height;
    int merit;
    struct rt_output *look; /* of a float file, once it is known: the output that wrote it */
};

struct reel {
    struct reel_picture *pictures;
    size_t count, capacity;
    struct rt_list luts; /* the numbers that the looks borrow */
    size_t last_lut_count;
    float fps; /* of the first frame that has one, or 0 */
};

/* Copies the name. A frame's images come together, and colour wins over a pass, and then a picture over floats. */
void reel_add_image(struct reel *reel, struct reel_picture image, bool is_color);
void reel_add_frame(struct reel *reel, const struct rt_camera *frame);
bool reel_picture_has_floats(const struct reel_picture *picture);
/* Copies the output and its LUTs. */
void reel_set_look(struct reel *reel, struct reel_picture *picture, const struct rt_output *output);
/* Sorts by number unless two share one, as the films of two cameras do. Fails if the sizes differ. */
bool reel_arrange(struct reel *reel, struct rt_error *err);
void reel_release(struct reel *reel);
