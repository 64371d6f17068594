/* Morph targets, as the changes to the vertices that they move. */
#include "common/base/memory.h"
#include "common/import/gltf/primitive.h"

struct morph_reader {
    struct gltf_primitive *primitive;
    struct rt_scene *scene;
    const cJSON *link;
    struct gltf_accessor values;
};

static void add_delta(struct morph_reader *reader, uint32_t vertex, uint32_t element)
{
    struct gltf *gltf = reader->primitive->gltf;
    struct rt_delta delta = {.vertex = vertex};
    bool moves = false;
    for (uint32_t part = 0; part < reader->values.width; part++) {
        delta.change[part] = gltf_float_at(&reader->values, element, part);
        moves = moves || delta.change[part] != 0;
        if (!isfinite(delta.change[part])) {
            gltf_fail(gltf, reader->link, "element %u is not a finite number", element);
        }
    }
    if (moves && gltf_spend_rows(gltf, reader->link, reader->scene, RT_TABLE_DELTAS, 1)) {
        rt_table_append(reader->scene, RT_TABLE_DELTAS, &delta, 1);
    }
}

/* The first of the mesh's vertices that is the file's, or a later one. */
static uint32_t first_pick_from(struct gltf_picks picks, uint32_t vertex)
{
    uint32_t low = 0;
    for (uint32_t high = picks.count; low < high;) {
        uint32_t middle = low + (high - low) / 2;
        if (gltf_pick(picks, middle) < vertex) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

/* A face has many targets that each move a few vertices, so these are never spread out. */
static void add_sparse_deltas(struct morph_reader *reader, const cJSON *sparse)
{
    struct gltf_picks picks = reader->primitive->picks;
    struct gltf_accessor whole = reader->values, indices;
    if (!gltf_sparse_open(reader->primitive->gltf, sparse, &whole, &indices, &reader->values)) {
        return;
    }
    for (uint32_t element = 0, pick = 0; element < indices.count; element++) {
        uint32_t vertex = gltf_whole_at(&indices, element, 0), first = first_pick_from(picks, vertex);
        for (pick = RT_MAX(pick, first); pick < picks.count && gltf_pick(picks, pick) == vertex; pick++) {
            add_delta(reader, pick, element);
        }
    }
}

static void add_deltas(struct morph_reader *reader, const struct gltf_array_source *source)
{
    struct gltf *gltf = reader->primitive->gltf;
    struct gltf_picks picks = reader->primitive->picks;
    if (!gltf_accessor_describe(gltf, reader->link, source->width_min, source->width_max, &reader->values)) {
        return;
    }
    const cJSON *accessor = gltf_follow(gltf, reader->link, &gltf->accessors);
    const cJSON *sparse = gltf_object(gltf, accessor, "sparse");
    if (reader->values.count < reader->primitive->vertex_count) {
        gltf_fail(gltf, reader->link, "has %u elements, but POSITION has %u", reader->values.count,
                  reader->primitive->vertex_count);
    } else if (!gltf_get(accessor, "bufferView")) {
        if (sparse) {
            add_sparse_deltas(reader, sparse);
        }
    } else if (gltf_accessor_open(gltf, reader->link, source->width_min, source->width_max, &reader->values) &&
               gltf_spend(gltf, reader->link, picks.count)) {
        for (uint32_t pick = 0; pick < picks.count; pick++) {
            add_delta(reader, pick, gltf_pick(picks, pick));
        }
    }
}

void gltf_read_morphs(struct gltf_primitive *primitive, const struct gltf_array_source *sources, size_t source_count,
                      struct rt_scene *scene, struct gltf_shape *shape)
{
    struct gltf *gltf = primitive->gltf;
    const cJSON *targets = gltf_array(gltf, primitive->json, "targets"), *target = NULL;
    uint32_t weight = 0;
    shape->first_morph = scene->animation.morph_count;
    cJSON_ArrayForEach(target, targets) {
        for (size_t index = 0; index < source_count && !gltf->has_failed; index++) {
            struct morph_reader reader = {primitive, scene, gltf_get(target, sources[index].attribute), {0}};
            struct rt_morph morph = {weight, sources[index].array, scene->animation.delta_count, 0};
            if (reader.link) {
                add_deltas(&reader, &sources[index]);
            }
            morph.delta_count = scene->animation.delta_count - morph.first_delta;
            if (morph.delta_count && gltf_spend_rows(gltf, target, scene, RT_TABLE_MORPHS, 1)) {
                rt_table_append(scene, RT_TABLE_MORPHS, &morph, 1);
            }
        }
        weight++;
    }
    shape->morph_count = scene->animation.morph_count - shape->first_morph;
}
