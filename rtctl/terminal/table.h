/* rtctl/terminal/table.h: columns of text for stdout, each as wide as its widest cell. A zeroed table is empty. */
#pragma once

#include "rtctl/terminal/text.h"

struct table {
    struct table_cell *cells;
    size_t cell_count, cell_capacity;
};

void table_add(struct table *table, enum color color, const char *format, ...) RT_PRINTF(3, 4);
/* Starts a row of a label and its value, and returns the table for adding that. */
struct table *table_label(struct table *table, const char *label);
/* Adds a row of titles, which are separated by commas. */
void table_add_titles(struct table *table, const char *titles);
/* Appends the rows and empties the table. The layout has a letter for each column: l or r, for the side it keeps to. */
void table_flush(struct table *table, const char *layout, struct rt_buffer *out);
/* Writes the text to stdout, and releases it. */
void page_print(struct rt_buffer *page);
