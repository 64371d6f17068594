/* common/base/file.h: whole files and folders. Every error message starts with the path. */
#pragma once

#include "common/base/buffer.h"

#include <sys/types.h>

enum rt_durability { RT_WRITE_FAST, RT_WRITE_SYNCED };

/* Replaces out's content. Refuses what is not a regular file, or is over bytes_max, without reading it. */
bool rt_read_file(struct rt_buffer *out, const char *path, size_t bytes_max, struct rt_error *err);
/* Atomic: the path holds its old content or all of the new. RT_WRITE_SYNCED also outlasts a power cut.
 * common/base/new_file.h says what becomes of links, pipes and modes. */
bool rt_write_file(const char *path, const void *data, size_t size, enum rt_durability durability,
                   struct rt_error *err);
/* These three return false with errno set. A file that ends early counts as EIO. */
bool rt_write_all(int fd, const void *data, size_t size);
bool rt_read_all(int fd, void *data, size_t size);
bool rt_read_in_pieces(int fd, uint64_t size, void (*on_bytes)(void *context, const void *data, size_t size),
                       void *context);
/* Makes the names in the folder that holds this path durable, where that can be done. */
bool rt_sync_parent(const char *path, struct rt_error *err);
/* Like mkdir -p. */
bool rt_make_folder(const char *path, mode_t mode, struct rt_error *err);
/* What follows the last slash or backslash. */
const char *rt_path_last_part(const char *path);
/* From the last part's last dot on, or the empty string at the path's end. */
const char *rt_path_extension(const char *path);
/* What precedes the last slash, or ".". The caller frees it. */
char *rt_path_folder(const char *path);
