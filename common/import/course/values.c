#include "common/import/course/values.h"

#include "common/base/memory.h"
#include "common/import/mesh/mesh.h"
#include "common/import/text/number.h"
#include "common/math/elementary.h"

#include <ctype.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

bool reading_fail_with(struct reading *reading, const struct element *at, const struct rt_error *cause)
{
    if (!reading->has_failed) {
        struct rt_buffer place = {0};
        element_describe(at, &place);
        *reading->err = *cause;
        rt_wrap(reading->err, "%s", (const char *)place.data);
        rt_buffer_release(&place);
        reading->has_failed = true;
    }
    return false;
}

bool reading_fail(struct reading *reading, const struct element *at, const char *format, ...)
{
    struct rt_error cause = {.code = RT_INVALID};
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause.message, sizeof cause.message, format, arguments);
    va_end(arguments);
    return reading_fail_with(reading, at, &cause);
}

void reading_warn(struct reading *reading, const struct element *at, const char *format, ...)
{
    struct rt_buffer place = {0};
    char text[256] = "";
    if (!rt_warnings_are_full(reading->source->warnings)) {
        element_describe(at, &place);
        va_list arguments;
        va_start(arguments, format);
        vsnprintf(text, sizeof text, format, arguments);
        va_end(arguments);
    }
    rt_warnings_add(reading->source->warnings, "%s: %s", place.data ? (const char *)place.data : "", text);
    rt_buffer_release(&place);
}

bool reading_within_limit(struct reading *reading, const struct element *at, size_t count, size_t limit,
                          const char *what)
{
    if (count <= limit) {
        return true;
    }
    struct rt_error cause;
    rt_fail(&cause, RT_LIMIT, "%zu %s is over the limit of %zu", count, what, limit);
    return reading_fail_with(reading, at, &cause);
}

static bool is_label(const char *name)
{
    return strcmp(name, "_id") == 0 || strcmp(name, "_name") == 0 || strcmp(name, "_comment") == 0 ||
           strcmp(name, "$schema") == 0 || strncmp(name, "_xmlns", 6) == 0 || strncmp(name, "_xsi:", 5) == 0;
}

static bool repeats_a_read_element(const struct element *element)
{
    const struct element *sibling = element->parent->child;
    while (sibling != element && !(sibling->is_read && strcmp(sibling->name, element->name) == 0)) {
        sibling = sibling->next;
    }
    return sibling != element;
}

static void warn_of_unread(struct reading *reading, const struct element *element)
{
    if (!rt_warnings_are_full(reading->source->warnings) && repeats_a_read_element(element)) {
        reading_warn(reading, element, "is given more than once; the first is used");
    } else {
        reading_warn(reading, element, "unknown element, ignored%s",
                     islower((unsigned char)element->name[0]) ? " (names are case-sensitive)" : "");
    }
}

void reading_warn_of_unread(struct reading *reading, const struct element *parent)
{
    for (const struct element *child = parent->child; child; child = child->next) {
        if (child->is_read) {
            reading_warn_of_unread(reading, child);
        } else if (!is_label(child->name)) {
            warn_of_unread(reading, child);
        }
    }
}

struct element *need(struct reading *reading, const struct element *parent, const char *name)
{
    struct element *found = element_find(parent, name);
    if (found || !parent || reading->has_failed) {
        return found;
    }
    const struct element *like = parent->child;
    while (like && strcasecmp(like->name + (like->name[0] == '_'), name + (name[0] == '_')) != 0) {
        like = like->next;
    }
    if (!like) {
        reading_fail(reading, parent, "%s is missing", name);
    } else if (strcmp(like->name, name) == 0) {
        reading_fail(reading, like, "is empty, but needs a value");
    } else {
        reading_fail(reading, parent, "%s is missing; there is \"%s\", but names must be spelt exactly", name,
                     like->name);
    }
    return NULL;
}

bool read_numbers(struct reading *reading, const struct element *element, double *out, size_t count)
{
    if (!element || reading->has_failed) {
        return false;
    }
    const char *at = element->text;
    for (size_t index = 0; index < count; index++, at = rt_skip_blanks(at)) {
        if (!*at) {
            return reading_fail(reading, element, "\"%.80s\" has too few numbers: it needs %zu", element->text, count);
        }
        const char *word = at;
        out[index] = rt_number_read(&at);
        if (!rt_fits_float(out[index])) {
            struct rt_error cause;
            rt_fail_number(&cause, word);
            return reading_fail_with(reading, element, &cause);
        }
    }
    if (*at) {
        reading_warn(reading, element, "takes %zu number%s; \"%.40s\" after that is ignored", count,
                     count == 1 ? "" : "s", at);
    }
    return true;
}

float read_float(struct reading *reading, const struct element *element, float fallback)
{
    double value = 0;
    return read_numbers(reading, element, &value, 1) ? (float)value : fallback;
}

float read_within(struct reading *reading, const struct element *element, float fallback, float min, float max)
{
    float value = read_float(reading, element, fallback);
    if (!element || (value >= min && value <= max)) {
        return value;
    }
    reading_fail(reading, element, "%g is out of range: the %s is %g", value, value < min ? "least" : "most",
                 value < min ? min : max);
    return fallback;
}

float read_amount(struct reading *reading, const struct element *element, float fallback)
{
    return read_within(reading, element, fallback, 0, FLT_MAX);
}

int64_t read_whole(struct reading *reading, const struct element *element, int64_t fallback, int64_t min, int64_t limit)
{
    double value = 0;
    if (!read_numbers(reading, element, &value, 1)) {
        return fallback;
    }
    if (rt_is_whole_within(value, (double)min, (double)limit)) {
        return (int64_t)value;
    }
    struct rt_error cause;
    if (value > (double)limit) {
        rt_fail(&cause, RT_LIMIT, "%.15g is over the limit of %lld", value, (long long)limit);
    } else {
        rt_fail(&cause, RT_INVALID, "%.15g is not a whole number of %lld or more", value, (long long)min);
    }
    reading_fail_with(reading, element, &cause);
    return fallback;
}

struct rt_vec3 read_vector(struct reading *reading, const struct element *element)
{
    double xyz[3] = {0};
    return read_numbers(reading, element, xyz, 3) ? rt_vec3((float)xyz[0], (float)xyz[1], (float)xyz[2])
                                                  : rt_vec3(0, 0, 0);
}

struct rt_vec3 read_direction(struct reading *reading, const struct element *element)
{
    struct rt_vec3 vector = read_vector(reading, element);
    if (element && rt_is_zero(vector)) {
        reading_fail(reading, element, "\"%.80s\" points nowhere: a direction cannot be zero", element->text);
    }
    return rt_keep_unit(vector);
}

uint32_t read_choice(struct reading *reading, const struct element *element, const char *const *words)
{
    if (!element) {
        return 0;
    }
    for (uint32_t index = 0; words[index]; index++) {
        if (strcasecmp(element->text, words[index]) == 0) {
            return index;
        }
    }
    struct rt_buffer list = {0};
    for (uint32_t index = 0; words[index]; index++) {
        rt_buffer_printf(&list, "%s%s", index == 0 ? "" : words[index + 1] ? ", " : " or ", words[index]);
    }
    reading_fail(reading, element, "\"%.80s\" is unknown: it must be %s", element->text, (const char *)list.data);
    rt_buffer_release(&list);
    return 0;
}

bool read_flag(struct reading *reading, const struct element *element, bool fallback)
{
    static const char *const WORDS[] = {"false", "true", "0", "1", NULL};
    return element ? read_choice(reading, element, WORDS) % 2 : fallback;
}

float read_angle(struct reading *reading, const struct element *element)
{
    double degrees = 0;
    return read_numbers(reading, element, &degrees, 1) ? (float)(degrees * (RT_PI / 180)) : 0;
}
