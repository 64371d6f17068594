/* The objects of a node: one for each primitive of its mesh, and for each of its instances. */
#include "common/base/memory.h"
#include "common/import/gltf/primitive.h"

#include <stdio.h>

/* The attributes of EXT_mesh_gpu_instancing. One that is absent has no data. */
struct instances {
    struct gltf_accessor translations, rotations, scales;
    uint32_t count; /* 1 without the extension */
};

static const cJSON *material_link(struct gltf_reader *reader, const cJSON *primitive)
{
    struct gltf *gltf = reader->gltf;
    const cJSON *extension =
        reader->variant == RT_NONE ? NULL : gltf_extension(gltf, primitive, "KHR_materials_variants");
    const cJSON *mappings = gltf_array(gltf, extension, "mappings"), *mapping = NULL, *variant = NULL;
    cJSON_ArrayForEach(mapping, mappings) {
        const cJSON *variants = gltf_array(gltf, mapping, "variants");
        cJSON_ArrayForEach(variant, variants) {
            if (gltf_index(gltf, variant, &gltf->variants) == reader->variant) {
                return gltf_need(gltf, mapping, "material");
            }
        }
    }
    return gltf_get(primitive, "material");
}

static void read_parts(struct gltf_reader *reader, struct gltf_mesh *mesh)
{
    struct gltf *gltf = reader->gltf;
    mesh->parts = gltf_keep(gltf, rt_alloc(mesh->primitives.count, sizeof *mesh->parts));
    for (uint32_t index = 0; index < mesh->primitives.count && !gltf->has_failed; index++) {
        const cJSON *primitive = mesh->primitives.items[index], *attributes = gltf_get(primitive, "attributes");
        bool is_thin = gltf_mode_of(gltf, primitive) < GLTF_TRIANGLES;
        const struct gltf_look *look =
            gltf_look_of(reader, material_link(reader, primitive), is_thin && !gltf_get(attributes, "NORMAL"),
                         gltf_get(attributes, "COLOR_0"));
        /* A line has no thickness in the file, so it hides no light. */
        mesh->parts[index] = (struct gltf_part){
            gltf_shape_of(reader, primitive, look), look->material_index,
            is_thin ? RT_OBJECT_TWO_SIDED | RT_OBJECT_NO_SHADOW | RT_OBJECT_NO_DIFFUSE : look->object_flags};
        uint32_t target_count = (uint32_t)cJSON_GetArraySize(gltf_array(gltf, primitive, "targets"));
        mesh->target_count = RT_MAX(mesh->target_count, target_count);
    }
}

/* NULL if the node has none. */
static struct gltf_mesh *mesh_of(struct gltf_reader *reader, const cJSON *node)
{
    struct gltf *gltf = reader->gltf;
    uint32_t index = gltf_index(gltf, gltf_get(node, "mesh"), &gltf->meshes);
    struct gltf_mesh *mesh = index == RT_NONE ? NULL : &reader->meshes[index];
    if (mesh && !mesh->json) {
        mesh->json = gltf->meshes.items[index];
        mesh->primitives = gltf_list_of(gltf, mesh->json, "primitives", "primitive");
    }
    return mesh;
}

static struct instances instances_of(struct gltf *gltf, const cJSON *node)
{
    const cJSON *attributes = gltf_object(gltf, gltf_extension(gltf, node, "EXT_mesh_gpu_instancing"), "attributes");
    struct instances instances = {.count = 1};
    const struct {
        const char *name;
        struct gltf_accessor *accessor;
        uint32_t width;
    } lists[] = {{"TRANSLATION", &instances.translations, 3},
                 {"ROTATION", &instances.rotations, 4},
                 {"SCALE", &instances.scales, 3}};
    bool has_count = false;
    for (size_t index = 0; index < RT_COUNT_OF(lists); index++) {
        const cJSON *link = gltf_get(attributes, lists[index].name);
        if (link && gltf_accessor_open(gltf, link, lists[index].width, lists[index].width, lists[index].accessor)) {
            if (has_count && lists[index].accessor->count != instances.count) {
                gltf_fail(gltf, link, "has %u elements for %u instances", lists[index].accessor->count,
                          instances.count);
            }
            instances.count = lists[index].accessor->count;
            has_count = true;
        }
    }
    return instances;
}

static bool place_instance(const struct instances *instances, uint32_t index, struct rt_transform *node_from_object)
{
    struct rt_node node = {.matrix = RT_IDENTITY, .scale = {1, 1, 1}};
    const struct gltf_accessor *accessors[] = {&instances->translations, &instances->rotations, &instances->scales};
    float *fields[] = {(float *)&node.translation, node.rotation, (float *)&node.scale};
    for (size_t at = 0; at < RT_COUNT_OF(accessors); at++) {
        if (accessors[at]->data) {
            gltf_read_floats(accessors[at], (struct gltf_picks){NULL, index, 1}, fields[at], accessors[at]->width);
        }
    }
    struct rt_affine placed = rt_affine_of_node(&node);
    struct rt_transform inverse;
    bool has_area = rt_affine_thicken(&placed);
    /* One that is not finite is kept, to be refused with the scene. */
    return !rt_affine_round(node_from_object, &placed) || (has_area && rt_invert(&inverse, node_from_object));
}

uint64_t gltf_count_objects(struct gltf_reader *reader, uint32_t node)
{
    const cJSON *json = reader->gltf->nodes.items[node];
    const struct gltf_mesh *mesh = mesh_of(reader, json);
    return mesh ? (uint64_t)mesh->primitives.count * instances_of(reader->gltf, json).count : 0;
}

/* Returns the index of the first. */
static uint32_t add_weights(struct gltf_reader *reader, uint32_t node, const struct gltf_mesh *mesh)
{
    struct gltf *gltf = reader->gltf;
    const cJSON *json = gltf->nodes.items[node];
    const cJSON *given = gltf_array(gltf, gltf_get(json, "weights") ? json : mesh->json, "weights");
    const cJSON *item = given ? given->child : NULL;
    uint32_t first = reader->scene->animation.weight_count;
    if (!mesh->target_count || !gltf_spend_rows(gltf, json, reader->scene, RT_TABLE_WEIGHTS, mesh->target_count)) {
        return first;
    }
    char owner[GLTF_POINTER_BYTES], key[32];
    snprintf(owner, sizeof owner, "/nodes/%u", node);
    for (uint32_t index = 0; index < mesh->target_count; index++, item = item ? item->next : NULL) {
        float weight = item ? (float)item->valuedouble : 0;
        if (item && (!cJSON_IsNumber(item) || !isfinite(weight))) {
            gltf_fail(gltf, item, "expected a finite number");
        }
        struct rt_target target =
            rt_target_at(RT_DRIVES_MORPH_WEIGHT, rt_table_append(reader->scene, RT_TABLE_WEIGHTS, &weight, 1), 0);
        if (gltf->animations.count) {
            gltf_bind(&reader->bindings, owner, "weights",
                      (struct gltf_binding){.target = target, .first_part = index, .width = mesh->target_count});
            snprintf(key, sizeof key, "weights/%u", index);
            gltf_bind_field(&reader->bindings, owner, key, target);
        }
    }
    return first;
}

/* Takes the node's weights and joints, and returns 0 if neither bends this shape. */
static uint32_t add_deformer(struct gltf_reader *reader, const cJSON *node, struct rt_deformer of_node,
                             const struct gltf_shape *shape)
{
    struct gltf *gltf = reader->gltf;
    struct rt_deformer deformer = {0};
    if (shape->morph_count) {
        deformer = (struct rt_deformer){.first_morph = shape->first_morph,
                                        .morph_count = shape->morph_count,
                                        .first_weight = of_node.first_weight,
                                        .weight_count = of_node.weight_count};
    }
    if (shape->influences_per_vertex && of_node.joint_count) {
        deformer.first_joint = of_node.first_joint;
        deformer.joint_count = of_node.joint_count;
        deformer.first_influence = shape->first_influence;
        deformer.influences_per_vertex = shape->influences_per_vertex;
        if (shape->joints_needed > of_node.joint_count) {
            gltf_fail(gltf, gltf_get(node, "skin"), "has %u joints, but the mesh uses joint %u", of_node.joint_count,
                      shape->joints_needed - 1);
        }
    }
    if (!deformer.morph_count && !deformer.joint_count) {
        return 0;
    }
    uint32_t *index = rt_map_entry(&reader->deformer_indices, &deformer, sizeof deformer);
    if (*index == RT_NONE) {
        uint64_t posed_bytes =
            (uint64_t)reader->scene->meshes[shape->mesh_index]->vertex_count * sizeof(struct rt_vec3);
        gltf_spend(gltf, node, 2 * posed_bytes + deformer.joint_count * sizeof(struct rt_joint));
        *index = rt_scene_add_deformer(reader->scene, &deformer);
    }
    return *index;
}

void gltf_add_objects(struct gltf_reader *reader, uint32_t node)
{
    struct gltf *gltf = reader->gltf;
    const cJSON *json = gltf->nodes.items[node];
    struct gltf_mesh *mesh = mesh_of(reader, json);
    if (!mesh) {
        return;
    }
    if (!mesh->parts) {
        read_parts(reader, mesh);
    }
    struct instances instances = instances_of(gltf, json);
    struct gltf_skin skin = gltf_skin_of(reader, gltf_get(json, "skin"));
    struct rt_deformer of_node = {.first_weight = add_weights(reader, node, mesh),
                                  .weight_count = mesh->target_count,
                                  .first_joint = skin.first_joint,
                                  .joint_count = skin.joint_count};
    uint32_t name = rt_scene_add_name(reader->scene, gltf_name(*gltf_name(json) ? json : mesh->json));
    for (uint32_t index = 0; instances.count && index < mesh->primitives.count && !gltf->has_failed; index++) {
        const struct gltf_part *part = &mesh->parts[index];
        struct rt_object object = {.name = name,
                                   .flags = part->object_flags,
                                   .material_index = part->material_index,
                                   .mesh_index = part->shape.mesh_index,
                                   .node_index = reader->node_indices[node],
                                   .deformer_index = add_deformer(reader, json, of_node, &part->shape)};
        for (uint32_t instance = 0; object.mesh_index != RT_NONE && instance < instances.count; instance++) {
            if (place_instance(&instances, instance, &object.world_from_object)) {
                rt_scene_add_object(reader->scene, &object);
            }
        }
    }
}
