/* master/status/assets.h: the files of master/web and the OpenAPI description, which the build embeds. */
#pragma once

#include <stddef.h>

struct asset {
    const char *name, *data;
    size_t size;
};

/* Ends with a NULL name. */
extern const struct asset status_assets[];
