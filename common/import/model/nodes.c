#include "common/base/memory.h"
#include "common/import/model/assimp.h"
#include "common/import/model/materials.h"
#include "common/import/model/weld.h"
#include "common/math/elementary.h"
#include "common/scene/validate.h"

#include <stdlib.h>

/* Shared among the meshes that have a mask. */
enum { CUTOUT_PIECES_MAX = 1 << 22 };

/* What each of assimp's meshes and materials became, once a node has used it. */
struct part {
    bool is_converted;
    uint32_t mesh_index; /* RT_NONE if it has no faces */
};

struct walk {
    struct model_reader *reader;
    struct cutout *cutouts; /* of each material */
    size_t masked_count;    /* of meshes that have a cutout */
    struct part *parts;
    uint32_t *material_numbers; /* one more than the index in the scene; two for each, without and with colours */
};

static uint8_t color_byte(float value, bool is_linear)
{
    double clamped = fmin(fmax(value, 0), 1);
    if (is_linear) {
        clamped = clamped <= 0.0031308 ? 12.92 * clamped : 1.055 * rt_pow(clamped, 1 / 2.4) - 0.055;
    }
    return (uint8_t)lround(255 * clamped);
}

static void copy_colors(struct rt_mesh *mesh, const struct aiColor4D *colors, enum model_format format)
{
    /* OBJ has no rule for the scale, and scanners write bytes. */
    float scale = 1;
    for (uint32_t index = 0; format == MODEL_OBJ && index < mesh->vertex_count; index++) {
        scale = fmaxf(colors[index].r, fmaxf(colors[index].g, colors[index].b)) >= 2 ? 1.0F / 255 : scale;
    }
    mesh->colors = rt_alloc(mesh->vertex_count, sizeof *mesh->colors);
    for (uint32_t index = 0; index < mesh->vertex_count; index++) {
        const float channels[] = {colors[index].r, colors[index].g, colors[index].b};
        for (int channel = 0; channel < 3; channel++) {
            mesh->colors[index][channel] = color_byte(channels[channel] * scale, format == MODEL_GLTF);
        }
    }
}

static void copy_uvs(struct rt_mesh *mesh, const struct aiVector3D *uvs, const struct uv_mapping *mapping)
{
    mesh->uvs[0] = rt_alloc_bulk(mesh->vertex_count, sizeof *mesh->uvs[0]);
    for (uint32_t index = 0; index < mesh->vertex_count; index++) {
        for (int axis = 0; axis < 2; axis++) {
            /* assimp's v runs up the image. */
            const float *row = mapping->matrix[axis];
            mesh->uvs[0][index][axis] = row[0] * uvs[index].x + row[1] * (1 - uvs[index].y) + row[2];
        }
    }
}

static struct rt_vec3 *copy_vectors(const struct aiVector3D *vectors, uint32_t count, bool are_normals)
{
    struct rt_vec3 *copy = rt_alloc_bulk(count, sizeof *copy);
    for (uint32_t index = 0; index < count; index++) {
        struct rt_vec3 vector = {vectors[index].x, vectors[index].y, vectors[index].z};
        copy[index] = !are_normals ? vector : rt_is_finite(vector) ? rt_unit(vector) : model_grey(0);
    }
    return copy;
}

static struct rt_mesh *copy_mesh(struct model_reader *reader, const struct aiMesh *source)
{
    struct rt_mesh *mesh = rt_mesh_new();
    mesh->triangles = rt_alloc_bulk(source->mNumFaces, sizeof *mesh->triangles);
    for (unsigned index = 0; source->mFaces && index < source->mNumFaces; index++) {
        const struct aiFace *face = &source->mFaces[index];
        for (unsigned corner = 0; face->mNumIndices == 3 && corner < 3; corner++) {
            mesh->triangles[mesh->triangle_count][corner] = face->mIndices[corner];
        }
        mesh->triangle_count += face->mNumIndices == 3;
    }
    if (mesh->triangle_count < source->mNumFaces) {
        model_warn(reader, MODEL_LINES_LEFT_OUT);
    }
    mesh->vertex_count = source->mVertices ? source->mNumVertices : 0;
    mesh->positions = copy_vectors(source->mVertices, mesh->vertex_count, false);
    if (source->mNormals && reader->format != MODEL_STL) {
        mesh->normals = copy_vectors(source->mNormals, mesh->vertex_count, true);
    }
    struct uv_mapping mapping = materials_uv_mapping(reader, reader->source->mMaterials[source->mMaterialIndex]);
    if (source->mTextureCoords[mapping.set]) {
        copy_uvs(mesh, source->mTextureCoords[mapping.set], &mapping);
    }
    if (source->mColors[0]) {
        copy_colors(mesh, source->mColors[0], reader->format);
    }
    return mesh;
}

static bool finish_mesh(const struct walk *walk, struct rt_mesh *mesh, const struct cutout *cutout,
                        struct rt_error *err)
{
    if (!rt_mesh_validate(mesh, err)) {
        return false;
    }
    /* Outside glTF assimp gives each corner a vertex of its own. In glTF a mesh with no normals is flat by rule. */
    if (walk->reader->format != MODEL_GLTF) {
        weld_vertices(mesh);
        if (!mesh->normals) {
            weld_smooth(mesh);
        }
    } else if (mesh->vertex_count > 3 * mesh->triangle_count) {
        /* Many primitives may draw on one long list. */
        weld_drop_unused(mesh);
    }
    if (cutout->image && mesh->uvs[0]) {
        cutout_apply(mesh, cutout, CUTOUT_PIECES_MAX / RT_MAX(walk->masked_count, 1));
    }
    return true;
}

static bool convert_part(const struct walk *walk, const struct aiMesh *source, struct part *part, struct rt_error *err)
{
    struct rt_mesh *mesh = copy_mesh(walk->reader, source);
    bool ok = (gltf_check_face_count(&walk->reader->gltf, source->mName.data, source->mNumFaces, err) &&
               (!mesh->triangle_count || finish_mesh(walk, mesh, &walk->cutouts[source->mMaterialIndex], err))) ||
              rt_wrap(err, "%.100s", source->mName.data);
    *part = (struct part){true, RT_NONE};
    if (ok && mesh->triangle_count) {
        part->mesh_index = rt_scene_add_mesh(walk->reader->scene, rt_mesh_hold(mesh));
    }
    rt_mesh_drop(mesh);
    return ok;
}

static uint32_t material_for(struct walk *walk, unsigned source_index, const struct rt_object *object)
{
    struct rt_scene *scene = walk->reader->scene;
    const struct rt_mesh *mesh = scene->meshes[object->mesh_index];
    uint32_t *number = &walk->material_numbers[2 * (size_t)source_index + (mesh->colors != NULL)];
    if (!*number) {
        struct rt_box box = rt_transform_box(&object->world_from_object, rt_mesh_bounds(mesh));
        struct wearer wearer = {mesh, -model_largest(rt_sub(box.lo, box.hi))};
        struct rt_material material =
            materials_convert(walk->reader, walk->reader->source->mMaterials[source_index], &wearer);
        *number = 1 + rt_scene_add_material(scene, &material);
    }
    return *number - 1;
}

static bool add_part(struct walk *walk, unsigned index, const struct rt_transform *world_from_node,
                     struct rt_error *err)
{
    struct rt_scene *scene = walk->reader->scene;
    const struct aiMesh *source = walk->reader->source->mMeshes[index];
    struct part *part = &walk->parts[index];
    if ((!part->is_converted && !convert_part(walk, source, part, err)) || !rt_model_check_object_room(scene, 1, err)) {
        return false;
    }
    if (part->mesh_index != RT_NONE) {
        struct rt_object object = {.mesh_index = part->mesh_index, .world_from_object = *world_from_node};
        object.material_index = material_for(walk, source->mMaterialIndex, &object);
        object.flags = model_object_flags(&scene->materials[object.material_index]);
        rt_scene_add_object(scene, &object);
    }
    return true;
}

static bool add_node(struct walk *walk, const struct aiNode *node, const struct rt_transform *world_from_parent,
                     struct rt_error *err)
{
    const struct aiMatrix4x4 *m = &node->mTransformation;
    struct rt_transform parent_from_node = {
        {{m->a1, m->a2, m->a3, m->a4}, {m->b1, m->b2, m->b3, m->b4}, {m->c1, m->c2, m->c3, m->c4}}};
    struct rt_transform world_from_node = rt_compose(world_from_parent, &parent_from_node), inverse;
    if (!rt_invert(&inverse, &world_from_node)) {
        model_warn(walk->reader, "nodes that are scaled to nothing along an axis are left out");
        return true;
    }
    const cJSON *json = gltf_named(&walk->reader->gltf.nodes, node->mName.data);
    bool ok = !json || gltf_add_view(walk->reader, json, &world_from_node, err) || rt_wrap(err, "%s", node->mName.data);
    for (unsigned index = 0; ok && index < node->mNumMeshes; index++) {
        ok = add_part(walk, node->mMeshes[index], &world_from_node, err);
    }
    for (unsigned index = 0; ok && index < node->mNumChildren; index++) {
        ok = add_node(walk, node->mChildren[index], &world_from_node, err);
    }
    return ok;
}

bool model_add_nodes(struct model_reader *reader, struct rt_error *err)
{
    const struct aiScene *source = reader->source;
    struct walk walk = {.reader = reader,
                        .cutouts = rt_alloc(source->mNumMaterials, sizeof *walk.cutouts),
                        .parts = rt_alloc(source->mNumMeshes, sizeof *walk.parts),
                        .material_numbers = rt_alloc(2 * (size_t)source->mNumMaterials, sizeof(uint32_t))};
    materials_prepare(reader);
    for (unsigned index = 0; index < source->mNumMaterials; index++) {
        walk.cutouts[index] = materials_cutout(reader, source->mMaterials[index]);
    }
    for (unsigned index = 0; index < source->mNumMeshes; index++) {
        walk.masked_count += walk.cutouts[source->mMeshes[index]->mMaterialIndex].image != NULL;
    }
    bool ok = !source->mRootNode || add_node(&walk, source->mRootNode, &RT_IDENTITY, err);
    free(walk.cutouts);
    free(walk.parts);
    free(walk.material_numbers);
    return ok;
}
