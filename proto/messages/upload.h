/* proto/messages/upload.h: what the master and its reader agree on. The reader is an rtctl that the master starts for
 * each scene that comes over HTTP, and that it trusts no more than that scene:
 *
 *     rtctl read-upload submit|check|again MEMORY_BYTES DISK_BYTES SECONDS ZIP_COUNT ZIP_PATH... FLAG... -- SCENE...
 *
 * Its working folder holds files/, with an empty folder in the place of each zip file, and zips/0, zips/1 and so on.
 * A lone SCENE of "." leaves the choice to it. Its socket leads to the master, without a key:
 *
 *     -> HELLO  <- WELCOME
 *     -> REPLY, any number: JSON objects, whose fields tell what it found
 *     submit   one submit, of which the master takes only the name, the blobs, the frames and the warnings
 *     again    the same, after reading the stored job: -> REQUEST with an offset  <- that FRAME, or COMMIT past the
 * last;
 *              -> GET_BLOB  <- a file or NO_BLOB
 *
 * On failure it exits with 1 or 2, and the cause is the last line on stderr that starts with "rtctl: ". */
#pragma once

#include "common/base/error.h"

#define UPLOAD_READER_COMMAND "read-upload"
#define UPLOAD_BLEND_ADVICE                                                                                            \
    "a .blend file needs Blender: render it with the add-on, which the dashboard serves as rtfarm-blender.zip"

enum {
    UPLOAD_READER_FD = 3,
    UPLOAD_FILES_MAX = 100000, /* with their folders; of an upload, and again of what its zip files hold */
    UPLOAD_ZIPS_MAX = 16,
    UPLOAD_PATH_BYTES_MAX = 1024,
    UPLOAD_PATH_PARTS_MAX = 32,
    UPLOAD_ENTRY_BYTES = 4096, /* what a file or folder is taken to cost the disk, besides its content */
};

/* Passes a relative path with slashes, none of whose parts is empty, "." or "..". The message quotes it. */
bool upload_check_path(const char *path, struct rt_error *err);
bool upload_is_zip(const char *path);
bool upload_is_blend(const char *path);
