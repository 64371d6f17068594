#include "proto/net/local_user.h"

#include <errno.h>
#include <linux/inet_diag.h>
#include <linux/netlink.h>
#include <linux/sock_diag.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

union endpoint {
    struct sockaddr any;
    struct sockaddr_in v4;
    struct sockaddr_in6 v6;
};

struct socket_query {
    struct nlmsghdr header;
    struct inet_diag_req_v2 body;
};

struct socket_answer {
    struct nlmsghdr header;
    union {
        struct inet_diag_msg socket;
        struct nlmsgerr error;
    };
};

static void copy_endpoint(const union endpoint *from, __be32 *number, __be16 *port)
{
    if (from->any.sa_family == AF_INET6) {
        memcpy(number, &from->v6.sin6_addr, sizeof from->v6.sin6_addr);
        *port = from->v6.sin6_port;
    } else {
        *number = from->v4.sin_addr.s_addr;
        *port = from->v4.sin_port;
    }
}

/* Asks for the socket whose two ends are those of this one, swapped. See sock_diag(7). */
static bool describe_peer(int fd, struct socket_query *out)
{
    union endpoint own = {0}, peer = {0};
    if (getsockname(fd, &own.any, &(socklen_t){sizeof own}) != 0 ||
        getpeername(fd, &peer.any, &(socklen_t){sizeof peer}) != 0) {
        return false;
    }
    *out = (struct socket_query){
        .header = {.nlmsg_len = sizeof *out, .nlmsg_type = SOCK_DIAG_BY_FAMILY, .nlmsg_flags = NLM_F_REQUEST},
        .body = {.sdiag_family = (uint8_t)peer.any.sa_family,
                 .sdiag_protocol = IPPROTO_TCP,
                 .idiag_states = UINT32_MAX,
                 .id.idiag_cookie = {INET_DIAG_NOCOOKIE, INET_DIAG_NOCOOKIE}}};
    copy_endpoint(&peer, out->body.id.idiag_src, &out->body.id.idiag_sport);
    copy_endpoint(&own, out->body.id.idiag_dst, &out->body.id.idiag_dport);
    return true;
}

/* Returns 0 or an errno. The kernel has answered by the time that send returns. */
static int ask_kernel(const struct socket_query *query, struct socket_answer *answer)
{
    int fd = socket(AF_NETLINK, SOCK_DGRAM | SOCK_CLOEXEC | SOCK_NONBLOCK, NETLINK_SOCK_DIAG);
    if (fd < 0) {
        return errno;
    }
    int failure = send(fd, query, sizeof *query, 0) < 0 || recv(fd, answer, sizeof *answer, 0) < 0 ? errno : 0;
    close(fd);
    return failure == 0 && answer->header.nlmsg_type == NLMSG_ERROR ? -answer->error.error : failure;
}

bool local_user_of_peer(int fd, uid_t *out, struct rt_error *err)
{
    struct socket_query query;
    struct socket_answer answer = {0};
    if (!describe_peer(fd, &query)) {
        return rt_fail(err, RT_IO, "the other side closed the connection");
    }
    int failure = ask_kernel(&query, &answer);
    if (failure != 0) {
        bool may_pass = failure == EMFILE || failure == ENFILE || failure == ENOENT;
        return rt_fail(err, may_pass ? RT_IO : RT_REFUSED,
                       "the kernel does not tell which user is connected (%s); start the master with --key-file, or "
                       "with --insecure to admit every user",
                       strerrordesc_np(failure));
    }
    /* A closed socket has no inode and may read as root's, and a listener on that port answers for one that is gone. */
    if (answer.socket.idiag_inode == 0 || answer.socket.idiag_state == TCP_LISTEN) {
        return rt_fail(err, RT_IO, "the other side closed the connection");
    }
    *out = answer.socket.idiag_uid;
    return true;
}

static bool is_us_or_root(uid_t user)
{
    return user == geteuid() || user == 0;
}

bool local_user_check(int fd, struct rt_error *err)
{
    uid_t user = 0;
    return local_user_of_peer(fd, &user, err) &&
           (is_us_or_root(user) ||
            rt_fail(err, RT_REFUSED,
                    "this master has no key, so it admits only its own user (uid %u) and root, not uid %u; to share "
                    "it, start it with --key-file or --insecure",
                    geteuid(), user));
}

bool local_user_check_master(int fd, struct rt_error *err)
{
    uid_t user = 0;
    return geteuid() == 0 ||
           (local_user_of_peer(fd, &user, err) &&
            (is_us_or_root(user) ||
             rt_fail(err, RT_REFUSED,
                     "the master at the default address is another user's (uid %u); to use it, name it with --master",
                     user)));
}
