#include "common/denoise/process/library.h"

#include <dlfcn.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define LIBRARY "libOpenImageDenoise.so.2"
#define INSTALLED "rtfarm/denoiser/lib/" LIBRARY

static const char *find_library(void)
{
    static char path[PATH_MAX];
    const char *named = getenv("RTFARM_OIDN"), *home = getenv("HOME");
    if (named && *named) {
        /* To the loader, a name with no slash is never a file of the current folder. */
        return realpath(named, path) ? path : named;
    }
    snprintf(path, sizeof path, "%s/.local/share/" INSTALLED, home ? home : "");
    return access(path, R_OK) == 0 ? path : access("/opt/" INSTALLED, R_OK) == 0 ? "/opt/" INSTALLED : LIBRARY;
}

bool oidn_load(struct oidn *out, struct rt_error *err)
{
    const struct {
        const char *name;
        void *slot;
    } functions[] = {
        {"oidnNewDevice", &out->new_device},
        {"oidnSetDeviceInt", &out->set_device_int},
        {"oidnSetDeviceBool", &out->set_device_bool},
        {"oidnCommitDevice", &out->commit_device},
        {"oidnGetDeviceError", &out->get_device_error},
        {"oidnNewFilter", &out->new_filter},
        {"oidnSetSharedFilterImage", &out->set_image},
        {"oidnSetFilterInt", &out->set_filter_int},
        {"oidnSetFilterBool", &out->set_filter_bool},
        {"oidnSetFilterProgressMonitorFunction", &out->set_monitor},
        {"oidnCommitFilter", &out->commit_filter},
        {"oidnExecuteFilter", &out->execute_filter},
        {"oidnReleaseFilter", &out->release_filter},
    };
    void *library = dlopen(find_library(), RTLD_NOW | RTLD_LOCAL);
    bool ok = library != NULL;
    for (size_t index = 0; ok && index < sizeof functions / sizeof *functions; index++) {
        ok = (*(void **)functions[index].slot = dlsym(library, functions[index].name)) != NULL;
    }
    if (!ok) {
        err->code = RT_NOT_FOUND;
        snprintf(err->message, sizeof err->message, "%s", dlerror());
    }
    return ok;
}
