/* common/cli/duration.h: a length of time as a flag's value, by the rules of common/cli/options.h. */
#pragma once

#include <argp.h>

/* Seconds, or a number with s, m, h, d or w. */
double rt_option_seconds(struct argp_state *state, const char *flag, const char *text);
