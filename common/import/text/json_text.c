#include "common/import/text/json_text.h"

#include "common/base/memory.h"
#include "common/import/limits.h"
#include "common/import/text/number.h"
#include "common/import/text/text.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum { LIST_BYTES_MIN = 1024 };
static const char STAND_IN = '\xff'; /* never part of UTF-8 */

/* What lies between two strings has a comma or a colon, so a stretch between quotes with neither is inside one. */
static bool is_list(const char *open, const char *close)
{
    size_t length = (size_t)(close - open);
    if (length < LIST_BYTES_MIN || open[-1] == '\\' || memchr(open, ',', length) || memchr(open, ':', length)) {
        return false;
    }
    const char *escape = open;
    while ((escape = memchr(escape + 1, '\\', (size_t)(close - escape - 1))) && strchr("nrt", escape[1])) {
    }
    return !escape;
}

void json_lift_lists(struct json_lifted *out, char *text, size_t size)
{
    *out = (struct json_lifted){0};
    size_t copied = 0;
    for (size_t probe = LIST_BYTES_MIN; probe < size; probe += LIST_BYTES_MIN) {
        char *open = memrchr(text + 1, '"', probe - 1), *close = memchr(text + probe, '"', size - probe);
        if (open && close && is_list(open, close)) {
            rt_buffer_append(&out->rest, text + copied, (size_t)(open + 1 - text) - copied);
            rt_buffer_printf(&out->rest, "%c%zu", STAND_IN, out->count);
            out->spans = rt_grow(out->spans, &out->capacity, out->count + 1, sizeof *out->spans);
            out->spans[out->count++] = (struct json_span){open + 1, (size_t)(close - open - 1)};
            copied = (size_t)(close - text);
        }
        probe = close ? (size_t)(close - text) : size;
    }
    if (out->count) {
        rt_buffer_append(&out->rest, text + copied, size - copied);
    }
}

struct json_span json_lifted_find(const struct json_lifted *lifted, char *string)
{
    size_t index = *string == STAND_IN ? strtoul(string + 1, NULL, 10) : lifted->count;
    if (index >= lifted->count) {
        return (struct json_span){string, strlen(string)};
    }
    struct json_span span = lifted->spans[index];
    for (char *at = span.text; (at = memchr(at, '\\', (size_t)(span.text + span.length - at)));) {
        at[0] = at[1] = ' ';
    }
    return span;
}

void json_lifted_release(struct json_lifted *lifted)
{
    rt_buffer_release(&lifted->rest);
    free(lifted->spans);
    *lifted = (struct json_lifted){0};
}

/* A token is a string, a punctuation mark, or a run of other letters. */
static const char *token_end(const char *at)
{
    if (*at == '"') {
        for (at++; *at && *at != '"'; at++) {
            at += at[0] == '\\' && at[1];
        }
        return at + (*at == '"');
    }
    size_t length = strcspn(at, "{}[]:,\" \t\r\n");
    return at + (length || !*at ? length : 1);
}

void json_respell_numbers(const char *text, struct rt_buffer *out)
{
    for (const char *at = text, *end; *at; at = end) {
        end = token_end(at);
        const char *digits = at + (*at == '+');
        if (digits[0] == '.' && isdigit((unsigned char)digits[1])) {
            rt_buffer_append(out, "0", 1);
            at = digits;
        } else if (digits > at && isdigit((unsigned char)digits[0])) {
            rt_buffer_append(out, " ", 1);
            at = digits;
        }
        rt_buffer_append(out, at, (size_t)(end - at));
    }
}

enum expectation { A_VALUE, A_KEY, A_COLON, A_COMMA, THE_END };

struct walk {
    enum expectation expected;
    char closers[RT_NESTING_MAX + 2];
    int depth;
    const char *last; /* the token before */
};

static const char *fault_of_string(const char *at, const char *end)
{
    const char *scan = at + 1;
    for (; scan < end && *scan != '"'; scan++) {
        bool is_code = *scan == '\\' && scan[1] == 'u' && strspn(scan + 2, "0123456789abcdefABCDEF") >= 4;
        if (*scan == '\\' && !is_code && !strchr("\"\\/bfnrt", scan[1])) {
            return "holds a lone backslash: write \\\\ or / in a path";
        }
        scan += *scan == '\\';
    }
    return scan < end ? NULL : "has no closing quote, or the file is cut off";
}

static const char *fault_of_word(const char *at, const char *end)
{
    size_t length = (size_t)(end - at);
    if ((length == 4 && (!strncmp(at, "true", 4) || !strncmp(at, "null", 4))) ||
        (length == 5 && !strncmp(at, "false", 5))) {
        return NULL;
    }
    char word[64] = "";
    const char *cursor = memcpy(word, at, RT_MIN(length, sizeof word - 1));
    double value = rt_number_read(&cursor);
    if (isnan(value)) {
        return "is not a JSON value: text goes in double quotes";
    }
    return isinf(value) && !strpbrk(word, "0123456789") ? "is not a finite number" : NULL;
}

static const char *fault_of_place(const struct walk *walk, const char *at)
{
    if ((*at == '}' || *at == ']') && *walk->last == ',') {
        return "follows a comma: JSON allows none after the last item";
    }
    if (*walk->last == '"' && memchr(walk->last, '\n', (size_t)(token_end(walk->last) - walk->last)) && *at != '"') {
        return "is out of place: a closing quote seems to be missing above";
    }
    static const char *const FAULTS[] = {
        [A_VALUE] = "is where a value should be",  [A_KEY] = "is where a key in double quotes should be",
        [A_COLON] = "is where a colon should be",  [A_COMMA] = "is where a comma or the closing bracket should be",
        [THE_END] = "follows the end of the JSON",
    };
    bool is_fraction = walk->expected == A_KEY && *walk->last == ',' && isdigit((unsigned char)*at) &&
                       at == walk->last + 1 && isdigit((unsigned char)at[-2]);
    return is_fraction ? "follows a decimal comma: write decimals with a point" : FAULTS[walk->expected];
}

/* Takes one token, and returns what is wrong with it, or NULL. */
static const char *step(struct walk *walk, const char *at, const char *end)
{
    char closer = walk->closers[walk->depth];
    bool closes = *at == closer && (walk->expected == A_COMMA || *walk->last == (closer == '}' ? '{' : '['));
    const char *fault = NULL;
    if (at[0] == '/' && (at[1] == '/' || at[1] == '*')) {
        fault = "starts a comment, which JSON does not have: use a \"_comment\" key";
    } else if (closes) {
        walk->expected = --walk->depth ? A_COMMA : THE_END;
    } else if (walk->expected == A_VALUE && (*at == '{' || *at == '[')) {
        walk->closers[++walk->depth] = *at == '{' ? '}' : ']';
        walk->expected = *at == '{' ? A_KEY : A_VALUE;
    } else if (walk->expected == A_VALUE && !strchr("}]:,", *at)) {
        fault = *at == '"' ? fault_of_string(at, end) : fault_of_word(at, end);
        walk->expected = walk->depth ? A_COMMA : THE_END;
    } else if (walk->expected == A_KEY && *at == '"') {
        fault = fault_of_string(at, end);
        walk->expected = A_COLON;
    } else if ((walk->expected == A_COLON && *at == ':') || (walk->expected == A_COMMA && *at == ',')) {
        walk->expected = *at == ',' && closer == '}' ? A_KEY : A_VALUE;
    } else {
        fault = fault_of_place(walk, at);
    }
    walk->last = at;
    return fault;
}

void json_explain_fault(const char *text, struct rt_error *err)
{
    struct walk walk = {.last = ""};
    const char *at = rt_skip_blanks(text), *fault = NULL;
    while (*at && walk.depth <= RT_NESTING_MAX && !(fault = step(&walk, at, token_end(at)))) {
        at = rt_skip_blanks(token_end(at));
    }
    if (fault) {
        int shown = (int)RT_MIN(rt_line_end(at, token_end(at)) - at, 60);
        rt_fail(err, RT_INVALID, "not valid JSON: %s%.*s%s %s", *at == '"' ? "" : "\"", shown, at,
                *at == '"' ? "" : "\"", fault);
    } else if (walk.depth > RT_NESTING_MAX) {
        rt_fail(err, RT_LIMIT, "the nesting is over the limit of %d levels", RT_NESTING_MAX);
    } else if (walk.expected != THE_END) {
        rt_fail(err, RT_INVALID, "not valid JSON: the file is cut off, or a closing bracket is missing");
    } else {
        rt_fail(err, RT_INVALID, "not valid JSON: a number is too long, or a \\u code stands for no letter");
        at = NULL;
    }
    if (at) {
        struct rt_text_place place = rt_text_place(text, at);
        rt_wrap(err, "line %zu, column %zu", place.line, place.column);
    }
}
