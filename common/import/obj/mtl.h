/* common/import/obj/mtl.h: material libraries, as they are written. A zeroed set is empty. */
#pragma once

#include "common/import/source.h"

enum mtl_color { MTL_KA, MTL_KD, MTL_KS, MTL_KE, MTL_TF, MTL_COLOR_COUNT };

enum mtl_number {
    MTL_NS,
    MTL_NI,
    MTL_D,
    MTL_TR,
    MTL_ILLUM,
    MTL_PR,
    MTL_PM,
    MTL_PS,
    MTL_PC,
    MTL_PCR,
    MTL_ANISO,
    MTL_ANISOR,
    MTL_NUMBER_COUNT,
};

enum mtl_map_kind {
    MTL_MAP_KD,
    MTL_MAP_KS,
    MTL_MAP_KE,
    MTL_MAP_NS,
    MTL_MAP_D,
    MTL_MAP_REFL,
    MTL_MAP_PR,
    MTL_MAP_PM,
    MTL_MAP_PS,
    MTL_MAP_PC,
    MTL_MAP_PCR,
    MTL_MAP_BUMP,
    MTL_MAP_NORM,
    MTL_MAP_UNUSED, /* such as an ambient map, whose file is still the user's */
    MTL_MAP_COUNT,
};

/* Programs mean different things by one keyword, and name themselves in a comment. */
enum mtl_dialect { MTL_STANDARD, MTL_BLENDER, MTL_3DS_MAX };

struct mtl_map {
    char *name, *place;
    float scale[2], offset[2];
    float gain, bump_factor;
    bool is_clamped;
    enum rt_texture_part part; /* RT_PART_OF_SLOT unless -imfchan names one */
};

struct mtl_material {
    char *name, *folder; /* the folder is its library's */
    enum mtl_dialect dialect;
    struct rt_vec3 colors[MTL_COLOR_COUNT]; /* these are NaN, and the maps NULL, where they are not given */
    float numbers[MTL_NUMBER_COUNT];
    struct mtl_map *maps[MTL_MAP_COUNT];
};

struct mtl_libraries {
    struct mtl_material *materials;
    size_t count, capacity;
    struct rt_map indices, folded_indices; /* by name, and by name in lower case */
    struct rt_map paths;                   /* of those read */
};

/* Adds the file's materials, which replace earlier ones of their names. Errors start with the path. */
bool mtl_load(struct mtl_libraries *libraries, const char *path, const struct rt_source *source, struct rt_error *err);
/* The same for a file in memory, with text[size] 0. It overwrites the text. */
bool mtl_parse(struct mtl_libraries *libraries, const char *path, char *text, size_t size,
               const struct rt_source *source, struct rt_error *err);
/* The material of that name or, failing that, one that differs in letter case alone; or RT_NONE. */
uint32_t mtl_find(const struct mtl_libraries *libraries, const char *name);
void mtl_release(struct mtl_libraries *libraries);
