/* master/finish/tries.h: a count on disk of a frame's assemblies that began and never ended. These block.
 *
 * The memory plan cannot see what else shares the master's cgroup or machine. Without the count, a frame that has the
 * master killed would do so again at each restart. */
#pragma once

#include "common/base/error.h"

enum { TRIES_MAX = 3 };

/* Fails with RT_LIMIT once TRIES_MAX have not ended, and then starts afresh, for a retry. */
bool tries_begin(const char *path, struct rt_error *err);
void tries_end(const char *path);
