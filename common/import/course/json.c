/* JSON to elements. Numbers, booleans and arrays of them become the text that a course file would have there. */
#include "common/import/course/element.h"

#include "common/base/memory.h"
#include "common/import/limits.h"
#include "common/import/text/json_text.h"
#include "common/import/text/number.h"
#include "common/import/text/text.h"

#include <assert.h>
#include <cJSON.h>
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

static bool fail_nesting(struct rt_error *err)
{
    return rt_fail(err, RT_LIMIT, "the nesting is over the limit of %d levels", RT_NESTING_MAX);
}

struct converter {
    struct rt_arena *arena;
    struct json_lifted lifted;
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
    } else if (cJSON_IsString(json)) {
        struct json_span span = json_lifted_find(&converter->lifted, json->valuestring);
        rt_buffer_printf(&converter->text, "%.*s ", (int)span.length, span.text);
    } else if (cJSON_IsBool(json)) {
        rt_buffer_printf(&converter->text, "%s ", cJSON_IsTrue(json) ? "true" : "false");
    } else if (depth > RT_NESTING_MAX) {
        return fail_nesting(converter->err);
    } else if (cJSON_IsObject(json)) {
        rt_buffer_printf(&converter->text, "{...} ");
    }
    for (const cJSON *item = json->child; item; item = item->next) {
        /* Programs write null for NaN. Leaving it out would shift all that follows. */
        if (cJSON_IsNull(item)) {
            rt_buffer_printf(&converter->text, "null ");
        } else if (!append_value(converter, item, depth + 1)) {
            return false;
        }
    }
    return true;
}

static bool set_text(struct converter *converter, struct element *element, const cJSON *json, int depth)
{
    if (cJSON_IsString(json)) {
        struct json_span span = json_lifted_find(&converter->lifted, json->valuestring);
        element_set_text(element, span.text, span.length);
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

static cJSON *parse_leniently(struct rt_arena *arena, const char *text, size_t size)
{
    const char *end = text;
    cJSON *json = parse(arena, text, size, &end);
    if (!json && (*end == '+' || *end == '.')) {
        struct rt_buffer respelled = {0};
        json_respell_numbers(text, &respelled);
        rt_arena_release(arena);
        json = parse(arena, (const char *)respelled.data, respelled.size, &end);
        rt_buffer_release(&respelled);
    }
    return json;
}

struct element *element_parse_json(struct rt_arena *arena, char *text, size_t size, struct rt_error *err)
{
    struct converter converter = {.arena = arena, .err = err};
    json_lift_lists(&converter.lifted, text, size);
    const struct rt_buffer *rest = &converter.lifted.rest;
    cJSON *json =
        rest->size ? parse_leniently(arena, (const char *)rest->data, rest->size) : parse_leniently(arena, text, size);
    if (!json) {
        json_explain_fault(rt_skip_bom(text), err);
    }
    struct element *top = json ? convert(&converter, json, "", NULL, 0) : NULL;
    json_lifted_release(&converter.lifted);
    rt_buffer_release(&converter.text);
    return top;
}
