/* Nodes, skins, morphs and clips. A node's id is its index, which is never 0. */
#include "common/base/memory.h"
#include "common/export/parts.h"
#include "common/import/course/animation_words.h"
#include "common/scene/records.h"

#include <stdlib.h>
#include <string.h>

/* A longer list goes into the side file. */
enum { WRITTEN_NUMBERS_MAX = 48, NUMBER_BYTES = 4 };

enum part { SKIN, SKIN_WEIGHTS, MORPHS, MORPH_WEIGHTS, PART_COUNT };

static const char *const PART_NAMES[PART_COUNT] = {"Skin", "SkinWeights", "Morphs", "MorphWeights"};

/* Some rows of a table, which become one element however many objects use them. */
struct span {
    uint32_t part, first, count, per_vertex;
};

struct writer {
    struct exporter *exporter;
    const struct rt_animation *animation;
    struct layout *json;
    struct rt_buffer file;
    struct rt_map number_places; /* in the file, of runs of the scene's numbers */
    struct weight_place {
        uint32_t id, position;
    } * weight_places;
    uint32_t *map_places; /* for each texture: its material times RT_SLOT_COUNT, plus its slot, plus 1; or 0 */
};

static struct span span_of(const struct rt_scene *scene, const struct rt_object *object, enum part part)
{
    const struct rt_deformer *deformer = &scene->animation.deformers[object->deformer_index];
    uint32_t per_vertex = deformer->joint_count ? deformer->influences_per_vertex : 0;
    const struct span spans[PART_COUNT] = {
        {SKIN, deformer->first_joint, deformer->joint_count, 0},
        {SKIN_WEIGHTS, deformer->first_influence, scene->meshes[object->mesh_index]->vertex_count * per_vertex,
         per_vertex},
        {MORPHS, deformer->first_morph, deformer->morph_count, 0},
        {MORPH_WEIGHTS, deformer->first_weight, deformer->weight_count, 0},
    };
    return spans[part];
}

void export_node_key(struct layout *json, const char *key, uint32_t node_index)
{
    layout_count_unless(json, key, node_index, 0);
}

void export_object_ties(struct exporter *exporter, const struct rt_object *object)
{
    export_node_key(&exporter->json, "Node", object->node_index);
    for (enum part part = 0; object->deformer_index && part < PART_COUNT; part++) {
        struct span span = span_of(exporter->scene, object, part);
        if (span.count) {
            export_id(&exporter->json, PART_NAMES[part], rt_map_find(&exporter->span_indices, &span, sizeof span));
        }
    }
}

static void refer_to_file(struct writer *writer, const char *key, size_t first, size_t count)
{
    layout_open(writer->json, key, LAYOUT_RECORD);
    export_side_path(writer->exporter, "_file", ANIMATION_FILE_NAME);
    layout_printf(writer->json, "_first", "%zu", first);
    layout_printf(writer->json, "_count", "%zu", count);
    layout_close(writer->json);
}

/* Writes `width` numbers from each of some records, which lie `stride` bytes apart. */
static void write_list(struct writer *writer, const char *key, const void *first, size_t record_count, size_t stride,
                       size_t width, bool is_whole)
{
    size_t start = writer->file.size, count = record_count * width;
    uint8_t *packed = rt_buffer_extend(&writer->file, count * NUMBER_BYTES);
    for (size_t index = 0; index < record_count; index++) {
        memcpy(packed + index * width * NUMBER_BYTES, (const char *)first + index * stride, width * NUMBER_BYTES);
    }
    if (count > WRITTEN_NUMBERS_MAX) {
        refer_to_file(writer, key, start / NUMBER_BYTES, count);
        return;
    }
    if (is_whole) {
        struct rt_buffer text = {0};
        for (size_t index = 0; index < count; index++) {
            rt_buffer_printf(&text, index ? " %u" : "%u", ((const uint32_t *)packed)[index]);
        }
        layout_text(writer->json, key, (const char *)text.data);
        rt_buffer_release(&text);
    } else {
        layout_floats(writer->json, key, (const float *)packed, count);
    }
    rt_buffer_truncate(&writer->file, start);
}

static void write_nodes(struct writer *writer)
{
    struct layout *json = writer->json;
    const struct rt_scene *scene = writer->exporter->scene;
    layout_open(json, "Node", LAYOUT_LIST);
    for (uint32_t index = 1; index < writer->animation->node_count; index++) {
        const struct rt_node *node = &writer->animation->nodes[index];
        const float *turn = node->rotation;
        layout_open(json, NULL, LAYOUT_RECORD);
        export_node_key(json, "_id", index);
        export_name(json, scene, node->name);
        layout_flag(json, "_hidden", node->visibility < 0.5F);
        export_node_key(json, "Parent", node->parent_index);
        layout_vector_unless_zero(json, "Nudge", node->nudge);
        if (!rt_is_identity(&node->matrix)) {
            layout_printf(json, "Transformations", "c%u", scene->object_count + index + 1);
        }
        layout_vector_unless_zero(json, "Translation", node->translation);
        if (turn[0] != 0 || turn[1] != 0 || turn[2] != 0) {
            layout_floats(json, "Rotation", turn, 4);
        }
        if (node->scale.x != 1 || node->scale.y != 1 || node->scale.z != 1) {
            layout_vector(json, "Scale", node->scale);
        }
        layout_close(json);
    }
    layout_close(json);
}

static void write_skin(struct writer *writer, struct span span)
{
    const struct rt_joint *joints = writer->animation->joints + span.first;
    struct rt_buffer ids = {0};
    for (uint32_t index = 0; index < span.count; index++) {
        rt_buffer_printf(&ids, index ? " %u" : "%u", joints[index].node_index);
    }
    layout_text(writer->json, "Nodes", (const char *)ids.data);
    rt_buffer_release(&ids);
    write_list(writer, "InverseBinds", &joints->node_from_mesh, span.count, sizeof *joints,
               sizeof joints->node_from_mesh / NUMBER_BYTES, false);
}

static void write_skin_weights(struct writer *writer, struct span span)
{
    const struct rt_influence *influences = writer->animation->influences + span.first;
    layout_printf(writer->json, "PerVertex", "%u", span.per_vertex);
    write_list(writer, "Joints", &influences->joint, span.count, sizeof *influences, 1, true);
    write_list(writer, "Weights", &influences->weight, span.count, sizeof *influences, 1, false);
}

static void write_morphs(struct writer *writer, struct span span)
{
    layout_open(writer->json, "Morph", LAYOUT_LIST);
    for (uint32_t index = 0; index < span.count; index++) {
        const struct rt_morph *morph = &writer->animation->morphs[span.first + index];
        if (morph->delta_count) {
            const struct rt_delta *deltas = writer->animation->deltas + morph->first_delta;
            layout_open(writer->json, NULL, LAYOUT_RECORD);
            layout_printf(writer->json, "Weight", "%u", morph->weight);
            layout_choice(writer->json, "Array", morph->array, MORPHED_ARRAYS);
            write_list(writer, "Vertices", &deltas->vertex, morph->delta_count, sizeof *deltas, 1, true);
            write_list(writer, "Changes", deltas->change, morph->delta_count, sizeof *deltas,
                       RT_VERTEX_ARRAYS[morph->array].item_bytes / NUMBER_BYTES, false);
            layout_close(writer->json);
        }
    }
    layout_close(writer->json);
}

static void write_morph_weights(struct writer *writer, struct span span)
{
    uint32_t id = rt_map_find(&writer->exporter->span_indices, &span, sizeof span) + 1;
    for (uint32_t index = 0; index < span.count; index++) {
        writer->weight_places[span.first + index] = (struct weight_place){id, index};
    }
    write_list(writer, "Weights", writer->animation->weights + span.first, span.count, NUMBER_BYTES, 1, false);
}

static void write_parts(struct writer *writer, enum part part)
{
    static void (*const WRITERS[PART_COUNT])(struct writer *, struct span) = {write_skin, write_skin_weights,
                                                                              write_morphs, write_morph_weights};
    const struct rt_scene *scene = writer->exporter->scene;
    uint32_t count = 0;
    layout_open(writer->json, PART_NAMES[part], LAYOUT_LIST);
    for (const struct rt_object *object = scene->objects; object < scene->objects + scene->object_count; object++) {
        struct span span = object->deformer_index ? span_of(scene, object, part) : (struct span){0};
        uint32_t *index = span.count ? rt_map_entry(&writer->exporter->span_indices, &span, sizeof span) : NULL;
        if (index && *index == RT_NONE) {
            *index = count++;
            layout_open(writer->json, NULL, LAYOUT_RECORD);
            export_id(writer->json, "_id", *index);
            WRITERS[part](writer, span);
            layout_close(writer->json);
        }
    }
    layout_close(writer->json);
}

/* False for a weight or texture that nothing uses, and for the blank node. */
static bool is_in_use(const struct writer *writer, struct rt_target target)
{
    target = target.kind == RT_DRIVES_FORMULA ? writer->animation->formulas[target.index].target : target;
    if (target.kind == RT_DRIVES_MORPH_WEIGHT) {
        return writer->weight_places[target.index].id;
    }
    return target.kind == RT_DRIVES_TEXTURE ? writer->map_places[target.index]
                                            : target.kind == RT_DRIVES_MATERIAL || target.index;
}

static void write_target(struct writer *writer, struct rt_target target)
{
    struct layout *json = writer->json;
    const char *key = TARGET_KEYS[target.kind], *word = property_word(target);
    if (target.kind == RT_DRIVES_MORPH_WEIGHT) {
        layout_printf(json, key, "%u", writer->weight_places[target.index].id);
        layout_printf(json, "Weight", "%u", writer->weight_places[target.index].position);
        return;
    }
    if (target.kind == RT_DRIVES_TEXTURE) {
        uint32_t place = writer->map_places[target.index] - 1;
        const struct texture_use *use = TEXTURE_USES;
        while (use->slot != place % RT_SLOT_COUNT) {
            use++;
        }
        export_id(json, key, place / RT_SLOT_COUNT);
        layout_text(json, "Map", use->word);
    } else if (target.kind == RT_DRIVES_FORMULA || target.kind == RT_DRIVES_MATERIAL) {
        export_id(json, key, target.index);
    } else {
        export_node_key(json, key, target.index);
    }
    if (word) {
        layout_text(json, "Property", word);
    } else {
        layout_printf(json, "Property", "%u", target.tag);
    }
}

static void write_formulas(struct writer *writer)
{
    layout_open(writer->json, "Formula", LAYOUT_LIST);
    for (uint32_t index = 0; index < writer->animation->formula_count; index++) {
        const struct rt_formula *formula = &writer->animation->formulas[index];
        if (is_in_use(writer, formula->target)) {
            layout_open(writer->json, NULL, LAYOUT_RECORD);
            export_id(writer->json, "_id", index);
            layout_text(writer->json, "_type", FORMULA_TYPES[formula->kind]);
            write_target(writer, formula->target);
            if (formula->kind == RT_FORMULA_PRODUCT || formula->kind == RT_FORMULA_ABSORPTION) {
                layout_vector(writer->json, "Color", formula->color);
            }
            layout_float(writer->json, "Amount", formula->amount);
            layout_close(writer->json);
        }
    }
    layout_close(writer->json);
}

/* Tracks share their times, and go on doing so in the file. */
static void write_numbers(struct writer *writer, const char *key, uint32_t first, uint32_t count)
{
    uint32_t run[] = {first, count}, *place = rt_map_entry(&writer->number_places, run, sizeof run);
    if (*place != RT_NONE && count > WRITTEN_NUMBERS_MAX) {
        refer_to_file(writer, key, *place, count);
        return;
    }
    *place = (uint32_t)(writer->file.size / NUMBER_BYTES);
    write_list(writer, key, writer->animation->numbers + first, count, NUMBER_BYTES, 1, false);
}

static void write_clip(struct writer *writer, const struct rt_clip *clip)
{
    struct layout *json = writer->json;
    layout_open(json, NULL, LAYOUT_BLOCK);
    export_name(json, writer->exporter->scene, clip->name);
    layout_float(json, "Length", clip->length_s);
    layout_open(json, "Track", LAYOUT_LIST);
    for (uint32_t index = 0; index < clip->track_count; index++) {
        const struct rt_track *track = &writer->animation->tracks[clip->first_track + index];
        if (is_in_use(writer, track->target)) {
            layout_open(json, NULL, LAYOUT_RECORD);
            write_target(writer, track->target);
            if (track->interpolation != RT_INTERPOLATE_LINEAR) {
                layout_text(json, "Interpolation", INTERPOLATIONS[track->interpolation]);
            }
            write_numbers(writer, "Times", track->first_time, track->key_count);
            write_numbers(writer, "Values", track->first_value, (uint32_t)rt_track_value_count(track));
            layout_close(json);
        }
    }
    layout_close(json);
    layout_close(json);
}

static uint32_t *find_map_places(const struct rt_scene *scene)
{
    uint32_t *places = rt_alloc(scene->texture_count, sizeof *places);
    for (uint32_t place = 0; scene->animation.track_count && place < scene->material_count * RT_SLOT_COUNT; place++) {
        uint32_t texture = scene->materials[place / RT_SLOT_COUNT].textures[place % RT_SLOT_COUNT];
        if (texture != RT_NONE) {
            places[texture] = place + 1;
        }
    }
    return places;
}

bool export_animation(struct exporter *exporter, struct rt_error *err)
{
    const struct rt_animation *animation = &exporter->scene->animation;
    struct writer writer = {.exporter = exporter,
                            .animation = animation,
                            .json = &exporter->json,
                            .weight_places = rt_alloc(animation->weight_count, sizeof *writer.weight_places),
                            .map_places = find_map_places(exporter->scene)};
    layout_open(writer.json, "Animation", LAYOUT_BLOCK);
    write_nodes(&writer);
    for (enum part part = 0; part < PART_COUNT; part++) {
        write_parts(&writer, part);
    }
    write_formulas(&writer);
    layout_open(writer.json, "Clip", LAYOUT_LIST);
    for (uint32_t index = 0; index < animation->clip_count; index++) {
        write_clip(&writer, &animation->clips[index]);
    }
    layout_close(writer.json);
    layout_close(writer.json);
    bool ok = !writer.file.size || export_side_file(exporter, ANIMATION_FILE_NAME, &writer.file, err);
    rt_buffer_release(&writer.file);
    rt_map_release(&writer.number_places);
    free(writer.weight_places);
    free(writer.map_places);
    return ok;
}
