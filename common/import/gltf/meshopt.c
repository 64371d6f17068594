/* Views packed by EXT_meshopt_compression or KHR_meshopt_compression. */
#include "common/import/gltf/modules/meshopt.h"

#include "common/base/memory.h"
#include "common/base/module.h"
#include "common/import/gltf/buffers.h"
#include "common/import/gltf/meshopt_khr.h"

enum { STRIDE_MAX = 256 };

static bool stride_suits(enum meshopt_mode mode, enum meshopt_filter filter, size_t stride)
{
    if (mode != MESHOPT_ATTRIBUTES) {
        return filter == MESHOPT_NONE && (stride == 2 || stride == 4);
    }
    if (filter == MESHOPT_OCTAHEDRAL || filter == MESHOPT_COLOR) {
        return stride == 4 || stride == 8;
    }
    return filter == MESHOPT_QUATERNION ? stride == 8 : stride && stride % 4 == 0 && stride <= STRIDE_MAX;
}

struct rt_bytes gltf_meshopt_unpack(struct gltf *gltf, const cJSON *extension)
{
    static const char *const MODES[] = {"ATTRIBUTES", "TRIANGLES", "INDICES", NULL};
    static const char *const FILTERS[] = {"NONE", "OCTAHEDRAL", "QUATERNION", "EXPONENTIAL", "COLOR", NULL};
    gltf_need(gltf, extension, "mode");
    enum meshopt_mode mode = gltf_choice(gltf, extension, "mode", MODES);
    enum meshopt_filter filter = gltf_choice(gltf, extension, "filter", FILTERS);
    size_t count = gltf_whole(gltf, gltf_need(gltf, extension, "count"));
    size_t stride = gltf_whole(gltf, gltf_need(gltf, extension, "byteStride"));
    if (!stride_suits(mode, filter, stride) || (mode == MESHOPT_TRIANGLES && count % 3)) {
        gltf_fail(gltf, extension, "its byteStride or count does not suit its mode and filter");
    }
    struct rt_bytes packed = gltf_buffer_range(gltf, extension);
    const struct meshopt_module *library =
        gltf_spend(gltf, extension, count * stride) ? rt_module_load("meshopt", gltf->err) : NULL;
    if (!library) {
        gltf_blame(gltf, extension);
        return (struct rt_bytes){0};
    }
    uint8_t *bytes = gltf_keep(gltf, rt_alloc(count + 1, stride));
    bool is_version_1 = mode == MESHOPT_ATTRIBUTES && packed.size && packed.data[0] == MESHOPT_VERSION_1;
    if (is_version_1 ? !meshopt_decode_version_1(bytes, count, stride, packed.data, packed.size)
                     : library->decode[mode](bytes, count, stride, packed.data, packed.size) != 0) {
        gltf_fail(gltf, extension, "its compressed bytes are damaged");
        return (struct rt_bytes){0};
    }
    if (filter == MESHOPT_COLOR) {
        meshopt_filter_colors(bytes, count, stride);
    } else if (filter != MESHOPT_NONE) {
        library->filter[filter](bytes, count, stride);
    }
    return (struct rt_bytes){bytes, count * stride};
}
