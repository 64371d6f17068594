/* rtctl/terminal/text.h: numbers and names as people read them. */
#pragma once

#include "common/base/buffer.h"

#include <stdio.h>

/* Returned by value, so that a call can stand in a printf. */
struct words {
    char text[32];
};

enum color {
    COLOR_NONE = 0,
    COLOR_BOLD = 1,
    COLOR_DIM = 2,
    COLOR_RED = 31,
    COLOR_GREEN,
    COLOR_YELLOW,
    COLOR_CYAN = 36
};

/* "14 ms", "2.5 s", "3 min 20 s", "5 h 02 min", "3 d 4 h". */
struct words duration_text(double seconds);
/* "512 B", "1.5 MiB". */
struct words bytes_text(uint64_t bytes);
/* "950", "12.4 k", "3.20 M". */
struct words count_text(double count);

static inline const char *plural(size_t count)
{
    return count == 1 ? "" : "s";
}

/* Whether the stream is a terminal whose cursor can be moved. */
bool terminal_is_live(FILE *stream);
unsigned terminal_columns(FILE *stream);
/* Appends text that may come from anyone, with control characters made harmless. It is coloured if the stream that
 * it is meant for is a terminal and NO_COLOR is not set. */
void text_append(struct rt_buffer *out, FILE *stream, enum color color, const char *text);
/* Characters, not bytes, in UTF-8. */
size_t text_width(const char *text);
