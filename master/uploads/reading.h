/* master/uploads/reading.h: one order, from the store through a reader to its outcome. Loop thread only. */
#pragma once

#include "master/store/uploads.h"
#include "master/uploads/child.h"
#include "master/uploads/reader_link.h"
#include "master/uploads/state.h"

struct reading {
    struct uploads *uploads;
    struct order order;
    /* Once it has been looked up, and again once it has been read. */
    void (*on_step)(struct reading *reading);

    /* The outcome. */
    bool ok, was_made_before;
    uint64_t job_id;
    struct rt_error err;
    struct reader_link link; /* its findings are NULL if no reader ran */

    struct upload_list list;
    char *folder;
    struct rt_list arguments;
    struct child child;
    unsigned open_part_count; /* of the child and the link */
    bool is_stopped;
};

/* Finds the job that an earlier try made, or else the upload. */
void reading_look_up(struct reading *reading);
void reading_run(struct reading *reading);
/* Makes a run end soon. */
void reading_stop(struct reading *reading);
void reading_release(struct reading *reading);
