/* master/store/files.h: the files beside the database, for the store's own sources. */
#pragma once

#include "master/store/database.h"

#include <inttypes.h>

/* Of a file in incoming/ or trash/: one that rt_is_temporary_name knows, so that no other is taken for ours. */
#define STORE_SCRATCH_NAME ".rtfarm-%016" PRIx64 ".tmp"
#define STORE_TRIES_ENDING ".tries"

/* The names in a folder, which is empty if it cannot be read. Release the list with rt_list_free_items. */
struct rt_list store_list_folder(const char *path);
/* Does nothing if there is no such file. */
void store_move_to_trash(const struct store *store, const char *path);
/* One that may not be read counts as missing, so that its job fails and the next submit replaces it. */
bool store_find_large_blob(const struct store *store, const struct hash *hash, uint64_t *size, struct rt_error *err);
