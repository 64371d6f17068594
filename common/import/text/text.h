/* common/import/text/text.h: lines of text that end in LF, CRLF or CR. Every text ends in a 0 byte. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

struct rt_text_place {
    size_t line, column; /* from 1 */
};

#define RT_IS_UTF16 "is saved as UTF-16: save it as UTF-8"

/* By its byte order mark. */
bool rt_is_utf16(const char *text);
const char *rt_skip_bom(const char *text);
/* The first CR or LF, or end. */
const char *rt_line_end(const char *at, const char *end);
const char *rt_next_line(const char *line_end, const char *end);
struct rt_text_place rt_text_place(const char *text, const char *at);
