#include "common/base/list.h"

#include "common/base/memory.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

void rt_list_append(struct rt_list *list, void *item)
{
    rt_list_insert(list, list->count, item);
}

void rt_list_insert(struct rt_list *list, size_t index, void *item)
{
    assert(index <= list->count);
    list->items = rt_grow(list->items, &list->capacity, list->count + 1, sizeof *list->items);
    memmove(list->items + index + 1, list->items + index, (list->count - index) * sizeof *list->items);
    list->items[index] = item;
    list->count++;
}

void rt_list_remove_at(struct rt_list *list, size_t index)
{
    assert(index < list->count);
    list->count--;
    memmove(list->items + index, list->items + index + 1, (list->count - index) * sizeof *list->items);
}

void rt_list_remove(struct rt_list *list, const void *item)
{
    size_t index = 0;
    while (index < list->count && list->items[index] != item) {
        index++;
    }
    rt_list_remove_at(list, index);
}

void rt_list_free_items(struct rt_list *list)
{
    for (size_t index = 0; index < list->count; index++) {
        free(list->items[index]);
    }
    rt_list_release(list);
}

void rt_list_release(struct rt_list *list)
{
    free(list->items);
    *list = (struct rt_list){0};
}
