#include "common/import/course/number_lists.h"

#include "common/base/file.h"
#include "common/base/memory.h"
#include "common/import/assets/path.h"
#include "common/import/text/number.h"

#include <stdlib.h>
#include <string.h>

#define NUMBER_FILE_BYTES_MAX ((size_t)16 << 30)

enum { NUMBER_BYTES = 4 };

static const struct number_list EMPTY = {0};

static const struct rt_buffer *load_file(struct reading *reading, struct number_files *files,
                                         const struct element *name)
{
    struct rt_error cause;
    char *path = rt_asset_path(reading->source, name->text, &cause);
    struct rt_buffer *file = path ? rt_map_get(&files->by_path, path, strlen(path)) : NULL;
    if (path && !file) {
        file = rt_alloc(1, sizeof *file);
        rt_map_put(&files->by_path, path, strlen(path), file);
        file = rt_read_file(file, path, NUMBER_FILE_BYTES_MAX, &cause) ? file : NULL;
        files->unclaimed_count += file ? file->size / NUMBER_BYTES : 0;
    }
    free(path);
    if (!file) {
        reading_fail_with(reading, name, &cause);
    }
    return file;
}

static struct number_list read_range(struct reading *reading, struct number_files *files, const struct element *element,
                                     bool is_whole)
{
    uint64_t first = read_whole(reading, element_find(element, "_first"), 0, 0, UINT32_MAX);
    uint64_t count = read_whole(reading, need(reading, element, "_count"), 0, 0, UINT32_MAX);
    const struct rt_buffer *file =
        reading->has_failed ? NULL : load_file(reading, files, element_find(element, "_file"));
    if (!file || !count) {
        return EMPTY;
    }
    if (first + count > file->size / NUMBER_BYTES) {
        reading_fail(reading, element, "its file is cut off: it has %zu numbers, not %llu", file->size / NUMBER_BYTES,
                     (unsigned long long)first + count);
        return EMPTY;
    }
    struct number_list list = {{(const float *)file->data + first}, count};
    uint64_t key[] = {(uintptr_t)list.floats, count, is_whole};
    uint32_t *seen = rt_map_entry(&files->ranges, key, sizeof key);
    if (*seen != RT_NONE) {
        return list;
    }
    *seen = 0;
    /* Or a small scene could ask for its file's numbers over and over. */
    if (count > files->unclaimed_count) {
        reading_fail(reading, element, "ranges of a file may be the same, but may not overlap otherwise");
        return EMPTY;
    }
    files->unclaimed_count -= count;
    for (size_t index = 0; !is_whole && index < count; index++) {
        if (!isfinite(list.floats[index])) {
            reading_fail(reading, element, "number %zu is not finite", index + 1);
            return EMPTY;
        }
    }
    return list;
}

static struct number_list read_written(struct reading *reading, struct number_files *files,
                                       const struct element *element, bool is_whole)
{
    union {
        float real;
        uint32_t whole;
    } *values = rt_alloc(element->length / 2 + 1, sizeof *values);
    files->written_lists =
        rt_grow(files->written_lists, &files->written_capacity, files->written_count + 1, sizeof *files->written_lists);
    files->written_lists[files->written_count++] = values;
    struct rt_number_stream stream;
    rt_number_stream_init(&stream, element->text, element->text + element->length, reading->source->pool);
    size_t count = 0;
    for (double value; !reading->has_failed && rt_number_stream_next(&stream, &value); count++) {
        if (!rt_fits_float(value)) {
            struct rt_error cause;
            rt_fail_number(&cause, rt_number_stream_word(&stream));
            reading_fail_with(reading, element, &cause);
        } else if (!is_whole) {
            values[count].real = (float)value;
        } else if (rt_is_whole_within(value, 0, UINT32_MAX)) {
            values[count].whole = (uint32_t)value;
        } else {
            reading_fail(reading, element, "%g is not a whole number of 0 or more", value);
        }
    }
    rt_number_stream_release(&stream);
    return reading->has_failed ? EMPTY : (struct number_list){{&values->real}, count};
}

static struct number_list read_list(struct reading *reading, struct number_files *files, const struct element *element,
                                    bool is_whole)
{
    if (!element || reading->has_failed) {
        return EMPTY;
    }
    return element_find(element, "_file") ? read_range(reading, files, element, is_whole)
                                          : read_written(reading, files, element, is_whole);
}

struct number_list read_float_list(struct reading *reading, struct number_files *files, const struct element *element)
{
    return read_list(reading, files, element, false);
}

struct number_list read_whole_list(struct reading *reading, struct number_files *files, const struct element *element)
{
    return read_list(reading, files, element, true);
}

bool check_list_count(struct reading *reading, const struct element *at, struct number_list list, uint64_t count,
                      const char *reason)
{
    return !reading->has_failed &&
           (list.count == count || reading_fail(reading, at, "has %zu numbers, but needs %llu: %s", list.count,
                                                (unsigned long long)count, reason));
}

void number_files_release(struct number_files *files)
{
    size_t cursor = 0;
    for (struct rt_buffer *file; (file = rt_map_next(&files->by_path, &cursor));) {
        rt_buffer_release(file);
        free(file);
    }
    for (size_t index = 0; index < files->written_count; index++) {
        free(files->written_lists[index]);
    }
    free((void *)files->written_lists);
    rt_map_release(&files->by_path);
    rt_map_release(&files->ranges);
}
