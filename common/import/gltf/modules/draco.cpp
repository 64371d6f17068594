#include "common/import/gltf/modules/draco.h"

#include <draco/compression/decode.h>

#include <cstdio>
#include <exception>
#include <map>

struct draco_mesh {
    std::unique_ptr<draco::Mesh> mesh;
    std::map<uint32_t, std::vector<uint8_t>> attributes;
};

namespace
{

enum { GLTF_BYTE = 5120, GLTF_UNSIGNED_INT = 5125, GLTF_FLOAT };

uint32_t component_of(draco::DataType type)
{
    if (type >= draco::DT_INT8 && type <= draco::DT_UINT16) {
        return GLTF_BYTE + (type - draco::DT_INT8);
    }
    return type == draco::DT_UINT32 ? GLTF_UNSIGNED_INT : type == draco::DT_FLOAT32 ? GLTF_FLOAT : 0;
}

/* Draco keeps each distinct value once, and maps the vertices to those. False if that map leads nowhere. */
bool spread(const draco::PointAttribute &attribute, uint32_t vertex_count, std::vector<uint8_t> &out)
{
    size_t bytes = static_cast<size_t>(attribute.num_components()) * draco::DataTypeLength(attribute.data_type());
    if (!attribute.buffer() || (!attribute.is_mapping_identity() && attribute.indices_map_size() < vertex_count)) {
        return false;
    }
    out.reserve(vertex_count * bytes + 1);
    for (draco::PointIndex vertex(0); vertex < vertex_count; ++vertex) {
        size_t start = attribute.GetBytePos(attribute.mapped_index(vertex));
        if (start + bytes > attribute.buffer()->data_size()) {
            return false;
        }
        out.insert(out.end(), attribute.buffer()->data() + start, attribute.buffer()->data() + start + bytes);
    }
    return true;
}

draco_mesh *decode(const uint8_t *bytes, size_t size, char *cause, size_t cause_size)
{
    try {
        draco::DecoderBuffer buffer;
        buffer.Init(reinterpret_cast<const char *>(bytes), size);
        auto result = draco::Decoder().DecodeMeshFromBuffer(&buffer);
        if (result.ok()) {
            return new draco_mesh{std::move(result).value(), {}};
        }
        snprintf(cause, cause_size, "%s", result.status().error_msg());
    } catch (const std::exception &) {
        snprintf(cause, cause_size, "it asks for more memory than there is");
    }
    return nullptr;
}

draco_array indices(const draco_mesh *decoded)
{
    static_assert(sizeof(draco::Mesh::Face) == 3 * sizeof(uint32_t));
    const draco::Mesh &mesh = *decoded->mesh;
    const void *first = mesh.num_faces() ? &mesh.face(draco::FaceIndex(0)) : nullptr;
    return {static_cast<const uint8_t *>(first), 3 * mesh.num_faces(), 1, GLTF_UNSIGNED_INT};
}

draco_array attribute(draco_mesh *decoded, uint32_t id)
{
    const draco::PointAttribute *found = decoded->mesh->GetAttributeByUniqueId(id);
    uint32_t count = decoded->mesh->num_points();
    if (!found || !component_of(found->data_type())) {
        return {};
    }
    try {
        auto [entry, is_new] = decoded->attributes.try_emplace(id);
        if (is_new && !spread(*found, count, entry->second)) {
            return {};
        }
        return {entry->second.data(), count, found->num_components(), component_of(found->data_type())};
    } catch (const std::exception &) {
        return {};
    }
}

void release(draco_mesh *decoded)
{
    delete decoded;
}

} // namespace

extern "C" const draco_module rt_module = {decode, indices, attribute, release};
