#include "common/import/gltf/accessor.h"

#include "common/base/memory.h"
#include "common/import/gltf/buffers.h"

#include <string.h>

enum { WIDTH_MAX = 16 };

size_t gltf_component_bytes(enum gltf_component component)
{
    return component <= GLTF_UNSIGNED_BYTE ? 1 : component <= GLTF_UNSIGNED_SHORT ? 2 : 4;
}

static size_t element_bytes(const struct gltf_accessor *accessor)
{
    return accessor->width * gltf_component_bytes(accessor->component);
}

uint32_t gltf_whole_at(const struct gltf_accessor *accessor, size_t element, size_t part)
{
    const uint8_t *at = accessor->data + element * accessor->stride;
    if (accessor->component <= GLTF_UNSIGNED_BYTE) {
        return at[part];
    }
    if (accessor->component <= GLTF_UNSIGNED_SHORT) {
        uint16_t value;
        memcpy(&value, at + part * sizeof value, sizeof value);
        return value;
    }
    uint32_t value;
    memcpy(&value, at + part * sizeof value, sizeof value);
    return value;
}

float gltf_float_at(const struct gltf_accessor *accessor, size_t element, size_t part)
{
    uint32_t bits = gltf_whole_at(accessor, element, part);
    bool scales = accessor->is_normalized;
    switch (accessor->component) {
    case GLTF_BYTE:
        return scales ? fmaxf((float)(int8_t)bits / INT8_MAX, -1) : (float)(int8_t)bits;
    case GLTF_UNSIGNED_BYTE:
        return scales ? (float)bits / UINT8_MAX : (float)bits;
    case GLTF_SHORT:
        return scales ? fmaxf((float)(int16_t)bits / INT16_MAX, -1) : (float)(int16_t)bits;
    case GLTF_UNSIGNED_SHORT:
        return scales ? (float)bits / UINT16_MAX : (float)bits;
    case GLTF_UNSIGNED_INT:
        return scales ? (float)((double)bits / UINT32_MAX) : (float)bits;
    case GLTF_FLOAT:
        break;
    }
    float value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

void gltf_read_floats(const struct gltf_accessor *accessor, struct gltf_picks picks, float *out, size_t out_width)
{
    size_t bytes = out_width * sizeof *out;
    if (accessor->component == GLTF_FLOAT && accessor->width == out_width && accessor->stride == bytes && !picks.list) {
        memcpy(out, accessor->data + picks.first * bytes, picks.count * bytes);
        return;
    }
    for (uint32_t index = 0; index < picks.count; index++) {
        for (size_t part = 0; part < out_width; part++) {
            *out++ = part < accessor->width ? gltf_float_at(accessor, gltf_pick(picks, index), part) : 1;
        }
    }
}

bool gltf_accessor_check_whole(struct gltf *gltf, const cJSON *place, const struct gltf_accessor *accessor)
{
    enum gltf_component component = accessor->component;
    return component == GLTF_UNSIGNED_BYTE || component == GLTF_UNSIGNED_SHORT || component == GLTF_UNSIGNED_INT ||
           gltf_fail(gltf, place, "expected unsigned integers, not componentType %d", component);
}

static enum gltf_component component_of(struct gltf *gltf, const cJSON *owner)
{
    const cJSON *item = gltf_need(gltf, owner, "componentType");
    uint32_t value = gltf_whole(gltf, item);
    if (value < GLTF_BYTE || value > GLTF_FLOAT || value == GLTF_UNSIGNED_INT - 1) {
        gltf_fail(gltf, item, "glTF has no componentType %u", value);
        return GLTF_FLOAT;
    }
    return value;
}

bool gltf_accessor_describe(struct gltf *gltf, const cJSON *link, uint32_t width_min, uint32_t width_max,
                            struct gltf_accessor *out)
{
    /* Nothing that is rendered takes the small matrices. */
    static const char *const TYPES[] = {"SCALAR", "VEC2", "VEC3", "VEC4", "MAT4", "MAT2", "MAT3", NULL};
    static const uint32_t WIDTHS[] = {1, 2, 3, 4, WIDTH_MAX, 0, 0};
    const cJSON *json = gltf_follow(gltf, link, &gltf->accessors);
    *out = (struct gltf_accessor){.count = gltf_whole(gltf, gltf_need(gltf, json, "count"))};
    gltf_need(gltf, json, "type");
    uint32_t type = gltf_choice(gltf, json, "type", TYPES);
    out->width = WIDTHS[type];
    out->component = component_of(gltf, json);
    out->is_normalized = gltf_flag(gltf, json, "normalized", false);
    if (out->width < width_min || out->width > width_max) {
        gltf_fail(gltf, link, "expected an accessor of type %s, not %s", TYPES[RT_MIN(width_min - 1, 4)], TYPES[type]);
    }
    return !gltf->has_failed;
}

/* Points the accessor into the view that the user names, which is an accessor or a part of a sparse one. */
static bool lay_on_view(struct gltf *gltf, const cJSON *user, struct gltf_accessor *accessor)
{
    const cJSON *link = gltf_need(gltf, user, "bufferView");
    struct rt_bytes bytes = gltf_view_bytes(gltf, link);
    const cJSON *stride = gltf_get(gltf_follow(gltf, link, &gltf->views), "byteStride");
    size_t offset = gltf_whole(gltf, gltf_get(user, "byteOffset")), size = element_bytes(accessor);
    size_t step = gltf_whole(gltf, stride);
    accessor->stride = step ? step : size;
    if (accessor->stride < size) {
        gltf_fail(gltf, stride, "%zu is less than the %zu bytes of an element", step, size);
    }
    size_t needed = accessor->count ? (accessor->count - 1) * accessor->stride + size : 0;
    if (offset > bytes.size || needed > bytes.size - offset) {
        gltf_fail(gltf, user, "%u elements from byte %zu do not fit in its bufferView", accessor->count, offset);
    }
    if (gltf->has_failed || !bytes.data) {
        return false;
    }
    accessor->data = bytes.data + offset;
    return true;
}

bool gltf_sparse_open(struct gltf *gltf, const cJSON *sparse, const struct gltf_accessor *whole,
                      struct gltf_accessor *indices, struct gltf_accessor *values)
{
    const cJSON *index_json = gltf_need(gltf, sparse, "indices"), *value_json = gltf_need(gltf, sparse, "values");
    *values = *whole;
    values->count = gltf_whole(gltf, gltf_need(gltf, sparse, "count"));
    *indices = (struct gltf_accessor){.count = values->count, .width = 1, .component = component_of(gltf, index_json)};
    if (!gltf_accessor_check_whole(gltf, index_json, indices) || !lay_on_view(gltf, index_json, indices) ||
        !lay_on_view(gltf, value_json, values) || !gltf_spend(gltf, sparse, values->count * element_bytes(values))) {
        return false;
    }
    for (uint32_t at = 0, least = 0; at < indices->count; at++) {
        uint32_t index = gltf_whole_at(indices, at, 0);
        if (index >= whole->count || index < least) {
            return gltf_fail(gltf, index_json, "index %u is out of order, or past the accessor's %u elements", index,
                             whole->count);
        }
        least = index;
    }
    return true;
}

static bool substitute(struct gltf *gltf, const cJSON *sparse, struct gltf_accessor *accessor)
{
    struct gltf_accessor indices, values;
    size_t size = element_bytes(accessor);
    if (!gltf_sparse_open(gltf, sparse, accessor, &indices, &values) ||
        !gltf_spend(gltf, sparse, accessor->count * size)) {
        return false;
    }
    uint8_t *dense = gltf_keep(gltf, rt_alloc(accessor->count, size));
    for (size_t index = 0; accessor->stride && index < accessor->count; index++) {
        memcpy(dense + index * size, accessor->data + index * accessor->stride, size);
    }
    for (size_t index = 0; index < indices.count; index++) {
        memcpy(dense + gltf_whole_at(&indices, index, 0) * size, values.data + index * values.stride, size);
    }
    accessor->data = dense;
    accessor->stride = size;
    return true;
}

bool gltf_accessor_open(struct gltf *gltf, const cJSON *link, uint32_t width_min, uint32_t width_max,
                        struct gltf_accessor *out)
{
    static const uint8_t ZEROES[WIDTH_MAX * sizeof(float)];
    if (!gltf_accessor_describe(gltf, link, width_min, width_max, out)) {
        return false;
    }
    uint32_t index = gltf_whole(gltf, link);
    if (gltf->open_accessors[index].data) {
        *out = gltf->open_accessors[index];
        return true;
    }
    const cJSON *json = gltf->accessors.items[index], *sparse = gltf_object(gltf, json, "sparse");
    out->data = ZEROES;
    if ((gltf_get(json, "bufferView") && !lay_on_view(gltf, json, out)) || (sparse && !substitute(gltf, sparse, out))) {
        return false;
    }
    gltf->open_accessors[index] = *out;
    return !gltf->has_failed;
}
