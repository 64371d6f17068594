/* master/store/store.h: the state folder: jobs in SQLite, and the files beside it.
 *
 *     jobs.db, jobs.db-wal     the tables of schema.c
 *     blobs/HASH               meshes and textures that are too large to be rows
 *     images/JOB/NAME          finished images
 *     spools/JOB-FRAME         the tiles of an unfinished frame (spool.h), by its index from 0
 *     spools/JOB-FRAME.tries   its size counts a large frame's interrupted assemblies
 *     uploads/SHA256[.part]    files that came over HTTP (uploads.h)
 *     incoming/, trash/        blobs that are arriving, and deletions under way
 *
 * At the start, each missing step of schema.c runs in one transaction with its PRAGMA user_version, so a kill loses
 * nothing. Job ids are never reused, and one whose folder exists in images/ is skipped.
 *
 * Every call that takes the store may block, and only one thread at a time may make one. */
#pragma once

#include "common/base/list.h"
#include "proto/messages/messages.h"

#include <cjson/cJSON.h>

enum {
    STORE_FORMAT_VERSION = 2,
    STORE_SMALL_BLOB_BYTES_MAX = 128 * 1024, /* up to here a blob is a row, which spares it a sync of its own */
};

struct store;

/* Makes the folder if need be. Refuses, and leaves as it is, one that holds other files and no store, that another
 * master holds, or that is of a newer format. */
struct store *store_open(const char *folder, struct rt_error *err);
void store_close(struct store *store);

/* Random, and made with the folder. Any thread. */
const char *store_id(const struct store *store);

/* Paths, for any thread. The caller frees them. */
char *store_image_path(const struct store *store, uint64_t job_id, const char *name);
char *store_spool_path(const struct store *store, uint64_t job_id, uint32_t frame_index);
/* Beside the spool: the count of master/finish/tries.h. */
char *store_tries_path(const struct store *store, uint64_t job_id, uint32_t frame_index);
char *store_blob_path(const struct store *store, const struct hash *hash);
char *store_incoming_path(const struct store *store, uint64_t serial);

struct job_record {
    uint64_t id;
    char *name, *error; /* owned; the error may be NULL */
    enum job_state state;
    int64_t priority;
    uint64_t submitted_ms, started_ms, ended_ms; /* Unix time; 0 until then */
    uint64_t running_ms;                         /* spent in the running state under a master that ran */
    uint32_t frame_count, frames_done, image_count, images_done;
    uint32_t first_frame_number, last_frame_number, warning_count;
    uint64_t tile_count, tiles_done, ray_count, assemble_ns;
    uint64_t frame_rate_uhz; /* of its first frame; 0 if that has none */
    bool denoises, is_draft;
};

struct frame_record {
    struct blob_ref scene;
    struct rt_buffer camera;
    uint32_t tile_side, tile_count, tiles_done;
    bool done;
};

struct image_record {
    char name[RT_NAME_BYTES];
    uint32_t frame_index, frame_number;
    bool done;
    struct blob_ref file; /* once done */
};

/* One worker's part in one job. */
struct usage {
    uint64_t tile_count, ray_count, thread_ns;
    struct message_stages stages;
};

/* Reading. What is missing is RT_NOT_FOUND. */

struct store_loader {
    void (*on_job)(void *context, struct job_record record); /* takes it; in the order of their ids */
    void (*on_frame_done)(void *context, uint64_t job_id, uint32_t frame_index); /* of jobs that are not done */
    void (*on_drained)(void *context, const char *worker_name);
    void *context;
};

bool store_load(struct store *store, const struct store_loader *loader, struct rt_error *err);
bool store_read_frame(struct store *store, uint64_t job_id, uint32_t frame_index, struct frame_record *out,
                      struct rt_error *err);
/* By its true name, or by the one that JSON shows for it. */
bool store_find_image(struct store *store, uint64_t job_id, const char *name, struct image_record *out,
                      struct rt_error *err);
/* The image that was finished after this many others. */
bool store_find_finished_image(struct store *store, uint64_t job_id, uint32_t order, struct image_record *out,
                               struct rt_error *err);

enum keepsake { KEEPSAKE_THUMBNAIL, KEEPSAKE_TILE_MAP };

/* Appends what was kept of a finished frame, which may be nothing. */
bool store_read_keepsake(struct store *store, uint64_t job_id, uint32_t frame_index, enum keepsake kind,
                         struct rt_buffer *out, struct rt_error *err);
/* A small blob's bytes are appended; a large one is at store_blob_path. */
bool store_read_blob(struct store *store, const struct hash *hash, uint64_t *size, struct rt_buffer *small,
                     struct rt_error *err);

/* These add to JSON of the shapes in master/api/control.h. */
bool store_report_images(struct store *store, uint64_t job_id, uint32_t offset, uint32_t limit, cJSON *array,
                         struct rt_error *err);
bool store_report_warnings(struct store *store, uint64_t job_id, uint32_t limit, cJSON *array, struct rt_error *err);
bool store_report_inputs(struct store *store, uint64_t job_id, uint32_t offset, uint32_t limit, cJSON *array,
                         struct rt_error *err);
bool store_report_events(struct store *store, uint64_t job_id, uint32_t offset, uint32_t limit, cJSON *array,
                         struct rt_error *err);
bool store_report_stats(struct store *store, uint64_t job_id, uint64_t assemble_ns, cJSON *stats, struct rt_error *err);

/* Changes. Any thread may note one in a list, which copies what it needs; store_apply makes them all or none. */

void store_note_job(struct rt_list *changes, const struct job_record *job);
void store_note_progress(struct rt_list *changes, uint64_t job_id, uint32_t frame_index, uint32_t tiles_done);
void store_note_frame_done(struct rt_list *changes, uint64_t job_id, uint32_t frame_index,
                           const struct rt_buffer *thumbnail, const char *tile_map);
void store_note_image_done(struct rt_list *changes, uint64_t job_id, const char *name, const struct blob_ref *file);
void store_note_event(struct rt_list *changes, uint64_t job_id, const char *level, const char *worker_name,
                      const char *message);
/* Adds to what is there. */
void store_note_usage(struct rt_list *changes, uint64_t job_id, const char *worker_name, const struct usage *usage);
void store_note_drained(struct rt_list *changes, const char *worker_name, bool drained);
/* With synced, the changes outlast a power cut; without, only a crash. Release the list with rt_list_free_items. */
bool store_apply(struct store *store, const struct rt_list *changes, bool synced, struct rt_error *err);

/* Submitting. A job is staged in steps, and is no job until a step commits it. */

struct staged_frame {
    struct blob_ref scene;
    uint32_t index, number, first_image_index, tile_side, tile_count;
    size_t camera_size;
    uint8_t camera[]; /* it has passed camera_decode */
};

struct staged_blob {
    struct blob_ref ref;
    uint8_t data[];
};

/* What a job that came over HTTP was made from. */
struct job_source {
    const struct hash *upload_id; /* may be NULL */
    uint64_t earlier_job_id;      /* that it renders again, and whose inputs it shares; or 0 */
    char *description;            /* JSON */
};

struct staging {
    struct job_record job; /* the first step sets the id */
    const char *token;
    uint64_t replace_job_id;
    const struct job_source *source; /* may be NULL */
    struct rt_list frames, small_blobs;
    struct rt_list inputs;    /* texts */
    uint32_t input_count;     /* with those of earlier steps */
    struct rt_list warnings;  /* texts; the commit stores them, and puts them in the job's log */
    struct rt_buffer offered; /* hashes; the step leaves those that the store lacks */
    bool commit;
    bool repeated; /* set by a commit whose token had made a job already; the id is then that job's */
};

bool store_stage(struct store *store, struct staging *staging, struct rt_error *err);
/* Its blobs stay until the next sweep, for another try. */
void store_unstage(struct store *store, uint64_t job_id);

/* Cleaning. Only files that a master made are deleted, whatever else is in the folder. */

/* Removes the jobs, and moves all files that no job needs to the trash. Adds the bytes of blobs that were rows. */
bool store_sweep(struct store *store, const uint64_t *job_ids, size_t job_count, uint64_t *freed_bytes,
                 struct rt_error *err);
/* Any thread. For an image that was written after its job had been removed. */
void store_discard_image(const struct store *store, uint64_t job_id, const char *name);
/* Any thread, beside other calls. Returns the bytes freed. */
uint64_t store_empty_trash(const struct store *store);
