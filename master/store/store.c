/* Opening the folder, and the paths in it. */
#include "master/store/database.h"

#include "common/base/file.h"
#include "common/base/memory.h"
#include "master/store/json.h"
#include "master/store/schema.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

/* Time for a master that was just killed to let go of its lock. */
enum { LOCK_WAIT_MS = 500 };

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

static bool read_identity(struct store *store, struct rt_error *err)
{
    sqlite3_stmt *query = db_query(store, "SELECT id FROM identity", NULL);
    bool found = db_next_row(store, query);
    snprintf(store->id, sizeof store->id, "%s", found ? db_column_text(query, 0) : "");
    return db_end(store, found || rt_fail(err, RT_IO, "%s/jobs.db: its identity is missing", store->folder), err);
}

static void as_in_json(sqlite3_context *call, int argument_count, sqlite3_value **arguments)
{
    (void)argument_count;
    char *text = rt_strdup((const char *)sqlite3_value_text(arguments[0]));
    json_mend_text(text);
    sqlite3_result_text(call, text, -1, free);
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
    sqlite3_create_function(store->db, "as_in_json", 1, SQLITE_UTF8, NULL, as_in_json, NULL, NULL);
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
           schema_upgrade(store, version, err) && read_identity(store, err) &&
           (version > 0 || rt_sync_parent(store->folder, err));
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

const char *store_id(const struct store *store)
{
    return store->id;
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
