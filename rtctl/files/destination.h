/* rtctl/files/destination.h: what -o stands for: a folder for the images, or the file of a single one. */
#pragma once

#include "common/base/error.h"

#include <stddef.h>

/* File extensions without the dot, by enum rt_file_format, ending in NULL. */
extern const char *const format_names[];

/* The enum rt_file_format that a name ends in, or -1. */
int format_of_name(const char *name);

#define DRAFT_SUFFIX "_draft"

struct destination {
    char *typed; /* "." without -o. A draft's file has its suffix */
    char *folder;
    bool names_file; /* it ends as an image's name does, or is a pipe or device, and is not a folder already */
    int format;      /* enum rt_file_format by that ending, or -1 */
    bool is_for_draft;
    bool takes_only; /* the job's only image goes to that file, whatever its own name */
};

/* A draft takes no finished file's place: a name that the user gave gets DRAFT_SUFFIX, unless it ends in "draft" or is
 * that of a pipe or device. The caller frees the result. */
char *draft_path(const char *path);

/* The text may be NULL. Fails on the name of an image in a format that cannot be written. */
bool destination_init(struct destination *destination, const char *typed, bool is_for_draft, struct rt_error *err);
void destination_release(struct destination *destination);
/* Call once the job's images are known. A file takes a single image, or a frame whose first image has its name. */
bool destination_fit(struct destination *destination, size_t frame_count, size_t image_count, const char *first_name,
                     struct rt_error *err);
/* Makes the folder if it is missing, and fails before any work is done if it cannot be written to. */
bool destination_prepare(const struct destination *destination, struct rt_error *err);
/* Where the image of this name goes. The caller frees it. */
char *destination_path(const struct destination *destination, const char *name);
