#include "rtctl/frames/images/fingerprint.h"

#include "common/base/map.h"
#include "common/base/memory.h"
#include "common/scene/parking.h"
#include "common/scene/records.h"
#include "common/scene/revision.h"

#include <stdlib.h>
#include <string.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

/* Below this, waking the pool's threads costs more than they save. */
enum { POOLED_BYTES_MIN = 4 << 20 };

static void take(void *state, const void *data, size_t size)
{
    XXH3_128bits_update(state, data, size);
}

static struct rt_feed begin(XXH3_state_t *state)
{
    XXH3_INITSTATE(state);
    XXH3_128bits_reset(state);
    return (struct rt_feed){take, state};
}

static struct fingerprint finish(const XXH3_state_t *state)
{
    XXH128_hash_t hash = XXH3_128bits_digest(state);
    return (struct fingerprint){{hash.low64, hash.high64}};
}

static const void *asset_at(const struct rt_scene *scene, size_t index)
{
    return index < scene->mesh_count ? (const void *)scene->meshes[index] : scene->images[index - scene->mesh_count];
}

struct hashing {
    const struct rt_scene *scene;
    struct fingerprint *assets;
    size_t *new_indices;
};

static void hash_asset(void *context, size_t at, unsigned thread_index)
{
    (void)thread_index;
    const struct hashing *hashing = context;
    size_t index = hashing->new_indices[at];
    XXH3_state_t state;
    if (index < hashing->scene->mesh_count) {
        rt_mesh_feed(asset_at(hashing->scene, index), begin(&state));
    } else {
        rt_image_feed(asset_at(hashing->scene, index), begin(&state));
        rt_image_rest(asset_at(hashing->scene, index));
    }
    hashing->assets[index] = finish(&state);
}

static struct fingerprint *hash_assets(const struct fingerprinter *printer, const struct rt_scene *scene,
                                       struct rt_pool *pool)
{
    struct rt_map known = {0};
    for (size_t index = 0; index < (size_t)printer->held.mesh_count + printer->held.image_count; index++) {
        const void *asset = asset_at(&printer->held, index);
        rt_map_put(&known, &asset, sizeof asset, &printer->assets[index]);
    }
    size_t count = (size_t)scene->mesh_count + scene->image_count, new_count = 0, new_bytes = 0;
    struct hashing hashing = {scene, rt_alloc(count, sizeof *hashing.assets), rt_alloc(count, sizeof(size_t))};
    for (size_t index = 0; index < count; index++) {
        const void *asset = asset_at(scene, index);
        const struct fingerprint *before = rt_map_get(&known, &asset, sizeof asset);
        if (before) {
            hashing.assets[index] = *before;
        } else {
            hashing.new_indices[new_count++] = index;
            new_bytes += index < scene->mesh_count ? rt_mesh_bytes(asset) : rt_image_bytes(asset);
        }
    }
    rt_pool_for(new_bytes < POOLED_BYTES_MIN ? NULL : pool, new_count, hash_asset, &hashing);
    free(hashing.new_indices);
    rt_map_release(&known);
    return hashing.assets;
}

static void feed_without_names(const struct rt_scene *scene, struct rt_feed feed)
{
    struct rt_scene nameless = *scene;
    nameless.name_word_count = nameless.lut_number_count = 0;
    if (!scene->name_word_count) {
        rt_scene_feed(&nameless, feed);
        return;
    }
    nameless.objects = rt_alloc(scene->object_count, sizeof *scene->objects);
    nameless.materials = rt_alloc(scene->material_count, sizeof *scene->materials);
    for (uint32_t index = 0; index < scene->object_count; index++) {
        nameless.objects[index] = scene->objects[index];
        nameless.objects[index].name = 0;
    }
    for (uint32_t index = 0; index < scene->material_count; index++) {
        nameless.materials[index] = scene->materials[index];
        nameless.materials[index].name = 0;
    }
    rt_scene_feed(&nameless, feed);
    free(nameless.objects);
    free(nameless.materials);
}

static struct fingerprint hash_names(const struct rt_scene *scene)
{
    XXH3_state_t state;
    begin(&state);
    for (size_t index = 0; scene->name_word_count && index < (size_t)scene->object_count + scene->material_count;
         index++) {
        const char *name =
            rt_scene_name(scene, index < scene->object_count ? scene->objects[index].name
                                                             : scene->materials[index - scene->object_count].name);
        take(&state, name, strlen(name) + 1);
    }
    return finish(&state);
}

void fingerprinter_take_scene(struct fingerprinter *printer, const struct rt_scene *scene, struct rt_pool *pool)
{
    struct fingerprinter next = {.assets = hash_assets(printer, scene, pool)};
    for (uint32_t index = 0; index < scene->mesh_count; index++) {
        rt_scene_add_mesh(&next.held, rt_mesh_hold(scene->meshes[index]));
    }
    for (uint32_t index = 0; index < scene->image_count; index++) {
        rt_scene_add_image(&next.held, rt_image_hold(scene->images[index]));
    }
    XXH3_state_t state;
    struct rt_feed feed = begin(&state);
    const uint32_t header[] = {RT_RENDERER_REVISION, scene->mesh_count, scene->image_count};
    take(&state, header, sizeof header);
    take(&state, next.assets, ((size_t)scene->mesh_count + scene->image_count) * sizeof *next.assets);
    feed_without_names(scene, feed);
    next.scene = finish(&state);
    next.names = hash_names(scene);
    begin(&state);
    take(&state, scene->lut_numbers, scene->lut_number_count * sizeof *scene->lut_numbers);
    next.luts = finish(&state);
    fingerprinter_release(printer);
    *printer = next;
}

void fingerprinter_stamp(const struct fingerprinter *printer, struct rt_camera *frame)
{
    struct rt_camera camera = *frame;
    camera.number = RT_NONE;
    camera.frame_rate = 0;
    camera.is_draft = false;
    camera.up_hint = camera.orbit_degrees != 0 ? camera.up_hint : rt_vec3(0, 0, 0);
    /* Alpha in any of the frame's files takes the background out of all. */
    uint32_t has_alpha = rt_camera_channels(frame) >> RT_CHANNEL_ALPHA & 1;
    for (struct rt_output *output = frame->outputs; output < frame->outputs + frame->output_count; output++) {
        XXH3_state_t state;
        struct rt_feed feed = begin(&state);
        struct rt_output counted = *output;
        memset(counted.fingerprint, 0, sizeof counted.fingerprint);
        take(&state, &printer->scene, sizeof printer->scene);
        take(&state, &has_alpha, sizeof has_alpha);
        if (rt_format_has_floats(output->format)) {
            counted.tonemap = (struct rt_tonemap){.exposure = output->tonemap.exposure};
        } else if (output->tonemap.view_lut || output->tonemap.look_lut) {
            take(&state, &printer->luts, sizeof printer->luts);
        }
        if (output->multilayer) {
            take(&state, &printer->names, sizeof printer->names);
        }
        rt_record_feed(&RT_CAMERA_RECORD, &camera, feed);
        rt_record_feed(&RT_OUTPUT_RECORD, &counted, feed);
        memcpy(output->fingerprint, finish(&state).halves, sizeof output->fingerprint);
    }
}

void fingerprinter_release(struct fingerprinter *printer)
{
    rt_scene_release(&printer->held);
    free(printer->assets);
    *printer = (struct fingerprinter){0};
}
