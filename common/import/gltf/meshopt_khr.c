#include "common/import/gltf/meshopt_khr.h"

#include "common/base/memory.h"

#include <string.h>

enum { GROUP_COUNT = 16, BLOCK_COUNT_MAX = 256, BLOCK_BYTES_MAX = 8192, TAIL_BYTES_MIN = 24, CHANNEL_BYTES = 4 };
enum { CONTROL_ZEROES = 2, CONTROL_LITERAL };
enum { CHANNEL_BYTES_APART, CHANNEL_SHORTS_APART, CHANNEL_XOR };

/* Reading past its end gives zeroes, and leaves it past the end. */
struct input {
    const uint8_t *bytes;
    size_t at, size;
};

static uint8_t byte_at(const struct input *input, size_t at)
{
    return at < input->size ? input->bytes[at] : 0;
}

static unsigned two_bits(const struct input *input, size_t start, size_t index)
{
    return byte_at(input, start + index / 4) >> index % 4 * 2 & 3;
}

static void read_group(struct input *input, unsigned bits, uint8_t *deltas)
{
    size_t start = input->at;
    unsigned sentinel = (1U << bits) - 1;
    input->at += GROUP_COUNT * bits / 8;
    for (unsigned index = 0; index < GROUP_COUNT; index++) {
        unsigned shift = bits == 1 ? index % 8 : 8 - bits - index * bits % 8;
        unsigned value = byte_at(input, start + index * bits / 8) >> shift & sentinel;
        deltas[index] = bits % 8 && value == sentinel ? byte_at(input, input->at++) : value;
    }
}

/* The deltas of one byte of each element in a block. */
static void read_plane(struct input *input, unsigned control, size_t count, uint8_t deltas[BLOCK_COUNT_MAX])
{
    static const unsigned BITS[] = {0, 1, 2, 4, 8};
    if (control >= CONTROL_ZEROES) {
        for (size_t index = 0; index < count; index++) {
            deltas[index] = control == CONTROL_LITERAL ? byte_at(input, input->at++) : 0;
        }
        return;
    }
    size_t header = input->at, group_count = (count + GROUP_COUNT - 1) / GROUP_COUNT;
    input->at += (group_count + 3) / 4;
    for (size_t group = 0; group < group_count; group++) {
        read_group(input, BITS[control + two_bits(input, header, group)], deltas + group * GROUP_COUNT);
    }
}

static uint32_t next_word(uint32_t previous, uint32_t delta, uint8_t channel)
{
    if ((channel & 15) == CHANNEL_XOR) {
        unsigned turn = channel >> 4;
        return previous ^ (delta >> turn | delta << (32 - turn) % 32);
    }
    uint32_t bits = channel == CHANNEL_BYTES_APART ? 8 : 16, mask = (1U << bits) - 1, word = 0;
    for (uint32_t shift = 0; shift < 32; shift += bits) {
        uint32_t zigzag = delta >> shift & mask;
        word |= (((previous >> shift) + (zigzag & 1 ? ~(zigzag >> 1) : zigzag >> 1)) & mask) << shift;
    }
    return word;
}

static void read_block(struct input *input, const uint8_t *channels, const uint8_t *previous, uint8_t *out,
                       size_t count, size_t stride)
{
    size_t controls = input->at;
    input->at += stride / CHANNEL_BYTES;
    for (size_t offset = 0; offset < stride; offset += CHANNEL_BYTES) {
        uint8_t planes[CHANNEL_BYTES][BLOCK_COUNT_MAX] = {0};
        for (size_t plane = 0; plane < CHANNEL_BYTES; plane++) {
            read_plane(input, two_bits(input, controls, offset + plane), count, planes[plane]);
        }
        uint32_t word;
        memcpy(&word, previous + offset, sizeof word);
        for (size_t at = 0; at < count; at++) {
            uint32_t delta = planes[0][at] | planes[1][at] << 8 | planes[2][at] << 16 | (uint32_t)planes[3][at] << 24;
            word = next_word(word, delta, channels[offset / CHANNEL_BYTES]);
            memcpy(out + at * stride + offset, &word, sizeof word);
        }
    }
}

bool meshopt_decode_version_1(uint8_t *out, size_t count, size_t stride, const uint8_t *stream, size_t size)
{
    size_t channel_count = stride / CHANNEL_BYTES, tail_bytes = RT_MAX(stride + channel_count, TAIL_BYTES_MIN);
    if (size <= tail_bytes) {
        return false;
    }
    const uint8_t *channels = stream + size - channel_count;
    for (size_t index = 0; index < channel_count; index++) {
        if (channels[index] > CHANNEL_SHORTS_APART && (channels[index] & 15) != CHANNEL_XOR) {
            return false;
        }
    }
    struct input input = {stream, 1, size - tail_bytes};
    size_t block_count = RT_MIN(BLOCK_BYTES_MAX / stride / GROUP_COUNT * GROUP_COUNT, BLOCK_COUNT_MAX);
    for (size_t first = 0; first < count && input.at <= input.size; first += block_count) {
        read_block(&input, channels, first ? out + (first - 1) * stride : channels - stride, out + first * stride,
                   RT_MIN(count - first, block_count), stride);
    }
    return input.at == input.size;
}

void meshopt_filter_colors(uint8_t *items, size_t count, size_t stride)
{
    size_t part_bytes = stride / 4;
    int64_t full = part_bytes == 1 ? UINT8_MAX : UINT16_MAX;
    for (uint8_t *item = items; item < items + count * stride; item += stride) {
        int64_t given[4] = {0};
        for (size_t part = 0; part < 4; part++) {
            memcpy(&given[part], item + part * part_bytes, part_bytes);
        }
        /* The highest bit that alpha has set marks how many bits each part has. */
        int64_t white = (INT64_C(2) << (63 - __builtin_clzll(given[3] | 1))) - 1, alpha = given[3] & white >> 1;
        int64_t orange = given[1] - (given[1] > full / 2 ? full + 1 : 0);
        int64_t green = given[2] - (given[2] > full / 2 ? full + 1 : 0);
        int64_t color[] = {given[0] + orange - green, given[0] + green, given[0] - orange - green,
                           2 * alpha + alpha % 2};
        for (size_t part = 0; part < 4; part++) {
            int64_t scaled = (RT_MIN(RT_MAX(color[part], 0), white) * full + white / 2) / white;
            memcpy(item + part * part_bytes, &scaled, part_bytes);
        }
    }
}
