/* common/film/transfer.h: a gamma or sRGB curve from 0..1 to bytes, as a table: no power is taken per pixel. */
#pragma once

#include <stdint.h>
#include <string.h>

enum { RT_TRANSFER_GUESS_SHIFT = 16, RT_TRANSFER_GUESS_COUNT = (0x3f800000 >> RT_TRANSFER_GUESS_SHIFT) + 1 };

struct rt_transfer {
    float thresholds[257];                    /* the least value that gives each byte */
    uint8_t guesses[RT_TRANSFER_GUESS_COUNT]; /* by a value's top bits: its byte, or a little less */
};

/* A gamma of 0 stands for sRGB. */
void rt_transfer_init(struct rt_transfer *transfer, float gamma);

/* floor(255 * curve(value)), for any value. */
static inline uint8_t rt_transfer_byte(const struct rt_transfer *transfer, float value)
{
    value = value > 0 ? (value < 1 ? value : 1) : 0;
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    unsigned byte = transfer->guesses[bits >> RT_TRANSFER_GUESS_SHIFT];
    byte += value >= transfer->thresholds[byte + 1];
    while (value >= transfer->thresholds[byte + 1]) {
        byte++;
    }
    return (uint8_t)byte;
}
