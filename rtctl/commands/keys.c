/* rtctl keygen and token. Neither talks to the master. */
#include "common/base/log.h"
#include "proto/crypto/crypto.h"
#include "rtctl/commands/command.h"
#include "rtctl/farm/options.h"

#include <string.h>

static const struct argp keygen_argp = {
    .parser = farm_on_argument,
    .args_doc = "FILE",
    .doc = "Write a new random key that only you can read. Give the same file to rtmaster, rtworker and rtctl with "
           "--key-file: their traffic is then encrypted, and nobody without it gets in. A file that exists is never "
           "replaced.\v"
           "Examples:\n"
           "  rtctl keygen farm.key",
};

static bool run_keygen(int argc, char **argv, struct rt_error *err)
{
    struct farm_arguments arguments = {"name the file to write, such as farm.key", .count_min = 1, .count_max = 1};
    command_parse(&keygen_argp, argc, argv, &arguments);
    if (!key_generate(arguments.words[0], err)) {
        return false;
    }
    rt_log_info("wrote %s; give it to rtmaster, rtworker and rtctl with --key-file", arguments.words[0]);
    return true;
}

const struct command keygen_command = {"keygen", "Write a new key for a farm", &keygen_argp, run_keygen};

struct token {
    bool as_link, has_tls;
    struct address status; /* with no host until it is given */
};

enum { KEY_LINK = FARM_KEY_FIRST_FREE, KEY_STATUS };

static error_t on_token_option(int key, char *text, struct argp_state *state)
{
    struct token *token = state->input;
    struct rt_error err;
    if (key != KEY_LINK && key != KEY_STATUS) {
        return ARGP_ERR_UNKNOWN;
    }
    token->as_link = true;
    if (key == KEY_STATUS && strncmp(text, "https://", strlen("https://")) == 0) {
        token->has_tls = true;
        text += strlen("https://");
    }
    if (key == KEY_STATUS && !address_parse(&token->status, text, ADDRESS_STATUS_PORT, &err)) {
        argp_error(state, "--status: %s", err.message);
    }
    return 0;
}

static const struct argp_option token_options[] = {
    {"link", KEY_LINK, 0, 0, "Print a link that logs a browser in to the dashboard", 0},
    {"status", KEY_STATUS, "[https://]HOST:PORT", 0,
     "Print that link for this status port (default: the master's host, 7480)", 0},
    {0},
};

static const struct argp token_argp = {
    .options = token_options,
    .parser = on_token_option,
    .doc = "Print the token that a keyed master's status port asks for. It is made from the key, and does not reveal "
           "it.\v"
           "Examples:\n"
           "  rtctl token --key-file farm.key --link\n"
           "  curl -H \"Authorization: Bearer $(rtctl token)\" studio:7480/api/v1/jobs",
    .children = farm_children,
};

static bool run_token(int argc, char **argv, struct rt_error *err)
{
    struct token token = {0};
    command_parse(&token_argp, argc, argv, &token);
    if (!farm_key_path()) {
        return rt_fail(err, RT_INVALID, "a token is made from the key: give --key-file FILE, or set RTFARM_KEY_FILE");
    }
    if (token.as_link && !*token.status.host) {
        if (!farm_address(&token.status, err)) {
            return false;
        }
        token.status.port = ADDRESS_STATUS_PORT;
        if (!farm_is_here(&token.status)) {
            rt_log_info("from another machine this link works only if the master has --status :%d",
                        ADDRESS_STATUS_PORT);
        }
    }
    struct key key;
    if (!crypto_load(err) || !key_load(&key, farm_key_path(), err)) {
        return false;
    }
    char text[KEY_TOKEN_BYTES];
    key_token(&key, text);
    explicit_bzero(&key, sizeof key);
    if (token.as_link) {
        printf("%s://%s/login?token=", token.has_tls ? "https" : "http", address_to_text(&token.status).text);
    }
    puts(text);
    return true;
}

const struct command token_command = {"token", "Print the status port's token, or a login link", &token_argp,
                                      run_token};
