#include "common/film/transfer.h"

#include "common/codecs/srgb.h"
#include "common/film/pixels.h"
#include "common/math/elementary.h"

#include <math.h>

static double linear_from_encoded(double encoded, float gamma)
{
    return gamma > 0 ? rt_pow(encoded, gamma) : rt_linear_from_srgb(encoded);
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
