/* master/uploads/tree.h: an upload, laid out as the folder that proto/messages/upload.h describes. Blocks; any thread.
 */
#pragma once

#include "master/store/uploads.h"

/* Makes the folder, of hard links. Fails with RT_REFUSED if a file has yet to be sent, or is damaged. */
bool tree_make(const struct store *store, const struct upload_list *list, const char *folder, struct rt_error *err);
