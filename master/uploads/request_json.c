#include "master/uploads/request_json.h"

#include "common/base/memory.h"
#include "master/store/json.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* cJSON would end a string at an escaped zero, and so take another name than was sent. */
static bool check_text(const char *text, size_t size, size_t value_count_max, struct rt_error *err)
{
    size_t value_count = 0;
    bool is_in_string = false;
    for (const char *at = text; *at; at++) {
        if (*at == '\\' && at[1]) {
            if (strncmp(++at, "u0000", strlen("u0000")) == 0) {
                return rt_fail(err, RT_INVALID, "the request holds \\u0000, which no text may");
            }
        } else {
            is_in_string ^= *at == '"';
            value_count += !is_in_string && (*at == ',' || *at == '[' || *at == '{');
        }
    }
    char *mended = rt_strdup(text);
    json_mend_text(mended);
    bool is_utf8 = strlen(text) == size && strcmp(mended, text) == 0;
    free(mended);
    return (is_utf8 || rt_fail(err, RT_INVALID, "the request is not UTF-8 text")) &&
           (value_count <= value_count_max ||
            rt_fail(err, RT_LIMIT, "the request is over the limit of %zu values", value_count_max));
}

cJSON *request_parse(const struct rt_buffer *body, size_t value_count_max, struct rt_error *err)
{
    const char *text = body->data ? (const char *)body->data : "", *end = text;
    if (!check_text(text, body->size, value_count_max, err)) {
        return NULL;
    }
    cJSON *json = cJSON_ParseWithLengthOpts(text, body->size + 1, &end, true);
    if (cJSON_IsObject(json)) {
        return json;
    }
    rt_fail(err, RT_INVALID, "the request must be a JSON object, and goes wrong at byte %td", json ? 0 : end - text);
    cJSON_Delete(json);
    return NULL;
}

bool request_check_keys(const cJSON *object, const char *const *keys, struct rt_error *err)
{
    const cJSON *field;
    cJSON_ArrayForEach(field, object) {
        const char *const *key = keys;
        while (*key && strcmp(*key, field->string) != 0) {
            key++;
        }
        if (!*key) {
            return rt_fail(err, RT_INVALID, "'%.100s' is not known; /api/v1/openapi.yaml lists the fields",
                           field->string);
        }
        if (cJSON_GetObjectItemCaseSensitive(object, *key) != field) {
            return rt_fail(err, RT_INVALID, "'%s' is given twice", *key);
        }
    }
    return true;
}

const cJSON *request_field(const cJSON *object, const char *key)
{
    const cJSON *field = cJSON_GetObjectItemCaseSensitive(object, key);
    return cJSON_IsNull(field) ? NULL : field;
}

bool request_is_integer(const cJSON *value, double min, double max)
{
    double number = cJSON_GetNumberValue(value);
    return number >= min && number <= max && number == floor(number);
}
