/* common/import/text/lines.h: files of statements, one a line, that start with a keyword: OBJ, MTL and STL. */
#pragma once

#include "common/base/error.h"

#include <stddef.h>
#include <string.h>

struct rt_line {
    size_t number;    /* from 1 */
    char keyword[24]; /* in lower case; that of a comment starts with # */
    char *start;      /* of the whole line */
    char *rest;       /* what is still unread, up to a 0 byte */
};

/* Calls the handler for each line that is not blank, and puts the line's number in front of its error. A line that
 * ends in a backslash goes on in the next. text[size] is 0, and the text is overwritten. */
bool rt_lines_read(char *text, size_t size, bool (*handle)(void *context, struct rt_line *line, struct rt_error *err),
                   void *context, struct rt_error *err);

static inline bool rt_line_is(const struct rt_line *line, const char *keyword)
{
    return strcmp(line->keyword, keyword) == 0;
}

/* Moves to the next word. False at the line's end or at a comment. */
bool rt_line_has_word(struct rt_line *line);
/* The next word, or NULL. */
const char *rt_line_word(struct rt_line *line);
/* All that is left, less the blanks round it and a comment. A name may hold blanks and #. */
char *rt_line_name(struct rt_line *line);

enum rt_number_rule { RT_FINITE_ONLY, RT_NOT_FINITE_IS_ZERO };

/* Reads numbers that fit a float until the line ends or count_max is reached. Returns their count, or -1. */
int rt_line_numbers(struct rt_line *line, double *out, int count_min, int count_max, enum rt_number_rule rule,
                    struct rt_error *err);
