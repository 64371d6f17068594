/* common/import/assets/path.h: finding a file that a scene names. */
#pragma once

#include "common/import/source.h"

/* The path of an existing file, which the caller frees. The name is absolute or relative to the source's folder, and
 * may use backslashes. If the file is missing, the error says so, and names any file that differs only in letter case.
 * The file is noted as an input. */
char *rt_asset_path(const struct rt_source *source, const char *name, struct rt_error *err);
