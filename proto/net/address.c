#include "proto/net/address.h"

#include <arpa/inet.h>
#include <ctype.h>
#include <netdb.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static bool parse_port(uint16_t *out, const char *text)
{
    char *end = NULL;
    unsigned long port = strtoul(text, &end, 10);
    *out = (uint16_t)port;
    return isdigit((unsigned char)*text) && !*end && port <= UINT16_MAX;
}

/* Cuts the text in place. A bare IPv6 address has several colons, and so no port. */
static bool split(char *text, char **host, char **port)
{
    *host = text;
    if (*text == '[') {
        char *bracket = strchr(++*host, ']');
        if (!bracket || (bracket[1] && bracket[1] != ':')) {
            return false;
        }
        *port = bracket[1] ? bracket + 2 : NULL;
        *bracket = 0;
    } else if (strchr(text, ':') == strrchr(text, ':')) {
        *port = text;
        strsep(port, ":");
    }
    return true;
}

bool address_parse(struct address *out, const char *text, uint16_t default_port, struct rt_error *err)
{
    /* An address that was read from a file may bring its line end along. */
    const char *start = text + strspn(text, " \t\r\n");
    int length = (int)strnlen(start, sizeof(struct address_text));
    while (length && isspace((unsigned char)start[length - 1])) {
        length--;
    }
    char scratch[sizeof(struct address_text) + 1], *host = NULL, *port = NULL;
    snprintf(scratch, sizeof scratch, "%.*s", length, start);
    *out = (struct address){.port = default_port};
    if (!length || !split(scratch, &host, &port) || strpbrk(host, "/ \t\r\n[]") || strlen(host) >= sizeof out->host ||
        (port && *port == '/')) {
        return rt_fail(err, RT_INVALID, "\"%s\" is not an address: expected HOST:PORT, as in farm:%u or [::1]:%u", text,
                       default_port, default_port);
    }
    if (port && !parse_port(&out->port, port)) {
        return rt_fail(err, RT_INVALID, "\"%s\": the port must be a number from 0 to 65535", text);
    }
    if (!port && !host[strspn(host, "0123456789")]) {
        return rt_fail(err, RT_INVALID, "\"%s\" lacks a host: expected HOST:PORT, as in 127.0.0.1:%s", text, host);
    }
    snprintf(out->host, sizeof out->host, "%s", *host ? host : "0.0.0.0");
    return true;
}

struct address_text address_to_text(const struct address *address)
{
    struct address_text out;
    snprintf(out.text, sizeof out.text, strchr(address->host, ':') ? "[%s]:%u" : "%s:%u", address->host, address->port);
    return out;
}

struct address address_of_socket(const struct sockaddr *socket_address)
{
    struct address out = {.host = "unknown"};
    char port[sizeof "65535"] = "0";
    getnameinfo(socket_address,
                socket_address->sa_family == AF_INET6 ? sizeof(struct sockaddr_in6) : sizeof(struct sockaddr_in),
                out.host, sizeof out.host, port, sizeof port, NI_NUMERICHOST | NI_NUMERICSERV);
    parse_port(&out.port, port);
    return out;
}

bool address_is_loopback(const struct sockaddr *socket_address)
{
    if (socket_address->sa_family == AF_INET6) {
        const struct in6_addr *number = &((const struct sockaddr_in6 *)socket_address)->sin6_addr;
        return IN6_IS_ADDR_LOOPBACK(number) || (IN6_IS_ADDR_V4MAPPED(number) && number->s6_addr[12] == IN_LOOPBACKNET);
    }
    return socket_address->sa_family == AF_INET &&
           ntohl(((const struct sockaddr_in *)socket_address)->sin_addr.s_addr) >> 24 == IN_LOOPBACKNET;
}

bool address_resolve_to_listen(struct sockaddr_storage *out, const struct address *address, bool off_loopback_allowed,
                               struct rt_error *err)
{
    char port[sizeof "65535"];
    snprintf(port, sizeof port, "%u", address->port);
    struct addrinfo *found = NULL;
    int status = getaddrinfo(address->host, port, &(struct addrinfo){.ai_socktype = SOCK_STREAM}, &found);
    if (status != 0) {
        return rt_fail(err, RT_NOT_FOUND, "cannot listen on %s: %s", address_to_text(address).text,
                       gai_strerror(status));
    }
    const struct addrinfo *chosen = found;
    while (chosen->ai_family != AF_INET && chosen->ai_next) {
        chosen = chosen->ai_next;
    }
    *out = (struct sockaddr_storage){0};
    memcpy(out, chosen->ai_addr, chosen->ai_addrlen);
    freeaddrinfo(found);
    return off_loopback_allowed || address_is_loopback((struct sockaddr *)out) ||
           rt_fail(err, RT_REFUSED,
                   "will not listen on %s without a key, since anyone who reaches it could use the farm: make one with "
                   "`rtctl keygen FILE` and pass --key-file FILE, or pass --insecure",
                   address_to_text(address).text);
}
