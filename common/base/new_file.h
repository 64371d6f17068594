/* common/base/new_file.h: a file that is written in pieces, and takes its name only once it is whole.
 *
 * Until then it has no name at all, so nothing is left behind however the process ends. A symbolic link at the path is
 * followed, a file that is replaced hands on its mode and owner, and a pipe or device is written into.
 * Every error message starts with the path. Any thread, one for each file. */
#pragma once

#include "common/base/file.h"
#include "common/base/sink.h"

struct rt_new_file;

struct rt_new_file *rt_new_file_open(const char *path, struct rt_error *err);
struct rt_sink *rt_new_file_sink(struct rt_new_file *file);
/* Passes all that was written to on_bytes, in order. */
bool rt_new_file_read_back(struct rt_new_file *file, void (*on_bytes)(void *context, const void *data, size_t size),
                           void *context, struct rt_error *err);
/* Fails, leaving the path as it was, if any write to the sink failed. */
bool rt_new_file_commit(struct rt_new_file *file, enum rt_durability durability, struct rt_error *err);
/* Without a commit, this discards the file. NULL is harmless. */
void rt_new_file_free(struct rt_new_file *file);

/* A file has a temporary name for a moment as it replaces another, and throughout on a file system without O_TMPFILE,
 * such as NFS. This makes SIGINT, SIGTERM, SIGHUP and SIGQUIT remove those names before they end the process. */
void rt_remove_temporaries_on_signals(void);
/* For sweeping up after SIGKILL or a power cut. Takes a name with no folder. */
bool rt_is_temporary_name(const char *name);
