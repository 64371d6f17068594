/* master/uploads/file_list.h: an upload's list of files, as a client sends it. Pure, and for any thread. */
#pragma once

#include "master/store/uploads.h"

/* Passes only a list that can be laid out as a folder, within the limits. Release it even after a failure. */
bool file_list_parse(struct upload_list *out, const struct rt_buffer *body, uint64_t bytes_max, struct rt_error *err);
