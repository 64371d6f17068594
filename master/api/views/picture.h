/* master/api/views/picture.h: one image of a job, as a file or as a PNG to look at. Loop thread only.
 *
 * The callback keeps the rules of master/api/control.h. RT_LIMIT: the master lacks the memory for this picture. */
#pragma once

#include "common/base/error.h"
#include "proto/encoding/hash.h"

struct master;

struct picture {
    const char *path; /* of a finished file; NULL if the bytes are here */
    const uint8_t *data;
    uint64_t size;
    struct hash hash;
    bool finished; /* it will never change */
};

typedef void on_picture_made(void *context, const struct picture *picture, const struct rt_error *err);

/* The finished file. Before then, with so_far, the finished tiles on black in the same format; without, RT_REFUSED. */
void views_get_file(struct master *master, uint64_t job_id, const char *image_name, bool so_far,
                    on_picture_made *on_made, void *context);
/* A PNG of the image in any state and format, with no side over side_max; nor over 960 while it is unfinished. */
void views_get_preview(struct master *master, uint64_t job_id, const char *image_name, uint32_t side_max,
                       on_picture_made *on_made, void *context);
/* The bytes of look_encode in proto/bundle/bundle.h. */
void views_get_look(struct master *master, uint64_t job_id, const char *image_name, on_picture_made *on_made,
                    void *context);

/* Round the time for which a picture's bytes wait in memory for a reader, so that no film counts on their room. */
void views_set_aside(struct master *master, uint64_t bytes);
void views_give_back(struct master *master, uint64_t bytes);
