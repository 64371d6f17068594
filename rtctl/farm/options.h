/* rtctl/farm/options.h: which farm to talk to, and the arguments that farm commands have in common. */
#pragma once

#include "common/base/buffer.h"
#include "common/cli/options.h"
#include "proto/net/address.h"
#include "proto/net/key.h"

/* --master, --key-file and --reconnect. They may stand before or after the command, so they are kept here. */
extern const struct argp farm_options_argp;
/* That argp alone, as a list of children. */
extern const struct argp_child farm_children[];

/* These three fall back on the environment. */
bool farm_address(struct address *out, struct rt_error *err);
/* Whether the address is the user's choice, and not the default. */
bool farm_is_named(void);
/* NULL if there is none. */
const char *farm_key_path(void);
/* Whether the host is spelled as loopback. */
bool farm_is_here(const struct address *address);
/* Negative without --reconnect. */
double farm_reconnect_s(void);
/* A command line for a person to paste, with the flags that lead to this farm. The folder may be NULL.
 * The caller frees it. */
char *farm_command_line(const char *command, uint64_t job_id, const char *folder);

/* The same for starting a worker. */
char *farm_worker_command_line(void);

/* Not a matter of usage: text that is no number names a job that does not exist. */
bool job_id_parse(uint64_t *out, const char *text, struct rt_error *err);

struct farm_arguments {
    const char *missing; /* what to say when there are too few words */
    int count_min, count_max;
    char **words;
    int count;
    bool json;
};

#define FARM_JSON_OPTION                                                                                               \
    {                                                                                                                  \
        "json", FARM_KEY_JSON, 0, 0, "Print JSON", 0                                                                   \
    }
enum { FARM_KEY_JSON = 0x400, FARM_KEY_FIRST_FREE };

#define MISSING_JOB_ID "name a job by its id; 'rtctl jobs' lists them"

/* An argp parser for --json and the words, whose input is a struct farm_arguments or a struct that starts with one. */
error_t farm_on_argument(int key, char *text, struct argp_state *state);
extern const struct argp_option farm_json_options[];
