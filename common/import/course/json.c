/* JSON to elements. Numbers, booleans and arrays of them become the text that a course file would have there. */
#include "common/import/course/element.h"

#include "common/base/memory.h"
#include "common/import/limits.h"
#include "common/import/number.h"
#include "common/import/text.h"

#include <assert.h>
#include <cJSON.h>
#include <ctype.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* cJSON's allocator is the whole process's, so it goes to an arena only on a thread that is parsing a scene. */
static _Thread_local struct rt_arena *parsing_arena;

static void *allocate(size_t size)
{
    return parsing_arena ? rt_arena_alloc(parsing_arena, size) : malloc(size);
}

static void deallocate(void *block)
{
    if (!parsing_arena) {
        free(block);
    }
}

static void install_allocator(void)
{
    cJSON_InitHooks(&(cJSON_Hooks){allocate, deallocate});
}

static cJSON *parse(struct rt_arena *arena, const char *text, size_t size, const char **end)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, install_allocator);
    parsing_arena = arena;
    cJSON *json = cJSON_ParseWithLengthOpts(text, size + 1, end, true);
    parsing_arena = NULL;
    return json;
}

/* Takes the opening quote, and returns the closing one or the text's end. */
static const char *string_end(const char *at)
{
    for (at++; *at && *at != '"'; at++) {
        at += at[0] == '\\' && at[1];
    }
    return at;
}

/* People write +1 and .5 without quotes too, which JSON spells 1 and 0.5. */
static void respell_numbers(const char *text, struct rt_buffer *out)
{
    for (const char *at = text; *at; at++) {
        const char *start = at;
        bool starts_value = at > text && strchr(":,[ \t\r\n", at[-1]);
        if (*at == '"') {
            at = string_end(at);
            at -= !*at;
        } else if (starts_value && *at == '+' && (isdigit((unsigned char)at[1]) || at[1] == '.')) {
            start = "0";
        } else if (starts_value && *at == '.' && isdigit((unsigned char)at[1])) {
            rt_buffer_append(out, "0", 1);
        }
        rt_buffer_append(out, start, *start == '"' ? (size_t)(at + 1 - start) : 1);
    }
}

static bool fail_nesting(struct rt_error *err)
{
    return rt_fail(err, RT_LIMIT, "the nesting is over the limit of %d levels", RT_NESTING_MAX);
}

/* cJSON gives no reason, and a place that may be a byte late, so this looks at what is there. */
static void fail_syntax(const char *text, const char *at, struct rt_error *err)
{
    long depth = 0;
    char last = 0;
    const char *scan = text;
    for (; *scan && scan < at; scan++) {
        if (*scan == '"' && !*string_end(scan)) {
            break;
        }
        scan = *scan == '"' ? string_end(scan) : scan;
        depth += (*scan == '{' || *scan == '[') - (*scan == '}' || *scan == ']');
        last = rt_is_blank(*scan) ? last : *scan;
        if (*scan == '/' || *scan == '\'' || ((*scan == '}' || *scan == ']') && scan + 1 == at && !*at)) {
            break;
        }
    }
    const char *fault = "is not valid JSON";
    at = scan < at && *scan != '}' && *scan != ']' ? scan : at;
    const char *before = at > text ? at - 1 : at;
    while (before > text && rt_is_blank(*before)) {
        before--;
    }
    if (*at == '"' && !*string_end(at)) {
        fault = "starts a string that never ends";
    } else if (*at == '/') {
        fault = "is a comment, which JSON does not have: use a \"_comment\" key";
    } else if (*at == '\'') {
        fault = "is not valid JSON: strings take double quotes";
    } else if (before > text && (*before == '}' || *before == ']') && *rt_skip_blanks(text) && depth == 0) {
        fault = "follows the end of the JSON";
    } else if (*at == '"' && last != ',' && last != '{' && last != ':') {
        fault = "is not valid JSON: a comma or colon is missing before it";
    } else if (strncasecmp(at + (*at == '-'), "nan", 3) == 0 || strncasecmp(at + (*at == '-'), "inf", 3) == 0) {
        fault = "is not a finite number";
    }
    if (depth > RT_NESTING_MAX) {
        fail_nesting(err);
    } else if (!*rt_skip_blanks(at)) {
        rt_fail(err, RT_INVALID, "the JSON is cut off, or a closing bracket is missing");
    } else {
        rt_fail(err, RT_INVALID, "'%.*s' %s", rt_shown_length(at), at, fault);
    }
    struct rt_text_place place = rt_text_place(text, at);
    rt_wrap(err, "line %zu, column %zu", place.line, place.column);
}

struct converter {
    struct rt_arena *arena;
    struct rt_buffer text;
    struct rt_error *err;
};

/* In 15 digits where they are enough, which is the number as it was written. */
static void append_number(struct rt_buffer *out, double value)
{
    char text[32];
    int length = rt_is_whole_within(value, INT32_MIN, INT32_MAX) && (value != 0 || !signbit(value))
                     ? snprintf(text, sizeof text, "%d ", (int)value)
                     : snprintf(text, sizeof text, "%.15g ", value);
    if (strtod(text, NULL) != value) {
        length = snprintf(text, sizeof text, "%.17g ", value);
    }
    rt_buffer_append(out, text, (size_t)length);
}

static bool append_value(struct converter *converter, const cJSON *json, int depth)
{
    if (cJSON_IsNumber(json)) {
        append_number(&converter->text, json->valuedouble);
    } else if (cJSON_IsString(json) || cJSON_IsBool(json)) {
        const char *word = cJSON_IsTrue(json) ? "true" : cJSON_IsFalse(json) ? "false" : json->valuestring;
        rt_buffer_printf(&converter->text, "%s ", word);
    } else if (depth > RT_NESTING_MAX) {
        return fail_nesting(converter->err);
    } else if (cJSON_IsObject(json)) {
        rt_buffer_printf(&converter->text, "{...} ");
    }
    for (const cJSON *item = json->child; item; item = item->next) {
        if (!append_value(converter, item, depth + 1)) {
            return false;
        }
    }
    return true;
}

static bool set_text(struct converter *converter, struct element *element, const cJSON *json, int depth)
{
    if (cJSON_IsString(json)) {
        element_set_text(element, json->valuestring, strlen(json->valuestring));
        return true;
    }
    struct rt_buffer *text = &converter->text;
    rt_buffer_truncate(text, 0);
    bool ok = append_value(converter, json, depth);
    if (ok && text->size) {
        element_set_text(element, rt_arena_copy(converter->arena, text->data, text->size), text->size);
    }
    return ok;
}

static bool holds_objects(const cJSON *json)
{
    const cJSON *item = cJSON_IsArray(json) ? json->child : NULL;
    while (item && !cJSON_IsObject(item)) {
        item = item->next;
    }
    return item;
}

static struct element *convert(struct converter *converter, cJSON *node, const char *name, struct element *parent,
                               int depth);

static bool convert_members(struct converter *converter, struct element *element, cJSON *member, int depth)
{
    struct element **link = &element->child;
    for (cJSON *next_member; member; member = next_member) {
        next_member = member->next;
        const char *name = member->string;
        if (strcmp(name, "_data") == 0 && !element->length) {
            if (!set_text(converter, element, member, depth)) {
                return false;
            }
            continue;
        }
        bool is_repeated = holds_objects(member);
        for (cJSON *item = is_repeated ? member->child : member, *next_item; item; item = next_item) {
            next_item = is_repeated ? item->next : NULL;
            *link = convert(converter, item, name, element, depth);
            if (!*link) {
                return false;
            }
            link = &(*link)->next;
        }
    }
    return true;
}

/* The element takes over the node's memory, which is most of what a scene of many objects needs. */
static struct element *convert(struct converter *converter, cJSON *node, const char *name, struct element *parent,
                               int depth)
{
    static_assert(sizeof(struct element) <= sizeof(cJSON), "an element fits in a node");
    if (depth > RT_NESTING_MAX) {
        fail_nesting(converter->err);
        return NULL;
    }
    cJSON json;
    memcpy(&json, node, sizeof json);
    struct element *element =
        memcpy(node, &(struct element){.name = name, .text = "", .parent = parent}, sizeof *element);
    bool ok = cJSON_IsObject(&json) ? convert_members(converter, element, json.child, depth + 1)
                                    : set_text(converter, element, &json, depth);
    return ok ? element : NULL;
}

struct element *element_parse_json(struct rt_arena *arena, const char *text, size_t size, struct rt_error *err)
{
    const char *start = rt_skip_bom(text), *end = start;
    cJSON *json = parse(arena, start, size - (size_t)(start - text), &end);
    struct rt_buffer respelled = {0};
    if (!json && (*end == '+' || *end == '.')) {
        rt_arena_release(arena);
        respell_numbers(start, &respelled);
        start = (const char *)respelled.data;
        json = parse(arena, start, respelled.size, &end);
    }
    if (!json) {
        fail_syntax(start, end, err);
    }
    rt_buffer_release(&respelled);
    struct converter converter = {.arena = arena, .err = err};
    struct element *top = json ? convert(&converter, json, "", NULL, 0) : NULL;
    rt_buffer_release(&converter.text);
    return top;
}
