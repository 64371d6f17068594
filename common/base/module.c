#include "common/base/module.h"

#include "common/base/memory.h"

#include <dlfcn.h>
#include <errno.h>
#include <limits.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static char program_folder[PATH_MAX];
static int program_errno;

/* Unlike realpath, readlink also answers for a program whose file an upgrade has replaced. */
static void find_program_folder(void)
{
    if (readlink("/proc/self/exe", program_folder, sizeof program_folder - 1) < 0) {
        program_errno = errno;
    } else {
        *strrchr(program_folder, '/') = 0;
    }
}

char *rt_program_sibling(const char *name, struct rt_error *err)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, find_program_folder);
    if (program_errno) {
        errno = program_errno;
        rt_fail_errno(err, "cannot find rtfarm's own files: /proc/self/exe");
        return NULL;
    }
    return rt_format("%s/%s", program_folder, name);
}

/* Beside the program's folder, so that a build tree and a moved install work alike. */
char *rt_module_path(const char *name, struct rt_error *err)
{
    char *folder = rt_program_sibling("../lib/rtfarm", err), *path = folder ? rt_format("%s/%s", folder, name) : NULL;
    free(folder);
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
