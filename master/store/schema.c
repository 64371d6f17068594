/* A released step never changes: a new database climbs the same ladder as an old one. To change the format, append a
 * step and raise STORE_FORMAT_VERSION. */
#include "master/store/schema.h"

#include "common/base/log.h"
#include "common/base/memory.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#define OF_A_JOB "job INTEGER NOT NULL REFERENCES jobs ON DELETE CASCADE"

/* A job with no state is being staged. Ids are never used twice, since they name files. The `number` of a frame or an
 * image is its index in its job. */
static const char to_format_1[] =
    "CREATE TABLE jobs (id INTEGER PRIMARY KEY AUTOINCREMENT, token TEXT UNIQUE, name TEXT, state TEXT, error TEXT,"
    " priority INTEGER, submitted_ms INTEGER, started_ms INTEGER DEFAULT 0, ended_ms INTEGER DEFAULT 0,"
    " frame_count INTEGER, frames_done INTEGER DEFAULT 0, image_count INTEGER, images_done INTEGER DEFAULT 0,"
    " tile_count INTEGER, tiles_done INTEGER DEFAULT 0, rays INTEGER DEFAULT 0, assemble_ns INTEGER DEFAULT 0);"
    "CREATE TABLE frames (" OF_A_JOB ", number INTEGER, scene BLOB, scene_size INTEGER, camera BLOB,"
    " tile_side INTEGER, tile_count INTEGER, tiles_done INTEGER DEFAULT 0, done INTEGER DEFAULT 0,"
    " PRIMARY KEY (job, number));"
    "CREATE TABLE images (" OF_A_JOB ", number INTEGER, frame INTEGER, name TEXT, width INTEGER, height INTEGER,"
    " done_order INTEGER, hash BLOB, size INTEGER, PRIMARY KEY (job, number), UNIQUE (job, name));"
    "CREATE INDEX images_by_done_order ON images (job, done_order) WHERE done_order IS NOT NULL;"
    "CREATE TABLE keepsakes (" OF_A_JOB ", frame INTEGER, thumbnail BLOB, tile_map TEXT, PRIMARY KEY (job, frame));"
    "CREATE TABLE events (" OF_A_JOB ", time_ms INTEGER, level TEXT, worker TEXT, message TEXT);"
    "CREATE INDEX events_by_job ON events (job);"
    "CREATE TABLE usage (" OF_A_JOB ", worker TEXT, tiles INTEGER, rays INTEGER, thread_ns INTEGER, fetch_ns INTEGER,"
    " load_ns INTEGER, build_ns INTEGER, trace_ns INTEGER, PRIMARY KEY (job, worker)) WITHOUT ROWID;"
    "CREATE TABLE job_blobs (" OF_A_JOB ", hash BLOB, PRIMARY KEY (job, hash)) WITHOUT ROWID;"
    "CREATE INDEX job_blobs_by_hash ON job_blobs (hash);"
    "CREATE TABLE small_blobs (hash BLOB PRIMARY KEY, data BLOB);"
    "CREATE TABLE drained (worker TEXT PRIMARY KEY);"
    "CREATE TRIGGER count_frames AFTER UPDATE ON frames BEGIN UPDATE jobs SET"
    " tiles_done = tiles_done + new.tiles_done - old.tiles_done, frames_done = frames_done + new.done - old.done"
    " WHERE id = new.job; END;"
    "CREATE TRIGGER count_images AFTER UPDATE ON images WHEN old.done_order IS NULL BEGIN"
    " UPDATE jobs SET images_done = images_done + 1 WHERE id = new.job; END;";

static const char to_format_2[] =
    "CREATE TABLE identity (id TEXT NOT NULL);"
    "INSERT INTO identity VALUES (lower(hex(randomblob(8))));"
    "CREATE TABLE warnings (" OF_A_JOB ", message TEXT);"
    "CREATE INDEX warnings_by_job ON warnings (job);"
    "CREATE TABLE inputs (" OF_A_JOB ", number INTEGER, mark TEXT, PRIMARY KEY (job, number)) WITHOUT ROWID;"
    /* The files of a removed job that have yet to be deleted. No other file under images/ ever is. */
    "CREATE TABLE removed_images (job INTEGER, name TEXT);"
    "CREATE TABLE uploads (id BLOB PRIMARY KEY, used_ms INTEGER, list_bytes INTEGER) WITHOUT ROWID;"
    "CREATE TABLE upload_paths (upload BLOB NOT NULL REFERENCES uploads ON DELETE CASCADE, path TEXT, hash BLOB,"
    " PRIMARY KEY (upload, path)) WITHOUT ROWID;"
    "CREATE INDEX upload_paths_by_hash ON upload_paths (hash);"
    "CREATE TABLE upload_contents (hash BLOB PRIMARY KEY, size INTEGER) WITHOUT ROWID;"
    /* Of jobs that came over HTTP. The upload may have gone since. */
    "CREATE TABLE sources (" OF_A_JOB " PRIMARY KEY, upload BLOB, description TEXT);"
    "ALTER TABLE jobs ADD warning_count INTEGER DEFAULT 0;"
    "ALTER TABLE jobs ADD first_frame_number INTEGER DEFAULT 1;"
    "ALTER TABLE jobs ADD last_frame_number INTEGER;"
    "ALTER TABLE jobs ADD denoises INTEGER DEFAULT 0;"
    "ALTER TABLE jobs ADD is_draft INTEGER DEFAULT 0;"
    "ALTER TABLE jobs ADD frame_rate_uhz INTEGER DEFAULT 0;"
    "ALTER TABLE jobs ADD running_ms INTEGER DEFAULT 0;"
    "ALTER TABLE images ADD frame_number INTEGER;"
    "ALTER TABLE images ADD channel TEXT;"
    "UPDATE jobs SET last_frame_number = frame_count;"
    /* As it stood, this would count every unfinished image that the next statement touches as done. */
    "DROP TRIGGER count_images;"
    "UPDATE images SET frame_number = frame + 1, channel ="
    " (SELECT channel_of_output(camera, name) FROM frames WHERE job = images.job AND number = images.frame);"
    "CREATE TRIGGER count_images AFTER UPDATE OF done_order ON images WHEN old.done_order IS NULL BEGIN"
    " UPDATE jobs SET images_done = images_done + 1 WHERE id = new.job; END;"
    /* Format 1 has a job's pauses only in its log. */
    "WITH changes AS (SELECT job, time_ms, message IN ('started', 'resumed') OR message GLOB 'retried *' AS runs,"
    "  lead(time_ms) OVER (PARTITION BY job ORDER BY rowid) AS next_ms FROM events"
    "  WHERE message IN ('started', 'resumed', 'paused', 'cancelled') OR message GLOB 'retried from *'"
    "  OR message GLOB 'failed: *'),"
    " spans AS (SELECT job, sum(max(0, coalesce(next_ms, nullif(ended_ms, 0),"
    "  (SELECT max(time_ms) FROM events WHERE job = id)) - time_ms)) AS total_ms"
    "  FROM changes JOIN jobs ON id = job WHERE runs AND started_ms > 0 AND time_ms >= started_ms GROUP BY job)"
    " UPDATE jobs SET running_ms = total_ms FROM spans WHERE job = id;";

static const char *const steps[] = {to_format_1, to_format_2};

_Static_assert(RT_COUNT_OF(steps) == STORE_FORMAT_VERSION, "each format has one step");

/* NULL for a camera that is damaged, whose job fails when its turn comes. */
static void channel_of_output(sqlite3_context *call, int argument_count, sqlite3_value **arguments)
{
    (void)argument_count;
    const void *encoded = sqlite3_value_blob(arguments[0]);
    const char *name = (const char *)sqlite3_value_text(arguments[1]);
    struct rt_camera camera;
    struct rt_error ignored;
    if (!name || !camera_decode(&camera, encoded, (size_t)sqlite3_value_bytes(arguments[0]), &ignored)) {
        return;
    }
    for (uint32_t index = 0; index < camera.output_count; index++) {
        if (strcmp(camera.outputs[index].name, name) == 0) {
            sqlite3_result_text(call, store_channel_name(camera.outputs[index].channel), -1, SQLITE_STATIC);
        }
    }
}

bool schema_upgrade(struct store *store, uint64_t version, struct rt_error *err)
{
    if (version > 0 && version < STORE_FORMAT_VERSION) {
        rt_log_info("upgrading %s from format %" PRIu64 " to %d", store->folder, version, STORE_FORMAT_VERSION);
    }
    sqlite3_create_function(store->db, "channel_of_output", 2, SQLITE_UTF8, NULL, channel_of_output, NULL, NULL);
    for (; version < STORE_FORMAT_VERSION; version++) {
        char *script = rt_format("%s PRAGMA user_version = %" PRIu64, steps[version], version + 1);
        db_begin(store, true);
        db_run_script(store, script);
        free(script);
        if (!db_end(store, true, err)) {
            return rt_wrap(err, "cannot bring the state folder to format %" PRIu64, version + 1);
        }
    }
    return true;
}
