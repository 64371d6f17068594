#include "rtctl/farm/json.h"

#include "common/base/memory.h"
#include "rtctl/terminal/text.h"

#include <string.h>

cJSON *json_parse(struct rt_bytes text, struct rt_error *err)
{
    cJSON *value = cJSON_ParseWithLength((const char *)text.data, text.size);
    if (!value) {
        rt_fail(err, RT_PROTOCOL, "the master's answer is not JSON");
    }
    return value;
}

void json_append(struct rt_buffer *page, const cJSON *value)
{
    char *text = terminal_is_live(stdout) ? cJSON_Print(value) : cJSON_PrintUnformatted(value);
    if (!text) {
        rt_out_of_memory(0);
    }
    rt_buffer_printf(page, "%s\n", text);
    cJSON_free(text);
}

cJSON *json_member(const cJSON *object, const char *name)
{
    return cJSON_GetObjectItemCaseSensitive(object, name);
}

const char *json_text(const cJSON *object, const char *name)
{
    const char *text = cJSON_GetStringValue(json_member(object, name));
    return text ? text : "";
}

bool json_has_number(const cJSON *object, const char *name)
{
    return cJSON_IsNumber(json_member(object, name));
}

double json_number(const cJSON *object, const char *name)
{
    return json_has_number(object, name) ? json_member(object, name)->valuedouble : 0;
}

uint64_t json_count(const cJSON *object, const char *name)
{
    double number = json_number(object, name);
    return number > 0 && number < 0x1p63 ? (uint64_t)number : 0;
}

bool json_text_is(const cJSON *object, const char *name, const char *text)
{
    return strcmp(json_text(object, name), text) == 0;
}
