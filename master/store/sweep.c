/* Doing away with jobs, and with the files that no job needs. */
#include "master/store/database.h"

#include "common/base/memory.h"

#include <dirent.h>
#include <fts.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static uint64_t empty_subfolder(const struct store *store, const char *name)
{
    char *roots[] = {rt_format("%s/%s", store->folder, name), NULL};
    FTS *walk = fts_open(roots, FTS_PHYSICAL | FTS_NOCHDIR | FTS_COMFOLLOW, NULL);
    uint64_t freed_bytes = 0;
    for (FTSENT *entry; walk && (entry = fts_read(walk));) {
        if (entry->fts_level > 0 && entry->fts_info != FTS_D && remove(entry->fts_path) == 0) {
            freed_bytes += entry->fts_info == FTS_F ? (uint64_t)entry->fts_statp->st_size : 0;
        }
    }
    if (walk) {
        fts_close(walk);
    }
    free(roots[0]);
    return freed_bytes;
}

uint64_t store_empty_trash(const struct store *store)
{
    return empty_subfolder(store, "trash");
}

typedef bool is_needed(struct store *store, const char *file_name);

static bool is_of_a_job(struct store *store, const char *file_name)
{
    return db_run(store, "SELECT 1 FROM jobs WHERE id = ?", DB_VALUES(db_number(strtoll(file_name, NULL, 10))));
}

static bool is_of_an_unfinished_frame(struct store *store, const char *file_name)
{
    char *end;
    int64_t job_id = strtoll(file_name, &end, 10);
    return *end != '-' || db_run(store, "SELECT 1 FROM frames WHERE job = ? AND number = ? AND NOT done",
                                 DB_VALUES(db_number(job_id), db_number(strtoll(end + 1, NULL, 10))));
}

static bool is_a_blob_of_a_job(struct store *store, const char *file_name)
{
    struct hash hash;
    return !hash_from_text(&hash, file_name) ||
           db_run(store, "SELECT 1 FROM job_blobs WHERE hash = ?", DB_VALUES(db_hash(&hash)));
}

/* Renaming is quick however much a folder holds, which deleting is not. */
static void move_to_trash(const struct store *store, const char *subfolder, const char *file_name)
{
    char *path = rt_format("%s/%s/%s", store->folder, subfolder, file_name);
    char *trashed = rt_format("%s/trash/%s-%s", store->folder, subfolder, file_name);
    rename(path, trashed);
    free(trashed);
    free(path);
}

static void sweep_subfolder(struct store *store, const char *name, is_needed *needed)
{
    char *path = rt_format("%s/%s", store->folder, name);
    DIR *folder = opendir(path);
    free(path);
    if (!folder) {
        return;
    }
    for (struct dirent *entry; (entry = readdir(folder));) {
        if (entry->d_name[0] != '.' && !needed(store, entry->d_name) && !store->failure) {
            move_to_trash(store, name, entry->d_name);
        }
    }
    closedir(folder);
}

static void sweep_job_files(struct store *store)
{
    sweep_subfolder(store, "images", is_of_a_job);
    sweep_subfolder(store, "spools", is_of_an_unfinished_frame);
}

static void delete_jobs(struct store *store, const uint64_t *job_ids, size_t job_count)
{
    db_begin(store, true);
    for (size_t index = 0; index < job_count; index++) {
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
    sweep_job_files(store);
    sweep_subfolder(store, "blobs", is_a_blob_of_a_job);
    db_end(store, true, &ignored);
    delete_small_blobs(store, freed_bytes);
    return true;
}

void store_drop_leftovers(struct store *store)
{
    struct rt_error ignored;
    empty_subfolder(store, "incoming");
    db_run(store, "DELETE FROM jobs WHERE state IS NULL", NULL);
    sweep_subfolder(store, "spools", is_of_an_unfinished_frame);
    db_end(store, true, &ignored);
    store_empty_trash(store);
}
