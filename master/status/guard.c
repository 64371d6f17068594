#include "master/status/guard.h"

#include "master/status/pages.h"
#include "proto/net/address.h"

#include <arpa/inet.h>
#include <openssl/crypto.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum { COOKIE_AGE_S = 30 * 24 * 3600, COOKIE_NAME_BYTES = 32 };

static bool parse_host(const struct exchange *exchange, struct address *out)
{
    const char *host = exchange_header(exchange, MHD_HTTP_HEADER_HOST);
    struct rt_error err;
    return host && address_parse(out, host, 80, &err);
}

/* A page reaches a master on loopback by having its own name resolve there. It cannot do that with a number, with
 * localhost, or with a name that whoever started the master chose. */
static bool is_own_name(const struct status_server *server, const char *name)
{
    struct in6_addr number;
    char machine[ADDRESS_HOST_BYTES] = "";
    gethostname(machine, sizeof machine - 1);
    return inet_pton(AF_INET, name, &number) == 1 || inet_pton(AF_INET6, name, &number) == 1 ||
           strcasecmp(name, "localhost") == 0 || strcasecmp(name, server->host) == 0 || strcasecmp(name, machine) == 0;
}

/* Either scheme, since a proxy in front may add TLS. */
static bool is_same_origin(const char *origin, const char *host)
{
    const char *scheme_end = strstr(origin, "://");
    return host && scheme_end && strcasecmp(scheme_end + 3, host) == 0;
}

bool guard_check_site(struct exchange *exchange)
{
    const struct status_server *server = exchange->server;
    const char *host = exchange_header(exchange, MHD_HTTP_HEADER_HOST);
    const char *origin = exchange_header(exchange, MHD_HTTP_HEADER_ORIGIN);
    struct address address;
    /* With a key any name will do: a page under its own name has no cookie. Browsers always send a Host. */
    bool any_host = server->any_host || server->token || !host;
    if (!any_host && !(parse_host(exchange, &address) && is_own_name(server, address.host))) {
        return exchange_fail(
            exchange, MHD_HTTP_FORBIDDEN,
            "the Host header does not name this master; use its address or localhost, or give it a key");
    }
    return !origin || is_same_origin(origin, host) ||
           exchange_fail(exchange, MHD_HTTP_FORBIDDEN, "requests from another site's pages are refused");
}

static bool is_token(const struct status_server *server, const char *text)
{
    size_t length = strlen(server->token);
    return text && strlen(text) == length && CRYPTO_memcmp(text, server->token, length) == 0;
}

/* Browsers share cookies between ports, so two farms on one host need two names. */
static void name_cookie(const struct exchange *exchange, char name[COOKIE_NAME_BYTES])
{
    struct address address;
    snprintf(name, COOKIE_NAME_BYTES, "rtfarm_token_%u", parse_host(exchange, &address) ? address.port : 0U);
}

bool guard_is_authorised(const struct exchange *exchange)
{
    const struct status_server *server = exchange->server;
    if (!server->token) {
        return true;
    }
    const char *header = exchange_header(exchange, MHD_HTTP_HEADER_AUTHORIZATION), scheme[] = "Bearer ";
    if (header && strncasecmp(header, scheme, strlen(scheme)) == 0) {
        header += strlen(scheme);
        return is_token(server, header + strspn(header, " "));
    }
    char name[COOKIE_NAME_BYTES];
    name_cookie(exchange, name);
    return is_token(server, MHD_lookup_connection_value(exchange->connection, MHD_COOKIE_KIND, name));
}

void guard_serve_login(struct exchange *exchange)
{
    const struct status_server *server = exchange->server;
    char text[RT_NAME_BYTES] = "", *rest;
    if (!exchange_text(exchange, "token", text)) {
        return;
    }
    /* A pasted token often brings spaces along. */
    if (server->token && !is_token(server, strtok_r(text, " \t\r\n", &rest))) {
        pages_serve_login(exchange, text[0] != 0);
        return;
    }
    exchange_answer_bytes(exchange, MHD_HTTP_SEE_OTHER, "text/plain", "", 0);
    exchange_add_header(exchange, MHD_HTTP_HEADER_LOCATION, "./");
    if (server->token) {
        char name[COOKIE_NAME_BYTES];
        name_cookie(exchange, name);
        exchange_add_header(exchange, MHD_HTTP_HEADER_SET_COOKIE, "%s=%s; Max-Age=%d; HttpOnly; SameSite=Lax", name,
                            server->token, COOKIE_AGE_S);
    }
}
