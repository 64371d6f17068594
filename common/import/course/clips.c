/* Formulas, clips and their tracks. */
#include "common/import/course/course.h"

#include "common/animation/pose.h"
#include "common/base/memory.h"
#include "common/import/course/animation_words.h"

#include <stdlib.h>
#include <string.h>

uint32_t clips_want_map(struct course *course, uint32_t material_index, enum rt_texture_slot slot)
{
    struct rig *rig = &course->rig;
    rig->maps = rt_grow(rig->maps, &rig->map_capacity, rig->map_count + 1, sizeof *rig->maps);
    rig->maps[rig->map_count] = (struct rig_map){material_index, slot};
    return (uint32_t)rig->map_count++;
}

uint32_t clips_want_clip(struct course *course, const char *name, float length_s)
{
    struct rt_scene *scene = course->scene;
    uint32_t own = RT_NONE, *index = *name ? rt_map_entry(&course->rig.clip_indices, name, strlen(name)) : &own;
    if (*index == RT_NONE) {
        *index = rt_table_append(scene, RT_TABLE_CLIPS, &(struct rt_clip){.name = rt_scene_add_name(scene, name)}, 1);
    }
    struct rt_clip *clip = &scene->animation.clips[*index];
    clip->length_s = fmaxf(clip->length_s, length_s);
    return *index;
}

void clips_add_track(struct course *course, uint32_t clip_index, const struct rt_track *track)
{
    struct rig *rig = &course->rig;
    rig->tracks = rt_grow(rig->tracks, &rig->track_capacity, rig->track_count + 1, sizeof *rig->tracks);
    rig->tracks[rig->track_count++] = (struct rig_track){clip_index, *track};
}

static uint32_t read_map_target(struct course *course, const struct element *element, const struct element *id)
{
    struct reading *reading = &course->reading;
    uint32_t material = read_reference(reading, id, &course->material_ids);
    const struct element *word = need(reading, element, "Map");
    if (reading->has_failed) {
        return 0;
    }
    const struct texture_use *use = texture_use_of(word->text);
    if (!use || course->scene->materials[material].textures[use->slot] == RT_NONE) {
        reading_fail(reading, word, "the Material has no map for \"%.40s\"", word->text);
        return 0;
    }
    return clips_want_map(course, material, use->slot);
}

static uint32_t read_target_index(struct course *course, const struct element *element, enum rt_target_kind kind)
{
    struct reading *reading = &course->reading;
    const struct element *id = element_find(element, TARGET_KEYS[kind]);
    if (kind == RT_DRIVES_MORPH_WEIGHT) {
        struct rig_span weights = rig_part_of(course, element, RIG_MORPH_WEIGHTS);
        return weights.first +
               (uint32_t)read_whole(reading, element_find(element, "Weight"), 0, 0, (int64_t)weights.count - 1);
    }
    if (kind == RT_DRIVES_FORMULA || kind == RT_DRIVES_MATERIAL) {
        return read_reference(reading, id,
                              kind == RT_DRIVES_FORMULA ? &course->rig.formula_ids : &course->material_ids);
    }
    return kind == RT_DRIVES_TEXTURE ? read_map_target(course, element, id) : rig_node_of(course, id);
}

/* The word is that of the property where none is given, or NULL. */
static struct rt_target read_target(struct course *course, const struct element *element, const char *usual_word)
{
    struct reading *reading = &course->reading;
    struct rt_target target = {0};
    while (TARGET_KEYS[target.kind] && !element_find(element, TARGET_KEYS[target.kind])) {
        target.kind++;
    }
    if (!TARGET_KEYS[target.kind]) {
        reading_fail(reading, element,
                     "needs one of Node, MorphWeights, Formula, Material, MapOf, LightAt and CameraAt");
        return (struct rt_target){0};
    }
    target.index = read_target_index(course, element, target.kind);
    if (target.kind == RT_DRIVES_MORPH_WEIGHT) {
        return rt_target_at(target.kind, target.index, 0);
    }
    const struct element *word = usual_word ? element_find(element, "Property") : need(reading, element, "Property");
    target.tag = word || usual_word ? property_tag(target.kind, word ? word->text : usual_word) : 0;
    if (!target.tag) {
        struct rt_buffer words = {0};
        property_list(target.kind, &words);
        reading_fail(reading, word ? word : element, "expected one of %s", (const char *)words.data);
        rt_buffer_release(&words);
    }
    return target;
}

static void read_formula(struct course *course, const struct element *element)
{
    struct reading *reading = &course->reading;
    const struct element *color = element_find(element, "Color");
    struct rt_formula formula = {.kind = read_choice(reading, need(reading, element, "_type"), FORMULA_TYPES)};
    bool zooms = formula.kind == RT_FORMULA_VIEW_ANGLE || formula.kind == RT_FORMULA_VIEW_HEIGHT;
    formula.target = read_target(course, element, zooms ? "Top" : NULL);
    formula.color = color ? read_vector(reading, color) : rt_vec3(1, 1, 1);
    formula.amount = read_amount(reading, element_find(element, "Amount"), 1);
    if (rig_has_room(course, element, RT_TABLE_FORMULAS, 1)) {
        ids_add(&course->rig.formula_ids, element, rt_table_append(course->scene, RT_TABLE_FORMULAS, &formula, 1));
    }
}

/* Tracks that name the same range of a file share its numbers. */
static uint32_t add_numbers(struct course *course, const struct element *at, struct number_list list, bool are_times)
{
    uint64_t key[] = {(uintptr_t)list.floats, list.count, are_times};
    uint32_t *first = rt_map_entry(&course->rig.number_indices, key, sizeof key);
    if (*first == RT_NONE && rig_has_room(course, at, RT_TABLE_NUMBERS, list.count)) {
        *first = rt_table_append(course->scene, RT_TABLE_NUMBERS, list.floats, list.count);
        for (size_t index = 1; are_times && index < list.count; index++) {
            if (list.floats[index] < list.floats[index - 1]) {
                reading_fail(&course->reading, at, "%g comes before the time before it", list.floats[index]);
            }
        }
    }
    return *first;
}

/* Returns the time of its last key. */
static float read_track(struct course *course, const struct element *element, uint32_t clip_index)
{
    struct reading *reading = &course->reading;
    const struct element *time_list = need(reading, element, "Times"), *value_list = need(reading, element, "Values");
    const struct element *interpolation = element_find(element, "Interpolation");
    struct number_list times = read_float_list(reading, &course->rig.files, time_list);
    struct number_list values = read_float_list(reading, &course->rig.files, value_list);
    struct rt_track track = {.target = read_target(course, element, NULL), .key_count = (uint32_t)times.count};
    track.interpolation = interpolation ? read_choice(reading, interpolation, INTERPOLATIONS) : RT_INTERPOLATE_LINEAR;
    if (reading->has_failed || !times.count) {
        reading_fail(reading, time_list, "has no times");
        return 0;
    }
    check_list_count(reading, value_list, values, rt_track_value_count(&track),
                     track.interpolation == RT_INTERPOLATE_CUBIC ? "a slope in, a value and a slope out for each time"
                                                                 : "a value for each time");
    track.first_time = add_numbers(course, time_list, times, true);
    track.first_value = add_numbers(course, value_list, values, false);
    clips_add_track(course, clip_index, &track);
    return times.floats[times.count - 1];
}

void clips_read(struct course *course)
{
    struct reading *reading = &course->reading;
    const struct element *animation = element_find(course->root, "Animation");
    course->rig.formula_ids.kind = "Formula";
    FOR_EACH_CHILD(element, animation, "Formula") {
        read_formula(course, element);
    }
    FOR_EACH_CHILD(element, animation, "Clip") {
        const struct element *name = element_find(element, "_name"), *length = element_find(element, "Length");
        uint32_t index = clips_want_clip(course, name ? name->text : "", read_amount(reading, length, 0));
        FOR_EACH_CHILD(track, element, "Track") {
            float last_s = read_track(course, track, index),
                  *length_s = &course->scene->animation.clips[index].length_s;
            *length_s = length ? *length_s : fmaxf(*length_s, last_s);
        }
    }
}

/* False if the texture was left out. */
static bool find_texture(struct course *course, struct rt_target *target)
{
    if (target->kind != RT_DRIVES_TEXTURE) {
        return true;
    }
    struct rig_map map = course->rig.maps[target->index];
    target->index = course->scene->materials[map.material_index].textures[map.slot];
    if (target->index == RT_NONE) {
        return false;
    }
    struct rt_texture *texture = &course->scene->textures[target->index];
    if (!texture->is_transformed) {
        texture->is_transformed = true;
        texture->uv_scale[0] = texture->uv_scale[1] = 1;
    }
    return true;
}

static void sort_tracks(struct course *course)
{
    struct rig *rig = &course->rig;
    struct rt_animation *animation = &course->scene->animation;
    uint32_t count = 0;
    for (size_t index = 0; index < rig->track_count; index++) {
        if (find_texture(course, &rig->tracks[index].track.target)) {
            animation->clips[rig->tracks[index].clip_index].track_count++;
            rig->tracks[count++] = rig->tracks[index];
        }
    }
    for (uint32_t index = 0, first = 0; index < animation->clip_count; index++) {
        animation->clips[index].first_track = first;
        first += animation->clips[index].track_count;
        animation->clips[index].track_count = 0;
    }
    struct rt_track *tracks = count ? rt_table_extend(course->scene, RT_TABLE_TRACKS, count) : NULL;
    for (uint32_t index = 0; index < count; index++) {
        struct rt_clip *clip = &animation->clips[rig->tracks[index].clip_index];
        tracks[clip->first_track + clip->track_count++] = rig->tracks[index].track;
    }
}

void clips_finish(struct course *course)
{
    struct reading *reading = &course->reading;
    struct rt_scene *scene = course->scene;
    for (uint32_t index = 0; index < scene->animation.formula_count; index++) {
        struct rt_target *target = &scene->animation.formulas[index].target;
        /* With no texture to drive, it drives the light of no node. */
        *target = find_texture(course, target) ? *target : RT_TARGET(LIGHT, 0, struct rt_light, range);
    }
    sort_tracks(course);
    reading->has_failed =
        !rt_pose_settle(scene, reading->source->options->keeps_animation, reading->source->pool, reading->err);
}
