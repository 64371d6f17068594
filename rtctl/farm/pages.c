#include "rtctl/farm/pages.h"

#include "common/base/memory.h"
#include "proto/messages/messages.h"
#include "rtctl/farm/job.h"
#include "rtctl/farm/options.h"
#include "rtctl/terminal/table.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

static struct words time_text(const cJSON *object, const char *name)
{
    struct words words = {"-"};
    time_t seconds = (time_t)json_count(object, name);
    struct tm calendar;
    if (seconds && localtime_r(&seconds, &calendar)) {
        strftime(words.text, sizeof words.text, "%F %T", &calendar);
    }
    return words;
}

static struct words span_text(const cJSON *object, const char *name)
{
    return json_has_number(object, name) ? duration_text(json_number(object, name)) : (struct words){"-"};
}

static double percent(const cJSON *object)
{
    return floor(100 * json_number(object, "progress"));
}

static void add_state(struct table *table, const cJSON *object, const char *name)
{
    table_add(table, color_of_state(json_text(object, name)), "%s", json_text(object, name));
}

static void add_count(struct table *table, const cJSON *object, const char *name)
{
    table_add(table, COLOR_NONE, json_has_number(object, name) ? "%.0f" : "-", json_number(object, name));
}

static void add_text(struct table *table, const char *text)
{
    table_add(table, COLOR_NONE, "%s", text);
}

static void add_note(struct table *table, const char *label, enum color color, const char *text)
{
    if (*text) {
        table_add(table_label(table, label), color, "%s", text);
    }
}

void page_add_farm(struct rt_buffer *page, const cJSON *farm)
{
    struct table table = {0};
    table_add(table_label(&table, "master"), COLOR_NONE, "%s, rtfarm %s, %s, up since %s", json_text(farm, "address"),
              json_text(farm, "version"), cJSON_IsTrue(json_member(farm, "keyed")) ? "with a key" : "no key",
              time_text(farm, "started_at").text);
    add_note(&table, "store", COLOR_RED, json_text(farm, "store_error"));
    uint64_t thread_count = json_count(farm, "thread_count");
    if (json_count(farm, "worker_count")) {
        table_add(table_label(&table, "workers"), COLOR_NONE, "%" PRIu64 " with %" PRIu64 " thread%s, %s rays/s",
                  json_count(farm, "worker_count"), thread_count, plural(thread_count),
                  count_text(json_number(farm, "rays_per_s")).text);
    } else {
        char *line = farm_worker_command_line();
        table_add(table_label(&table, "workers"), COLOR_YELLOW, "none; start one with: %s", line);
        free(line);
    }
    struct rt_buffer counts = {0};
    for (enum job_state state = 0; state < JOB_STATE_COUNT; state++) {
        uint64_t count = json_count(json_member(farm, "jobs"), job_state_name(state));
        if (count) {
            rt_buffer_printf(&counts, "%s%" PRIu64 " %s", counts.size ? ", " : "", count, job_state_name(state));
        }
    }
    add_text(table_label(&table, "jobs"), counts.size ? (const char *)counts.data : "none");
    rt_buffer_release(&counts);
    table_flush(&table, "ll", page);
}

static void add_images(struct rt_buffer *page, const cJSON *job)
{
    const cJSON *image, *images = json_member(job, "images");
    struct table table = {0};
    table_add_titles(&table, "FRAME,IMAGE,PIXELS,DONE,SIZE");
    cJSON_ArrayForEach(image, images) {
        bool done = cJSON_IsTrue(json_member(image, "done"));
        add_count(&table, image, "frame_number");
        add_text(&table, json_text(image, "name"));
        table_add(&table, COLOR_NONE, "%.0fx%.0f", json_number(image, "width"), json_number(image, "height"));
        table_add(&table, done ? COLOR_GREEN : COLOR_NONE, done ? "yes" : "%.0f%%", percent(image));
        add_text(&table, done ? bytes_text(json_count(image, "bytes")).text : "-");
    }
    table_flush(&table, "rlrrr", page);
    double other_count = json_number(job, "image_count") - cJSON_GetArraySize(images);
    if (other_count > 0) {
        rt_buffer_printf(page, "and %.0f more; --json lists all\n", other_count);
    }
}

static void add_warnings(struct table *table, const cJSON *job)
{
    enum { SHOWN_MAX = 5 };
    const cJSON *warnings = json_member(job, "warnings");
    int shown_count = RT_MIN(cJSON_GetArraySize(warnings), SHOWN_MAX);
    for (int index = 0; index < shown_count; index++) {
        const char *text = cJSON_GetStringValue(cJSON_GetArrayItem(warnings, index));
        add_note(table, "warning", COLOR_YELLOW, text ? text : "");
    }
    double other_count = json_number(job, "warning_count") - shown_count;
    if (other_count > 0) {
        table_add(table_label(table, "warning"), COLOR_YELLOW, "and %.0f more; see 'rtctl logs %" PRIu64 "'",
                  other_count, json_count(job, "id"));
    }
}

void page_add_job(struct rt_buffer *page, const cJSON *job)
{
    struct table table = {0};
    table_add(table_label(&table, "job"), COLOR_BOLD, "%" PRIu64 " %s", json_count(job, "id"), json_text(job, "name"));
    add_state(table_label(&table, "state"), job, "state");
    add_note(&table, "error", COLOR_RED, json_text(job, "error"));
    add_note(&table, "waiting", COLOR_YELLOW, json_text(job, "waiting"));
    table_add(table_label(&table, "progress"), COLOR_NONE, "%.0f%%, %.0f of %.0f frame%s, %.0f of %.0f tile%s",
              percent(job), json_number(job, "frames_done"), json_number(job, "frame_count"),
              plural(json_count(job, "frame_count")), json_number(job, "tiles_done"), json_number(job, "tile_count"),
              plural(json_count(job, "tile_count")));
    if (!job_has_ended(job)) {
        add_text(table_label(&table, "time left"), span_text(job, "eta_s").text);
        add_count(table_label(&table, "workers"), job, "worker_count");
    }
    add_count(table_label(&table, "priority"), job, "priority");
    add_text(table_label(&table, "submitted"), time_text(job, "submitted_at").text);
    if (json_has_number(job, "started_at")) {
        add_text(table_label(&table, job_has_ended(job) ? "took" : "elapsed"), span_text(job, "elapsed_s").text);
    }
    add_warnings(&table, job);
    table_flush(&table, "ll", page);
    rt_buffer_append(page, "\n", 1);
    add_images(page, job);
}

void page_add_jobs(struct rt_buffer *page, const cJSON *jobs)
{
    struct table table = {0};
    table_add_titles(&table, "ID,STATE,DONE,FRAMES,LEFT,PRIORITY,SUBMITTED,NAME");
    const cJSON *job;
    cJSON_ArrayForEach(job, jobs) {
        add_count(&table, job, "id");
        add_state(&table, job, "state");
        table_add(&table, COLOR_NONE, "%.0f%%", percent(job));
        table_add(&table, COLOR_NONE, "%.0f/%.0f", json_number(job, "frames_done"), json_number(job, "frame_count"));
        add_text(&table, job_has_ended(job) ? "-" : span_text(job, "eta_s").text);
        add_count(&table, job, "priority");
        add_text(&table, time_text(job, "submitted_at").text);
        add_text(&table, json_text(job, "name"));
    }
    table_flush(&table, "llrrrrll", page);
}

void page_add_workers(struct rt_buffer *page, const cJSON *workers)
{
    struct table table = {0};
    table_add_titles(&table, "NAME,STATE,THREADS,ISA,JOB,PHASE,RAYS/S,TILES,SCENES,ADDRESS");
    const cJSON *worker;
    cJSON_ArrayForEach(worker, workers) {
        add_text(&table, json_text(worker, "name"));
        add_state(&table, worker, "state");
        add_count(&table, worker, "threads");
        add_text(&table, json_text(worker, "isa"));
        add_count(&table, worker, "job");
        add_text(&table, json_has_number(worker, "job") ? json_text(worker, "phase") : "-");
        add_text(&table, count_text(json_number(worker, "rays_per_s")).text);
        add_count(&table, worker, "tiles_done");
        add_text(&table, bytes_text(json_count(worker, "scene_bytes_received")).text);
        add_text(&table, json_text(worker, "address"));
    }
    table_flush(&table, "llrlrlrrrl", page);
}

void page_add_events(struct rt_buffer *page, const cJSON *events)
{
    const cJSON *event;
    cJSON_ArrayForEach(event, events) {
        const char *level = json_text(event, "level"), *worker = json_text(event, "worker");
        text_append(page, stdout, COLOR_DIM, time_text(event, "time").text);
        rt_buffer_append(page, "  ", 2);
        text_append(page, stdout, color_of_state(level), level);
        rt_buffer_printf(page, "%*s", (int)(sizeof "warning " - RT_MIN(strlen(level), strlen("warning"))), "");
        if (*worker && !strstr(json_text(event, "message"), worker)) {
            text_append(page, stdout, COLOR_BOLD, worker);
            rt_buffer_append(page, ": ", 2);
        }
        text_append(page, stdout, COLOR_NONE, json_text(event, "message"));
        rt_buffer_append(page, "\n", 1);
    }
}

static double rate(const cJSON *object, const char *seconds_name)
{
    double seconds = json_number(object, seconds_name);
    return seconds > 0 ? json_number(object, "rays") / seconds : 0;
}

static void add_worker_stats(struct rt_buffer *page, const cJSON *workers)
{
    struct table table = {0};
    table_add_titles(&table, "WORKER,TILES,RAYS,RAYS/S,FETCH,LOAD,BUILD,TRACE");
    const cJSON *worker;
    cJSON_ArrayForEach(worker, workers) {
        add_text(&table, json_text(worker, "name"));
        add_count(&table, worker, "tiles");
        add_text(&table, count_text(json_number(worker, "rays")).text);
        add_text(&table, count_text(rate(worker, "trace_s")).text);
        add_text(&table, span_text(worker, "fetch_s").text);
        add_text(&table, span_text(worker, "load_s").text);
        add_text(&table, span_text(worker, "build_s").text);
        add_text(&table, span_text(worker, "trace_s").text);
    }
    table_flush(&table, "lrrrrrrr", page);
}

void page_add_stats(struct rt_buffer *page, const cJSON *stats)
{
    const cJSON *stages = json_member(stats, "stages");
    struct table table = {0};
    table_add(table_label(&table, "job"), COLOR_BOLD, "%" PRIu64, json_count(stats, "id"));
    add_count(table_label(&table, "tiles"), stats, "tiles");
    table_add(table_label(&table, "rays"), COLOR_NONE, "%s, at %s rays/s", count_text(json_number(stats, "rays")).text,
              count_text(rate(stats, "elapsed_s")).text);
    table_add(table_label(&table, "time"), COLOR_NONE, "%s running, %s over all threads",
              span_text(stats, "elapsed_s").text, span_text(stats, "thread_s").text);
    table_add(table_label(&table, "stages"), COLOR_NONE, "fetch %s, load %s, build %s, trace %s, assemble %s",
              span_text(stages, "fetch_s").text, span_text(stages, "load_s").text, span_text(stages, "build_s").text,
              span_text(stages, "trace_s").text, span_text(stages, "assemble_s").text);
    table_flush(&table, "ll", page);
    if (cJSON_GetArraySize(json_member(stats, "workers"))) {
        rt_buffer_append(page, "\n", 1);
        add_worker_stats(page, json_member(stats, "workers"));
    }
}
