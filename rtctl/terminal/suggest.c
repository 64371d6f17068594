#include "rtctl/terminal/suggest.h"

#include "common/base/memory.h"

#include <ctype.h>
#include <string.h>

enum { WORD_BYTES_MAX = 32 };

static bool same_letter(char a, char b)
{
    return tolower((unsigned char)a) == tolower((unsigned char)b);
}

/* Letters added, dropped, changed, or swapped with a neighbour (the optimal string alignment distance). */
static size_t edit_distance(const char *a, const char *b)
{
    size_t a_length = strnlen(a, WORD_BYTES_MAX), b_length = strnlen(b, WORD_BYTES_MAX);
    size_t table[WORD_BYTES_MAX + 1][WORD_BYTES_MAX + 1] = {{0}};
    for (size_t i = 0; i <= a_length; i++) {
        for (size_t j = 0; j <= b_length; j++) {
            size_t best = i + j;
            if (i && j) {
                best = RT_MIN(table[i - 1][j], table[i][j - 1]) + 1;
                best = RT_MIN(best, table[i - 1][j - 1] + !same_letter(a[i - 1], b[j - 1]));
            }
            if (i > 1 && j > 1 && same_letter(a[i - 1], b[j - 2]) && same_letter(a[i - 2], b[j - 1])) {
                best = RT_MIN(best, table[i - 2][j - 2] + 1);
            }
            table[i][j] = best;
        }
    }
    return table[a_length][b_length];
}

void suggestion_offer(struct suggestion *suggestion, const char *candidate)
{
    size_t length = strlen(suggestion->typed), distance = edit_distance(suggestion->typed, candidate);
    if (length > 1 && strncasecmp(suggestion->typed, candidate, length) == 0) {
        distance = RT_MIN(distance, 1);
    }
    if (distance <= (length + 1) / 3 && (!suggestion->best || distance < suggestion->best_distance)) {
        suggestion->best = candidate;
        suggestion->best_distance = distance;
    }
}
