/* common/cli/options.h: typed values of command-line flags.
 *
 * For use inside an argp parser. A bad value prints what was expected and exits with status 2. */
#pragma once

#include <argp.h>
#include <stdint.h>

/* Call first in main: makes a closed pipe or a file size limit an error rather than a signal, and sets argp's
 * --version text and its exit status for wrong usage. */
void rt_program_start(const char *name);

int64_t rt_option_integer(struct argp_state *state, const char *flag, const char *text, int64_t min, int64_t max);
double rt_option_number(struct argp_state *state, const char *flag, const char *text, double min, double max);
/* Bytes, with an optional K, M, G or T (powers of 1024). */
uint64_t rt_option_bytes(struct argp_state *state, const char *flag, const char *text);
/* The index of the text, in any letter case, in a list that ends in NULL. */
int rt_option_choice(struct argp_state *state, const char *flag, const char *text, const char *const *choices);
/* Like rt_option_choice, for choices separated by commas. Bit n stands for choice n. */
uint32_t rt_option_set(struct argp_state *state, const char *flag, const char *text, const char *const *choices);

/* The daemons' --log-format flag, as an argp child. */
extern const struct argp rt_log_options;
