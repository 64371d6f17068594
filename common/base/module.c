#include "common/base/module.h"

#include "common/base/file.h"
#include "common/base/memory.h"

#include <dlfcn.h>
#include <stdlib.h>

char *rt_module_path(const char *name, struct rt_error *err)
{
    char *program = realpath("/proc/self/exe", NULL);
    if (!program) {
        rt_fail_errno(err, "cannot find rtfarm's %s module: /proc/self/exe", name);
        return NULL;
    }
    /* Beside the program's folder, so that a build tree and a moved install work alike. */
    char *folder = rt_path_folder(program), *path = rt_format("%s/../lib/rtfarm/%s", folder, name);
    free(folder);
    free(program);
    return path;
}

const void *rt_module_load(const char *name, struct rt_error *err)
{
    char *stem = rt_module_path(name, err);
    if (!stem) {
        return NULL;
    }
    char *path = rt_format("%s.so", stem);
    void *module = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    free(path);
    free(stem);
    const void *table = module ? dlsym(module, "rt_module") : NULL;
    if (!table) {
        rt_fail(err, RT_IO, "cannot load rtfarm's %s module: %s", name, dlerror());
    }
    return table;
}
