/* master/store/schema.h: the database's tables, as a ladder of migrations. For the store's own files. */
#pragma once

#include "master/store/database.h"

/* From the format that the database has, which is 0 for an empty one, to STORE_FORMAT_VERSION. Each step is one
 * transaction with its PRAGMA user_version, so a master that is killed leaves one format or the next. */
bool schema_upgrade(struct store *store, uint64_t version, struct rt_error *err);
