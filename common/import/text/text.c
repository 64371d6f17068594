#include "common/import/text/text.h"

#include <string.h>

bool rt_is_utf16(const char *text)
{
    return strncmp(text, "\xff\xfe", 2) == 0 || strncmp(text, "\xfe\xff", 2) == 0;
}

const char *rt_skip_bom(const char *text)
{
    return strncmp(text, "\xef\xbb\xbf", 3) == 0 ? text + 3 : text;
}

const char *rt_line_end(const char *at, const char *end)
{
    while (at < end && *at != '\n' && *at != '\r') {
        at++;
    }
    return at;
}

const char *rt_next_line(const char *line_end, const char *end)
{
    if (line_end == end) {
        return end;
    }
    return line_end + 1 + (line_end + 1 < end && line_end[0] == '\r' && line_end[1] == '\n');
}

struct rt_text_place rt_text_place(const char *text, const char *at)
{
    struct rt_text_place place = {1, 1};
    for (const char *stop; (stop = rt_line_end(text, at)) < at; text = rt_next_line(stop, at)) {
        place.line++;
    }
    for (; text < at; text++) {
        place.column += (*text & 0xc0) != 0x80; /* UTF-8's continuation bytes are not letters of their own */
    }
    return place;
}
