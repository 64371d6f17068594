#include "master/status/download.h"

#include "common/base/log.h"
#include "common/base/memory.h"
#include "master/api/views/archive.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { DOWNLOADS_MAX = 8, SEND_BYTES = 256 << 10 };

/* The exchange owns it. */
struct download {
    struct exchange *exchange;
    struct archive *archive;
    const uint8_t *unsent;
    size_t unsent_bytes;
    bool failed;
};

static void on_piece(void *context, const struct rt_buffer *piece, const struct rt_error *err)
{
    struct download *download = context;
    if (piece) {
        download->unsent = piece->data;
        download->unsent_bytes = piece->size;
    } else {
        rt_log_warning("the archive of job %" PRIu64 " was cut off: %s", download->exchange->request.job_id,
                       err->message);
        download->failed = true;
    }
    exchange_resume(download->exchange);
}

/* After a failure the answer ends short of its length, which every client reports. */
static ssize_t on_writable(void *context, uint64_t position, char *out, size_t size_max)
{
    (void)position;
    struct download *download = context;
    if (download->failed) {
        return MHD_CONTENT_READER_END_WITH_ERROR;
    }
    if (download->unsent_bytes == 0) {
        if (!download->exchange->suspended) {
            exchange_suspend(download->exchange);
            archive_next_piece(download->archive, on_piece, download);
        }
        return 0;
    }
    size_t size = RT_MIN(size_max, download->unsent_bytes);
    memcpy(out, download->unsent, size);
    download->unsent += size;
    download->unsent_bytes -= size;
    return (ssize_t)size;
}

static void on_ended(struct exchange *exchange)
{
    struct download *download = exchange->stream;
    if (exchange->server) {
        exchange->server->download_count--;
    }
    archive_free(download->archive);
    free(download);
}

static void on_opened(void *context, struct archive *archive, const struct rt_error *err)
{
    struct download *download = context;
    struct exchange *exchange = download->exchange;
    download->archive = archive;
    if (!exchange_resume(exchange)) {
        return;
    }
    if (!archive) {
        exchange_fail_with(exchange, err);
        return;
    }
    struct archive_facts facts = archive_facts(archive);
    char name[RT_NAME_BYTES];
    snprintf(name, sizeof name, "job-%" PRIu64 ".zip", exchange->request.job_id);
    exchange_answer(exchange, MHD_HTTP_OK,
                    MHD_create_response_from_callback(facts.size, SEND_BYTES, on_writable, download, NULL));
    exchange_add_header(exchange, MHD_HTTP_HEADER_CONTENT_TYPE, "application/zip");
    exchange_add_file_name(exchange, "attachment", facts.has_all ? "" : "partial-", name);
}

void download_serve_archive(struct exchange *exchange)
{
    struct status_server *server = exchange->server;
    if (server->download_count == DOWNLOADS_MAX) {
        exchange_fail(exchange, MHD_HTTP_SERVICE_UNAVAILABLE, "too many archives are being read; try again");
        return;
    }
    server->download_count++;
    struct download *download = exchange->stream = rt_alloc(1, sizeof *download);
    download->exchange = exchange;
    exchange->on_ended = on_ended;
    archive_open(server->master, exchange->request.job_id, on_opened, download);
}
