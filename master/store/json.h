/* master/store/json.h: the conventions of the master's JSON. */
#pragma once

#include <cjson/cJSON.h>
#include <stdint.h>

/* As raw digits, to be printed and not read back: cJSON takes ten times as long over a double. */
cJSON *json_count(uint64_t count);
/* Mended as by json_mend_text. NULL becomes null. */
cJSON *json_text(const char *text);
/* Keys are literals. */
void json_add_text(cJSON *object, const char *key, const char *text);
void json_add_count(cJSON *object, const char *key, uint64_t count);
/* As Unix seconds; 0 becomes null. */
void json_add_time(cJSON *object, const char *key, uint64_t unix_ms);
void json_add_seconds(cJSON *object, const char *key, uint64_t duration_ns);
/* Appends an empty object and returns it. */
cJSON *json_append_object(cJSON *array);
/* Puts '?' for each byte that is not UTF-8, which JSON cannot carry. */
void json_mend_text(char *text);
