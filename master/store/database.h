/* master/store/database.h: SQL with typed values, for the store's own files.
 *
 * Errors stick: after the first, statements do nothing and give no rows, and db_end reports it. */
#pragma once

#include "master/store/store.h"

#include <sqlite3.h>

struct store {
    char *folder;
    char id[MESSAGE_ID_BYTES];
    sqlite3 *db;
    struct rt_list statements; /* prepared, found by the address of their text */
    bool synced;
    int failure; /* SQLite's extended code, or 0 */
    struct rt_error error;
};

enum db_type { DB_END, DB_NUMBER, DB_TEXT, DB_BYTES };

/* Text or bytes at NULL are SQL's NULL. */
struct db_value {
    enum db_type type;
    int64_t number;
    const void *data;
    size_t size;
};

struct db_value db_number(int64_t number);
struct db_value db_text(const char *text);
struct db_value db_bytes(const void *data, size_t size);
struct db_value db_hash(const struct hash *hash);

#define DB_VALUES(...) ((const struct db_value[]){__VA_ARGS__, {0}})

/* The SQL is a literal. The values may be NULL, and are borrowed until db_end. */
sqlite3_stmt *db_query(struct store *store, const char *sql, const struct db_value *values);
bool db_next_row(struct store *store, sqlite3_stmt *query);
/* Says whether there was a first row. */
bool db_run(struct store *store, const char *sql, const struct db_value *values);
/* Any number of statements, which are not kept. */
void db_run_script(struct store *store, const char *sql);
/* Forgets the failure if it is this one, and says whether it was. */
bool db_forgive(struct store *store, int failure);

void db_begin(struct store *store, bool synced);
/* Ends every use of the database. A transaction is committed if ok and nothing failed, or else rolled back.
 * When not ok, err is taken to be set already. */
bool db_end(struct store *store, bool ok, struct rt_error *err);

uint64_t db_column_number(sqlite3_stmt *query, int column);
/* NULL for SQL's NULL. */
const char *db_column_text(sqlite3_stmt *query, int column);
void db_column_append(sqlite3_stmt *query, int column, struct rt_buffer *out);
struct hash db_column_hash(sqlite3_stmt *query, int column);

/* As the images table spells it. */
const char *store_channel_name(enum rt_channel channel);
