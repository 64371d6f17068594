#include "master/store/json.h"

#include <errno.h>
#include <iconv.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

void json_add_text(cJSON *object, const char *key, const char *text)
{
    cJSON_AddItemToObjectCS(object, key, text ? cJSON_CreateString(text) : cJSON_CreateNull());
}

cJSON *json_count(uint64_t count)
{
    char digits[24];
    snprintf(digits, sizeof digits, "%" PRIu64, count);
    return cJSON_CreateRaw(digits);
}

void json_add_count(cJSON *object, const char *key, uint64_t count)
{
    cJSON_AddItemToObjectCS(object, key, json_count(count));
}

void json_add_time(cJSON *object, const char *key, uint64_t unix_ms)
{
    cJSON_AddItemToObjectCS(object, key, unix_ms ? cJSON_CreateNumber((double)unix_ms / 1e3) : cJSON_CreateNull());
}

void json_add_seconds(cJSON *object, const char *key, uint64_t duration_ns)
{
    uint64_t duration_us = duration_ns / 1000;
    cJSON_AddItemToObjectCS(object, key, cJSON_CreateNumber((double)duration_us / 1e6));
}

cJSON *json_append_object(cJSON *array)
{
    cJSON *object = cJSON_CreateObject();
    cJSON_AddItemToArray(array, object);
    return object;
}

void json_mend_text(char *text)
{
    iconv_t decoder = iconv_open("WCHAR_T", "UTF-8");
    for (size_t left = strlen(text); left > 0;) {
        char scratch[1024], *end = scratch;
        size_t room = sizeof scratch;
        if (iconv(decoder, &text, &left, &end, &room) == (size_t)-1 && errno != E2BIG) {
            *text++ = '?';
            left--;
        }
    }
    iconv_close(decoder);
}
