#include "common/film/transfer.h"

#include "common/film/pixels.h"
#include "common/math/elementary.h"

#include <math.h>

static double linear_from_encoded(double encoded, float gamma)
{
    if (gamma > 0) {
        return rt_pow(encoded, gamma);
    }
    return encoded <= 12.92 * 0.0031308 ? encoded / 12.92 : rt_pow((encoded + 0.055) / 1.055, 2.4);
}

void rt_transfer_init(struct rt_transfer *transfer, float gamma)
{
    transfer->thresholds[0] = 0;
    for (int byte = 1; byte <= 255; byte++) {
        transfer->thresholds[byte] = (float)rt_clamped(linear_from_encoded(byte / 255.0, gamma), FLT_MIN, 1);
    }
    transfer->thresholds[256] = INFINITY;
    unsigned byte = 0;
    for (uint32_t index = 0; index < RT_TRANSFER_GUESS_COUNT; index++) {
        uint32_t bits = index << RT_TRANSFER_GUESS_SHIFT;
        float least;
        memcpy(&least, &bits, sizeof least);
        while (least >= transfer->thresholds[byte + 1]) {
            byte++;
        }
        transfer->guesses[index] = (uint8_t)byte;
    }
}
