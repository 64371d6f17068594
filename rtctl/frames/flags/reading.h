/* rtctl/frames/flags/reading.h: the flags about reading a file, which convert shares with render, submit and check. */
#pragma once

#include "common/cli/options.h"
#include "common/import/import.h"

struct reading_options {
    struct rt_import_options import;
    bool strict;
};

/* An argp child whose input is a struct reading_options. */
extern const struct argp reading_options_argp;

/* Fails under --strict if there are any warnings. They have been printed already. */
bool reading_accepts(const struct reading_options *options, const struct rt_list *warnings, struct rt_error *err);
