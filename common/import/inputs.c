#include "common/import/inputs.h"

#include "common/base/memory.h"

#include <string.h>

void rt_inputs_add(struct rt_inputs *inputs, const char *path)
{
    uint32_t *place = rt_map_entry(&inputs->known, path, strlen(path));
    if (*place == RT_NONE) {
        *place = (uint32_t)inputs->paths.count;
        rt_list_append(&inputs->paths, rt_strdup(path));
    }
}

void rt_inputs_release(struct rt_inputs *inputs)
{
    rt_list_free_items(&inputs->paths);
    rt_map_release(&inputs->known);
}
