/* master/frames/frame.h: a frame while it is being rendered, assembled or looked at. Loop thread only.
 *
 * There is at most one of these for each frame of a job, so nothing else touches its spool. It leaves memory once
 * nobody holds it and its tiles are on disk, and comes back from the store and the spool, as after a restart. */
#pragma once

#include "master/frames/luts.h"
#include "master/frames/replay.h"
#include "master/jobs/job.h"

enum frame_stage {
    FRAME_UNLOADED, /* its last load failed */
    FRAME_LOADING,
    FRAME_IDLE,
    FRAME_RENDERING,
    FRAME_DENOISING,
    FRAME_COMPLETE, /* it has all its tiles, and waits for another try at assembly */
    FRAME_ASSEMBLING,
    FRAME_UNRECORDED, /* its images are on disk, and it waits for another try at the store */
    FRAME_FINISHED,
};

struct open_frame {
    struct master *master;
    struct job *job; /* NULL once the job is removed */
    uint64_t job_id;
    uint32_t index;
    enum frame_stage stage;
    unsigned hold_count;
    bool wanted; /* the scheduler waits for it to load */
    struct rt_list load_waiters;
    uint64_t retry_ms, previewed_ms;

    /* Fixed once loaded, so other threads may read them. */
    uint32_t number; /* as users know it */
    struct blob_ref scene;
    struct frame_layout layout;
    struct lut_set *luts; /* which its camera borrows */
    struct rt_buffer encoded_camera, encoded_coarse_camera;

    struct tile_table tiles, pieces;
    uint32_t saved_done_count;
    uint64_t saved_batch; /* the journal's batch that has it */
    bool suspect;         /* it has had damaged tiles, so new ones are checked as they arrive */
    struct spool spool;
    uint64_t tail_since_ms;   /* when the oldest tile that no write has taken arrived; 0 if there is none */
    uint64_t tail_refused_ms; /* when a write last failed */
    bool writing, has_file;
    unsigned reader_count; /* of snapshots */

    /* The view queue's, while there are readers. */
    struct rt_preview *preview;
    uint32_t preview_side;
    uint64_t preview_offset; /* of the first record that it lacks */
    size_t preview_bytes;    /* as counted by the master */
};

/* Pair this, and frame_acquire, with frame_drop. */
struct open_frame *frame_hold(struct open_frame *frame);
void frame_drop(struct open_frame *frame);

struct frame_label {
    char text[RT_NAME_BYTES + sizeof "frame 4294967295 ()"];
};

/* How logs and errors name a frame that is loaded: by its number and its first image. */
struct frame_label frame_label(const struct open_frame *frame);

/* Whether all the patch's pieces are there. */
bool frame_has_patch(const struct open_frame *frame, uint32_t patch_index);
/* A new tile or piece, or a tile of the coarse pass. */
void frame_add_tile(struct open_frame *frame, const char *worker_name, const struct message_tile *tile);
/* The tail is the tiles that are not on disk yet. */
uint64_t frame_tail_bytes(const struct open_frame *frame);
void frame_write_tail_if_due(struct open_frame *frame);
/* Unwritten, once nobody needs its tiles. */
void frame_release_tail(struct open_frame *frame);

/* A snapshot of the spool, whose file stays until the reading ends. */
struct spool frame_begin_reading(struct open_frame *frame);
void frame_end_reading(struct open_frame *frame, struct spool *snapshot);
