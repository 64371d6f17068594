#include "master/store/database.h"

#include "common/base/memory.h"

#include <string.h>

struct statement {
    const char *sql;
    sqlite3_stmt *prepared;
};

struct db_value db_number(int64_t number)
{
    return (struct db_value){.type = DB_NUMBER, .number = number};
}

struct db_value db_text(const char *text)
{
    return (struct db_value){.type = DB_TEXT, .data = text, .size = text ? strlen(text) : 0};
}

struct db_value db_bytes(const void *data, size_t size)
{
    return (struct db_value){.type = DB_BYTES, .data = data, .size = size};
}

struct db_value db_hash(const struct hash *hash)
{
    return db_bytes(hash, sizeof *hash);
}

static void note_failure(struct store *store)
{
    store->failure = sqlite3_extended_errcode(store->db);
    int system_code = sqlite3_system_errno(store->db);
    bool has_cause = (store->failure & 0xff) == SQLITE_IOERR && system_code != 0;
    rt_fail(&store->error, RT_IO, "%s/jobs.db: %s%s%s", store->folder, sqlite3_errmsg(store->db), has_cause ? ": " : "",
            has_cause ? strerrordesc_np(system_code) : "");
}

static sqlite3_stmt *prepare(struct store *store, const char *sql)
{
    for (size_t index = 0; index < store->statements.count; index++) {
        const struct statement *statement = store->statements.items[index];
        if (statement->sql == sql) {
            sqlite3_reset(statement->prepared);
            return statement->prepared;
        }
    }
    sqlite3_stmt *prepared;
    if (sqlite3_prepare_v2(store->db, sql, -1, &prepared, NULL) != SQLITE_OK) {
        note_failure(store);
        return NULL;
    }
    struct statement *statement = rt_alloc(1, sizeof *statement);
    *statement = (struct statement){sql, prepared};
    rt_list_append(&store->statements, statement);
    return prepared;
}

sqlite3_stmt *db_query(struct store *store, const char *sql, const struct db_value *values)
{
    sqlite3_stmt *query = store->failure ? NULL : prepare(store, sql);
    for (int index = 0; query && values && values[index].type != DB_END; index++) {
        const struct db_value *value = &values[index];
        if (value->type == DB_NUMBER) {
            sqlite3_bind_int64(query, index + 1, value->number);
        } else if (value->type == DB_TEXT) {
            sqlite3_bind_text(query, index + 1, value->data, (int)value->size, SQLITE_STATIC);
        } else {
            sqlite3_bind_blob64(query, index + 1, value->data, value->size, SQLITE_STATIC);
        }
    }
    return query;
}

bool db_next_row(struct store *store, sqlite3_stmt *query)
{
    int status = store->failure ? SQLITE_DONE : sqlite3_step(query);
    if (status != SQLITE_ROW && status != SQLITE_DONE) {
        note_failure(store);
    }
    return status == SQLITE_ROW;
}

bool db_run(struct store *store, const char *sql, const struct db_value *values)
{
    sqlite3_stmt *query = db_query(store, sql, values);
    bool has_row = db_next_row(store, query);
    sqlite3_reset(query);
    return has_row;
}

void db_run_script(struct store *store, const char *sql)
{
    if (!store->failure && sqlite3_exec(store->db, sql, NULL, NULL, NULL) != SQLITE_OK) {
        note_failure(store);
    }
}

bool db_forgive(struct store *store, int failure)
{
    bool matches = store->failure == failure;
    store->failure = matches ? 0 : store->failure;
    return matches;
}

void db_begin(struct store *store, bool synced)
{
    /* A pragma acts when it is compiled, so it cannot be a kept statement. */
    const char *pragma = synced ? "PRAGMA synchronous = FULL" : "PRAGMA synchronous = NORMAL";
    if (synced != store->synced && sqlite3_exec(store->db, pragma, NULL, NULL, NULL) != SQLITE_OK) {
        note_failure(store);
        return;
    }
    store->synced = synced;
    db_run(store, "BEGIN IMMEDIATE", NULL);
}

bool db_end(struct store *store, bool ok, struct rt_error *err)
{
    for (size_t index = 0; index < store->statements.count; index++) {
        sqlite3_reset(((struct statement *)store->statements.items[index])->prepared);
    }
    if (ok && !sqlite3_get_autocommit(store->db)) {
        db_run(store, "COMMIT", NULL);
    }
    if (store->failure) {
        *err = store->error;
        ok = false;
    }
    store->failure = 0;
    if (!sqlite3_get_autocommit(store->db)) {
        sqlite3_exec(store->db, "ROLLBACK", NULL, NULL, NULL);
    }
    return ok;
}

uint64_t db_column_number(sqlite3_stmt *query, int column)
{
    return (uint64_t)sqlite3_column_int64(query, column);
}

const char *db_column_text(sqlite3_stmt *query, int column)
{
    return (const char *)sqlite3_column_text(query, column);
}

void db_column_append(sqlite3_stmt *query, int column, struct rt_buffer *out)
{
    const void *data = sqlite3_column_blob(query, column);
    rt_buffer_append(out, data, (size_t)sqlite3_column_bytes(query, column));
}

struct hash db_column_hash(sqlite3_stmt *query, int column)
{
    struct hash hash = {0};
    const void *data = sqlite3_column_blob(query, column);
    if (sqlite3_column_bytes(query, column) == sizeof hash) {
        memcpy(&hash, data, sizeof hash);
    }
    return hash;
}

const char *store_channel_name(enum rt_channel channel)
{
    static const char *const names[RT_CHANNEL_COUNT] = {"color", "alpha", "depth", "normal", "albedo", "id"};
    return names[channel];
}
