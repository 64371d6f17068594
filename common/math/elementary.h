/* common/math/elementary.h: elementary functions with the same bits on every CPU.
 *
 * glibc picks its exp, log, pow and sin by CPU at run time, and the versions disagree in the last bit. Code that feeds
 * a pixel calls these instead. They are good to about 1e-15, and built from exactly rounded operations alone. */
#pragma once

#define RT_PI 3.14159265358979323846

double rt_exp(double x);
/* x > 0. */
double rt_ln(double x);
/* 0 for any base <= 0. */
double rt_pow(double base, double exponent);
double rt_sin_degrees(double degrees);
double rt_cos_degrees(double degrees);
double rt_tan_degrees(double degrees);
