/* common/film/looks.h: view transforms that treat every pixel of every frame alike. Colours are in sRGB's primaries. */
#pragma once

#include <stdint.h>

enum { RT_CURVE_LOWEST_OCTAVE = -40, RT_CURVE_OCTAVES = 45, RT_CURVE_STEP_BITS = 7 };

/* A function from 0 to 32, in steps that are even within each octave, so that no power is taken per pixel. */
struct rt_curve {
    float values[(RT_CURVE_OCTAVES << RT_CURVE_STEP_BITS) + 1];
};

/* From linear light to display values, to within a part in 100,000. A gamma of 0 stands for sRGB. */
void rt_curve_init_display(struct rt_curve *curve, float gamma);
void rt_curve_init_agx(struct rt_curve *curve);
double rt_curve_at(const struct rt_curve *curve, double x);

/* These two take scene light of 0 or more, and give display light, which is still linear. */
void rt_look_agx(const struct rt_curve *agx, double color[3]);
void rt_look_neutral(double color[3]);
/* Takes a valid run of common/scene/lut.h. Inputs are clamped to its domain. */
void rt_look_up(const float *lut, double color[3]);
