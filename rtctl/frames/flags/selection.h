/* rtctl/frames/flags/selection.h: a choice of frames, as in --frames 1-100:2,150,200-. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* A zeroed selection holds every frame. */
struct selection {
    const char *text;
};

/* Borrows the text. False if it is malformed. */
bool selection_parse(struct selection *out, const char *text);
bool selection_holds(struct selection selection, size_t number);
/* The highest number that is written out as a frame or the end of a range; 0 if there is none. */
size_t selection_last_named(struct selection selection);
