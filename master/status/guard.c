#include "master/status/guard.h"

#include "master/status/pages.h"
#include "proto/net/address.h"
#include "proto/net/local_user.h"

#include <arpa/inet.h>
#include <ctype.h>
#include <openssl/crypto.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum { COOKIE_AGE_S = 30 * 24 * 3600, COOKIE_NAME_BYTES = 32 };

bool guard_check_user(struct exchange *exchange)
{
    struct rt_error err;
    int fd = MHD_get_connection_info(exchange->connection, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd;
    return control_admits_all_users(exchange->server->master) || local_user_check(fd, &err) ||
           exchange_fail(exchange, MHD_HTTP_FORBIDDEN, "%s", err.message);
}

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

static void set_cookie(struct exchange *exchange, const char *token, int age_s)
{
    char name[COOKIE_NAME_BYTES];
    name_cookie(exchange, name);
    exchange_add_header(exchange, MHD_HTTP_HEADER_SET_COOKIE, "%s=%s; Max-Age=%d; HttpOnly; SameSite=Lax%s", name,
                        token, age_s, exchange->server->has_tls ? "; Secure" : "");
}

/* People paste the whole login link as often as the token, and either may bring spaces or quotes along. */
static const char *token_in(char *pasted)
{
    for (char *at = pasted; *at; at++) {
        *at = (char)tolower((unsigned char)*at);
    }
    char *in_link = strstr(pasted, "token="), *rest;
    return strtok_r(in_link ? in_link + strlen("token=") : pasted, " \t\r\n\"'<>&#", &rest);
}

void guard_serve_login(struct exchange *exchange)
{
    const struct status_server *server = exchange->server;
    char text[RT_NAME_BYTES] = "";
    if (!exchange_text(exchange, "token", text)) {
        return;
    }
    if (server->token && !is_token(server, token_in(text))) {
        pages_serve_login(exchange, text[0] != 0);
        return;
    }
    exchange_answer_bytes(exchange, MHD_HTTP_SEE_OTHER, "text/plain", "", 0);
    exchange_add_header(exchange, MHD_HTTP_HEADER_LOCATION, "./");
    if (server->token) {
        set_cookie(exchange, server->token, COOKIE_AGE_S);
    }
}

void guard_serve_logout(struct exchange *exchange)
{
    exchange_answer_bytes(exchange, MHD_HTTP_OK, "text/plain", "", 0);
    set_cookie(exchange, "", 0);
}
