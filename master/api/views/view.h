/* master/api/views/view.h: the first step of each look at one image of a job. Loop thread only.
 *
 * A finished image is looked up in the store. For any other, its frame is brought into memory. */
#pragma once

#include "master/frames/frame.h"

struct view {
    struct master *master;
    uint64_t job_id;
    char name[RT_NAME_BYTES];
    bool wants_keepsake;
    enum keepsake keepsake_kind;
    void (*on_found)(struct view *view); /* called once; if ok is false, err says why */

    bool ok;
    struct rt_error err;
    struct image_record image;
    struct rt_camera camera;
    struct lut_set *luts; /* which the camera borrows */
    uint32_t output_index;
    struct rt_buffer keepsake; /* of a finished image */
    struct open_frame *frame;  /* of an unfinished one: loaded, and held */
};

/* The view is zeroed, but for what it wants and on_found. */
void view_find(struct view *view, struct master *master, uint64_t job_id, const char *image_name);
void view_release(struct view *view);
