/* common/import/course/ids.h: the ids of one kind of element. Zeroed but for its kind, the struct is empty.
 *
 * Ids are texts, but all spellings of a whole number are one id. */
#pragma once

#include "common/import/course/values.h"

struct ids {
    const char *kind; /* for messages */
    /* Most files count their ids up, and a million of those are far quicker to find in an array. */
    uint32_t *by_number;
    size_t number_count, number_capacity, count;
    struct rt_map others;
};

/* Files the owner's _id, if it has one, under the index. The first of two equal ids stands. */
void ids_add(struct ids *ids, const struct element *owner, uint32_t index);
/* RT_NONE after a fault, which is put at the element that holds the id. */
uint32_t ids_find(struct reading *reading, const struct ids *ids, const struct element *at, const char *id,
                  size_t length);
/* The same where the element's whole text is the id. RT_NONE if it is absent. */
uint32_t read_reference(struct reading *reading, const struct element *element, const struct ids *ids);
void ids_release(struct ids *ids);
