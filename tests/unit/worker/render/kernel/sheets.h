/* tests/unit/worker/render/kernel/sheets.h: a textured unit square at z = 0, on which x is u and y is v. */
#pragma once

#include "tests/unit/worker/render/kernel/studio.h"

/* Two by two: 10 and 20 above 50 and 100. */
uint32_t add_corner_image(struct studio *studio);
uint32_t add_image_of(struct studio *studio, enum rt_texel_format format, uint32_t width, uint32_t height,
                      const void *texels);
/* As the course has it: nearest, and undivided. */
struct rt_texture image_texture(uint32_t image_index);
/* As a model has it: bilinear, clamped, and from 0 to 1. */
struct rt_texture model_texture(const struct studio *studio, uint32_t image_index);
struct rt_material with_texture(struct studio *studio, enum rt_texture_slot slot, struct rt_texture texture);
struct rt_object *add_sheet_of(struct studio *studio, struct rt_material material);
struct rt_object *add_sheet(struct studio *studio, enum rt_texture_slot slot, struct rt_texture texture);
/* Gives each of a sheet's vertices those four floats. */
float (*on_all_corners(float x, float y, float z, float w))[4];
/* One plane of the tile, looking straight down at that place. */
double value_at(struct studio *studio, float x, float y, uint32_t plane);
/* Fails unless other instruction sets and tiles give the same bits, and the picture is finite. */
void assert_same_everywhere(const struct studio *studio);
