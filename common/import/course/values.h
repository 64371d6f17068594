/* common/import/course/values.h: elements' texts as typed values.
 *
 * The first fault is kept and later ones are dropped, so a run of reads needs one check at its end. Every read takes
 * NULL for an absent element, and gives its fallback then and after a fault. */
#pragma once

#include "common/import/course/element.h"
#include "common/import/source.h"

struct reading {
    const struct rt_source *source;
    struct rt_error *err;
    bool has_failed;
};

/* These put the element's place in front. The first two return false. */
bool reading_fail(struct reading *reading, const struct element *at, const char *format, ...) RT_PRINTF(3, 4);
bool reading_fail_with(struct reading *reading, const struct element *at, const struct rt_error *cause);
void reading_warn(struct reading *reading, const struct element *at, const char *format, ...) RT_PRINTF(3, 4);
/* Fails with RT_LIMIT if count is over the limit. */
bool reading_within_limit(struct reading *reading, const struct element *at, size_t count, size_t limit,
                          const char *what);
/* Warns of each element below this one that nothing has looked up. */
void reading_warn_of_unread(struct reading *reading, const struct element *parent);

/* Like element_find, but an absent child is a fault. */
struct element *need(struct reading *reading, const struct element *parent, const char *name);

/* Whether it filled out. Surplus numbers get a warning. */
bool read_numbers(struct reading *reading, const struct element *element, double *out, size_t count);
float read_float(struct reading *reading, const struct element *element, float fallback);
float read_within(struct reading *reading, const struct element *element, float fallback, float min, float max);
/* 0 or more. */
float read_amount(struct reading *reading, const struct element *element, float fallback);
/* A whole number. One over the limit fails with RT_LIMIT. */
int64_t read_whole(struct reading *reading, const struct element *element, int64_t fallback, int64_t min,
                   int64_t limit);
/* Degrees, as radians; 0 if absent. */
float read_angle(struct reading *reading, const struct element *element);
/* Zero if absent. */
struct rt_vec3 read_vector(struct reading *reading, const struct element *element);
/* Of unit length. */
struct rt_vec3 read_direction(struct reading *reading, const struct element *element);
/* The word's index, in any letter case, in a list that ends in NULL; 0 if absent. */
uint32_t read_choice(struct reading *reading, const struct element *element, const char *const *words);
bool read_flag(struct reading *reading, const struct element *element, bool fallback);
