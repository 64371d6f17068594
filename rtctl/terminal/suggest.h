/* rtctl/terminal/suggest.h: the word that a mistyped one most likely stands for. */
#pragma once

#include <stddef.h>

struct suggestion {
    const char *typed;
    const char *best; /* NULL until a candidate is close enough */
    size_t best_distance;
};

/* Borrows the candidate. */
void suggestion_offer(struct suggestion *suggestion, const char *candidate);
