#include "common/animation/clips.h"

#include "common/base/map.h"
#include "common/base/memory.h"

#include <stdlib.h>
#include <string.h>

static uint32_t find_clip(const struct rt_scene *scene, const char *name)
{
    for (uint32_t index = 0; index < scene->animation.clip_count; index++) {
        if (*name && strcmp(rt_scene_name(scene, scene->animation.clips[index].name), name) == 0) {
            return index;
        }
    }
    char *end;
    unsigned long long number = strtoull(name, &end, 10);
    return !*end && number >= 1 && number <= scene->animation.clip_count ? (uint32_t)number - 1 : RT_NONE;
}

bool rt_clips_choose(const struct rt_scene *scene, const char *name, uint32_t *playing, struct rt_error *err)
{
    uint32_t index = name ? find_clip(scene, name) : 0;
    if (index != RT_NONE) {
        *playing = name ? RT_PLAY_CLIP + index : RT_PLAY_DEFAULT;
        return true;
    }
    struct rt_buffer choices = {0};
    rt_clips_describe(scene, &choices);
    rt_fail(err, RT_INVALID, "there is no clip \"%.100s\"; it has %s", name,
            choices.size ? (const char *)choices.data : "no animation");
    rt_buffer_release(&choices);
    return false;
}

/* Claims the clip's targets, unless one of them is taken. */
static bool claim_targets(struct rt_map *taken, const struct rt_animation *animation, const struct rt_clip *clip)
{
    uint32_t end = clip->first_track + clip->track_count;
    for (uint32_t index = clip->first_track; index < end; index++) {
        if (rt_map_find(taken, &animation->tracks[index].target, sizeof(struct rt_target)) != RT_NONE) {
            return false;
        }
    }
    for (uint32_t index = clip->first_track; index < end; index++) {
        *rt_map_entry(taken, &animation->tracks[index].target, sizeof(struct rt_target)) = 0;
    }
    return true;
}

bool *rt_clips_playing(const struct rt_scene *scene, uint32_t playing)
{
    const struct rt_animation *animation = &scene->animation;
    bool *plays = rt_alloc(animation->clip_count, sizeof *plays);
    struct rt_map taken = {0};
    for (uint32_t index = 0; index < animation->clip_count; index++) {
        plays[index] = playing == RT_PLAY_DEFAULT ? claim_targets(&taken, animation, &animation->clips[index])
                                                  : playing == RT_PLAY_CLIP + index;
    }
    rt_map_release(&taken);
    return plays;
}

float rt_clips_length_s(const struct rt_scene *scene, uint32_t playing)
{
    bool *plays = rt_clips_playing(scene, playing);
    float length_s = 0;
    for (uint32_t index = 0; index < scene->animation.clip_count; index++) {
        length_s = plays[index] ? fmaxf(length_s, scene->animation.clips[index].length_s) : length_s;
    }
    free(plays);
    return length_s;
}

void rt_clips_describe(const struct rt_scene *scene, struct rt_buffer *out)
{
    for (uint32_t index = 0; index < scene->animation.clip_count; index++) {
        const struct rt_clip *clip = &scene->animation.clips[index];
        const char *comma = index ? ", " : "";
        if (clip->name) {
            rt_buffer_printf(out, "%s\"%s\"", comma, rt_scene_name(scene, clip->name));
        } else {
            rt_buffer_printf(out, "%s%u", comma, index + 1);
        }
        rt_buffer_printf(out, " (%g s)", round(clip->length_s * 1000.0) / 1000);
    }
}
