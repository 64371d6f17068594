#include "master/status/pages.h"

#include "common/base/file.h"
#include "common/base/memory.h"
#include "master/status/assets.h"

#include <stdlib.h>
#include <string.h>

#define HTML "text/html; charset=utf-8"

static const char *const media_types[][2] = {
    {".html", HTML},           {".css", "text/css; charset=utf-8"}, {".js", "text/javascript; charset=utf-8"},
    {".svg", "image/svg+xml"}, {".yaml", "application/yaml"},       {".zip", "application/zip"},
};

static const struct asset *find(const char *name)
{
    const struct asset *asset = status_assets;
    while (asset->name && strcmp(asset->name, name) != 0) {
        asset++;
    }
    return asset;
}

static void serve(struct exchange *exchange, const char *name)
{
    const struct asset *asset = find(name);
    for (size_t index = 0; asset->name && index < RT_COUNT_OF(media_types); index++) {
        if (strcmp(rt_path_extension(name), media_types[index][0]) == 0) {
            exchange_answer_bytes(exchange, MHD_HTTP_OK, media_types[index][1], asset->data, asset->size);
            return;
        }
    }
    exchange_fail(exchange, MHD_HTTP_NOT_FOUND, "the dashboard has no such file");
}

void pages_serve_dashboard(struct exchange *exchange)
{
    serve(exchange, "index.html");
}

void pages_serve_asset(struct exchange *exchange)
{
    serve(exchange, exchange->request.name);
}

void pages_serve_openapi(struct exchange *exchange)
{
    serve(exchange, "openapi.yaml");
}

void pages_serve_blender_addon(struct exchange *exchange)
{
    serve(exchange, "rtfarm-blender.zip");
}

/* The page can fetch nothing without the token, so its style and script are inline. It quotes no request. */
void pages_serve_login(struct exchange *exchange, bool token_was_wrong)
{
    char *page = rt_format("%s<p id=\"refusal\" role=\"alert\">%s</p><script type=\"module\">%s</script>",
                           find("login.html")->data, token_was_wrong ? "That is not this farm's token." : "",
                           find("login.js")->data);
    exchange_answer_bytes(exchange, MHD_HTTP_UNAUTHORIZED, HTML, page, strlen(page));
    free(page);
    const char *policy = MHD_get_response_header(exchange->response, "Content-Security-Policy");
    char *widened = rt_format("%s; style-src 'unsafe-inline'; script-src 'unsafe-inline'; img-src data:", policy);
    MHD_del_response_header(exchange->response, "Content-Security-Policy", policy);
    MHD_add_response_header(exchange->response, "Content-Security-Policy", widened);
    free(widened);
}
