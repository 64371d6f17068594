/* Doing away with jobs, and with the files that no job needs.
 *
 * A file goes only on evidence that a master made it: an image by its row, a spool by its name and its first bytes, a
 * blob or a temporary file by its name. Anything else in the folder is someone's own, and stays. */
#include "master/store/sweep.h"

#include "common/base/memory.h"
#include "common/base/new_file.h"
#include "common/base/random.h"
#include "master/store/files.h"
#include "master/store/spool.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static bool is_a_number(const char *name)
{
    return !name[strspn(name, "0123456789")];
}

/* Returns the bytes freed. */
static uint64_t delete_matching(const char *folder, bool (*matches)(const char *name))
{
    struct rt_list names = store_list_folder(folder);
    uint64_t freed_bytes = 0;
    for (size_t index = 0; index < names.count; index++) {
        if (matches(names.items[index])) {
            char *path = rt_format("%s/%s", folder, (const char *)names.items[index]);
            struct stat status;
            freed_bytes += lstat(path, &status) == 0 && unlink(path) == 0 ? (uint64_t)status.st_size : 0;
            free(path);
        }
    }
    rt_list_free_items(&names);
    return freed_bytes;
}

static uint64_t delete_in_subfolder(const struct store *store, const char *name, bool (*matches)(const char *name))
{
    char *folder = rt_format("%s/%s", store->folder, name);
    uint64_t freed_bytes = delete_matching(folder, matches);
    free(folder);
    return freed_bytes;
}

uint64_t store_empty_trash(const struct store *store)
{
    return delete_in_subfolder(store, "trash", rt_is_temporary_name);
}

/* Renaming is quick however large a file is, which deleting is not. A full disk may have no room for the name. */
void store_move_to_trash(const struct store *store, const char *path)
{
    struct stat status;
    if (lstat(path, &status) != 0 || S_ISDIR(status.st_mode)) {
        return;
    }
    char *trashed = rt_format("%s/trash/" STORE_SCRATCH_NAME, store->folder, rt_random_u64());
    if (rename(path, trashed) != 0) {
        unlink(path);
    }
    free(trashed);
}

/* The folder goes too if that leaves it empty. */
static void tidy_image_folder(const struct store *store, uint64_t job_id)
{
    char *folder = store_image_path(store, job_id, "");
    delete_matching(folder, rt_is_temporary_name);
    rmdir(folder);
    free(folder);
}

void store_discard_image(const struct store *store, uint64_t job_id, const char *name)
{
    char *path = store_image_path(store, job_id, name);
    unlink(path);
    free(path);
    tidy_image_folder(store, job_id);
}

static void tidy_image_folders(struct store *store, sqlite3_stmt *job_ids)
{
    while (db_next_row(store, job_ids)) {
        tidy_image_folder(store, db_column_number(job_ids, 0));
    }
}

static void sweep_removed_images(struct store *store)
{
    sqlite3_stmt *query = db_query(store, "SELECT job, name FROM removed_images", NULL);
    while (db_next_row(store, query)) {
        char *path = store_image_path(store, db_column_number(query, 0), db_column_text(query, 1));
        store_move_to_trash(store, path);
        free(path);
    }
    tidy_image_folders(store, db_query(store, "SELECT DISTINCT job FROM removed_images", NULL));
    db_run(store, "DELETE FROM removed_images", NULL);
}

static bool is_unneeded_spool(struct store *store, const char *path, const char *name)
{
    char *end;
    uint64_t job_id = strtoull(name, &end, 10);
    if (*end != '-') {
        return false;
    }
    uint32_t frame_index = (uint32_t)strtoul(end + 1, NULL, 10);
    char *spool_path = store_spool_path(store, job_id, frame_index);
    char *tries_path = store_tries_path(store, job_id, frame_index);
    bool is_spool = strcmp(path, spool_path) == 0, is_tries = strcmp(path, tries_path) == 0;
    free(spool_path);
    free(tries_path);
    return (is_spool || is_tries) &&
           !db_run(store, "SELECT 1 FROM frames WHERE job = ? AND number = ? AND NOT done",
                   DB_VALUES(db_number(job_id), db_number(frame_index))) &&
           (is_tries || spool_is_at(path));
}

static bool is_unneeded_blob(struct store *store, const char *path, const char *name)
{
    (void)path;
    struct hash hash;
    return hash_from_text(&hash, name) &&
           !db_run(store, "SELECT 1 FROM job_blobs WHERE hash = ?", DB_VALUES(db_hash(&hash)));
}

static void sweep_subfolder(struct store *store, const char *subfolder,
                            bool (*is_unneeded)(struct store *store, const char *path, const char *name))
{
    char *folder = rt_format("%s/%s", store->folder, subfolder);
    struct rt_list names = store_list_folder(folder);
    for (size_t index = 0; index < names.count; index++) {
        char *path = rt_format("%s/%s", folder, (const char *)names.items[index]);
        if (is_unneeded(store, path, names.items[index]) && !store->failure) {
            store_move_to_trash(store, path);
        }
        free(path);
    }
    rt_list_free_items(&names);
    free(folder);
}

static void sweep_job_files(struct store *store)
{
    sweep_subfolder(store, "spools", is_unneeded_spool);
    sweep_removed_images(store);
}

static void delete_jobs(struct store *store, const uint64_t *job_ids, size_t job_count)
{
    db_begin(store, true);
    for (size_t index = 0; index < job_count; index++) {
        db_run(store, "INSERT INTO removed_images SELECT job, name FROM images WHERE job = ?",
               DB_VALUES(db_number(job_ids[index])));
        db_run(store, "DELETE FROM jobs WHERE id = ?", DB_VALUES(db_number(job_ids[index])));
    }
}

/* On a full disk the rows cannot go until some files have. */
static bool delete_files_first(struct store *store, const uint64_t *job_ids, size_t job_count, uint64_t *freed_bytes,
                               struct rt_error *err)
{
    delete_jobs(store, job_ids, job_count);
    sweep_job_files(store);
    *freed_bytes += store_empty_trash(store);
    return db_end(store, true, err);
}

#define UNUSED_SMALL_BLOBS "FROM small_blobs WHERE hash NOT IN (SELECT hash FROM job_blobs)"

static void delete_small_blobs(struct store *store, uint64_t *freed_bytes)
{
    struct rt_error ignored;
    db_begin(store, false);
    sqlite3_stmt *query = db_query(store, "SELECT sum(length(data)) " UNUSED_SMALL_BLOBS, NULL);
    uint64_t blob_bytes = db_next_row(store, query) ? db_column_number(query, 0) : 0;
    db_run(store, "DELETE " UNUSED_SMALL_BLOBS, NULL);
    if (db_end(store, true, &ignored)) {
        *freed_bytes += blob_bytes;
        sqlite3_exec(store->db, "PRAGMA incremental_vacuum", NULL, NULL, NULL);
    }
}

bool store_sweep(struct store *store, const uint64_t *job_ids, size_t job_count, uint64_t *freed_bytes,
                 struct rt_error *err)
{
    delete_jobs(store, job_ids, job_count);
    if (!db_end(store, true, err) && !delete_files_first(store, job_ids, job_count, freed_bytes, err)) {
        return false;
    }
    /* What fails from here on is left for the next sweep. */
    struct rt_error ignored;
    sweep_subfolder(store, "blobs", is_unneeded_blob);
    sweep_job_files(store);
    db_end(store, true, &ignored);
    delete_small_blobs(store, freed_bytes);
    return true;
}

void sweep_leftovers(struct store *store, bool after_format_1)
{
    struct rt_error ignored;
    delete_in_subfolder(store, "incoming", rt_is_temporary_name);
    if (after_format_1) {
        delete_in_subfolder(store, "incoming", is_a_number);
    }
    tidy_image_folders(store, db_query(store, "SELECT id FROM jobs WHERE state IS NOT NULL AND (state != 'done' OR ?)",
                                       DB_VALUES(db_number(after_format_1))));
    db_run(store, "DELETE FROM jobs WHERE state IS NULL", NULL);
    sweep_job_files(store);
    db_end(store, true, &ignored);
    store_empty_trash(store);
}
