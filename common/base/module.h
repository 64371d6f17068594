/* common/base/module.h: parts of rtfarm that are loaded at their first use.
 *
 * Each shared library adds to the start of every render, a C++ one by milliseconds. So code that needs a library which
 * few scenes do is built as a module (rt_module in cmake/targets.cmake), which exports one table of functions under
 * the name rt_module. A module calls nothing of the program that loads it. */
#pragma once

#include "common/base/error.h"

/* The table of the module of that name, or NULL. Once loaded it stays, whatever becomes of its file. Any thread. */
const void *rt_module_load(const char *name, struct rt_error *err);
/* The path of a file in the program's own folder, or in the modules'. The caller frees it. */
char *rt_program_sibling(const char *name, struct rt_error *err);
char *rt_module_path(const char *name, struct rt_error *err);
