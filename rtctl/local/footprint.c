#include "rtctl/local/footprint.h"

#include "common/scene/records.h"

size_t footprint_of_scene(const struct rt_scene *scene, const struct rt_scene *other)
{
    size_t bytes = scene->camera_capacity * sizeof *scene->cameras;
    for (enum rt_table table = 0; table < RT_TABLE_COUNT; table++) {
        bytes += rt_table_count(scene, table) * RT_TABLES[table].record->bytes;
    }
    for (uint32_t index = 0; index < scene->mesh_count; index++) {
        bool shared = other && index < other->mesh_count && other->meshes[index] == scene->meshes[index];
        bytes += shared ? 0 : rt_mesh_bytes(scene->meshes[index]);
    }
    for (uint32_t index = 0; index < scene->image_count; index++) {
        bool shared = other && index < other->image_count && other->images[index] == scene->images[index];
        bytes += shared ? 0 : rt_image_bytes(scene->images[index]);
    }
    return bytes;
}

double footprint_samples(const struct rt_camera *frame)
{
    return (double)frame->region.width * frame->region.height * frame->sampling.count;
}
