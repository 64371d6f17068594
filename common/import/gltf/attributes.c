/* A primitive's accessors, whose data Draco supplies if the primitive is packed. */
#include "common/base/module.h"
#include "common/import/gltf/buffers.h"
#include "common/import/gltf/modules/draco.h"
#include "common/import/gltf/primitive.h"

#include <stdlib.h>

enum gltf_mode gltf_mode_of(struct gltf *gltf, const cJSON *primitive)
{
    const cJSON *item = gltf_get(primitive, "mode");
    uint32_t mode = item ? gltf_whole(gltf, item) : GLTF_TRIANGLES;
    return mode <= GLTF_TRIANGLE_FAN || gltf_fail(gltf, item, "glTF has no mode %u", mode) ? mode : GLTF_TRIANGLES;
}

static bool unpack(struct gltf_primitive *primitive, const cJSON *extension)
{
    struct gltf *gltf = primitive->gltf;
    struct rt_bytes bytes = gltf_view_bytes(gltf, gltf_need(gltf, extension, "bufferView"));
    primitive->draco_ids = gltf_object(gltf, extension, "attributes");
    primitive->draco = gltf_spend(gltf, extension, bytes.size) ? rt_module_load("draco", gltf->err) : NULL;
    if (!primitive->draco) {
        return gltf_blame(gltf, extension);
    }
    char cause[200];
    primitive->unpacked = primitive->draco->decode(bytes.data, bytes.size, cause, sizeof cause);
    /* Draco gives a list of triangles, even for a strip. */
    primitive->mode = GLTF_TRIANGLES;
    return primitive->unpacked || gltf_fail(gltf, extension, "its compressed bytes are damaged: %s", cause);
}

static void lay_on_unpacked(struct gltf_accessor *accessor, struct draco_array array)
{
    accessor->data = array.data;
    accessor->count = array.count;
    accessor->width = array.width;
    accessor->component = array.component;
    accessor->stride = array.width * gltf_component_bytes(array.component);
}

static bool open_any_length(struct gltf_primitive *primitive, const char *name, uint32_t width_min, uint32_t width_max,
                            struct gltf_accessor *out)
{
    struct gltf *gltf = primitive->gltf;
    const cJSON *link = gltf_get(primitive->attributes, name), *id = gltf_get(primitive->draco_ids, name);
    if (!link || !id || !primitive->draco) {
        return link && gltf_accessor_open(gltf, link, width_min, width_max, out);
    }
    if (!gltf_accessor_describe(gltf, link, width_min, width_max, out)) {
        return false;
    }
    struct draco_array array = primitive->draco->attribute(primitive->unpacked, gltf_whole(gltf, id));
    if (!array.data || array.width != out->width) {
        return gltf_fail(gltf, id, "the compressed mesh has no such attribute, or one of another type");
    }
    lay_on_unpacked(out, array);
    return gltf_spend(gltf, id, out->count * out->stride);
}

bool gltf_attribute_open(struct gltf_primitive *primitive, const char *name, uint32_t width_min, uint32_t width_max,
                         struct gltf_accessor *out)
{
    return open_any_length(primitive, name, width_min, width_max, out) &&
           (out->count >= primitive->vertex_count ||
            gltf_fail(primitive->gltf, gltf_get(primitive->attributes, name), "has %u elements, but POSITION has %u",
                      out->count, primitive->vertex_count));
}

bool gltf_indices_open(struct gltf_primitive *primitive, struct gltf_accessor *out)
{
    const cJSON *link = gltf_get(primitive->json, "indices");
    if (primitive->unpacked) {
        *out = (struct gltf_accessor){0};
        lay_on_unpacked(out, primitive->draco->indices(primitive->unpacked));
        return true;
    }
    return link && gltf_accessor_open(primitive->gltf, link, 1, 1, out) &&
           gltf_accessor_check_whole(primitive->gltf, link, out);
}

bool gltf_primitive_open(struct gltf_primitive *primitive, struct gltf *gltf, const cJSON *json)
{
    *primitive = (struct gltf_primitive){.gltf = gltf,
                                         .json = json,
                                         .attributes = gltf_object(gltf, json, "attributes"),
                                         .mode = gltf_mode_of(gltf, json)};
    const cJSON *packed = gltf_extension(gltf, json, "KHR_draco_mesh_compression");
    gltf_need(gltf, json, "attributes");
    struct gltf_accessor positions;
    if ((!packed || unpack(primitive, packed)) && open_any_length(primitive, "POSITION", 3, 3, &positions)) {
        primitive->vertex_count = positions.count;
    }
    return !gltf->has_failed;
}

void gltf_primitive_release(struct gltf_primitive *primitive)
{
    if (primitive->unpacked) {
        primitive->draco->free(primitive->unpacked);
    }
    free((void *)primitive->picks.list);
}
