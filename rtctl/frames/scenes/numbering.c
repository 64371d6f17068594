#include "rtctl/frames/scenes/numbering.h"

#include "common/base/file.h"
#include "common/base/map.h"

#include <ctype.h>
#include <stdlib.h>

enum { RUNS_MAX = 8 };

/* The value of a run of digits in the file's name, counted from its end; or RT_NONE. */
static uint32_t run_value(const char *path, int run)
{
    const char *start = rt_path_last_part(path);
    for (const char *at = rt_path_extension(path); at-- > start;) {
        if (isdigit((unsigned char)*at) && (at == start || !isdigit((unsigned char)at[-1])) && run-- == 0) {
            unsigned long long value = strtoull(at, NULL, 10);
            return value < RT_NONE ? (uint32_t)value : RT_NONE;
        }
    }
    return RT_NONE;
}

static bool numbers_files(const struct scene_list *list, int run)
{
    size_t count = 0;
    uint32_t first = RT_NONE;
    bool varies = list->count == 1;
    for (size_t index = 0; index < list->count; index++) {
        uint32_t value = run_value(list->files[index].path, run);
        count += value != RT_NONE;
        first = first == RT_NONE ? value : first;
        varies |= value != RT_NONE && value != first;
    }
    return varies && 2 * count > list->count;
}

static bool has_distinct_numbers(const struct scene_list *list)
{
    struct rt_map numbers = {0};
    for (const struct scene_file *file = list->files; file < list->files + list->count; file++) {
        if (file->number != RT_NONE) {
            rt_map_entry(&numbers, &file->number, sizeof file->number);
        }
    }
    bool distinct = numbers.count == list->count;
    rt_map_release(&numbers);
    return distinct;
}

static void group_by_pattern(struct scene_list *list)
{
    struct rt_map sequences = {0};
    struct rt_buffer pattern = {0};
    for (struct scene_file *file = list->files; file < list->files + list->count; file++) {
        rt_buffer_truncate(&pattern, 0);
        for (const char *at = file->path; *at; at++) {
            if (!isdigit((unsigned char)*at)) {
                *rt_buffer_extend(&pattern, 1) = (uint8_t)tolower((unsigned char)*at);
            } else if (!isdigit((unsigned char)at[1])) {
                *rt_buffer_extend(&pattern, 1) = '0';
            }
        }
        uint32_t *sequence = rt_map_entry(&sequences, pattern.size ? pattern.data : (const void *)"", pattern.size);
        *sequence = *sequence == RT_NONE ? (uint32_t)sequences.count - 1 : *sequence;
        file->sequence = *sequence;
    }
    list->sequence_count = sequences.count;
    rt_buffer_release(&pattern);
    rt_map_release(&sequences);
}

void numbering_apply(struct scene_list *list)
{
    int run = 0;
    while (run < RUNS_MAX && !numbers_files(list, run)) {
        run++;
    }
    list->is_numbered = run < RUNS_MAX;
    for (size_t index = 0; index < list->count; index++) {
        list->files[index].number = list->is_numbered ? run_value(list->files[index].path, run) : (uint32_t)index + 1;
    }
    list->sequence_count = 1;
    if (!list->is_numbered || !has_distinct_numbers(list)) {
        group_by_pattern(list);
    }
}
