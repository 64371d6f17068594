/* A submit, a step at a time, so that neither memory nor the store's thread is held by a long one. */
#include "master/store/files.h"

#include "common/base/file.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

static bool has_blob(struct store *store, const struct hash *hash)
{
    uint64_t size;
    struct rt_error absence;
    return db_run(store, "SELECT 1 FROM small_blobs WHERE hash = ?", DB_VALUES(db_hash(hash))) ||
           store_find_large_blob(store, hash, &size, &absence);
}

/* From here on, no sweep takes these blobs. */
static void stage_offer(struct store *store, uint64_t job_id, struct rt_buffer *offered)
{
    struct hash *hashes = (struct hash *)offered->data;
    size_t missing_count = 0;
    for (size_t index = 0; index < offered->size / sizeof *hashes; index++) {
        db_run(store, "INSERT OR IGNORE INTO job_blobs VALUES (?, ?)",
               DB_VALUES(db_number(job_id), db_hash(&hashes[index])));
        if (!has_blob(store, &hashes[index])) {
            hashes[missing_count++] = hashes[index];
        }
    }
    rt_buffer_truncate(offered, missing_count * sizeof *hashes);
}

static bool stage_frame(struct store *store, uint64_t job_id, const struct staged_frame *frame, struct rt_error *err)
{
    struct rt_camera camera;
    if (!camera_decode(&camera, frame->camera, frame->camera_size, err)) {
        return false;
    }
    db_run(store,
           "INSERT INTO frames (job, number, scene, scene_size, camera, tile_side, tile_count)"
           " VALUES (?, ?, ?, ?, ?, ?, ?)",
           DB_VALUES(db_number(job_id), db_number(frame->index), db_hash(&frame->scene.hash),
                     db_number(frame->scene.size), db_bytes(frame->camera, frame->camera_size),
                     db_number(frame->tile_side), db_number(frame->tile_count)));
    for (uint32_t index = 0; index < camera.output_count; index++) {
        const char *name = camera.outputs[index].name;
        db_run(store,
               "INSERT INTO images (job, number, frame, name, width, height, frame_number, channel)"
               " VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
               DB_VALUES(db_number(job_id), db_number(frame->first_image_index + index), db_number(frame->index),
                         db_text(name), db_number(camera.region.width), db_number(camera.region.height),
                         db_number(frame->number), db_text(store_channel_name(camera.outputs[index].channel))));
        if (db_forgive(store, SQLITE_CONSTRAINT_UNIQUE)) {
            return rt_fail(err, RT_INVALID, "two images of the job are named '%s'", name);
        }
    }
    return true;
}

static bool check_blobs(struct store *store, uint64_t job_id, struct rt_error *err)
{
    if (db_run(store,
               "SELECT 1 FROM frames WHERE job = ?1 AND scene NOT IN (SELECT hash FROM job_blobs WHERE job = ?1)",
               DB_VALUES(db_number(job_id)))) {
        return rt_fail(err, RT_PROTOCOL, "a frame's scene was never offered");
    }
    sqlite3_stmt *query = db_query(store, "SELECT hash FROM job_blobs WHERE job = ?", DB_VALUES(db_number(job_id)));
    while (db_next_row(store, query)) {
        struct hash hash = db_column_hash(query, 0);
        if (!has_blob(store, &hash)) {
            return rt_fail(err, RT_PROTOCOL, "blob %s was offered but not sent", hash_to_text(&hash).text);
        }
    }
    return true;
}

static bool sync_blob_folder(const struct store *store, struct rt_error *err)
{
    char *path = store_blob_path(store, &(struct hash){0});
    bool ok = rt_sync_parent(path, err);
    free(path);
    return ok;
}

static void stage_warnings(struct store *store, const struct staging *staging)
{
    const struct job_record *job = &staging->job;
    for (size_t index = 0; index < staging->warnings.count; index++) {
        db_run(store, "INSERT INTO warnings VALUES (?, ?)",
               DB_VALUES(db_number(job->id), db_text(staging->warnings.items[index])));
    }
    db_run(store,
           "INSERT INTO events SELECT job, ?, 'warning', NULL, message FROM warnings WHERE job = ? ORDER BY rowid",
           DB_VALUES(db_number(job->submitted_ms), db_number(job->id)));
}

static void stage_source(struct store *store, uint64_t job_id, const struct job_source *source)
{
    db_run(
        store, "INSERT INTO sources VALUES (?, ?, ?)",
        DB_VALUES(db_number(job_id), db_bytes(source->upload_id, sizeof(struct hash)), db_text(source->description)));
    db_run(store, "INSERT OR IGNORE INTO inputs SELECT ?, number, mark FROM inputs WHERE job = ?",
           DB_VALUES(db_number(job_id), db_number(source->earlier_job_id)));
}

static bool commit(struct store *store, struct staging *staging, struct rt_error *err)
{
    struct job_record *job = &staging->job;
    sqlite3_stmt *query = db_query(store, "SELECT id FROM jobs WHERE token = ?", DB_VALUES(db_text(staging->token)));
    staging->repeated = db_next_row(store, query);
    if (staging->repeated) {
        uint64_t staged_id = job->id;
        job->id = db_column_number(query, 0);
        db_run(store, "DELETE FROM jobs WHERE id = ?", DB_VALUES(db_number(staged_id)));
        return true;
    }
    db_run(store,
           "UPDATE jobs SET token = ?, name = ?, state = 'queued', priority = ?, submitted_ms = ?, frame_count = ?,"
           " image_count = ?, tile_count = ?, first_frame_number = ?, last_frame_number = ?, warning_count = ?,"
           " denoises = ?, frame_rate_uhz = ?, is_draft = ? WHERE id = ?",
           DB_VALUES(db_text(staging->token), db_text(job->name), db_number(job->priority),
                     db_number(job->submitted_ms), db_number(job->frame_count), db_number(job->image_count),
                     db_number(job->tile_count), db_number(job->first_frame_number), db_number(job->last_frame_number),
                     db_number(job->warning_count), db_number(job->denoises), db_number(job->frame_rate_uhz),
                     db_number(job->is_draft), db_number(job->id)));
    stage_warnings(store, staging);
    if (staging->source) {
        stage_source(store, job->id, staging->source);
    }
    db_run(
        store,
        "UPDATE jobs SET state = 'cancelled', ended_ms = ? WHERE id = ? AND state IN ('queued', 'running', 'paused')",
        DB_VALUES(db_number(job->submitted_ms), db_number(staging->replace_job_id)));
    return check_blobs(store, job->id, err) && sync_blob_folder(store, err);
}

static bool has_image_folder(const struct store *store, uint64_t job_id)
{
    char *path = store_image_path(store, job_id, "");
    bool exists = access(path, F_OK) == 0 || errno == ENOTDIR;
    free(path);
    return exists;
}

/* An id whose folder is taken is passed over, as after jobs.db was restored from a backup older than the images. */
static uint64_t add_job_row(struct store *store)
{
    for (;;) {
        db_run(store, "INSERT INTO jobs DEFAULT VALUES", NULL);
        uint64_t id = (uint64_t)sqlite3_last_insert_rowid(store->db);
        if (store->failure || !has_image_folder(store, id)) {
            return id;
        }
        db_run(store, "DELETE FROM jobs WHERE id = ?", DB_VALUES(db_number(id)));
    }
}

bool store_stage(struct store *store, struct staging *staging, struct rt_error *err)
{
    uint64_t earlier_id = staging->job.id;
    db_begin(store, staging->commit);
    if (earlier_id == 0) {
        staging->job.id = add_job_row(store);
    }
    for (size_t index = 0; index < staging->inputs.count; index++) {
        uint32_t number = staging->input_count - (uint32_t)(staging->inputs.count - index);
        db_run(store, "INSERT INTO inputs VALUES (?, ?, ?)",
               DB_VALUES(db_number(staging->job.id), db_number(number), db_text(staging->inputs.items[index])));
    }
    for (size_t index = 0; index < staging->small_blobs.count; index++) {
        const struct staged_blob *blob = staging->small_blobs.items[index];
        db_run(store, "INSERT OR IGNORE INTO small_blobs VALUES (?, ?)",
               DB_VALUES(db_hash(&blob->ref.hash), db_bytes(blob->data, blob->ref.size)));
    }
    stage_offer(store, staging->job.id, &staging->offered);
    bool ok = true;
    for (size_t index = 0; ok && index < staging->frames.count; index++) {
        ok = stage_frame(store, staging->job.id, staging->frames.items[index], err);
    }
    ok = db_end(store, ok && (!staging->commit || commit(store, staging, err)), err);
    staging->job.id = ok ? staging->job.id : earlier_id;
    return ok;
}

void store_unstage(struct store *store, uint64_t job_id)
{
    /* If this fails, the next start does it. */
    struct rt_error ignored;
    db_begin(store, false);
    db_run(store, "DELETE FROM jobs WHERE id = ? AND state IS NULL", DB_VALUES(db_number(job_id)));
    db_end(store, true, &ignored);
}
