/* rtctl/sandbox/contents.h: what in an upload can be rendered, for a user who dropped a folder and named nothing. */
#pragma once

#include "common/base/error.h"
#include "common/base/list.h"

#include <cjson/cJSON.h>

struct contents {
    struct rt_list choices; /* of struct contents_choice, the likeliest first */
    struct rt_list environments;
    bool has_blend;
};

/* A scene or a model, or the frames of a sequence: those of one folder whose names differ only in digits. */
struct contents_choice {
    struct rt_list paths;
    unsigned rank;
};

/* Of the working folder. Hidden files are passed over. */
void contents_init(struct contents *contents);
void contents_release(struct contents *contents);
/* Adds the first few as "choices" and "environments". */
void contents_describe(const struct contents *contents, cJSON *object);
/* The name of the likeliest choice, which the caller frees, or NULL. Adds a warning if another was as likely. */
char *contents_choose(const struct contents *contents, struct rt_list *warnings, struct rt_error *err);
/* A path stands for itself, unless it is the name of a sequence, which has '#' for each run of digits. Appends copies.
 */
void contents_expand(const struct contents *contents, const char *name, struct rt_list *paths);
