/* common/import/course/number_lists.h: long lists of numbers, written out or kept in a binary side file.
 *
 * In a file they are little-endian and of 4 bytes each: floats, or unsigned where the list is of whole numbers. */
#pragma once

#include "common/import/course/values.h"

/* Zeroed, it has read nothing. */
struct number_files {
    struct rt_map by_path;    /* of struct rt_buffer */
    struct rt_map ranges;     /* that have been read */
    uint64_t unclaimed_count; /* numbers in the files, less those in the ranges */
    void **written_lists;
    size_t written_count, written_capacity;
};

/* It lasts until the files are released. Lists that name the same range of a file have the same address. */
struct number_list {
    union {
        const float *floats;
        const uint32_t *wholes;
    };
    size_t count;
};

/* Empty if the element is absent, and after a fault. Floats are finite. */
struct number_list read_float_list(struct reading *reading, struct number_files *files, const struct element *element);
struct number_list read_whole_list(struct reading *reading, struct number_files *files, const struct element *element);
/* Fails the reading unless the list has that many. */
bool check_list_count(struct reading *reading, const struct element *at, struct number_list list, uint64_t count,
                      const char *reason);
void number_files_release(struct number_files *files);
