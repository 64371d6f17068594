/* common/export/layout.h: JSON laid out for a person to edit, with one record to a line and every value a string.
 *
 * A key is NULL inside an array. A zeroed writer is empty. */
#pragma once

#include "common/base/buffer.h"
#include "common/math/vector.h"

enum { LAYOUT_DEPTH_MAX = 8 };

enum layout_container {
    LAYOUT_BLOCK,  /* an object with each member on a line of its own */
    LAYOUT_LIST,   /* the same for an array */
    LAYOUT_RECORD, /* an object that runs on, and wraps */
};

struct layout {
    struct rt_buffer text;
    size_t line_start;
    int depth;
    struct layout_level {
        enum layout_container kind;
        size_t start, line_start; /* from which an empty container is taken back */
        size_t member_count;
    } levels[LAYOUT_DEPTH_MAX];
};

void layout_open(struct layout *json, const char *key, enum layout_container kind);
/* A container that got no members is left out. */
void layout_close(struct layout *json);
void layout_text(struct layout *json, const char *key, const char *text);
void layout_printf(struct layout *json, const char *key, const char *format, ...) RT_PRINTF(3, 4);
void layout_floats(struct layout *json, const char *key, const float *values, size_t count);
void layout_float(struct layout *json, const char *key, float value);
void layout_vector(struct layout *json, const char *key, struct rt_vec3 value);
/* These write nothing for the value that the reader assumes: the one given, zero, or the first word. */
void layout_float_unless(struct layout *json, const char *key, float value, float assumed);
void layout_count_unless(struct layout *json, const char *key, uint32_t value, uint32_t assumed);
void layout_vector_unless_zero(struct layout *json, const char *key, struct rt_vec3 value);
void layout_choice(struct layout *json, const char *key, uint32_t index, const char *const *words);
void layout_angle_unless_zero(struct layout *json, const char *key, float radians);
void layout_flag(struct layout *json, const char *key, bool is_set);

/* The number of fewest digits, near the estimate, that the function maps to the target; failing that, the estimate. */
float layout_shortest_source(double estimate, float (*function)(float), float target);
