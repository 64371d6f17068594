/* common/import/course/rig.h: what the parts of the reader share of a scene's Animation. Zeroed, it is empty. */
#pragma once

#include "common/import/course/ids.h"
#include "common/import/course/number_lists.h"
#include "common/import/model/model.h"
#include "common/scene/records.h"

/* The kinds of element of which a Mesh names one each, to make its deformer. */
enum rig_part { RIG_SKIN, RIG_SKIN_WEIGHTS, RIG_MORPHS, RIG_MORPH_WEIGHTS, RIG_PART_COUNT };

/* The rows of a table that such an element became. */
struct rig_span {
    uint32_t first, count;
    uint32_t per_vertex;    /* of skin weights */
    uint32_t others_needed; /* the joints or morph weights that it refers to */
    uint32_t vertices_needed;
};

/* Clips of one name are joined, so tracks wait here until all are known. */
struct rig_track {
    uint32_t clip_index;
    struct rt_track track;
};

/* Loading the images renumbers textures, so until then a target's index is that of one of these. */
struct rig_map {
    uint32_t material_index;
    enum rt_texture_slot slot;
};

struct rig {
    struct number_files files;
    struct ids node_ids, part_ids[RIG_PART_COUNT], formula_ids;
    struct rig_span *spans;
    size_t span_count, span_capacity;
    struct rt_map deformer_indices, clip_indices, number_indices;
    struct rig_track *tracks;
    size_t track_count, track_capacity;
    struct rig_map *maps;
    size_t map_count, map_capacity;
};

/* What all the placements of one Model file share in the scene. */
struct model_rows {
    struct rt_model_link link;
    float white;
    uint32_t first_morph, first_influence, first_number;
    uint32_t *formula_indices, *map_indices; /* by the model's formulas and textures; RT_NONE if it stays behind */
    bool is_placed;
};
