/* rtctl/farm/download.h: one image on its way from the master. A zeroed download waits for its first message. */
#pragma once

#include "proto/messages/messages.h"

struct download {
    struct message_file file;
    struct rt_buffer bytes;
    bool begun;
};

/* Takes a FILE or one of its CHUNKs, and fails on anything else. */
bool download_add(struct download *download, const struct message *message, struct rt_error *err);
bool download_is_whole(const struct download *download);
/* Checks the hash, writes the file atomically under this name, and makes ready for the next. */
bool download_save(struct download *download, const char *folder, const char *name, struct rt_error *err);
void download_release(struct download *download);
