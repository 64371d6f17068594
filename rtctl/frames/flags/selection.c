#include "rtctl/frames/flags/selection.h"

#include <ctype.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

struct range {
    unsigned long first, last, step;
};

/* Leaves the value alone where there is no number. */
static bool read_number(const char **text, unsigned long *value)
{
    *text += strspn(*text, " ");
    if (!isdigit((unsigned char)**text)) {
        return false;
    }
    char *end;
    *value = strtoul(*text, &end, 10);
    *text = end + strspn(end, " ");
    return true;
}

static bool take(const char **text, char symbol)
{
    bool found = **text == symbol;
    *text += found;
    return found;
}

static bool read_range(const char **text, struct range *range)
{
    *range = (struct range){.last = ULONG_MAX, .step = 1};
    if (!read_number(text, &range->first)) {
        return false;
    }
    if (!take(text, '-')) {
        range->last = range->first;
    } else {
        read_number(text, &range->last);
        if (take(text, ':') && !read_number(text, &range->step)) {
            return false;
        }
    }
    return range->last >= range->first && range->step >= 1;
}

bool selection_parse(struct selection *out, const char *text)
{
    out->text = text;
    struct range range;
    while (read_range(&text, &range)) {
        if (!take(&text, ',')) {
            return !*text;
        }
    }
    return false;
}

bool selection_holds(struct selection selection, size_t number)
{
    struct range range;
    for (const char *text = selection.text; text && read_range(&text, &range); take(&text, ',')) {
        if (number >= range.first && number <= range.last && (number - range.first) % range.step == 0) {
            return true;
        }
    }
    return !selection.text;
}

size_t selection_last_named(struct selection selection)
{
    size_t last = 0;
    struct range range;
    for (const char *text = selection.text; text && read_range(&text, &range); take(&text, ',')) {
        size_t named = range.last == ULONG_MAX ? range.first : range.last;
        last = named > last ? named : last;
    }
    return last;
}
