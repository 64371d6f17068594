/* common/import/gltf/modules/draco.h: the table of the module that holds libdraco. */
#pragma once

#include <stddef.h>
#include <stdint.h>

struct draco_mesh;

/* Values lie side by side, and last as long as their mesh. */
struct draco_array {
    const uint8_t *data;
    uint32_t count, width;
    uint32_t component; /* as glTF numbers them */
};

struct draco_module {
    /* NULL, with the cause in the text, if the bytes are no sound mesh. */
    struct draco_mesh *(*decode)(const uint8_t *bytes, size_t size, char *cause, size_t cause_size);
    struct draco_array (*indices)(const struct draco_mesh *mesh);
    /* One element for each vertex. Its data is NULL if the mesh has no attribute of that id. */
    struct draco_array (*attribute)(struct draco_mesh *mesh, uint32_t id);
    void (*free)(struct draco_mesh *mesh);
};
