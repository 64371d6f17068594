#include "common/import/course/element.h"

#include "common/import/text/number.h"

#include <string.h>

void element_set_text(struct element *element, char *text, size_t length)
{
    while (length && rt_is_blank(text[length - 1])) {
        length--;
    }
    text[length] = 0;
    element->text = rt_skip_blanks(text);
    element->length = length - (size_t)(element->text - text);
}

static bool has_name(const struct element *element, const char *name)
{
    return element->name[0] == name[0] && strcmp(element->name, name) == 0;
}

static struct element *find_from(struct element *element, const char *name)
{
    for (; element; element = element->next) {
        if (has_name(element, name)) {
            element->is_read = true;
            if (element->length || element->child) {
                return element;
            }
        }
    }
    return NULL;
}

struct element *element_find(const struct element *parent, const char *name)
{
    return parent ? find_from(parent->child, name) : NULL;
}

struct element *element_next(const struct element *element)
{
    return find_from(element->next, element->name);
}

size_t element_count(const struct element *parent, const char *name)
{
    size_t count = 0;
    for (const struct element *child = element_find(parent, name); child; child = element_next(child)) {
        count++;
    }
    return count;
}

static void describe_step(const struct element *element, struct rt_buffer *out)
{
    size_t position = 0, count = 0;
    for (const struct element *sibling = element->parent->child; sibling; sibling = sibling->next) {
        count += has_name(sibling, element->name);
        position = sibling == element ? count : position;
    }
    const struct element *id = element_find(element, "_id");
    rt_buffer_printf(out, "%.60s", element->name);
    if (count > 1 && id) {
        rt_buffer_printf(out, "[%zu, id %.40s]", position, id->text);
    } else if (count > 1) {
        rt_buffer_printf(out, "[%zu]", position);
    } else if (id) {
        rt_buffer_printf(out, "[id %.40s]", id->text);
    }
}

static void describe_path(const struct element *element, struct rt_buffer *out)
{
    /* Every path would start with Scene. */
    const struct element *parent = element->parent;
    if (parent->parent && parent->parent->parent) {
        describe_path(parent, out);
        rt_buffer_printf(out, ".");
    }
    describe_step(element, out);
}

void element_describe(const struct element *element, struct rt_buffer *out)
{
    if (element->line) {
        rt_buffer_printf(out, "line %u: ", element->line);
    }
    describe_path(element, out);
}
