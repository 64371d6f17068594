#include "master/store/uploads.h"

#include "common/base/clock.h"
#include "common/base/memory.h"
#include "common/base/new_file.h"
#include "common/base/random.h"
#include "master/store/files.h"
#include "master/store/json.h"

#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

enum { OPEN_FOLDERS_MAX = 8 };

void upload_list_add(struct upload_list *list, const char *path, struct blob_ref content)
{
    list->files = rt_grow(list->files, &list->capacity, list->count + 1, sizeof *list->files);
    list->files[list->count++] = (struct upload_file){rt_strdup(path), content};
}

void upload_list_release(struct upload_list *list)
{
    for (size_t index = 0; index < list->count; index++) {
        free(list->files[index].path);
    }
    free(list->files);
    *list = (struct upload_list){0};
}

char *store_upload_path(const struct store *store, const struct hash *hash)
{
    return rt_format("%s/uploads/%s", store->folder, hash_to_text(hash).text);
}

char *store_upload_part_path(const struct store *store, const struct hash *hash)
{
    return rt_format("%s/uploads/%s.part", store->folder, hash_to_text(hash).text);
}

char *store_new_reader_folder(const struct store *store)
{
    return rt_format("%s/uploads/" STORE_SCRATCH_NAME, store->folder, rt_random_u64());
}

static int delete_entry(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    (void)status, (void)kind, (void)place;
    remove(path);
    return 0;
}

void store_delete_reader_folder(const char *folder)
{
    nftw(folder, delete_entry, OPEN_FOLDERS_MAX, FTW_DEPTH | FTW_PHYS);
}

void store_delete_reader_folders(const struct store *store)
{
    char *folder = rt_format("%s/uploads", store->folder);
    struct rt_list names = store_list_folder(folder);
    for (size_t index = 0; index < names.count; index++) {
        if (rt_is_temporary_name(names.items[index])) {
            char *path = rt_format("%s/%s", folder, (const char *)names.items[index]);
            store_delete_reader_folder(path);
            free(path);
        }
    }
    rt_list_free_items(&names);
    free(folder);
}

static uint64_t first_number(struct store *store, const char *sql, const struct db_value *values)
{
    sqlite3_stmt *query = db_query(store, sql, values);
    uint64_t number = db_next_row(store, query) ? db_column_number(query, 0) : 0;
    sqlite3_reset(query);
    return number;
}

#define UNLISTED_CONTENTS "FROM upload_contents WHERE hash NOT IN (SELECT hash FROM upload_paths)"

/* The row is the evidence that a file is ours, so it goes last. */
static void sweep_contents(struct store *store)
{
    db_begin(store, false);
    sqlite3_stmt *query = db_query(store, "SELECT hash " UNLISTED_CONTENTS, NULL);
    while (db_next_row(store, query)) {
        struct hash hash = db_column_hash(query, 0);
        char *whole = store_upload_path(store, &hash), *part = store_upload_part_path(store, &hash);
        store_move_to_trash(store, whole);
        store_move_to_trash(store, part);
        free(whole);
        free(part);
    }
    db_run(store, "DELETE " UNLISTED_CONTENTS, NULL);
    db_end(store, true, &(struct rt_error){0});
}

/* Until a content is whole, nothing shows whose size was right, so the latest word holds. */
static bool add_content(struct store *store, const struct upload_file *file, struct rt_error *err)
{
    const struct blob_ref *content = &file->content;
    const struct db_value *values = DB_VALUES(db_hash(&content->hash), db_number(content->size));
    if (!db_run(store, "SELECT 1 FROM upload_contents WHERE hash = ? AND size != ?", values)) {
        db_run(store, "INSERT OR IGNORE INTO upload_contents VALUES (?, ?)", values);
        return true;
    }
    char *whole = store_upload_path(store, &content->hash), *part = store_upload_part_path(store, &content->hash);
    struct stat status;
    bool ok = stat(whole, &status) != 0 || (uint64_t)status.st_size == content->size ||
              rt_fail(err, RT_INVALID, "%.200s: the file of that sha256 has %" PRIu64 " bytes, not %" PRIu64,
                      file->path, (uint64_t)status.st_size, content->size);
    if (ok) {
        store_move_to_trash(store, part);
        db_run(store, "UPDATE upload_contents SET size = ?2 WHERE hash = ?1", values);
    }
    free(whole);
    free(part);
    return ok;
}

/* Returns the bytes that this frees. */
static uint64_t drop_upload(struct store *store, const struct hash *id)
{
    uint64_t bytes =
        first_number(store,
                     "SELECT list_bytes + (SELECT total(size) FROM upload_contents AS content"
                     "  WHERE hash IN (SELECT hash FROM upload_paths WHERE upload = ?1)"
                     "  AND NOT EXISTS (SELECT 1 FROM upload_paths WHERE hash = content.hash AND upload != ?1))"
                     " FROM uploads WHERE id = ?1",
                     DB_VALUES(db_hash(id)));
    db_run(store, "DELETE FROM uploads WHERE id = ?", DB_VALUES(db_hash(id)));
    return bytes;
}

static bool make_room(struct store *store, const struct hash *newcomer, uint64_t bytes_max, uint64_t idle_before_ms,
                      struct rt_error *err)
{
    uint64_t bytes = first_number(store,
                                  "SELECT (SELECT total(list_bytes) FROM uploads) + total(size) FROM upload_contents"
                                  " WHERE hash IN (SELECT hash FROM upload_paths)",
                                  NULL);
    while (bytes > bytes_max) {
        sqlite3_stmt *query = db_query(store, "SELECT id FROM uploads WHERE used_ms < ? AND id != ? ORDER BY used_ms",
                                       DB_VALUES(db_number(idle_before_ms), db_hash(newcomer)));
        if (!db_next_row(store, query)) {
            return rt_fail(err, RT_NO_MEMORY,
                           "other uploads are using the %" PRIu64 " MiB that the master has for them (rtmaster "
                           "--upload-space); try again in ten minutes",
                           bytes_max >> 20);
        }
        struct hash id = db_column_hash(query, 0);
        sqlite3_reset(query);
        uint64_t freed_bytes = drop_upload(store, &id);
        bytes -= RT_MIN(bytes, freed_bytes);
    }
    return true;
}

static bool note_use(struct store *store, const struct hash *id)
{
    db_run(store, "UPDATE uploads SET used_ms = ? WHERE id = ?", DB_VALUES(db_number(rt_unix_ms()), db_hash(id)));
    return db_run(store, "SELECT 1 FROM uploads WHERE id = ?", DB_VALUES(db_hash(id)));
}

bool store_add_upload(struct store *store, const struct upload_list *list, uint64_t bytes_max, uint64_t idle_before_ms,
                      struct rt_error *err)
{
    db_begin(store, true);
    db_run(store, "INSERT INTO uploads VALUES (?1, ?2, ?3) ON CONFLICT (id) DO UPDATE SET used_ms = ?2",
           DB_VALUES(db_hash(&list->id), db_number(rt_unix_ms()), db_number(list->list_bytes)));
    bool ok = true;
    for (const struct upload_file *file = list->files; ok && file < list->files + list->count; file++) {
        db_run(store, "INSERT OR IGNORE INTO upload_paths VALUES (?, ?, ?)",
               DB_VALUES(db_hash(&list->id), db_text(file->path), db_hash(&file->content.hash)));
        ok = add_content(store, file, err);
    }
    if (!db_end(store, ok && make_room(store, &list->id, bytes_max, idle_before_ms, err), err)) {
        return false;
    }
    sweep_contents(store);
    return true;
}

bool store_read_upload(struct store *store, const struct hash *id, struct upload_list *out, struct rt_error *err)
{
    db_begin(store, false);
    bool found = note_use(store, id);
    out->id = *id;
    sqlite3_stmt *query =
        db_query(store,
                 "SELECT path, hash, size FROM upload_paths JOIN upload_contents USING (hash) WHERE upload = ? "
                 "ORDER BY path",
                 DB_VALUES(db_hash(id)));
    while (db_next_row(store, query)) {
        upload_list_add(out, db_column_text(query, 0),
                        (struct blob_ref){db_column_hash(query, 1), db_column_number(query, 2)});
    }
    return db_end(store, found || rt_fail(err, RT_NOT_FOUND, "the master has no such upload; list its files again"),
                  err);
}

bool store_find_upload_content(struct store *store, struct blob_ref *content, struct rt_error *err)
{
    db_begin(store, false);
    db_run(store, "UPDATE uploads SET used_ms = ? WHERE id IN (SELECT upload FROM upload_paths WHERE hash = ?)",
           DB_VALUES(db_number(rt_unix_ms()), db_hash(&content->hash)));
    sqlite3_stmt *query =
        db_query(store, "SELECT size FROM upload_contents JOIN upload_paths USING (hash) WHERE hash = ?",
                 DB_VALUES(db_hash(&content->hash)));
    bool found = db_next_row(store, query);
    content->size = found ? db_column_number(query, 0) : 0;
    return db_end(store, found || rt_fail(err, RT_NOT_FOUND, "no upload lists this file; list its files again"), err);
}

void store_sweep_uploads(struct store *store, uint64_t idle_before_ms)
{
    db_begin(store, false);
    db_run(store,
           "DELETE FROM uploads WHERE used_ms < ? AND id NOT IN (SELECT upload FROM sources WHERE upload IS NOT NULL)",
           DB_VALUES(db_number(idle_before_ms)));
    db_end(store, true, &(struct rt_error){0});
    sweep_contents(store);
}

bool store_find_job_by_token(struct store *store, const char *token, uint64_t *job_id, struct rt_error *err)
{
    *job_id = first_number(store, "SELECT id FROM jobs WHERE token = ?", DB_VALUES(db_text(token)));
    return db_end(store, true, err);
}

cJSON *store_report_source(struct store *store, uint64_t job_id, struct rt_error *err)
{
    sqlite3_stmt *query = db_query(store,
                                   "SELECT description, (SELECT lower(hex(id)) FROM uploads WHERE id = upload)"
                                   " FROM sources WHERE job = ?",
                                   DB_VALUES(db_number(job_id)));
    bool found = db_next_row(store, query);
    cJSON *source = found ? cJSON_Parse(db_column_text(query, 0)) : NULL;
    source = source ? source : cJSON_CreateObject();
    json_add_text(source, "upload", found ? db_column_text(query, 1) : NULL);
    if (!db_end(store, true, err)) {
        cJSON_Delete(source);
        return NULL;
    }
    return source;
}
