/* common/base/list.h: pointers in order. A zeroed list is empty, and it does not own what it points to. */
#pragma once

#include <stddef.h>

struct rt_list {
    void **items;
    size_t count, capacity;
};

void rt_list_append(struct rt_list *list, void *item);
void rt_list_insert(struct rt_list *list, size_t index, void *item);
void rt_list_remove_at(struct rt_list *list, size_t index);
/* The item must be in the list. */
void rt_list_remove(struct rt_list *list, const void *item);
/* Releases the list after calling free() on each item. */
void rt_list_free_items(struct rt_list *list);
void rt_list_release(struct rt_list *list);
