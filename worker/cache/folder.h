/* worker/cache/folder.h: the cache's folder, held open, and whose it may be.
 *
 * Cleaners remove old folders from /var/tmp, and any user can then take the name. So files are made through the
 * descriptor, and the owner is checked each time that the folder is opened. */
#pragma once

#include "common/base/error.h"

#include <sys/types.h>

struct cache_folder {
    char *path;
    int fd;
    uid_t owner, name_owner; /* that it may have besides this user. They differ only where the name is a link */
};

/* Makes it if need be. One that the user has named may be anyone's, as a pod's volume is root's, but must stay so. */
bool cache_folder_open(struct cache_folder *folder, const char *path, bool is_named, struct rt_error *err);
/* Whether the path still leads to what is held, and that has kept its owner. */
bool cache_folder_is_current(const struct cache_folder *folder);
/* Makes it again if need be. A failure leaves the old descriptor. */
bool cache_folder_reopen(struct cache_folder *folder, struct rt_error *err);
/* Also after a failed open. */
void cache_folder_close(struct cache_folder *folder);
