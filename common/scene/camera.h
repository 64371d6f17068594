/* common/scene/camera.h: all that makes one frame of a scene: the view, the sampling and the files to write. */
#pragma once

#include "common/scene/output.h"
#include "common/scene/sampling.h"
#include "common/scene/view.h"

/* Pixels, counted from the full frame's top left. */
struct rt_rect {
    uint32_t x, y, width, height;
};

enum { RT_FRAME_RATE_USUAL = 24 };

/* The frames that a scene asks of a camera. Frame n is at (n - number_at_zero) / rate. A count of 0 is no range. */
struct rt_frame_range {
    uint32_t first, count, number_at_zero;
};

struct rt_camera {
    char name[RT_NAME_BYTES];
    uint32_t number; /* of the frame, as users know it. RT_NONE where only its place in the job is known */
    struct rt_view view;
    struct rt_vec3 up_hint; /* unit; the upright that the scene gave, about which an orbit turns */
    uint32_t width, height;
    struct rt_rect region; /* the part that is rendered and written */
    struct rt_sampling sampling;
    struct rt_transport transport;
    /* If not 0, posing puts the view at this node, looking along its -z with y up. Clear it to place the view. */
    uint32_t node_index;
    uint32_t playing;        /* RT_PLAY_NOTHING, RT_PLAY_DEFAULT or one clip */
    float time_s, shutter_s; /* when the shutter opens, and for how long */
    float frame_rate;        /* of the film that it is a part of, a second; 0 if none is known */
    struct rt_frame_range range;
    /* While the shutter is open, a camera that follows no node turns this far about up_hint, through that point. */
    float orbit_degrees;
    struct rt_vec3 orbit_pivot;
    uint32_t is_draft; /* 1 if it only stands in for a frame, whose files it must not replace */
    uint32_t output_count;
    struct rt_output outputs[RT_OUTPUTS_MAX];
};

/* The channels that the camera's outputs need, with bit n for channel n. */
uint32_t rt_camera_channels(const struct rt_camera *camera);
/* Those that come back from the denoiser: colour, and alpha if the camera has it. 0 if no output is denoised. */
uint32_t rt_camera_denoised_channels(const struct rt_camera *camera);
