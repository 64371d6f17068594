#include "master/store/json.h"

#include <ctype.h>
#include <iconv.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

cJSON *json_text(const char *text)
{
    cJSON *item = text ? cJSON_CreateString(text) : cJSON_CreateNull();
    if (cJSON_IsString(item)) {
        json_mend_text(item->valuestring);
    }
    return item;
}

void json_add_text(cJSON *object, const char *key, const char *text)
{
    cJSON_AddItemToObjectCS(object, key, json_text(text));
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
    while (*text && isascii((unsigned char)*text)) {
        text++;
    }
    if (!*text) {
        return;
    }
    iconv_t decoder = iconv_open("WCHAR_T", "UTF-8");
    for (const char *end = text + strlen(text); text < end;) {
        wchar_t character = 0;
        char *next = text, *out = (char *)&character;
        iconv(decoder, &next, &(size_t){(size_t)(end - text)}, &out, &(size_t){sizeof character});
        /* glibc decodes numbers past Unicode's last, which readers of JSON refuse. */
        if (next == text || character > 0x10ffff) {
            *text++ = '?';
        } else {
            text = next;
        }
    }
    iconv_close(decoder);
}
