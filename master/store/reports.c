/* Rows as JSON, for people. */
#include "master/store/database.h"

#include "master/store/json.h"

static void report_image(sqlite3_stmt *row, cJSON *image)
{
    json_add_text(image, "name", db_column_text(row, 0));
    json_add_count(image, "frame", db_column_number(row, 1));
    json_add_count(image, "frame_number", db_column_number(row, 8));
    json_add_text(image, "channel", db_column_text(row, 9));
    json_add_count(image, "width", db_column_number(row, 2));
    json_add_count(image, "height", db_column_number(row, 3));
    bool done = db_column_number(row, 4);
    cJSON_AddBoolToObject(image, "done", done);
    cJSON_AddNumberToObject(image, "progress", sqlite3_column_double(row, 5));
    struct hash hash = db_column_hash(row, 7);
    cJSON_AddItemToObjectCS(image, "bytes",
                            done ? cJSON_CreateNumber(sqlite3_column_double(row, 6)) : cJSON_CreateNull());
    json_add_text(image, "sha256", done ? hash_to_text(&hash).text : NULL);
}

bool store_report_images(struct store *store, uint64_t job_id, uint32_t offset, uint32_t limit, cJSON *array,
                         struct rt_error *err)
{
    sqlite3_stmt *query = db_query(store,
                                   "SELECT name, frame, width, height, done, 1.0 * tiles_done / tile_count, size, hash,"
                                   " frame_number, channel"
                                   " FROM images JOIN frames ON frames.job = images.job AND frames.number = frame"
                                   " WHERE images.job = ? AND images.number >= ? ORDER BY images.number LIMIT ?",
                                   DB_VALUES(db_number(job_id), db_number(offset), db_number(limit)));
    while (db_next_row(store, query)) {
        report_image(query, json_append_object(array));
    }
    return db_end(store, true, err);
}

static bool report_texts(struct store *store, sqlite3_stmt *query, cJSON *array, struct rt_error *err)
{
    while (db_next_row(store, query)) {
        cJSON_AddItemToArray(array, json_text(db_column_text(query, 0)));
    }
    return db_end(store, true, err);
}

bool store_report_warnings(struct store *store, uint64_t job_id, uint32_t limit, cJSON *array, struct rt_error *err)
{
    sqlite3_stmt *query = db_query(store, "SELECT message FROM warnings WHERE job = ? ORDER BY rowid LIMIT ?",
                                   DB_VALUES(db_number(job_id), db_number(limit)));
    return report_texts(store, query, array, err);
}

bool store_report_inputs(struct store *store, uint64_t job_id, uint32_t offset, uint32_t limit, cJSON *array,
                         struct rt_error *err)
{
    sqlite3_stmt *query =
        db_query(store, "SELECT mark FROM inputs WHERE job = ? AND number >= ? ORDER BY number LIMIT ?",
                 DB_VALUES(db_number(job_id), db_number(offset), db_number(limit)));
    return report_texts(store, query, array, err);
}

bool store_report_events(struct store *store, uint64_t job_id, uint32_t offset, uint32_t limit, cJSON *array,
                         struct rt_error *err)
{
    sqlite3_stmt *query =
        db_query(store, "SELECT time_ms, level, worker, message FROM events WHERE job = ? ORDER BY rowid LIMIT ?, ?",
                 DB_VALUES(db_number(job_id), db_number(offset), db_number(limit)));
    while (db_next_row(store, query)) {
        cJSON *event = json_append_object(array);
        json_add_time(event, "time", db_column_number(query, 0));
        json_add_text(event, "level", db_column_text(query, 1));
        json_add_text(event, "worker", db_column_text(query, 2));
        json_add_text(event, "message", db_column_text(query, 3));
    }
    return db_end(store, true, err);
}

enum { USAGE_COLUMN_COUNT = 7 };

static void report_usage(const uint64_t columns[USAGE_COLUMN_COUNT], cJSON *totals, cJSON *stages)
{
    json_add_count(totals, "tiles", columns[0]);
    json_add_count(totals, "rays", columns[1]);
    json_add_seconds(totals, "thread_s", columns[2]);
    json_add_seconds(stages, "fetch_s", columns[3]);
    json_add_seconds(stages, "load_s", columns[4]);
    json_add_seconds(stages, "build_s", columns[5]);
    json_add_seconds(stages, "trace_s", columns[6]);
}

bool store_report_stats(struct store *store, uint64_t job_id, uint64_t assemble_ns, cJSON *stats, struct rt_error *err)
{
    cJSON *stages = cJSON_AddObjectToObject(stats, "stages"), *workers = cJSON_AddArrayToObject(stats, "workers");
    uint64_t sums[USAGE_COLUMN_COUNT] = {0};
    sqlite3_stmt *query = db_query(store,
                                   "SELECT tiles, rays, thread_ns, fetch_ns, load_ns, build_ns, trace_ns, worker"
                                   " FROM usage WHERE job = ? ORDER BY worker",
                                   DB_VALUES(db_number(job_id)));
    while (db_next_row(store, query)) {
        uint64_t columns[USAGE_COLUMN_COUNT];
        for (int column = 0; column < USAGE_COLUMN_COUNT; column++) {
            columns[column] = db_column_number(query, column);
            sums[column] += columns[column];
        }
        cJSON *worker = json_append_object(workers);
        json_add_text(worker, "name", db_column_text(query, USAGE_COLUMN_COUNT));
        report_usage(columns, worker, worker);
    }
    report_usage(sums, stats, stages);
    json_add_seconds(stages, "assemble_s", assemble_ns);
    return db_end(store, true, err);
}
