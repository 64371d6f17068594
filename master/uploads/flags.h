/* master/uploads/flags.h: rtmaster's flags for uploads. */
#pragma once

#include <argp.h>

/* An argp child whose input is a struct upload_options, which it fills in with the defaults first. */
extern const struct argp upload_options_argp;
