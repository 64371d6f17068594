/* Opening the folder: making sure that it is ours, and of this format. */
#include "master/store/files.h"

#include "common/base/file.h"
#include "common/base/memory.h"
#include "master/store/json.h"
#include "master/store/schema.h"
#include "master/store/sweep.h"
#include "master/store/uploads.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Time for a master that was just killed to let go of its lock. */
enum { LOCK_WAIT_MS = 500 };

static const char *const subfolders[] = {"blobs", "images", "incoming", "spools", "trash", "uploads"};

static bool holds(const struct store *store, const char *name)
{
    char *path = rt_format("%s/%s", store->folder, name);
    bool exists = access(path, F_OK) == 0;
    free(path);
    return exists;
}

/* A fresh file system has a lost+found, and a master that was killed as it first started leaves an empty database. */
static bool may_precede_a_store(const char *name, bool has_database)
{
    return strcmp(name, "lost+found") == 0 ||
           (has_database && (strcmp(name, "jobs.db") == 0 || strncmp(name, "jobs.db-", strlen("jobs.db-")) == 0));
}

static bool refuse_folder(const struct store *store, const char *name, struct rt_error *err)
{
    if (holds(store, "images") && holds(store, "blobs") && holds(store, "spools")) {
        return rt_fail(err, RT_REFUSED,
                       "%s: this state folder's jobs.db is missing or empty; put it back, or give another --state. "
                       "The finished images are in %s/images",
                       store->folder, store->folder);
    }
    return rt_fail(
        err, RT_REFUSED,
        "%s: this folder is not empty (it holds '%s') and is not a master's; give --state a new or empty one",
        store->folder, name);
}

static bool check_unused(const struct store *store, struct rt_error *err)
{
    if (access(store->folder, R_OK) != 0) {
        return rt_fail_errno(err, "%s", store->folder);
    }
    struct rt_list names = store_list_folder(store->folder);
    bool has_database = holds(store, "jobs.db"), ok = true;
    for (size_t index = 0; ok && index < names.count; index++) {
        ok = may_precede_a_store(names.items[index], has_database) || refuse_folder(store, names.items[index], err);
    }
    rt_list_free_items(&names);
    return ok;
}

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

/* Other programs have a jobs.db too. */
static bool check_database_is_ours(struct store *store, uint64_t version, struct rt_error *err)
{
    bool is_ours = version == 0 ? !db_run(store, "SELECT 1 FROM sqlite_schema", NULL)
                                : db_run(store, "SELECT 1 FROM sqlite_schema WHERE name = 'job_blobs'", NULL);
    return db_end(store, is_ours || refuse_folder(store, "jobs.db", err), err) &&
           (version > 0 || check_unused(store, err));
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

static bool open_database(struct store *store, uint64_t *version, struct rt_error *err)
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
    /* The exclusive lock shuts out a second master, and lets WAL work on a network file system. */
    return execute(store, "PRAGMA locking_mode = EXCLUSIVE; PRAGMA synchronous = FULL; BEGIN EXCLUSIVE; ROLLBACK",
                   err) &&
           read_version(store, version, err) && check_database_is_ours(store, *version, err) &&
           (*version > 0 || execute(store, "PRAGMA auto_vacuum = INCREMENTAL; VACUUM", err)) &&
           execute(store,
                   "PRAGMA journal_mode = WAL; PRAGMA journal_size_limit = 8388608; PRAGMA foreign_keys = ON;"
                   "PRAGMA secure_delete = OFF; PRAGMA temp_store = MEMORY",
                   err) &&
           schema_upgrade(store, *version, err) && read_identity(store, err) &&
           (*version > 0 || rt_sync_parent(store->folder, err));
}

static bool make_subfolders(const struct store *store, struct rt_error *err)
{
    bool ok = true;
    for (size_t index = 0; ok && index < RT_COUNT_OF(subfolders); index++) {
        char *path = rt_format("%s/%s", store->folder, subfolders[index]);
        ok = access(path, F_OK) == 0 || (rt_make_folder(path, 0777, err) && rt_sync_parent(path, err));
        free(path);
    }
    return ok;
}

struct store *store_open(const char *folder, struct rt_error *err)
{
    struct store *store = rt_alloc(1, sizeof *store);
    store->folder = rt_strdup(folder);
    uint64_t version = 0;
    if (!rt_make_folder(folder, 0700, err) || !(holds(store, "jobs.db") || check_unused(store, err)) ||
        !open_database(store, &version, err) || !make_subfolders(store, err)) {
        store_close(store);
        return NULL;
    }
    sweep_leftovers(store, version == 1);
    store_delete_reader_folders(store);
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
