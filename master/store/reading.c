/* Records for the master's own use. */
#include "master/store/files.h"

#include "common/base/memory.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

static enum job_state state_of_name(const char *name)
{
    for (enum job_state state = 0; state < JOB_STATE_COUNT; state++) {
        if (strcmp(job_state_name(state), name) == 0) {
            return state;
        }
    }
    return JOB_FAILED;
}

static struct job_record job_of_row(sqlite3_stmt *row)
{
    const char *error = db_column_text(row, 3);
    return (struct job_record){.id = db_column_number(row, 0),
                               .name = rt_strdup(db_column_text(row, 1)),
                               .state = state_of_name(db_column_text(row, 2)),
                               .error = error ? rt_strdup(error) : NULL,
                               .priority = sqlite3_column_int64(row, 4),
                               .submitted_ms = db_column_number(row, 5),
                               .started_ms = db_column_number(row, 6),
                               .ended_ms = db_column_number(row, 7),
                               .frame_count = db_column_number(row, 8),
                               .frames_done = db_column_number(row, 9),
                               .image_count = db_column_number(row, 10),
                               .images_done = db_column_number(row, 11),
                               .tile_count = db_column_number(row, 12),
                               .tiles_done = db_column_number(row, 13),
                               .ray_count = db_column_number(row, 14),
                               .assemble_ns = db_column_number(row, 15),
                               .running_ms = db_column_number(row, 16),
                               .first_frame_number = db_column_number(row, 17),
                               .last_frame_number = db_column_number(row, 18),
                               .warning_count = db_column_number(row, 19),
                               .denoises = db_column_number(row, 20),
                               .frame_rate_uhz = db_column_number(row, 21),
                               .is_draft = db_column_number(row, 22)};
}

bool store_load(struct store *store, const struct store_loader *loader, struct rt_error *err)
{
    sqlite3_stmt *query =
        db_query(store,
                 "SELECT id, name, state, error, priority, submitted_ms, started_ms, ended_ms, frame_count,"
                 " frames_done, image_count, images_done, tile_count, tiles_done, rays, assemble_ns,"
                 " running_ms, first_frame_number, last_frame_number, warning_count, denoises, frame_rate_uhz,"
                 " is_draft"
                 " FROM jobs WHERE state IS NOT NULL ORDER BY id",
                 NULL);
    while (db_next_row(store, query)) {
        loader->on_job(loader->context, job_of_row(query));
    }
    query = db_query(store, "SELECT job, number FROM jobs CROSS JOIN frames ON job = id WHERE state != 'done' AND done",
                     NULL);
    while (db_next_row(store, query)) {
        loader->on_frame_done(loader->context, db_column_number(query, 0), db_column_number(query, 1));
    }
    query = db_query(store, "SELECT worker FROM drained", NULL);
    while (db_next_row(store, query)) {
        loader->on_drained(loader->context, db_column_text(query, 0));
    }
    return db_end(store, true, err);
}

static bool fail_no_frame(uint64_t job_id, uint32_t frame_index, struct rt_error *err)
{
    return rt_fail(err, RT_NOT_FOUND, "the store has no frame at index %" PRIu32 " of job %" PRIu64, frame_index,
                   job_id);
}

bool store_read_frame(struct store *store, uint64_t job_id, uint32_t frame_index, struct frame_record *out,
                      struct rt_error *err)
{
    sqlite3_stmt *query = db_query(store,
                                   "SELECT scene, scene_size, camera, tile_side, tile_count, tiles_done, done"
                                   " FROM frames WHERE job = ? AND number = ?",
                                   DB_VALUES(db_number(job_id), db_number(frame_index)));
    bool found = db_next_row(store, query);
    if (found) {
        *out = (struct frame_record){.scene = {db_column_hash(query, 0), db_column_number(query, 1)},
                                     .tile_side = db_column_number(query, 3),
                                     .tile_count = db_column_number(query, 4),
                                     .tiles_done = db_column_number(query, 5),
                                     .done = db_column_number(query, 6)};
        db_column_append(query, 2, &out->camera);
    }
    return db_end(store, found || fail_no_frame(job_id, frame_index, err), err);
}

#define SELECT_IMAGES                                                                                                  \
    "SELECT name, frame, done_order IS NOT NULL, hash, size, frame_number FROM images WHERE job = ? AND "

static bool read_image(struct store *store, sqlite3_stmt *query, struct image_record *out)
{
    if (!db_next_row(store, query)) {
        return false;
    }
    *out = (struct image_record){.frame_index = db_column_number(query, 1),
                                 .frame_number = db_column_number(query, 5),
                                 .done = db_column_number(query, 2),
                                 .file = {db_column_hash(query, 3), db_column_number(query, 4)}};
    snprintf(out->name, sizeof out->name, "%s", db_column_text(query, 0));
    return true;
}

bool store_find_image(struct store *store, uint64_t job_id, const char *name, struct image_record *out,
                      struct rt_error *err)
{
    sqlite3_stmt *query = db_query(store, SELECT_IMAGES "name = ?", DB_VALUES(db_number(job_id), db_text(name)));
    bool found = read_image(store, query, out);
    if (!found && strchr(name, '?')) {
        query = db_query(store, SELECT_IMAGES "as_in_json(name) = ?", DB_VALUES(db_number(job_id), db_text(name)));
        found = read_image(store, query, out);
        if (found && db_next_row(store, query)) {
            rt_fail(err, RT_INVALID, "several images of job %" PRIu64 " show as '%s', since their names are not UTF-8",
                    job_id, name);
            return db_end(store, false, err);
        }
    }
    return db_end(store, found || rt_fail(err, RT_NOT_FOUND, "job %" PRIu64 " has no image '%s'", job_id, name), err);
}

bool store_find_finished_image(struct store *store, uint64_t job_id, uint32_t order, struct image_record *out,
                               struct rt_error *err)
{
    sqlite3_stmt *query =
        db_query(store, SELECT_IMAGES "done_order = ?", DB_VALUES(db_number(job_id), db_number(order)));
    bool found = read_image(store, query, out);
    return db_end(store, found || rt_fail(err, RT_NOT_FOUND, "job %" PRIu64 " has been removed", job_id), err);
}

bool store_read_keepsake(struct store *store, uint64_t job_id, uint32_t frame_index, enum keepsake kind,
                         struct rt_buffer *out, struct rt_error *err)
{
    sqlite3_stmt *query = db_query(store, "SELECT thumbnail, tile_map FROM keepsakes WHERE job = ? AND frame = ?",
                                   DB_VALUES(db_number(job_id), db_number(frame_index)));
    bool found = db_next_row(store, query);
    if (found) {
        db_column_append(query, kind == KEEPSAKE_THUMBNAIL ? 0 : 1, out);
    }
    return db_end(store, found || fail_no_frame(job_id, frame_index, err), err);
}

bool store_read_blob(struct store *store, const struct hash *hash, uint64_t *size, struct rt_buffer *small,
                     struct rt_error *err)
{
    sqlite3_stmt *query = db_query(store, "SELECT data FROM small_blobs WHERE hash = ?", DB_VALUES(db_hash(hash)));
    if (!db_next_row(store, query)) {
        return db_end(store, true, err) && store_find_large_blob(store, hash, size, err);
    }
    db_column_append(query, 0, small);
    *size = small->size;
    struct hash actual = hash_of(small->data, small->size);
    if (hash_equal(&actual, hash)) {
        return db_end(store, true, err);
    }
    /* Once it is gone, the next submit that needs it uploads it. */
    sqlite3_reset(query);
    db_run(store, "DELETE FROM small_blobs WHERE hash = ?", DB_VALUES(db_hash(hash)));
    return db_end(store, rt_fail(err, RT_NOT_FOUND, "blob %s was damaged in the store", hash_to_text(hash).text), err);
}
