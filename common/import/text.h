/* common/import/text.h: lines of text that end in LF, CRLF or CR. Every text ends in a 0 byte. */
#pragma once

#include <stddef.h>

struct rt_text_place {
    size_t line, column; /* from 1 */
};

const char *rt_skip_bom(const char *text);
/* The first CR or LF, or end. */
const char *rt_line_end(const char *at, const char *end);
const char *rt_next_line(const char *line_end, const char *end);
struct rt_text_place rt_text_place(const char *text, const char *at);
