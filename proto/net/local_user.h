/* proto/net/local_user.h: which user of this machine is at the other end of a TCP connection.
 *
 * Without a key this is all that tells the farm's owner from the machine's other users. Never blocks. */
#pragma once

#include "common/base/error.h"

#include <sys/types.h>

/* The other end must have been accepted, if it is a server's. Fails with RT_IO if it is closed or on another machine,
 * and with RT_REFUSED if the kernel will not tell. */
bool local_user_of_peer(int fd, uid_t *out, struct rt_error *err);
/* A master's rule: its own user and root. Fails with RT_REFUSED, and a message for the peer, for any other. */
bool local_user_check(int fd, struct rt_error *err);
/* A dialler's rule: that such a master would be its own user's or root's. Root may dial anyone's. */
bool local_user_check_master(int fd, struct rt_error *err);
