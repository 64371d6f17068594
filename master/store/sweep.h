/* master/store/sweep.h: for the store's own sources. */
#pragma once

#include "master/store/store.h"

/* Does away with the submits and files that a killed master left half made. A master of format 1 named its uploads
 * otherwise and never looked for half-written images, so after one the search is wider. */
void sweep_leftovers(struct store *store, bool after_format_1);
