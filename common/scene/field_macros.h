/* common/scene/field_macros.h: shorthand for the lists of fields. Each list defines RECORD as its struct. */
#pragma once

#include "common/base/memory.h"
#include "common/scene/records.h"

#include <float.h>

#define FIELD(tag, member, name, type, target, fallback, min, max)                                                     \
    {                                                                                                                  \
        tag, offsetof(RECORD, member), sizeof((RECORD *)0)->member / 4, type, target, name, fallback, min, max         \
    }
#define CHOICE(tag, member, name, last) FIELD(tag, member, name, RT_FIELD_UINT, 0, 0, 0, last)
#define WORDS(tag, member, name, fallback) FIELD(tag, member, name, RT_FIELD_UINT, 0, fallback, 0, UINT32_MAX)
#define COUNT(tag, member, name, least, limit) FIELD(tag, member, name, RT_FIELD_LIMIT, 0, least, least, limit)
#define RANGE(tag, member, name, fallback, min, max) FIELD(tag, member, name, RT_FIELD_FLOAT, 0, fallback, min, max)
#define NUMBER(tag, member, name, fallback) RANGE(tag, member, name, fallback, -FLT_MAX, FLT_MAX)
#define AMOUNT(tag, member, name, fallback) RANGE(tag, member, name, fallback, 0, FLT_MAX)
#define SHARE(tag, member, name, fallback) RANGE(tag, member, name, fallback, 0, 1)
#define INDEX(tag, member, name, target, fallback) FIELD(tag, member, name, RT_FIELD_INDEX, target, fallback, 0, 0)
#define NAME(tag) INDEX(tag, name, "name", RT_TARGET_NAME, 0)
#define NODE(tag, member, name) INDEX(tag, member, name, RT_TABLE_NODES, 0)
#define SLOT(tag, slot, name) INDEX(tag, textures[slot], name " texture", RT_TABLE_TEXTURES, RT_NONE)
#define TRANSFORM(tag, member, name) FIELD(tag, member, name, RT_FIELD_TRANSFORM, 0, 0, -FLT_MAX, FLT_MAX)
#define KIND(name, fields)                                                                                             \
    {                                                                                                                  \
        name, sizeof(RECORD), fields, RT_COUNT_OF(fields)                                                              \
    }
