/* XML to elements. */
#include "common/import/course/element.h"

#include "common/base/memory.h"
#include "common/import/limits.h"
#include "common/import/text/number.h"
#include "common/import/text/text.h"

#include <expat.h>
#include <string.h>

enum { PIECE_BYTES = 16 << 20 };

struct open_element {
    struct element *element;
    struct element **link; /* where its next child goes */
    size_t text_start;
};

struct builder {
    XML_Parser parser;
    struct rt_arena *arena;
    struct open_element open[RT_NESTING_MAX + 1];
    int depth;
    struct rt_buffer texts; /* of the open elements, one after the other */
    size_t skipped_lines;
    bool has_failed;
    struct rt_error *err;
};

static size_t current_line(const struct builder *builder)
{
    return builder->skipped_lines + XML_GetCurrentLineNumber(builder->parser);
}

static void stop(struct builder *builder)
{
    rt_wrap(builder->err, "line %zu", current_line(builder));
    builder->has_failed = true;
    XML_StopParser(builder->parser, XML_FALSE);
}

static struct element *add_child(struct builder *builder, const char *prefix, const char *name)
{
    struct open_element *parent = &builder->open[builder->depth];
    char *full_name = rt_arena_alloc(builder->arena, strlen(prefix) + strlen(name) + 1);
    stpcpy(stpcpy(full_name, prefix), name);
    struct element *child = rt_arena_alloc(builder->arena, sizeof *child);
    *child = (struct element){
        .name = full_name, .text = "", .parent = parent->element, .line = (uint32_t)current_line(builder)};
    *parent->link = child;
    parent->link = &child->next;
    return child;
}

static void copy_text(struct builder *builder, struct element *element, const void *text, size_t length)
{
    element_set_text(element, rt_arena_copy(builder->arena, text, length), length);
}

static void on_start(void *context, const char *name, const char **attributes)
{
    struct builder *builder = context;
    if (builder->depth == RT_NESTING_MAX) {
        rt_fail(builder->err, RT_LIMIT, "the nesting is over the limit of %d levels", RT_NESTING_MAX);
        stop(builder);
        return;
    }
    struct element *element = add_child(builder, "", name);
    builder->open[++builder->depth] = (struct open_element){element, &element->child, builder->texts.size};
    for (; *attributes; attributes += 2) {
        copy_text(builder, add_child(builder, "_", attributes[0]), attributes[1], strlen(attributes[1]));
    }
}

static void on_text(void *context, const char *text, int length)
{
    struct builder *builder = context;
    if (builder->texts.size > builder->open[builder->depth].text_start || length > 1 || !rt_is_blank(*text)) {
        rt_buffer_append(&builder->texts, text, (size_t)length);
    }
}

static void on_end(void *context, const char *name)
{
    (void)name;
    struct builder *builder = context;
    if (builder->has_failed) {
        return;
    }
    const struct open_element *open = &builder->open[builder->depth--];
    size_t length = builder->texts.size - open->text_start;
    const char *text = length ? (const char *)builder->texts.data + open->text_start : "";
    if (*rt_skip_blanks(text)) {
        copy_text(builder, open->element, text, length);
    }
    rt_buffer_truncate(&builder->texts, open->text_start);
}

/* Entities can swell a small file into a huge one, or name other files. */
static void on_entity(void *context, const char *name, int is_parameter, const char *value, int value_length,
                      const char *base, const char *system_id, const char *public_id, const char *notation)
{
    (void)is_parameter, (void)value, (void)value_length, (void)base, (void)system_id, (void)public_id, (void)notation;
    struct builder *builder = context;
    rt_fail(builder->err, RT_INVALID, "the entity \"%.40s\" is declared, but a scene may declare none", name);
    stop(builder);
}

static bool fail_syntax(const struct builder *builder)
{
    enum XML_Error code = XML_GetErrorCode(builder->parser);
    bool is_cut_off = code == XML_ERROR_NO_ELEMENTS || code == XML_ERROR_UNCLOSED_TOKEN;
    const struct element *open = builder->open[builder->depth].element;
    int offset, size;
    const char *context = XML_GetInputContext(builder->parser, &offset, &size);
    bool is_foreign = code == XML_ERROR_INVALID_TOKEN && context && offset < size && context[offset] & 0x80;
    rt_fail(builder->err, RT_INVALID, "%s",
            is_cut_off   ? "the XML is cut off"
            : is_foreign ? "this letter is not UTF-8, or is out of place: save the file as UTF-8"
                         : XML_ErrorString(code));
    if (builder->depth) {
        rt_wrap(builder->err, "inside the <%.60s> of line %u", open->name, open->line);
    }
    return rt_wrap(builder->err, "line %zu, column %lu: not valid XML", current_line(builder),
                   XML_GetCurrentColumnNumber(builder->parser) + 1);
}

static bool feed(struct builder *builder, const char *text, size_t size)
{
    /* expat allows nothing before an XML declaration, not even a blank line. */
    const char *start = rt_skip_blanks(rt_skip_bom(text));
    if (strncmp(start, "<?", 2) == 0) {
        builder->skipped_lines = rt_text_place(text, start).line - 1;
        size -= (size_t)(start - text);
        text = start;
    }
    for (size_t piece;; text += piece, size -= piece) {
        piece = RT_MIN(size, PIECE_BYTES);
        if (XML_Parse(builder->parser, text, (int)piece, piece == size) != XML_STATUS_OK) {
            return !builder->has_failed && fail_syntax(builder);
        }
        if (piece == size) {
            return true;
        }
    }
}

struct element *element_parse_xml(struct rt_arena *arena, const char *text, size_t size, struct rt_error *err)
{
    struct element *top = rt_arena_alloc(arena, sizeof *top);
    *top = (struct element){.name = "", .text = ""};
    struct builder builder = {
        .parser = XML_ParserCreate(NULL), .arena = arena, .open = {{top, &top->child, 0}}, .err = err};
    if (!builder.parser) {
        rt_out_of_memory(size);
    }
    XML_SetUserData(builder.parser, &builder);
    XML_SetElementHandler(builder.parser, on_start, on_end);
    XML_SetCharacterDataHandler(builder.parser, on_text);
    XML_SetEntityDeclHandler(builder.parser, on_entity);
    bool ok = feed(&builder, text, size);
    XML_ParserFree(builder.parser);
    rt_buffer_release(&builder.texts);
    return ok ? top : NULL;
}
