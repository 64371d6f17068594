/* common/scene/matte.h: the names and ids of Cryptomatte (Friedman and Jones, specification 1.2). */
#pragma once

#include "common/scene/scene.h"

enum rt_matte_kind { RT_MATTE_OBJECT, RT_MATTE_MATERIAL, RT_MATTE_KIND_COUNT };

struct rt_matte_name {
    char text[RT_NAME_BYTES];
};

/* Of an object or a material. One that has no name is "object_3" or "material_3", counted from 1. */
struct rt_matte_name rt_matte_name(const struct rt_scene *scene, enum rt_matte_kind kind, uint32_t index);
typedef void rt_on_matte_name(void *context, enum rt_matte_kind kind, const char *name);
/* Those of all objects, then of all materials. For a scene that holds a part of each table, `skipped` says how many
 * came before. */
void rt_matte_visit_names(const struct rt_scene *scene, const uint32_t skipped[RT_MATTE_KIND_COUNT],
                          rt_on_matte_name *on_name, void *context);
/* MurmurHash3_x86_32, with the seed 0. */
uint32_t rt_matte_hash(const char *text);
/* The bits of the float that stands for a name. It is finite and normal. */
uint32_t rt_matte_id(const char *name);
