/* master/api/reply.h: how a request is answered, once. Both arguments are borrowed; the reply is NULL on failure. */
#pragma once

#include "common/base/error.h"

#include <cjson/cJSON.h>

typedef void control_on_reply(void *context, const cJSON *reply, const struct rt_error *err);
