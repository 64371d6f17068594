/* Writes that are noted at once and made later. */
#include "master/store/database.h"

#include "common/base/clock.h"
#include "common/base/memory.h"

#include <string.h>

/* One allocation: the values' text and bytes follow them. */
struct change {
    const char *sql;
    struct db_value values[];
};

static void note(struct rt_list *changes, const char *sql, const struct db_value *values)
{
    size_t count = 0, data_bytes = 0;
    for (; values[count].type != DB_END; count++) {
        data_bytes += values[count].size;
    }
    struct change *change = rt_alloc(1, sizeof *change + (count + 1) * sizeof *values + data_bytes);
    change->sql = sql;
    char *data = (char *)&change->values[count + 1];
    for (size_t index = 0; index < count; index++) {
        change->values[index] = values[index];
        if (values[index].data) {
            change->values[index].data = memcpy(data, values[index].data, values[index].size);
            data += values[index].size;
        }
    }
    rt_list_append(changes, change);
}

void store_note_job(struct rt_list *changes, const struct job_record *job)
{
    note(changes,
         "UPDATE jobs SET state = ?, error = ?, priority = ?, started_ms = ?, ended_ms = ?, rays = ?, assemble_ns = ?,"
         " running_ms = ? WHERE id = ?",
         DB_VALUES(db_text(job_state_name(job->state)), db_text(job->error), db_number(job->priority),
                   db_number(job->started_ms), db_number(job->ended_ms), db_number(job->ray_count),
                   db_number(job->assemble_ns), db_number(job->running_ms), db_number(job->id)));
}

void store_note_progress(struct rt_list *changes, uint64_t job_id, uint32_t frame_index, uint32_t tiles_done)
{
    note(changes, "UPDATE frames SET tiles_done = ? WHERE job = ? AND number = ? AND NOT done",
         DB_VALUES(db_number(tiles_done), db_number(job_id), db_number(frame_index)));
}

void store_note_frame_done(struct rt_list *changes, uint64_t job_id, uint32_t frame_index,
                           const struct rt_buffer *thumbnail, const char *tile_map)
{
    note(changes, "UPDATE frames SET tiles_done = tile_count, done = 1 WHERE job = ? AND number = ?",
         DB_VALUES(db_number(job_id), db_number(frame_index)));
    note(changes, "REPLACE INTO keepsakes VALUES (?, ?, ?, ?)",
         DB_VALUES(db_number(job_id), db_number(frame_index), db_bytes(thumbnail->data, thumbnail->size),
                   db_text(tile_map)));
}

void store_note_image_done(struct rt_list *changes, uint64_t job_id, const char *name, const struct blob_ref *file)
{
    note(changes,
         "UPDATE images SET hash = ?3, size = ?4,"
         " done_order = coalesce(done_order, (SELECT images_done FROM jobs WHERE id = ?1))"
         " WHERE job = ?1 AND name = ?2",
         DB_VALUES(db_number(job_id), db_text(name), db_hash(&file->hash), db_number(file->size)));
}

void store_note_event(struct rt_list *changes, uint64_t job_id, const char *level, const char *worker_name,
                      const char *message)
{
    note(changes, "INSERT INTO events VALUES (?, ?, ?, ?, ?)",
         DB_VALUES(db_number(job_id), db_number(rt_unix_ms()), db_text(level), db_text(worker_name), db_text(message)));
}

void store_note_usage(struct rt_list *changes, uint64_t job_id, const char *worker_name, const struct usage *usage)
{
    note(changes,
         "INSERT INTO usage VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9) ON CONFLICT DO UPDATE SET tiles = tiles + ?3,"
         " rays = rays + ?4, thread_ns = thread_ns + ?5, fetch_ns = fetch_ns + ?6, load_ns = load_ns + ?7,"
         " build_ns = build_ns + ?8, trace_ns = trace_ns + ?9",
         DB_VALUES(db_number(job_id), db_text(worker_name), db_number(usage->tile_count), db_number(usage->ray_count),
                   db_number(usage->thread_ns), db_number(usage->stages.fetch_ns), db_number(usage->stages.load_ns),
                   db_number(usage->stages.build_ns), db_number(usage->stages.trace_ns)));
}

void store_note_drained(struct rt_list *changes, const char *worker_name, bool drained)
{
    note(changes, drained ? "REPLACE INTO drained VALUES (?)" : "DELETE FROM drained WHERE worker = ?",
         DB_VALUES(db_text(worker_name)));
}

bool store_apply(struct store *store, const struct rt_list *changes, bool synced, struct rt_error *err)
{
    db_begin(store, synced);
    for (size_t index = 0; index < changes->count; index++) {
        const struct change *change = changes->items[index];
        db_run(store, change->sql, change->values);
        /* Its job has been removed since. */
        db_forgive(store, SQLITE_CONSTRAINT_FOREIGNKEY);
    }
    return db_end(store, true, err);
}
