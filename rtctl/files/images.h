/* rtctl/files/images.h: the output folder, into which render and fetch write. */
#pragma once

#include "common/base/file.h"

/* Makes the folder if it is missing, and fails before any work is done if it cannot be written to. */
bool images_prepare_folder(const char *folder, struct rt_error *err);
/* Writes atomically, and says so with the detail. Refuses a name that is not a plain file name. */
bool images_write(const char *folder, const char *name, const struct rt_buffer *bytes, const char *detail,
                  struct rt_error *err);
