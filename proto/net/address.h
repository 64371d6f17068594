/* proto/net/address.h: HOST:PORT as people type it, and the rule for listening off loopback. */
#pragma once

#include "common/base/error.h"

#include <stdint.h>
#include <sys/socket.h>

enum { ADDRESS_FARM_PORT = 7400, ADDRESS_STATUS_PORT = 7480, ADDRESS_HOST_BYTES = 256 };

struct address {
    char host[ADDRESS_HOST_BYTES]; /* a name or a number, without brackets */
    uint16_t port;
};

struct address_text {
    char text[ADDRESS_HOST_BYTES + sizeof "[]:65535"];
};

/* Reads HOST:PORT, [IPV6]:PORT, or a host alone. A missing host, as in ":7400", is 0.0.0.0. Resolves nothing. */
bool address_parse(struct address *out, const char *text, uint16_t default_port, struct rt_error *err);
struct address_text address_to_text(const struct address *address);
struct address address_of_socket(const struct sockaddr *socket_address);
bool address_is_loopback(const struct sockaddr *socket_address);

/* Resolves where to listen, preferring IPv4; it may block. Refuses anything but loopback unless off_loopback_allowed,
 * which is true with a key or --insecure. */
bool address_resolve_to_listen(struct sockaddr_storage *out, const struct address *address, bool off_loopback_allowed,
                               struct rt_error *err);
