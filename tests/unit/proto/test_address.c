#include "common/base/memory.h"
#include "proto/net/address.h"
#include "tests/unit/unit.h"

static void addresses_are_read_as_people_type_them(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"farm:81", "farm:81"},         {"farm", "farm:7400"},       {"10.0.0.1:0", "10.0.0.1:0"},
        {"[::1]:65535", "[::1]:65535"}, {"[::1]", "[::1]:7400"},     {"fd00::7", "[fd00::7]:7400"},
        {":81", "0.0.0.0:81"},          {" farm:81\r\n", "farm:81"}, {"[fe80::1%eth0]:1", "[fe80::1%eth0]:1"},
    };
    for (size_t index = 0; index < RT_COUNT_OF(cases); index++) {
        struct address address;
        assert_true(address_parse(&address, cases[index][0], ADDRESS_FARM_PORT, &(struct rt_error){0}));
        assert_string_equal(address_to_text(&address).text, cases[index][1]);
    }
}

static void mistakes_are_named(void **state)
{
    (void)state;
    char long_name[400] = {0};
    memset(long_name, 'a', sizeof long_name - 1);
    const char *const cases[][2] = {
        {"", "HOST:PORT"},          {"farm:65536", "0 to 65535"},    {"farm:-1", "0 to 65535"},
        {"farm:", "0 to 65535"},    {"farm:http", "0 to 65535"},     {"[::1", "HOST:PORT"},
        {"[::1]7400", "HOST:PORT"}, {"http://farm:81", "HOST:PORT"}, {"tcp://farm", "HOST:PORT"},
        {"7400", "lacks a host"},   {long_name, "HOST:PORT"},
    };
    for (size_t index = 0; index < RT_COUNT_OF(cases); index++) {
        struct rt_error err;
        assert_false(address_parse(&(struct address){.port = 0}, cases[index][0], ADDRESS_FARM_PORT, &err));
        assert_contains(err.message, cases[index][1]);
    }
}

/* Resolves numbers only, and opens no socket. */
static bool may_listen(const char *host, bool off_loopback_allowed)
{
    struct address address;
    struct sockaddr_storage resolved;
    struct rt_error err;
    assert_true(address_parse(&address, host, 0, &err));
    bool ok = address_resolve_to_listen(&resolved, &address, off_loopback_allowed, &err);
    if (!ok) {
        assert_contains(err.message, "--insecure");
    }
    return ok;
}

static void only_loopback_is_open_without_a_key(void **state)
{
    (void)state;
    static const char *const local[] = {"127.0.0.1", "127.9.9.9", "::1", "::ffff:127.0.0.1"};
    static const char *const wide[] = {"0.0.0.0", ":0", "::", "192.0.2.1", "::ffff:192.0.2.127", "2001:db8::1"};
    for (size_t index = 0; index < RT_COUNT_OF(local); index++) {
        assert_true(may_listen(local[index], false));
    }
    for (size_t index = 0; index < RT_COUNT_OF(wide); index++) {
        assert_false(may_listen(wide[index], false));
        assert_true(may_listen(wide[index], true));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(addresses_are_read_as_people_type_them),
        cmocka_unit_test(mistakes_are_named),
        cmocka_unit_test(only_loopback_is_open_without_a_key),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
