/* common/base/index.h: records refer to each other by their places in arrays. */
#pragma once

#include <stdint.h>

/* An index that names nothing. */
#define RT_NONE UINT32_MAX
