/* master/uploads/request_json.h: reading the JSON of a request. Any thread. What is wrong is RT_INVALID. */
#pragma once

#include "common/base/buffer.h"

#include <cjson/cJSON.h>

/* An object of valid UTF-8, with about that many values at most, which bounds its memory. The caller deletes it. */
cJSON *request_parse(const struct rt_buffer *body, size_t value_count_max, struct rt_error *err);
/* That the object has no other keys than these, which end in NULL, and none twice. */
bool request_check_keys(const cJSON *object, const char *const *keys, struct rt_error *err);
/* NULL if it is absent or null. */
const cJSON *request_field(const cJSON *object, const char *key);
bool request_is_integer(const cJSON *value, double min, double max);
