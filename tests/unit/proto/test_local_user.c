#include "tests/unit/unit.h"

#include "proto/net/local_user.h"

#include <netinet/in.h>
#include <unistd.h>

enum { ALICE = 54321, BOB = 54322 };

struct ends {
    int listener, server, client;
};

static void become(uid_t user)
{
    if (seteuid(getuid()) != 0 || seteuid(user) != 0) {
        skip();
    }
}

static struct ends connect_users(uid_t server_user, uid_t client_user)
{
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    struct sockaddr *generic = (struct sockaddr *)&address;
    struct ends ends;
    become(client_user);
    ends.client = socket(AF_INET, SOCK_STREAM, 0);
    become(server_user);
    ends.listener = socket(AF_INET, SOCK_STREAM, 0);
    assert_int_equal(bind(ends.listener, generic, sizeof address), 0);
    assert_int_equal(listen(ends.listener, 1), 0);
    assert_int_equal(getsockname(ends.listener, generic, &(socklen_t){sizeof address}), 0);
    assert_int_equal(connect(ends.client, generic, sizeof address), 0);
    ends.server = accept(ends.listener, NULL, NULL);
    return ends;
}

static void hang_up(struct ends ends)
{
    close(ends.client);
    close(ends.server);
    close(ends.listener);
    become(getuid());
}

static void assert_rules(uid_t master, uid_t dialler, bool is_admitted, bool is_trusted)
{
    struct rt_error err;
    struct ends ends = connect_users(master, dialler);
    bool was_admitted = local_user_check(ends.server, &err);
    become(dialler);
    bool was_trusted = local_user_check_master(ends.client, &err);
    hang_up(ends);
    assert_int_equal(was_admitted, is_admitted);
    assert_int_equal(was_trusted, is_trusted);
}

static void a_user_may_talk_to_itself(void **state)
{
    (void)state;
    assert_rules(getuid(), getuid(), true, true);
}

static void root_gets_in_and_other_users_do_not(void **state)
{
    (void)state;
    assert_rules(ALICE, ALICE, true, true);
    assert_rules(ALICE, BOB, false, false);
    assert_rules(ALICE, 0, true, true);
    assert_rules(0, BOB, false, true);
}

static void a_peer_that_has_closed_is_nobody(void **state)
{
    (void)state;
    struct rt_error err;
    struct ends ends = connect_users(getuid(), getuid());
    assert_int_equal(shutdown(ends.client, SHUT_WR), 0);
    assert_true(local_user_check(ends.server, &err));
    close(ends.client);
    ends.client = -1;
    assert_false(local_user_check(ends.server, &err));
    assert_int_equal(err.code, RT_IO);
    hang_up(ends);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_user_may_talk_to_itself),
        cmocka_unit_test(root_gets_in_and_other_users_do_not),
        cmocka_unit_test(a_peer_that_has_closed_is_nobody),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
