#include "common/import/warnings.h"

#include "common/base/log.h"
#include "common/base/memory.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

enum { WARNINGS_MAX = 20, FILES_MAX = 3 };

bool rt_warnings_are_full(const struct rt_warnings *warnings)
{
    return warnings->count >= WARNINGS_MAX;
}

void rt_warnings_add(struct rt_warnings *warnings, const char *format, ...)
{
    if (!rt_warnings_are_full(warnings)) {
        char text[512];
        va_list arguments;
        va_start(arguments, format);
        vsnprintf(text, sizeof text, format, arguments);
        va_end(arguments);
        rt_buffer_append(&warnings->texts, text, strlen(text) + 1);
    }
    warnings->count++;
}

static void print(struct rt_warnings *warnings, const char *path, const char *text)
{
    uint32_t *file_count = rt_map_entry(&warnings->file_counts, text, strlen(text));
    *file_count = *file_count == RT_NONE ? 1 : *file_count + 1;
    if (*file_count <= FILES_MAX) {
        char *line =
            rt_format("%s: %s%s", path, text, *file_count == FILES_MAX ? " (not repeated for further files)" : "");
        rt_log_warning("%s", line);
        rt_list_append(&warnings->printed, line);
    }
}

void rt_warnings_print(struct rt_warnings *warnings, const char *path)
{
    const char *texts = (const char *)warnings->texts.data;
    for (size_t at = 0; at < warnings->texts.size; at += strlen(texts + at) + 1) {
        print(warnings, path, texts + at);
    }
    if (warnings->count > WARNINGS_MAX) {
        char text[64];
        snprintf(text, sizeof text, "%zu more warnings are not shown", warnings->count - WARNINGS_MAX);
        print(warnings, path, text);
    }
}

void rt_warnings_clear(struct rt_warnings *warnings)
{
    rt_buffer_truncate(&warnings->texts, 0);
    warnings->count = 0;
}

void rt_warnings_release(struct rt_warnings *warnings)
{
    rt_buffer_release(&warnings->texts);
    rt_list_free_items(&warnings->printed);
    rt_map_release(&warnings->file_counts);
    warnings->count = 0;
}
