#include "master/status/routes.h"

#include "common/base/memory.h"
#include "master/status/api.h"
#include "master/status/download.h"
#include "master/status/guard.h"
#include "master/status/metrics.h"
#include "master/status/pages.h"
#include "master/status/pictures.h"
#include "master/status/submissions.h"
#include "master/uploads/intake.h"
#include "master/uploads/order.h"

#include <stdlib.h>
#include <string.h>

enum { ID_DIGITS_MAX = 18 };

struct route {
    const char *method, *pattern; /* as openapi.yaml spells them; a test compares the two */
    void (*serve)(struct exchange *exchange);
    enum request_verb verb;
    size_t body_bytes_max;
};

static void serve_health(struct exchange *exchange)
{
    exchange_answer_bytes(exchange, MHD_HTTP_OK, "text/plain", "ok\n", 3);
}

static const struct route routes[] = {
    {"GET", "/", .serve = pages_serve_dashboard},
    {"GET", "/assets/{name}", .serve = pages_serve_asset},
    {"GET", "/rtfarm-blender.zip", .serve = pages_serve_blender_addon},
    {"GET", "/login", .serve = guard_serve_login},
    {"POST", "/logout", .serve = guard_serve_logout},
    {"GET", "/healthz", .serve = serve_health},
    {"GET", "/metrics", .serve = metrics_serve},
    {"GET", "/api/v1/openapi.yaml", .serve = pages_serve_openapi},
    {"GET", "/api/v1/farm", api_serve, .verb = REQUEST_FARM},
    {"GET", "/api/v1/throughput", .serve = api_serve_throughput},
    {"GET", "/api/v1/uploads", .serve = submissions_serve_limits},
    {"POST", "/api/v1/uploads", submissions_serve_list, .body_bytes_max = INTAKE_LIST_BYTES_MAX},
    {"GET", "/api/v1/uploads/{sha256}", .serve = submissions_serve_upload},
    {"PUT", "/api/v1/files/{sha256}", submissions_serve_piece, .body_bytes_max = INTAKE_PIECE_BYTES_MAX},
    {"POST", "/api/v1/checks", submissions_serve_check, .body_bytes_max = ORDER_BYTES_MAX},
    {"POST", "/api/v1/jobs", submissions_serve_job, .body_bytes_max = ORDER_BYTES_MAX},
    {"GET", "/api/v1/jobs", api_serve_jobs, .verb = REQUEST_JOBS},
    {"GET", "/api/v1/jobs/{id}", api_serve_page, .verb = REQUEST_JOB},
    {"DELETE", "/api/v1/jobs/{id}", api_serve, .verb = REQUEST_REMOVE},
    {"GET", "/api/v1/jobs/{id}/logs", api_serve_page, .verb = REQUEST_LOGS},
    {"GET", "/api/v1/jobs/{id}/stats", api_serve, .verb = REQUEST_STATS},
    {"GET", "/api/v1/jobs/{id}/source", .serve = submissions_serve_source},
    {"GET", "/api/v1/jobs/{id}/archive", .serve = download_serve_archive},
    {"POST", "/api/v1/jobs/{id}/pause", api_serve, .verb = REQUEST_PAUSE},
    {"POST", "/api/v1/jobs/{id}/resume", api_serve, .verb = REQUEST_RESUME},
    {"POST", "/api/v1/jobs/{id}/cancel", api_serve, .verb = REQUEST_CANCEL},
    {"POST", "/api/v1/jobs/{id}/retry", api_serve, .verb = REQUEST_RETRY},
    {"POST", "/api/v1/jobs/{id}/priority", api_serve_priority, .verb = REQUEST_PRIORITY},
    {"GET", "/api/v1/jobs/{id}/images/{name}", .serve = pictures_serve_image},
    {"GET", "/api/v1/jobs/{id}/images/{name}/preview", .serve = pictures_serve_preview},
    {"GET", "/api/v1/jobs/{id}/images/{name}/tiles", api_serve, .verb = REQUEST_TILES},
    {"GET", "/api/v1/workers", api_serve, .verb = REQUEST_WORKERS},
    {"POST", "/api/v1/workers/{name}/drain", api_serve, .verb = REQUEST_DRAIN},
    {"POST", "/api/v1/workers/{name}/undrain", api_serve, .verb = REQUEST_UNDRAIN},
};

static bool take_segment(const char *placeholder, const char *segment, size_t length, struct message_request *request)
{
    if (strncmp(placeholder, "{id}", 4) != 0) {
        return length && exchange_unescape(segment, length, request->name);
    }
    request->job_id = strtoull(segment, NULL, 10);
    return length && length <= ID_DIGITS_MAX && strspn(segment, "0123456789") == length;
}

/* A slash at the path's end does not matter. */
static bool matches(const char *pattern, const char *path, struct message_request *request)
{
    while (*pattern) {
        if (*pattern == '{') {
            size_t length = strcspn(path, "/");
            if (!take_segment(pattern, path, length, request)) {
                return false;
            }
            pattern += strcspn(pattern, "/");
            path += length;
        } else if (*pattern++ != *path++) {
            return false;
        }
    }
    return !*path || strcmp(path, "/") == 0;
}

/* Fills in the exchange's request. If there is no route, allowed lists the methods that the path does have. */
static const struct route *find_route(struct exchange *exchange, const char *method, const char *path,
                                      struct rt_buffer *allowed)
{
    method = strcmp(method, "HEAD") == 0 ? "GET" : method;
    for (const struct route *route = routes; route < routes + RT_COUNT_OF(routes); route++) {
        exchange->request = (struct message_request){.verb = route->verb};
        if (!matches(route->pattern, path, &exchange->request)) {
            continue;
        }
        if (strcmp(route->method, method) == 0) {
            return route;
        }
        rt_buffer_printf(allowed, "%s%s", allowed->size ? ", " : "", route->method);
    }
    return NULL;
}

/* A health check tells nothing, and may come from any user's monitor. */
static bool check_user(struct exchange *exchange, const struct route *route)
{
    return (route && route->serve == serve_health) || guard_check_user(exchange);
}

/* Ids start again with each state folder, so a client may say which folder's it means. */
static bool check_state_id(struct exchange *exchange)
{
    const char *meant = exchange_header(exchange, "Rtfarm-State-Id");
    return !meant || strcmp(meant, control_state_id(exchange->server->master)) == 0 ||
           exchange_fail(exchange, MHD_HTTP_CONFLICT, "the master has another state folder now, so nothing was done");
}

static bool check_token(struct exchange *exchange, const struct route *route)
{
    bool is_open = route && (route->serve == serve_health || route->serve == guard_serve_login ||
                             route->serve == guard_serve_logout);
    if (is_open || guard_is_authorised(exchange)) {
        return true;
    }
    if (route && route->serve == pages_serve_dashboard) {
        pages_serve_login(exchange, false);
        return false;
    }
    return exchange_fail(exchange, MHD_HTTP_UNAUTHORIZED,
                         "this farm has a key: send \"Authorization: Bearer TOKEN\" with the token from `rtctl token`");
}

size_t routes_admit(struct exchange *exchange, const char *method, const char *path)
{
    struct rt_buffer allowed = {0};
    const struct route *route = find_route(exchange, method, path, &allowed);
    if (check_user(exchange, route) && guard_check_site(exchange) && check_token(exchange, route) &&
        check_state_id(exchange)) {
        if (route) {
            exchange->serve = route->serve;
        } else if (allowed.size) {
            exchange_fail(exchange, MHD_HTTP_METHOD_NOT_ALLOWED, "this path takes %s", (char *)allowed.data);
            exchange_add_header(exchange, MHD_HTTP_HEADER_ALLOW, "%s", (char *)allowed.data);
        } else {
            exchange_fail(exchange, MHD_HTTP_NOT_FOUND, "no such path; /api/v1/openapi.yaml lists them");
        }
    }
    rt_buffer_release(&allowed);
    return route ? route->body_bytes_max : 0;
}
