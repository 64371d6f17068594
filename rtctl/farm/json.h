/* rtctl/farm/json.h: reading the master's replies, whose shapes are in master/api/control.h, and printing them. */
#pragma once

#include "proto/encoding/pack.h"

#include <cjson/cJSON.h>

cJSON *json_parse(struct rt_bytes text, struct rt_error *err);
/* As text for stdout: indented on a terminal, and otherwise on one line. */
void json_append(struct rt_buffer *page, const cJSON *value);

/* A member that is missing, null or of another type reads as NULL, "", 0 or false. */
cJSON *json_member(const cJSON *object, const char *name);
const char *json_text(const cJSON *object, const char *name);
double json_number(const cJSON *object, const char *name);
uint64_t json_count(const cJSON *object, const char *name);
bool json_has_number(const cJSON *object, const char *name);
bool json_text_is(const cJSON *object, const char *name, const char *text);
