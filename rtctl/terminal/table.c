#include "rtctl/terminal/table.h"

#include "common/base/memory.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

struct table_cell {
    char *text;
    enum color color;
};

void table_add(struct table *table, enum color color, const char *format, ...)
{
    char text[2048];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    table->cells = rt_grow(table->cells, &table->cell_capacity, table->cell_count + 1, sizeof *table->cells);
    table->cells[table->cell_count++] = (struct table_cell){rt_strdup(text), color};
}

struct table *table_label(struct table *table, const char *label)
{
    table_add(table, COLOR_DIM, "%s", label);
    return table;
}

void table_add_titles(struct table *table, const char *titles)
{
    for (size_t length; *titles; titles += length + (titles[length] == ',')) {
        length = strcspn(titles, ",");
        table_add(table, COLOR_BOLD, "%.*s", (int)length, titles);
    }
}

void table_flush(struct table *table, const char *layout, struct rt_buffer *out)
{
    size_t column_count = strlen(layout), *widths = rt_alloc(column_count, sizeof *widths);
    for (size_t index = 0; index < table->cell_count; index++) {
        widths[index % column_count] = RT_MAX(widths[index % column_count], text_width(table->cells[index].text));
    }
    size_t gap = 0; /* held back, so that no line ends in spaces */
    for (size_t index = 0; index < table->cell_count; index++) {
        struct table_cell cell = table->cells[index];
        size_t column = index % column_count, slack = widths[column] - text_width(cell.text);
        gap += layout[column] == 'r' ? slack : 0;
        if (*cell.text) {
            rt_buffer_printf(out, "%*s", (int)gap, "");
            text_append(out, stdout, cell.color, cell.text);
            gap = 0;
        }
        gap += (layout[column] == 'r' ? 0 : slack) + 2;
        if (column + 1 == column_count) {
            rt_buffer_append(out, "\n", 1);
            gap = 0;
        }
        free(cell.text);
    }
    free(widths);
    free(table->cells);
    *table = (struct table){0};
}

void page_print(struct rt_buffer *page)
{
    fputs(page->data ? (const char *)page->data : "", stdout);
    fflush(stdout);
    rt_buffer_release(page);
}
