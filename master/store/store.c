/* The folder's layout and the database's schema. */
#include "master/store/database.h"

#include "common/base/file.h"
#include "common/base/memory.h"

#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>

/* Time for a master that was just killed to let go of its lock. */
enum { LOCK_WAIT_MS = 500 };

#define OF_A_JOB "job INTEGER NOT NULL REFERENCES jobs ON DELETE CASCADE"

/* A job with no state is being staged. Ids are never used twice, since they name files. */
static const char schema[] =
    "BEGIN;"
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
    " UPDATE jobs SET images_done = images_done + 1 WHERE id = new.job; END;"
    "PRAGMA user_version = 1;"
    "COMMIT";

static bool execute(struct store *store, const char *sql, struct rt_error *err)
{
    int status = sqlite3_exec(store->db, sql, NULL, NULL, NULL);
    if (status == SQLITE_BUSY) {
        return rt_fail(err, RT_REFUSED, "%s: another master is using this folder; stop it, or give another --state",
                       store->folder);
    }
    return status == SQLITE_OK || rt_fail(err, RT_IO, "%s/jobs.db: %s", store->folder, sqlite3_errmsg(store->db));
}

static bool read_version(struct store *store, uint64_t *version, struct rt_error *err)
{
    sqlite3_stmt *query = db_query(store, "PRAGMA user_version", NULL);
    *version = db_next_row(store, query) ? db_column_number(query, 0) : 0;
    return db_end(store, true, err) &&
           (*version <= STORE_FORMAT_VERSION ||
            rt_fail(err, RT_REFUSED,
                    "%s: the store is of format %" PRIu64 ", newer than the %d that this rtmaster reads; upgrade it",
                    store->folder, *version, STORE_FORMAT_VERSION));
}

static bool open_database(struct store *store, struct rt_error *err)
{
    char *path = rt_format("%s/jobs.db", store->folder);
    int status = sqlite3_open_v2(path, &store->db, SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE, NULL);
    free(path);
    if (status != SQLITE_OK) {
        return rt_fail(err, RT_IO, "%s/jobs.db: %s", store->folder, sqlite3_errstr(status));
    }
    sqlite3_busy_timeout(store->db, LOCK_WAIT_MS);
    store->synced = true;
    uint64_t version;
    /* The exclusive lock shuts out a second master, and lets WAL work on a network file system. */
    return execute(store, "PRAGMA locking_mode = EXCLUSIVE; PRAGMA synchronous = FULL; BEGIN EXCLUSIVE; ROLLBACK",
                   err) &&
           read_version(store, &version, err) &&
           (version > 0 || execute(store, "PRAGMA auto_vacuum = INCREMENTAL; VACUUM", err)) &&
           execute(store,
                   "PRAGMA journal_mode = WAL; PRAGMA journal_size_limit = 8388608; PRAGMA foreign_keys = ON;"
                   "PRAGMA secure_delete = OFF; PRAGMA temp_store = MEMORY",
                   err) &&
           (version > 0 || (execute(store, schema, err) && rt_sync_parent(store->folder, err)));
}

static bool make_subfolders(const struct store *store, struct rt_error *err)
{
    static const char *const names[] = {"blobs", "images", "incoming", "spools", "trash"};
    bool ok = true;
    for (size_t index = 0; ok && index < RT_COUNT_OF(names); index++) {
        char *path = rt_format("%s/%s", store->folder, names[index]);
        ok = access(path, F_OK) == 0 || (rt_make_folder(path, 0777, err) && rt_sync_parent(path, err));
        free(path);
    }
    return ok;
}

struct store *store_open(const char *folder, struct rt_error *err)
{
    struct store *store = rt_alloc(1, sizeof *store);
    store->folder = rt_strdup(folder);
    if (!rt_make_folder(folder, 0700, err) || !open_database(store, err) || !make_subfolders(store, err)) {
        store_close(store);
        return NULL;
    }
    store_drop_leftovers(store);
    return store;
}

void store_close(struct store *store)
{
    if (!store) {
        return;
    }
    sqlite3_stmt *statement;
    while (store->db && (statement = sqlite3_next_stmt(store->db, NULL))) {
        sqlite3_finalize(statement);
    }
    sqlite3_close(store->db);
    rt_list_free_items(&store->statements);
    free(store->folder);
    free(store);
}

char *store_image_path(const struct store *store, uint64_t job_id, const char *name)
{
    return rt_format("%s/images/%" PRIu64 "/%s", store->folder, job_id, name);
}

char *store_spool_path(const struct store *store, uint64_t job_id, uint32_t frame_index)
{
    return rt_format("%s/spools/%" PRIu64 "-%" PRIu32, store->folder, job_id, frame_index);
}

char *store_blob_path(const struct store *store, const struct hash *hash)
{
    return rt_format("%s/blobs/%s", store->folder, hash_to_text(hash).text);
}

char *store_incoming_path(const struct store *store, uint64_t serial)
{
    return rt_format("%s/incoming/%" PRIu64, store->folder, serial);
}
