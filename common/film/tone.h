/* common/film/tone.h: turns one output's channel into the pixels of a PNG, BMP or PPM file.
 *
 * Colour goes through the output's operator. Depth is grey, nearer lighter and a miss black. A normal is (n + 1) / 2,
 * albedo is in sRGB, and an id is the 24-bit colour id * RT_ID_COLOR_FACTOR, which sets neighbours apart. */
#pragma once

#include "common/base/pool.h"
#include "common/film/banded.h"

enum { RT_ID_COLOR_FACTOR = 0x9e3779 };

struct rt_tone;

/* Whether the output's bytes depend on the whole frame, so that a region of it, or the next frame, is scaled apart. */
bool rt_output_measures_frame(const struct rt_output *output);
/* 3 for RGB, or 4 with straight alpha. */
uint32_t rt_output_component_count(const struct rt_output *output);
/* 1, or 2 in a 16-bit PNG, whose components are uint16_t in the host's order. */
uint32_t rt_output_component_bytes(const struct rt_output *output);
/* The factor for an exposure in stops. */
double rt_exposure_gain(float stops);

/* The frame may be NULL unless the output measures it. Borrows the output's LUTs. Released with free(). */
struct rt_tone *rt_tone_new(const struct rt_output *output, const struct rt_banded *frame, struct rt_pool *pool);
/* Writes one row of the tile, and nothing past its end. Any thread. */
void rt_tone_row(const struct rt_tone *tone, const struct rt_tile *tile, uint32_t row, uint8_t *out);
