#include "common/math/elementary.h"

#include <math.h>

double rt_exp(double x)
{
    if (!(fabs(x) < 746)) {
        return x < 0 ? 0 : x * INFINITY;
    }
    double doublings = rint(x / M_LN2), rest = x - doublings * M_LN2, sum = 1;
    for (int term = 13; term > 0; term--) {
        sum = 1 + sum * (rest / term);
    }
    return ldexp(sum, (int)doublings);
}

/* ln m = 2 atanh((m - 1) / (m + 1)), whose series is quick for m near 1. */
double rt_ln(double x)
{
    int exponent;
    double mantissa = frexp(x, &exponent);
    if (mantissa < M_SQRT1_2) {
        mantissa *= 2;
        exponent--;
    }
    double z = (mantissa - 1) / (mantissa + 1), sum = 0;
    for (int odd = 19; odd > 0; odd -= 2) {
        sum = 1.0 / odd + sum * (z * z);
    }
    return 2 * z * sum + exponent * M_LN2;
}

double rt_pow(double base, double exponent)
{
    return base > 0 ? rt_exp(exponent * rt_ln(base)) : 0;
}

static double sine_after_quarter_turns(double degrees, int extra_quarters)
{
    if (!isfinite(degrees)) {
        return NAN;
    }
    degrees = fmod(degrees, 360);
    double quarters = rint(degrees / 90), x = (degrees - quarters * 90) * (RT_PI / 180), sum = 1;
    int quadrant = ((int)quarters + extra_quarters + 8) % 4;
    for (int power = quadrant % 2 ? 16 : 17; power > 1; power -= 2) {
        sum = 1 - sum * (x * x / (power * (power - 1)));
    }
    double value = quadrant % 2 ? sum : sum * x;
    return quadrant < 2 ? value : 0 - value;
}

double rt_sin_degrees(double degrees)
{
    return sine_after_quarter_turns(degrees, 0);
}

double rt_cos_degrees(double degrees)
{
    return sine_after_quarter_turns(degrees, 1);
}

double rt_tan_degrees(double degrees)
{
    return rt_sin_degrees(degrees) / rt_cos_degrees(degrees);
}
