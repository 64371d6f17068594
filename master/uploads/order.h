/* master/uploads/order.h: a request for a job or a check. Pure.
 *
 * Only options of a fixed list pass, each of its own type. Each becomes one argument, --flag=VALUE, which no shell
 * sees, so a user's text can only ever be that flag's value. */
#pragma once

#include "master/store/store.h"

enum { ORDER_BYTES_MAX = 1 << 20 };
enum order_kind { ORDER_SUBMIT, ORDER_CHECK, ORDER_AGAIN };

struct order {
    enum order_kind kind;
    struct hash upload_id; /* or, to render one again, */
    uint64_t job_id;
    /* Its token is the hash of the whole request, so that a repeat finds its job, and no other request can. */
    struct message_submit submit;
    struct rt_list arguments; /* rtctl's flags, "--" and the scenes */
    struct rt_list warnings;
    cJSON *description; /* "options" and "scenes", as they were given */
};

/* Release the order even after a failure. */
bool order_parse(struct order *out, const struct rt_buffer *body, bool only_checks, struct rt_error *err);
void order_release(struct order *order);
