/* common/codecs/srgb.h: between sRGB's values and linear light, both from 0 to 1. */
#pragma once

#include "common/scene/assets.h"

double rt_linear_from_srgb(double encoded);
double rt_srgb_from_linear(double linear);
/* Turns whole-numbered texels, taken as sRGB, into RGB floats. Only for an image that nothing else holds yet. */
void rt_image_make_linear(struct rt_image *image);
