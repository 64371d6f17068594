/* The table behind vcompress on AVX2 and NEON. pdep and pext could do without it, but are very slow on AMD's Zen and
 * Zen 2. */
#include <stdint.h>

#define BIT(mask, bit) (((mask) >> (bit)) & 1U)
#define PREPEND(mask, bit, rest) ((uint64_t)(rest) << 8 * BIT(mask, bit) | (bit)*BIT(mask, bit))
#define HIGH_LANES(m) PREPEND(m, 4, PREPEND(m, 5, PREPEND(m, 6, PREPEND(m, 7, 0))))
#define ROW_1(m) PREPEND(m, 0, PREPEND(m, 1, PREPEND(m, 2, PREPEND(m, 3, HIGH_LANES(m)))))
#define ROWS_4(m) ROW_1(m), ROW_1((m) + 1), ROW_1((m) + 2), ROW_1((m) + 3)
#define ROWS_16(m) ROWS_4(m), ROWS_4((m) + 4), ROWS_4((m) + 8), ROWS_4((m) + 12)
#define ROWS_64(m) ROWS_16(m), ROWS_16((m) + 16), ROWS_16((m) + 32), ROWS_16((m) + 48)

const uint64_t lanes_of_mask[256] = {ROWS_64(0), ROWS_64(64), ROWS_64(128), ROWS_64(192)};
