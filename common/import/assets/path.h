/* common/import/assets/path.h: finding a file that a scene names. */
#pragma once

#include "common/base/error.h"

/* The path of an existing file, which the caller frees. The name is absolute or relative to the folder, and may use
 * backslashes. If the file is missing, the error says so, and names any file that differs only in letter case. */
char *rt_asset_path(const char *folder, const char *name, struct rt_error *err);
