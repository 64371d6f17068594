/* common/import/inputs.h: the files that a job was read from, which no image may replace. A zeroed set is empty. */
#pragma once

#include "common/base/list.h"
#include "common/base/map.h"

struct rt_inputs {
    struct rt_list paths; /* each once, as it was opened */
    struct rt_map known;
};

void rt_inputs_add(struct rt_inputs *inputs, const char *path);
void rt_inputs_release(struct rt_inputs *inputs);
