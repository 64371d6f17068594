/* common/import/course/element.h: the structure that a course scene has in JSON and in XML alike.
 *
 * An element has a name, a text and children. An attribute is a child whose name starts with an underscore, and a JSON
 * array is the same name several times. Looking an element up marks it as read, so what is left over is unknown. */
#pragma once

#include "common/base/buffer.h"
#include "common/import/text/arena.h"

struct element {
    const char *name;
    const char *text; /* without blanks at either end; never NULL */
    size_t length;
    struct element *parent, *child, *next;
    uint32_t line; /* 0 where the parser does not tell */
    bool is_read;
};

/* Each returns the parent of the document's top elements, in the arena. text[size] is 0.
 * JSON's long values stay in the text, which is changed to end them. */
struct element *element_parse_json(struct rt_arena *arena, char *text, size_t size, struct rt_error *err);
struct element *element_parse_xml(struct rt_arena *arena, const char *text, size_t size, struct rt_error *err);
/* Trims the text in place. It has room for a 0 byte after it. */
void element_set_text(struct element *element, char *text, size_t length);

/* The first child of that name, or NULL. An empty element counts as absent. The parent may be NULL. */
struct element *element_find(const struct element *parent, const char *name);
/* The next sibling of the same name, or NULL. */
struct element *element_next(const struct element *element);
size_t element_count(const struct element *parent, const char *name);
/* Appends where the element is, such as: line 12: Objects.Sphere[3, id 7].Radius */
void element_describe(const struct element *element, struct rt_buffer *out);
