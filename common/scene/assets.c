#include "common/scene/assets.h"

#include "common/base/memory.h"

#include <stdlib.h>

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
        free(mesh->positions);
        free(mesh->normals);
        free(mesh->uvs);
        free(mesh->colors);
        free(mesh->triangles);
        free(mesh);
    }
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

struct rt_image *rt_image_new(void)
{
    return rt_image_hold(rt_alloc(1, sizeof(struct rt_image)));
}

struct rt_image *rt_image_hold(struct rt_image *image)
{
    image->reference_count++;
    return image;
}

void rt_image_drop(struct rt_image *image)
{
    if (image && --image->reference_count == 0) {
        free(image->texels);
        free(image);
    }
}

size_t rt_image_bytes(const struct rt_image *image)
{
    return (size_t)image->width * image->height * (image->format == RT_TEXELS_RGBA8 ? 4 : 3 * sizeof(float));
}
