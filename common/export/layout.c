#include "common/export/layout.h"

#include "common/math/elementary.h"

#include <assert.h>
#include <float.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { LINE_COLUMNS = 118 };

static void put(struct layout *json, const char *text)
{
    rt_buffer_append(&json->text, text, strlen(text));
}

static void break_line(struct layout *json)
{
    json->line_start = json->text.size + 1;
    rt_buffer_printf(&json->text, "\n%*s", 2 * json->depth, "");
}

static void start_member(struct layout *json, const char *key, size_t value_bytes)
{
    if (json->depth) {
        struct layout_level *level = &json->levels[json->depth - 1];
        size_t columns =
            json->text.size - json->line_start + (key ? strlen(key) : 0) + value_bytes + sizeof ", \"\": \"\"";
        put(json, level->member_count ? "," : "");
        if (level->kind != LAYOUT_RECORD || (level->member_count && columns > LINE_COLUMNS)) {
            break_line(json);
        } else {
            put(json, level->member_count ? " " : "");
        }
        level->member_count++;
    }
    if (key) {
        rt_buffer_printf(&json->text, "\"%s\": ", key);
    }
}

void layout_open(struct layout *json, const char *key, enum layout_container kind)
{
    assert(json->depth < LAYOUT_DEPTH_MAX);
    struct layout_level level = {kind, json->text.size, json->line_start, 0};
    start_member(json, key, LINE_COLUMNS);
    put(json, kind == LAYOUT_LIST ? "[" : "{");
    json->levels[json->depth++] = level;
}

void layout_close(struct layout *json)
{
    const struct layout_level *level = &json->levels[--json->depth];
    if (!level->member_count && json->depth) {
        rt_buffer_truncate(&json->text, level->start);
        json->line_start = level->line_start;
        json->levels[json->depth - 1].member_count--;
        return;
    }
    if (level->kind != LAYOUT_RECORD) {
        break_line(json);
    }
    put(json, level->kind == LAYOUT_LIST ? "]" : json->depth ? "}" : "}\n");
}

void layout_text(struct layout *json, const char *key, const char *text)
{
    start_member(json, key, strlen(text));
    put(json, "\"");
    for (const unsigned char *at = (const unsigned char *)text; *at; at++) {
        if (*at < ' ') {
            rt_buffer_printf(&json->text, "\\u%04x", *at);
        } else {
            put(json, *at == '"' || *at == '\\' ? "\\" : "");
            rt_buffer_append(&json->text, at, 1);
        }
    }
    put(json, "\"");
}

void layout_printf(struct layout *json, const char *key, const char *format, ...)
{
    char text[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    layout_text(json, key, text);
}

void layout_floats(struct layout *json, const char *key, const float *values, size_t count)
{
    struct rt_buffer text = {0};
    for (size_t index = 0; index < count; index++) {
        char word[32];
        /* Up to FLT_DIG, fewer digits would only be zeroes that %g drops. */
        int digits = FLT_DIG;
        do {
            snprintf(word, sizeof word, "%.*g", digits++, values[index] + 0.0);
        } while (strtof(word, NULL) != values[index] && digits <= FLT_DECIMAL_DIG);
        rt_buffer_printf(&text, index ? " %s" : "%s", word);
    }
    layout_text(json, key, (const char *)text.data);
    rt_buffer_release(&text);
}

void layout_float(struct layout *json, const char *key, float value)
{
    layout_floats(json, key, &value, 1);
}

void layout_vector(struct layout *json, const char *key, struct rt_vec3 value)
{
    layout_floats(json, key, (float[]){value.x, value.y, value.z}, 3);
}

void layout_float_unless(struct layout *json, const char *key, float value, float assumed)
{
    if (value != assumed) {
        layout_float(json, key, value);
    }
}

void layout_count_unless(struct layout *json, const char *key, uint32_t value, uint32_t assumed)
{
    if (value != assumed) {
        layout_printf(json, key, "%u", value);
    }
}

void layout_vector_unless_zero(struct layout *json, const char *key, struct rt_vec3 value)
{
    if (!rt_is_zero(value)) {
        layout_vector(json, key, value);
    }
}

void layout_angle_unless_zero(struct layout *json, const char *key, float radians)
{
    for (int digits = FLT_DIG; radians != 0; digits++) {
        char word[32];
        snprintf(word, sizeof word, "%.*g", digits, radians * (180 / RT_PI));
        if ((float)(strtod(word, NULL) * (RT_PI / 180)) == radians || digits == DBL_DECIMAL_DIG) {
            layout_text(json, key, word);
            return;
        }
    }
}

void layout_choice(struct layout *json, const char *key, uint32_t index, const char *const *words)
{
    if (index) {
        layout_text(json, key, words[index]);
    }
}

void layout_flag(struct layout *json, const char *key, bool is_set)
{
    if (is_set) {
        layout_text(json, key, "true");
    }
}

float layout_shortest_source(double estimate, float (*function)(float), float target)
{
    for (int digits = 1; digits <= FLT_DECIMAL_DIG; digits++) {
        char word[32];
        snprintf(word, sizeof word, "%.*g", digits, estimate);
        if (function(strtof(word, NULL)) == target) {
            return strtof(word, NULL);
        }
    }
    /* The target's rounding may have put the estimate a step or two from its source. */
    float below = (float)estimate, above = below;
    for (int step = 0; step < 4; step++) {
        if (function(below = nextafterf(below, -INFINITY)) == target) {
            return below;
        }
        if (function(above = nextafterf(above, INFINITY)) == target) {
            return above;
        }
    }
    return (float)estimate;
}
