#include "master/uploads/reading.h"

#include "common/base/memory.h"
#include "master/uploads/tree.h"
#include "proto/messages/upload.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>
#include <sys/socket.h>
#include <unistd.h>

/* The new job is of the same scene, so it has the same warnings. */
static bool copy_warnings(struct reading *reading, struct store *store)
{
    cJSON *warnings = cJSON_CreateArray(), *warning;
    bool ok = store_report_warnings(store, reading->order.job_id, MESSAGE_JOB_WARNINGS_MAX, warnings, &reading->err);
    cJSON_ArrayForEach(warning, warnings) {
        rt_list_append(&reading->order.warnings, rt_strdup(warning->valuestring));
    }
    cJSON_Delete(warnings);
    return ok;
}

static void look_up(void *context)
{
    struct reading *reading = context;
    struct store *store = reading->uploads->master->store;
    const struct order *order = &reading->order;
    reading->ok = store_find_job_by_token(store, order->submit.token, &reading->job_id, &reading->err);
    reading->was_made_before = reading->job_id != 0;
    if (reading->ok && !reading->was_made_before) {
        reading->ok = order->kind == ORDER_AGAIN
                          ? copy_warnings(reading, store)
                          : store_read_upload(store, &order->upload_id, &reading->list, &reading->err);
    }
}

static void report_step(void *context)
{
    struct reading *reading = context;
    reading->on_step(reading);
}

void reading_look_up(struct reading *reading)
{
    work_queue_add(reading->uploads->master->store_queue, look_up, report_step, reading);
}

static void delete_folder(void *context)
{
    store_delete_reader_folder(((struct reading *)context)->folder);
}

static void finish(struct reading *reading)
{
    work_queue_add(reading->uploads->reader_queue, delete_folder, report_step, reading);
}

/* The master's own reason for refusing a reader says more than the reader's echo of it. */
static void settle_outcome(struct reading *reading)
{
    const struct rt_error *refusal = &reading->link.refusal;
    reading->job_id = reading->link.job_id;
    if (reading->job_id) {
        reading->ok = true;
    } else if (reading->is_stopped) {
        reading->ok = rt_fail(&reading->err, RT_CANCELLED, "the master is stopping");
    } else if (refusal->code) {
        enum rt_code code = refusal->code == RT_REFUSED ? RT_NO_MEMORY : refusal->code == RT_IO ? RT_IO : RT_INVALID;
        reading->ok = rt_fail(&reading->err, code, "%s", refusal->message);
    } else if (reading->ok &&
               (reading->order.kind != ORDER_CHECK || !cJSON_HasObjectItem(reading->link.found, "report"))) {
        reading->ok = rt_fail(&reading->err, RT_INVALID, "rtctl ended with no result");
    }
}

static void on_part_closed(void *context)
{
    struct reading *reading = context;
    if (--reading->open_part_count == 0) {
        close(reading->child.stop_fd);
        settle_outcome(reading);
        finish(reading);
    }
}

static void run_child(void *context)
{
    struct reading *reading = context;
    reading->ok = child_run(&reading->child, &reading->err);
}

static void make_arguments(struct reading *reading)
{
    static const char *const modes[] = {[ORDER_SUBMIT] = "submit", [ORDER_CHECK] = "check", [ORDER_AGAIN] = "again"};
    const struct upload_options *options = &reading->uploads->options;
    struct rt_list *arguments = &reading->arguments;
    rt_list_append(arguments, rt_strdup(reading->uploads->rtctl_path));
    rt_list_append(arguments, rt_strdup(UPLOAD_READER_COMMAND));
    rt_list_append(arguments, rt_strdup(modes[reading->order.kind]));
    rt_list_append(arguments, rt_format("%" PRIu64, options->memory_bytes));
    rt_list_append(arguments, rt_format("%" PRIu64, options->disk_bytes));
    rt_list_append(arguments, rt_format("%" PRIu64, options->timeout_s));
    size_t first_zip = arguments->count;
    for (size_t index = 0; index < reading->list.count; index++) {
        if (upload_is_zip(reading->list.files[index].path)) {
            rt_list_append(arguments, rt_strdup(reading->list.files[index].path));
        }
    }
    rt_list_insert(arguments, first_zip, rt_format("%zu", arguments->count - first_zip));
    for (size_t index = 0; index < reading->order.arguments.count; index++) {
        rt_list_append(arguments, rt_strdup(reading->order.arguments.items[index]));
    }
    rt_list_append(arguments, NULL);
}

static bool start_reader(struct reading *reading, struct rt_error *err)
{
    struct uploads *uploads = reading->uploads;
    int ends[2], stop_fd = eventfd(0, EFD_CLOEXEC);
    if (stop_fd < 0 || socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0) {
        rt_fail(err, RT_IO, "the master cannot start rtctl: %s", strerror(errno));
        if (stop_fd >= 0) {
            close(stop_fd);
        }
        return false;
    }
    make_arguments(reading);
    reading->child = (struct child){(char *const *)reading->arguments.items, reading->folder,
                                    uploads->options.timeout_s, ends[1], stop_fd};
    reading->link = (struct reader_link){.order = &reading->order,
                                         .blob_bytes_left = uploads->options.disk_bytes,
                                         .on_closed = on_part_closed,
                                         .context = reading};
    reading->open_part_count = 2;
    reader_link_open(&reading->link, uploads->master, ends[0]);
    work_queue_add(uploads->reader_queue, run_child, on_part_closed, reading);
    return true;
}

static void make_tree(void *context)
{
    struct reading *reading = context;
    reading->ok = tree_make(reading->uploads->master->store, &reading->list, reading->folder, &reading->err);
}

static void on_tree_made(void *context)
{
    struct reading *reading = context;
    if (reading->ok && reading->is_stopped) {
        reading->ok = rt_fail(&reading->err, RT_CANCELLED, "the master is stopping");
    }
    if (!reading->ok || !start_reader(reading, &reading->err)) {
        reading->ok = false;
        finish(reading);
    }
}

void reading_run(struct reading *reading)
{
    reading->folder = store_new_reader_folder(reading->uploads->master->store);
    if (reading->is_stopped) {
        on_tree_made(reading);
    } else {
        work_queue_add(reading->uploads->reader_queue, make_tree, on_tree_made, reading);
    }
}

void reading_stop(struct reading *reading)
{
    reading->is_stopped = true;
    if (reading->open_part_count) {
        eventfd_write(reading->child.stop_fd, 1);
    }
}

void reading_release(struct reading *reading)
{
    order_release(&reading->order);
    upload_list_release(&reading->list);
    rt_list_free_items(&reading->arguments);
    cJSON_Delete(reading->link.found);
    free(reading->folder);
}
