/* common/base/module.h: parts of rtfarm that are loaded at their first use.
 *
 * Each shared library adds to the start of every render, a C++ one by milliseconds. So code that needs a library which
 * few scenes do is built as a module (rt_module in cmake/targets.cmake), which exports one table of functions under
 * the name rt_module. A module calls nothing of the program that loads it. */
#pragma once

#include "common/base/error.h"

/* The table of the module of that name, or NULL. It is never unloaded. Any thread. */
const void *rt_module_load(const char *name, struct rt_error *err);
/* Of a file in the modules' folder. The caller frees it. */
char *rt_module_path(const char *name, struct rt_error *err);
