/* common/import/text/json_text.h: what cJSON leaves to us: long strings, loose numbers and the cause of a fault. */
#pragma once

#include "common/base/buffer.h"

/* Lists of vertices and faces are most of a scene's bytes, and cJSON would copy them a byte at a time. So they stay
 * where they are, and it gets the rest, with a short string standing in for each. */
struct json_lifted {
    struct rt_buffer rest; /* empty if nothing was lifted */
    struct json_span {
        char *text;
        size_t length;
    } * spans;
    size_t count, capacity;
};

void json_lift_lists(struct json_lifted *out, char *text, size_t size);
/* What a string stands for, with its escapes undone in place and room for a 0 byte after it. Most stand for themselves.
 */
struct json_span json_lifted_find(const struct json_lifted *lifted, char *string);
void json_lifted_release(struct json_lifted *lifted);

/* Appends the text with bare numbers such as +1 and .5 spelt as JSON has them. */
void json_respell_numbers(const char *text, struct rt_buffer *out);
/* Sets the line, column and cause of the first fault, of which cJSON gives only a rough place. */
void json_explain_fault(const char *text, struct rt_error *err);
