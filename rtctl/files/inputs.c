#include "rtctl/files/inputs.h"

#include "common/base/memory.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

struct marks {
    char place[17], identity[17];
};

static bool marks_of(struct marks *out, const char *path)
{
    struct stat status;
    char *real = stat(path, &status) == 0 && S_ISREG(status.st_mode) ? realpath(path, NULL) : NULL;
    if (!real) {
        return false;
    }
    const uint64_t identity[] = {status.st_ino, status.st_size, status.st_mtim.tv_sec, status.st_mtim.tv_nsec};
    snprintf(out->place, sizeof out->place, "%016" PRIx64, XXH64(real, strlen(real), 0));
    snprintf(out->identity, sizeof out->identity, "%016" PRIx64, XXH64(identity, sizeof identity, 0));
    free(real);
    return true;
}

static bool is_known(const struct inputs *inputs, const char *mark)
{
    return rt_map_get(&inputs->known, mark, strlen(mark)) != NULL;
}

void inputs_add_mark(struct inputs *inputs, const char *mark)
{
    if (!is_known(inputs, mark)) {
        char *copy = rt_strdup(mark);
        rt_list_append(&inputs->marks, copy);
        rt_map_put(&inputs->known, mark, strlen(mark), copy);
    }
}

void inputs_add_files(struct inputs *inputs, const struct rt_list *paths)
{
    for (size_t index = 0; index < paths->count; index++) {
        struct marks marks;
        if (marks_of(&marks, paths->items[index])) {
            inputs_add_mark(inputs, marks.place);
            inputs_add_mark(inputs, marks.identity);
        }
    }
}

bool inputs_spare(const struct inputs *inputs, const char *path, struct rt_error *err)
{
    struct marks marks;
    return !marks_of(&marks, path) || !(is_known(inputs, marks.place) || is_known(inputs, marks.identity)) ||
           rt_fail(err, RT_REFUSED, "%s is a texture or other input, and would be replaced; pick another place with -o",
                   path);
}

void inputs_release(struct inputs *inputs)
{
    rt_map_release(&inputs->known);
    rt_list_free_items(&inputs->marks);
}
