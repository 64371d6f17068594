/* common/import/gltf/accessor.h: typed arrays in every form: strided, normalised, sparse or with no view. */
#pragma once

#include "common/import/gltf/document.h"

enum gltf_component {
    GLTF_BYTE = 5120,
    GLTF_UNSIGNED_BYTE,
    GLTF_SHORT,
    GLTF_UNSIGNED_SHORT,
    GLTF_UNSIGNED_INT = 5125,
    GLTF_FLOAT,
};

/* Every element lies within its bytes. */
struct gltf_accessor {
    const uint8_t *data; /* with no alignment */
    size_t stride;
    uint32_t count, width; /* elements, and the numbers in each */
    enum gltf_component component;
    bool is_normalized;
};

/* Some of an accessor's elements, in an order that never falls: those of a list, or else a run. */
struct gltf_picks {
    const uint32_t *list;
    uint32_t first, count;
};

static inline uint32_t gltf_pick(struct gltf_picks picks, uint32_t index)
{
    return picks.list ? picks.list[index] : picks.first + index;
}

size_t gltf_component_bytes(enum gltf_component component);
/* What the accessor that a number points at says of itself, without its data. Its width must lie in the range. */
bool gltf_accessor_describe(struct gltf *gltf, const cJSON *link, uint32_t width_min, uint32_t width_max,
                            struct gltf_accessor *out);
/* The same with its data, which lasts as long as the document. */
bool gltf_accessor_open(struct gltf *gltf, const cJSON *link, uint32_t width_min, uint32_t width_max,
                        struct gltf_accessor *out);
/* The two lists of an accessor's "sparse". The indices lie within the whole, and never fall. */
bool gltf_sparse_open(struct gltf *gltf, const cJSON *sparse, const struct gltf_accessor *whole,
                      struct gltf_accessor *indices, struct gltf_accessor *values);
/* Fails the document unless it holds unsigned integers. */
bool gltf_accessor_check_whole(struct gltf *gltf, const cJSON *place, const struct gltf_accessor *accessor);

float gltf_float_at(const struct gltf_accessor *accessor, size_t element, size_t part);
uint32_t gltf_whole_at(const struct gltf_accessor *accessor, size_t element, size_t part);
/* Fills out_width floats for each pick. Those past the accessor's width are 1. */
void gltf_read_floats(const struct gltf_accessor *accessor, struct gltf_picks picks, float *out, size_t out_width);
