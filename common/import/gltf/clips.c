/* Animations, as clips and tracks. */
#include "common/base/memory.h"
#include "common/import/gltf/reader.h"
#include "common/import/model/model.h"

#include <stdlib.h>
#include <string.h>

struct sampler {
    const cJSON *input, *output;
    struct gltf_accessor times, values;
    enum rt_interpolation interpolation;
    uint32_t first_time;
};

struct clip_reader {
    struct gltf_reader *reader;
    struct rt_map runs; /* where numbers that were copied start, so that tracks share them */
};

/* Copies `count` of every `width` numbers of the accessor, from the first part on. Times have a width of 0. */
static uint32_t add_numbers(struct clip_reader *clips, const cJSON *link, const struct gltf_accessor *accessor,
                            uint32_t first_part, uint32_t count, uint32_t width)
{
    struct gltf *gltf = clips->reader->gltf;
    struct rt_scene *scene = clips->reader->scene;
    uint32_t key[] = {gltf_whole(gltf, link), first_part, count, width};
    uint32_t *first = rt_map_entry(&clips->runs, key, sizeof key);
    size_t step = RT_MAX(width, 1), total = (size_t)accessor->count * accessor->width / step * count;
    if (*first != RT_NONE || !gltf_spend_rows(gltf, link, scene, RT_TABLE_NUMBERS, total)) {
        return *first;
    }
    *first = scene->animation.number_count;
    float *numbers = rt_table_extend(scene, RT_TABLE_NUMBERS, total);
    for (size_t index = 0; index < total; index++) {
        size_t at = index / count * step + first_part + index % count;
        numbers[index] = gltf_float_at(accessor, at / accessor->width, at % accessor->width);
        if (!isfinite(numbers[index])) {
            gltf_fail(gltf, link, "element %zu is not a finite number", at / accessor->width);
        } else if (!width && index && numbers[index] < numbers[index - 1]) {
            gltf_fail(gltf, link, "key %zu, at %g s, comes before the key before it", index, numbers[index]);
        }
    }
    return *first;
}

static bool open_sampler(struct clip_reader *clips, const cJSON *json, struct sampler *out)
{
    static const char *const NAMES[] = {"LINEAR", "STEP", "CUBICSPLINE", NULL};
    static const enum rt_interpolation KINDS[] = {RT_INTERPOLATE_LINEAR, RT_INTERPOLATE_STEP, RT_INTERPOLATE_CUBIC};
    struct gltf *gltf = clips->reader->gltf;
    out->input = gltf_need(gltf, json, "input");
    out->output = gltf_need(gltf, json, "output");
    out->interpolation = KINDS[gltf_choice(gltf, json, "interpolation", NAMES)];
    if (!gltf_accessor_open(gltf, out->input, 1, 1, &out->times) ||
        !gltf_accessor_open(gltf, out->output, 1, 4, &out->values)) {
        return false;
    }
    if (!out->times.count) {
        return gltf_fail(gltf, out->input, "has no keys");
    }
    out->first_time = add_numbers(clips, out->input, &out->times, 0, 1, 0);
    return !gltf->has_failed;
}

static void add_track(struct clip_reader *clips, const struct sampler *sampler, const struct gltf_binding *binding)
{
    struct gltf *gltf = clips->reader->gltf;
    struct rt_scene *scene = clips->reader->scene;
    uint64_t key_count = sampler->times.count, given = (uint64_t)sampler->values.count * sampler->values.width;
    uint64_t expected = key_count * binding->width * (sampler->interpolation == RT_INTERPOLATE_CUBIC ? 3 : 1);
    struct rt_track track = {binding->target, sampler->interpolation, (uint32_t)key_count, sampler->first_time, 0};
    if (given != expected) {
        gltf_fail(gltf, sampler->output, "expected %llu numbers for its %u keys, not %llu",
                  (unsigned long long)expected, track.key_count, (unsigned long long)given);
    }
    if (track.target.kind == RT_DRIVES_TEXTURE) {
        track.target.index = scene->materials[track.target.index].textures[binding->slot];
    }
    if (gltf_spend_rows(gltf, sampler->output, scene, RT_TABLE_TRACKS, 1) && track.target.index != RT_NONE) {
        track.first_value = add_numbers(clips, sampler->output, &sampler->values, binding->first_part,
                                        rt_target_field(track.target)->word_count, binding->width);
        rt_table_append(scene, RT_TABLE_TRACKS, &track, 1);
    }
}

/* Returns the time of its last key. */
static float add_channel(struct clip_reader *clips, const cJSON *channel, const struct gltf_list *samplers)
{
    struct gltf *gltf = clips->reader->gltf;
    const struct gltf_bindings *bindings = &clips->reader->bindings;
    struct sampler sampler;
    if (!open_sampler(clips, gltf_follow(gltf, gltf_need(gltf, channel, "sampler"), samplers), &sampler)) {
        return 0;
    }
    char pointer[GLTF_POINTER_BYTES];
    gltf_channel_pointer(gltf, channel, pointer);
    uint32_t index = gltf_first_binding(bindings, pointer);
    if (index == RT_NONE && gltf_pointer_matters(bindings, pointer)) {
        rt_model_warn(gltf->source, "%s cannot be animated, and stays as it is", pointer);
    }
    for (; index != RT_NONE && !gltf->has_failed; index = bindings->items[index].next) {
        add_track(clips, &sampler, &bindings->items[index]);
    }
    return gltf_float_at(&sampler.times, sampler.times.count - 1, 0);
}

void gltf_add_clips(struct gltf_reader *reader)
{
    struct gltf *gltf = reader->gltf;
    struct rt_scene *scene = reader->scene;
    struct clip_reader clips = {.reader = reader};
    for (uint32_t index = 0; index < gltf->animations.count && !gltf->has_failed; index++) {
        const cJSON *animation = gltf->animations.items[index], *channel = NULL;
        const cJSON *channels = gltf_array(gltf, animation, "channels");
        struct gltf_list samplers = gltf_list_of(gltf, animation, "samplers", "sampler");
        struct rt_clip clip = {rt_scene_add_name(scene, gltf_name(animation)), scene->animation.track_count, 0, 0};
        cJSON_ArrayForEach(channel, channels) {
            clip.length_s = fmaxf(clip.length_s, add_channel(&clips, channel, &samplers));
        }
        clip.track_count = scene->animation.track_count - clip.first_track;
        if (gltf_spend_rows(gltf, animation, scene, RT_TABLE_CLIPS, 1)) {
            rt_table_append(scene, RT_TABLE_CLIPS, &clip, 1);
        }
    }
    rt_map_release(&clips.runs);
}
