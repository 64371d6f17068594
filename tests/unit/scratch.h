/* tests/unit/scratch.h: a cmocka fixture that runs a test inside an empty folder of its own. */
#pragma once

#include "common/base/memory.h"

#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static inline int scratch_enter(void **state)
{
    char *path = *state = rt_format("%s/rtfarm-test-XXXXXX", getenv("TMPDIR") ? getenv("TMPDIR") : P_tmpdir);
    return mkdtemp(path) ? chdir(path) : -1;
}

static inline int scratch_remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    (void)status, (void)kind, (void)place;
    return remove(path);
}

static inline int scratch_remove(const char *path)
{
    return nftw(path, scratch_remove_entry, 16, FTW_DEPTH | FTW_PHYS);
}

static inline int scratch_leave(void **state)
{
    int status = chdir("/") | scratch_remove(*state);
    free(*state);
    return status;
}

#define scratch_unit_test(test) cmocka_unit_test_setup_teardown(test, scratch_enter, scratch_leave)
