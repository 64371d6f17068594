#include "common/scene/assets.h"

#include "common/base/file.h"
#include "common/base/memory.h"
#include "common/base/scratch.h"
#include "common/scene/parking.h"

#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#define VERTEX_ARRAY(name, member, holds_floats)                                                                       \
    {                                                                                                                  \
        name, offsetof(struct rt_mesh, member), sizeof *((struct rt_mesh *)0)->member, holds_floats                    \
    }

const struct rt_vertex_array RT_VERTEX_ARRAYS[RT_VERTEX_ARRAY_COUNT] = {
    VERTEX_ARRAY("position", positions, true),
    VERTEX_ARRAY("normal", normals, true),
    VERTEX_ARRAY("texture coordinate", uvs[0], true),
    VERTEX_ARRAY("colour", colors, false),
    VERTEX_ARRAY("tangent", tangents, true),
    VERTEX_ARRAY("linear colour", tints, true),
    VERTEX_ARRAY("texture coordinate 1", uvs[1], true),
    VERTEX_ARRAY("texture coordinate 2", uvs[2], true),
    VERTEX_ARRAY("texture coordinate 3", uvs[3], true),
    VERTEX_ARRAY("texture coordinate 4", uvs[4], true),
    VERTEX_ARRAY("texture coordinate 5", uvs[5], true),
    VERTEX_ARRAY("texture coordinate 6", uvs[6], true),
    VERTEX_ARRAY("texture coordinate 7", uvs[7], true),
};

struct rt_mesh *rt_mesh_new(void)
{
    return rt_mesh_hold(rt_alloc(1, sizeof(struct rt_mesh)));
}

struct rt_mesh *rt_mesh_hold(struct rt_mesh *mesh)
{
    mesh->reference_count++;
    return mesh;
}

void rt_mesh_drop(struct rt_mesh *mesh)
{
    if (mesh && --mesh->reference_count == 0) {
        for (size_t index = 0; index < RT_VERTEX_ARRAY_COUNT; index++) {
            if (!mesh->unposed || *rt_mesh_array(mesh, index) != *rt_mesh_array(mesh->unposed, index)) {
                free(*rt_mesh_array(mesh, index));
            }
        }
        if (!mesh->unposed) {
            free(mesh->triangles);
        }
        rt_mesh_drop(mesh->unposed);
        free(mesh);
    }
}

size_t rt_mesh_bytes(const struct rt_mesh *mesh)
{
    size_t vertex_bytes = 0;
    for (size_t index = 0; index < RT_VERTEX_ARRAY_COUNT; index++) {
        vertex_bytes += *rt_mesh_array(mesh, index) ? RT_VERTEX_ARRAYS[index].item_bytes : 0;
    }
    return mesh->vertex_count * vertex_bytes + mesh->triangle_count * sizeof *mesh->triangles;
}

struct rt_box rt_mesh_bounds(const struct rt_mesh *mesh)
{
    struct rt_box bounds = RT_BOX_EMPTY;
    for (uint32_t triangle = 0; triangle < mesh->triangle_count; triangle++) {
        for (int corner = 0; corner < 3; corner++) {
            bounds = rt_box_with(bounds, mesh->positions[mesh->triangles[triangle][corner]]);
        }
    }
    return bounds;
}

/* What rt_image_new makes. Where the texels lie is nothing that readers of an image need know. */
struct owned_image {
    struct rt_image image;
    bool is_parked;
};

static bool is_parked(const struct rt_image *image)
{
    return ((const struct owned_image *)image)->is_parked;
}

struct rt_image *rt_image_new(void)
{
    return rt_image_hold(rt_alloc(1, sizeof(struct owned_image)));
}

struct rt_image *rt_image_hold(struct rt_image *image)
{
    image->reference_count++;
    return image;
}

void rt_image_drop(struct rt_image *image)
{
    if (image && --image->reference_count == 0) {
        if (is_parked(image)) {
            munmap(image->texels, rt_image_bytes(image));
        } else {
            free(image->texels);
        }
        free(image);
    }
}

size_t rt_image_bytes(const struct rt_image *image)
{
    static const size_t TEXEL_BYTES[] = {
        [RT_TEXELS_RGBA8] = 4, [RT_TEXELS_RGB_FLOAT] = 12, [RT_TEXELS_RGBA16] = 8, [RT_TEXELS_RGBA_FLOAT] = 16};
    return (size_t)image->width * image->height * TEXEL_BYTES[image->format];
}

void rt_image_park(struct rt_image *image)
{
    int fd = rt_scratch_open();
    if (fd < 0) {
        return;
    }
    size_t size = rt_image_bytes(image);
    void *mapping = rt_write_all(fd, image->texels, size) ? mmap(NULL, size, PROT_READ, MAP_SHARED, fd, 0) : MAP_FAILED;
    close(fd);
    if (mapping != MAP_FAILED) {
        free(image->texels);
        image->texels = mapping;
        ((struct owned_image *)image)->is_parked = true;
    }
}

void rt_image_rest(const struct rt_image *image)
{
    if (is_parked(image)) {
        madvise(image->texels, rt_image_bytes(image), MADV_DONTNEED);
    }
}

bool rt_image_has_floats(const struct rt_image *image)
{
    return image->format == RT_TEXELS_RGB_FLOAT || image->format == RT_TEXELS_RGBA_FLOAT;
}
