/* common/denoise/process/library.h: the part of Open Image Denoise 2's C interface that is used, bound at run time. */
#pragma once

#include "common/base/error.h"

#include <stddef.h>

enum { OIDN_DEVICE_TYPE_CPU = 1, OIDN_ERROR_OUT_OF_MEMORY = 4, OIDN_FORMAT_FLOAT = 1, OIDN_FORMAT_FLOAT3 = 3 };

struct oidn {
    void *(*new_device)(int type);
    void (*set_device_int)(void *device, const char *name, int value);
    void (*set_device_bool)(void *device, const char *name, bool value);
    void (*commit_device)(void *device);
    int (*get_device_error)(void *device, const char **message);
    void *(*new_filter)(void *device, const char *type);
    void (*set_image)(void *filter, const char *name, void *pixels, int format, size_t width, size_t height,
                      size_t offset, size_t pixel_stride, size_t row_stride);
    void (*set_filter_int)(void *filter, const char *name, int value);
    void (*set_filter_bool)(void *filter, const char *name, bool value);
    void (*set_monitor)(void *filter, bool (*on_progress)(void *context, double share), void *context);
    void (*commit_filter)(void *filter);
    void (*execute_filter)(void *filter);
    void (*release_filter)(void *filter);
};

/* Takes the file that RTFARM_OIDN names; or else the user's or the machine's from deploy/install-packages, or the
 * loader's. Fails with RT_NOT_FOUND. */
bool oidn_load(struct oidn *out, struct rt_error *err);
