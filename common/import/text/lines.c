#include "common/import/text/lines.h"

#include "common/import/text/number.h"
#include "common/import/text/text.h"

#include <ctype.h>

/* Ends the line with a 0 byte, joins what a backslash continues, and returns the next line. */
static char *cut_line(char *text, size_t *line_count)
{
    for (char *end = text;;) {
        char *start = end;
        end += strcspn(end, "\r\n");
        size_t break_bytes = !*end ? 0 : end[0] == '\r' && end[1] == '\n' ? 2 : 1;
        char *last = end;
        while (last > start && rt_is_blank(last[-1])) {
            last--;
        }
        ++*line_count;
        if (!break_bytes || last == start || last[-1] != '\\' || memchr(start, '#', (size_t)(end - start))) {
            *end = 0;
            return end + break_bytes;
        }
        memset(last - 1, ' ', (size_t)(end - last) + 1 + break_bytes);
        end += break_bytes;
    }
}

static void read_keyword(struct rt_line *line)
{
    char *at = (char *)rt_skip_blanks(line->rest);
    size_t length = 0;
    for (; !rt_is_blank(*at) && (*at != '#' || !length); at++) {
        if (length < sizeof line->keyword - 1) {
            line->keyword[length++] = (char)tolower((unsigned char)*at);
        }
    }
    line->keyword[length] = 0;
    line->rest = at;
}

bool rt_lines_read(char *text, size_t size, bool (*handle)(void *context, struct rt_line *line, struct rt_error *err),
                   void *context, struct rt_error *err)
{
    if (rt_is_utf16(text)) {
        return rt_fail(err, RT_INVALID, RT_IS_UTF16);
    }
    /* Some programs write the zero that ends their text, or pad the file with more. */
    size_t length = strlen(text);
    if (length < size && (size - length > 512 || memcmp(text + length, text + length + 1, size - length) != 0)) {
        return rt_fail(err, RT_INVALID, "line %zu: holds a zero byte, so it is not text; save UTF-16 as UTF-8",
                       rt_text_place(text, text + length).line);
    }
    size_t line_count = 0;
    for (char *next = (char *)rt_skip_bom(text); *next;) {
        struct rt_line line = {.number = line_count + 1, .start = next, .rest = next};
        next = cut_line(next, &line_count);
        read_keyword(&line);
        if (line.keyword[0] && !handle(context, &line, err)) {
            return rt_wrap(err, "line %zu", line.number);
        }
    }
    return true;
}

bool rt_line_has_word(struct rt_line *line)
{
    while (*line->rest && rt_is_blank(*line->rest)) {
        line->rest++;
    }
    return *line->rest && *line->rest != '#';
}

const char *rt_line_word(struct rt_line *line)
{
    if (!rt_line_has_word(line)) {
        return NULL;
    }
    char *word = line->rest, *end = word;
    while (!rt_is_blank(*end) && *end != '#') {
        end++;
    }
    line->rest = *end && *end != '#' ? end + 1 : end;
    *end = 0;
    return word;
}

char *rt_line_name(struct rt_line *line)
{
    char *name = (char *)rt_skip_blanks(line->rest), *end = name;
    for (char *at = name; *at && !(*at == '#' && (at == name || rt_is_blank(at[-1])) && rt_is_blank(at[1])); at++) {
        end = rt_is_blank(*at) ? end : at + 1;
    }
    *end = 0;
    line->rest = end;
    return name;
}

/* Microsoft's C library printed what is not finite as 1.#INF, -1.#IND or 1.#QNAN. Any other # starts a comment. */
static double read_word_with_mark(struct rt_line *line, char *word)
{
    char *mark = memchr(word, '#', (size_t)(line->rest - word));
    if (!mark) {
        return NAN;
    }
    if (mark[-1] == '.' && (mark[1] == 'I' || mark[1] == 'Q')) {
        return INFINITY;
    }
    *mark = 0;
    line->rest = word;
    return rt_number_read((const char **)&line->rest);
}

int rt_line_numbers(struct rt_line *line, double *out, int count_min, int count_max, enum rt_number_rule rule,
                    struct rt_error *err)
{
    int count = 0;
    for (; count < count_max && rt_line_has_word(line); count++) {
        char *word = line->rest;
        double value = rt_number_read((const char **)&line->rest);
        value = isnan(value) ? read_word_with_mark(line, word) : value;
        if (!rt_fits_float(value) && (isnan(value) || rule == RT_FINITE_ONLY)) {
            rt_fail_number(err, word);
            return -1;
        }
        out[count] = rt_fits_float(value) ? value : 0;
    }
    if (count < count_min) {
        rt_fail(err, RT_INVALID, "%s needs %d number%s, but has %d", line->keyword, count_min,
                count_min == 1 ? "" : "s", count);
        return -1;
    }
    return count;
}
