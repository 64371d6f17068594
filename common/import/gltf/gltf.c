#include "common/animation/pose.h"
#include "common/base/memory.h"
#include "common/import/gltf/reader.h"
#include "common/import/model/model.h"

#include <stdlib.h>
#include <string.h>

static uint32_t choose_variant(struct gltf *gltf)
{
    const char *wanted = gltf->source->options->variant;
    if (!wanted || (!gltf->variants.count && gltf->source->options->is_part)) {
        return RT_NONE;
    }
    uint32_t chosen = RT_NONE;
    struct rt_buffer choices = {0};
    for (uint32_t index = 0; index < gltf->variants.count; index++) {
        const char *name = gltf_name(gltf->variants.items[index]);
        if (strcmp(name, wanted) == 0 || (chosen == RT_NONE && strcasecmp(name, wanted) == 0)) {
            chosen = index;
        }
        rt_buffer_printf(&choices, "%s\"%s\"", index ? ", " : "", name);
    }
    if (chosen == RT_NONE) {
        gltf_fail(gltf, NULL, "there is no variant \"%.100s\"; it has %s", wanted,
                  choices.size ? (const char *)choices.data : "none");
    }
    rt_buffer_release(&choices);
    return chosen;
}

static bool read_unposed(struct gltf_reader *reader)
{
    struct gltf *gltf = reader->gltf;
    reader->variant = choose_variant(gltf);
    reader->node_indices = gltf_keep(gltf, rt_alloc(gltf->nodes.count, sizeof *reader->node_indices));
    reader->meshes = gltf_keep(gltf, rt_alloc(gltf->meshes.count, sizeof *reader->meshes));
    reader->looks = gltf_keep(gltf, rt_alloc(2 * ((size_t)gltf->materials.count + 2), sizeof *reader->looks));
    reader->skins = gltf_keep(gltf, rt_alloc(gltf->skins.count, sizeof *reader->skins));
    reader->image_numbers = gltf_keep(gltf, rt_alloc(gltf->images.count, sizeof *reader->image_numbers));
    gltf_bindings_init(&reader->bindings, gltf);
    struct rt_node root = rt_node_at_rest();
    uint32_t root_index = rt_scene_add_node(reader->scene, &root);
    gltf_add_tree(reader, root_index);
    if (gltf->has_failed || !rt_images_load(&reader->images, reader->scene, gltf->source, gltf->err)) {
        return false;
    }
    gltf_fit_extent(reader, root_index);
    gltf_add_clips(reader);
    return !gltf->has_failed;
}

static void release_reader(struct gltf_reader *reader)
{
    rt_images_release(&reader->images);
    gltf_bindings_release(&reader->bindings);
    free(reader->shapes);
    rt_map_release(&reader->shape_indices);
    rt_map_release(&reader->texture_indices);
    rt_map_release(&reader->deformer_indices);
    rt_map_release(&reader->thin_meshes);
}

bool rt_read_gltf(struct rt_scene *scene, const struct rt_source *source, struct rt_error *err)
{
    struct gltf gltf;
    struct gltf_reader reader = {.gltf = &gltf, .scene = scene};
    bool ok = gltf_open(&gltf, source, err) && read_unposed(&reader);
    release_reader(&reader);
    gltf_release(&gltf);
    return ok && rt_pose_settle(scene, source->options->keeps_animation, source->pool, err);
}
