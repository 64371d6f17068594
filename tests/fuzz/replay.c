/* Stands in for libFuzzer: gives each file of a folder to the target once. */
#include "common/base/file.h"
#include "common/base/memory.h"
#include "tests/fuzz/fuzz.h"

#include <glob.h>
#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv)
{
    char *pattern = rt_format("%s/*", argv[argc - 1]);
    glob_t files = {0};
    struct rt_error err;
    bool ok = glob(pattern, 0, NULL, &files) == 0 || rt_fail(&err, RT_NOT_FOUND, "%s: no such files", pattern);
    struct rt_buffer input = {0};
    for (size_t index = 0; ok && index < files.gl_pathc; index++) {
        fprintf(stderr, "%s\n", files.gl_pathv[index]);
        ok = rt_read_file(&input, files.gl_pathv[index], SIZE_MAX, &err);
        if (ok) {
            LLVMFuzzerTestOneInput(input.data, input.size);
        }
    }
    if (!ok) {
        fprintf(stderr, "%s\n", err.message);
    }
    rt_buffer_release(&input);
    globfree(&files);
    free(pattern);
    return !ok;
}
