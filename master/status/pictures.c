#include "master/status/pictures.h"

#include "common/base/file.h"
#include "common/base/memory.h"
#include "master/api/views/picture.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>

enum {
    PREVIEW_SIDE_DEFAULT = 960,
    PARTIALS_MAX = 4, /* each is a whole film */
};

/* Only pictures: a scene that names its image x.html must not get a page served. */
static const char *media_type(const char *name)
{
    static const char *const types[][2] = {
        {".png", "image/png"},
        {".bmp", "image/bmp"},
        {".ppm", "image/x-portable-pixmap"},
        {".pfm", "image/x-portable-floatmap"},
        {".exr", "image/x-exr"},
        {".hdr", "image/vnd.radiance"},
    };
    for (size_t index = 0; index < RT_COUNT_OF(types); index++) {
        if (strcasecmp(rt_path_extension(name), types[index][0]) == 0) {
            return types[index][1];
        }
    }
    return "application/octet-stream";
}

static bool answer_file(struct exchange *exchange, const struct picture *picture, const char *type)
{
    int fd = open(picture->path, O_RDONLY | O_CLOEXEC);
    if (fd < 0) {
        return exchange_fail(exchange, MHD_HTTP_SERVICE_UNAVAILABLE, "cannot open the image: %s", strerror(errno));
    }
    exchange_answer(exchange, MHD_HTTP_OK, MHD_create_response_from_fd64(picture->size, fd));
    exchange_add_header(exchange, MHD_HTTP_HEADER_CONTENT_TYPE, "%s", type);
    return true;
}

/* Not while stopping: a waiting film might be answered, and so free an exchange that libmicrohttpd has yet to end. */
static void give_back_room(struct exchange *exchange)
{
    if (!exchange->server->stopping) {
        views_give_back(exchange->server->master, exchange->held_bytes);
    }
}

static bool answer_bytes(struct exchange *exchange, const struct picture *picture, const char *type)
{
    if (!exchange_answer_bytes(exchange, MHD_HTTP_OK, type, picture->data, picture->size)) {
        return false;
    }
    views_set_aside(exchange->server->master, exchange->held_bytes);
    exchange->on_ended = give_back_room;
    return true;
}

/* Whether a picture, or word that the client's copy is good, is on its way. */
static bool answer(struct exchange *exchange, const struct picture *picture, const char *type)
{
    struct hash_text tag = hash_to_text(&picture->hash);
    const char *known_tags = exchange_header(exchange, MHD_HTTP_HEADER_IF_NONE_MATCH);
    bool ok;
    if (picture->finished && known_tags && strstr(known_tags, tag.text)) {
        ok = exchange_answer_bytes(exchange, MHD_HTTP_NOT_MODIFIED, type, "", 0);
    } else if (picture->path) {
        ok = answer_file(exchange, picture, type);
    } else {
        ok = answer_bytes(exchange, picture, type);
    }
    if (ok && picture->finished) {
        exchange_add_header(exchange, MHD_HTTP_HEADER_ETAG, "\"%s\"", tag.text);
    }
    return ok;
}

static void on_image(void *context, const struct picture *picture, const struct rt_error *err)
{
    struct exchange *exchange = context;
    if (!exchange_resume(exchange)) {
        return;
    }
    if (!picture) {
        exchange_fail_with(exchange, err);
    } else if (answer(exchange, picture, media_type(exchange->request.name))) {
        exchange_add_file_name(exchange, "inline", picture->finished ? "" : "partial-", exchange->request.name);
    }
}

static void on_partial(void *context, const struct picture *picture, const struct rt_error *err)
{
    struct exchange *exchange = context;
    if (exchange->server) {
        exchange->server->partial_count--;
    }
    on_image(exchange, picture, err);
}

static void on_preview(void *context, const struct picture *picture, const struct rt_error *err)
{
    struct exchange *exchange = context;
    if (!exchange_resume(exchange)) {
        return;
    }
    if (!picture) {
        exchange_fail_with(exchange, err);
    } else {
        answer(exchange, picture, "image/png");
    }
}

void pictures_serve_image(struct exchange *exchange)
{
    struct status_server *server = exchange->server;
    const struct message_request *request = &exchange->request;
    bool partial = false;
    if (!exchange_flag(exchange, "partial", &partial)) {
        return;
    }
    if (!partial) {
        views_get_file(server->master, request->job_id, request->name, false, on_image, exchange);
    } else if (server->partial_count == PARTIALS_MAX) {
        exchange_fail(exchange, MHD_HTTP_SERVICE_UNAVAILABLE, "too many partial pictures are being made; try again");
    } else {
        server->partial_count++;
        views_get_file(server->master, request->job_id, request->name, true, on_partial, exchange);
    }
}

void pictures_serve_preview(struct exchange *exchange)
{
    int64_t side_max = PREVIEW_SIDE_DEFAULT;
    if (exchange_integer(exchange, "size", 1, RT_IMAGE_SIDE_MAX, &side_max)) {
        views_get_preview(exchange->server->master, exchange->request.job_id, exchange->request.name,
                          (uint32_t)side_max, on_preview, exchange);
    }
}
