/* common/import/ply/header.h: what a PLY file says that it holds. */
#pragma once

#include "common/base/error.h"
#include "common/base/list.h"

#include <stddef.h>
#include <stdint.h>

enum ply_encoding { PLY_TEXT, PLY_LITTLE_ENDIAN, PLY_BIG_ENDIAN };

enum ply_type {
    PLY_INT8,
    PLY_UINT8,
    PLY_INT16,
    PLY_UINT16,
    PLY_INT32,
    PLY_UINT32,
    PLY_INT64,
    PLY_UINT64,
    PLY_FLOAT32,
    PLY_FLOAT64,
};

/* What we do with a property. */
enum ply_role {
    PLY_X,
    PLY_Y,
    PLY_Z,
    PLY_NX,
    PLY_NY,
    PLY_NZ,
    PLY_U,
    PLY_V,
    PLY_RED,
    PLY_GREEN,
    PLY_BLUE,
    PLY_CORNERS,
    PLY_CORNER_UVS,
    PLY_TEXTURE_NUMBER,
    PLY_IGNORED,
};

enum ply_element_kind { PLY_OTHER, PLY_VERTICES, PLY_FACES, PLY_STRIPS };

struct ply_property {
    enum ply_role role;
    enum ply_type type, count_type;
    bool is_list;
};

struct ply_element {
    char name[32];
    enum ply_element_kind kind;
    uint64_t count;
    struct ply_property *properties;
    size_t property_count, property_capacity;
    uint32_t roles; /* bit n for role n */
};

struct ply_header {
    enum ply_encoding encoding;
    struct ply_element *elements;
    size_t element_count, element_capacity;
    size_t size; /* in bytes */
    uint32_t vertex_count;
    struct rt_list texture_names; /* from the comments TextureFile */
};

static inline size_t ply_type_bytes(enum ply_type type)
{
    return type == PLY_FLOAT32 ? 4 : type == PLY_FLOAT64 ? 8 : (size_t)1 << type / 2;
}

static inline bool ply_has_roles(const struct ply_element *element, enum ply_role first, enum ply_role last)
{
    uint32_t roles = (2U << last) - (1U << first);
    return (element->roles & roles) == roles;
}

/* Reads the start of a file of file_size bytes. What passes has vertices and faces, within the limits, and no more of
 * them than a file of that size can hold. The header needs releasing in either case. */
bool ply_header_parse(struct ply_header *out, const char *data, size_t size, size_t file_size, struct rt_error *err);
void ply_header_release(struct ply_header *header);
