#include "worker/render/prepare/texturing.h"

#include "common/math/elementary.h"
#include "worker/render/prepare/pyramid.h"

#include <stdlib.h>

struct tangent_job {
    struct vertex_tangents *tangents;
    const struct rt_mesh *mesh;
    uint32_t uv_set;
};

/* What no other scene has built yet. */
struct work {
    struct texturing *texturing;
    const struct rt_scene *scene;
    struct render_control *control;
    bool *weighs_by_alpha; /* by texture */
    struct pyramid_job *pyramids;
    struct tangent_job *tangents;
    size_t pyramid_count, tangent_count, tangent_capacity;
};

static void lay_coordinates(struct laid_texture *laid)
{
    const struct rt_texture *texture = laid->source;
    float(*m)[3] = laid->own_from_mesh;
    m[0][0] = m[1][1] = 1;
    if (texture->is_transformed) {
        double degrees = texture->uv_rotation * (180 / RT_PI), cos = rt_cos_degrees(degrees),
               sin = rt_sin_degrees(degrees);
        for (int axis = 0; axis < 2; axis++) {
            m[axis][axis] = (float)(cos * texture->uv_scale[axis]);
            m[axis][2] = texture->uv_offset[axis];
        }
        m[0][1] = (float)(sin * texture->uv_scale[1]);
        m[1][0] = (float)(-sin * texture->uv_scale[0]);
    }
    float area = fabsf(m[0][0] * m[1][1] - m[0][1] * m[1][0]);
    laid->texels_per_unit = sqrtf(area * (float)laid->map.width * (float)laid->map.height);
}

static void add_curve(struct work *work, struct laid_texture *laid)
{
    const struct rt_texture *texture = laid->source;
    void **table = derived_hold(&work->texturing->derived, (struct derived_key){NULL, DERIVED_CURVE, laid->format,
                                                                                texture->curve, texture->normalizer});
    *table = *table ? *table : curve_table_new(laid->format, texture->curve, texture->normalizer);
    laid->map.curve = *table;
    laid->map.coding = laid->format == RT_TEXELS_RGBA8 ? CODING_CURVED_BYTES : CODING_CURVED_SHORTS;
    laid->color_divisor = 1;
    laid->late_curve = RT_CURVE_LINEAR;
}

static void add_levels(struct work *work, struct laid_texture *laid, const struct rt_image *image, bool weighs_by_alpha)
{
    struct derived_key key = {image, DERIVED_PYRAMID, weighs_by_alpha, 0, 0};
    if (laid->map.curve) {
        key.curve = laid->source->curve;
        key.normalizer = laid->source->normalizer;
    }
    void **block = derived_hold(&work->texturing->derived, key);
    if (!*block) {
        *block = rt_alloc_bulk(1, pyramid_bytes(image));
        work->pyramids[work->pyramid_count++] = (struct pyramid_job){&laid->map, weighs_by_alpha};
    }
    pyramid_attach(&laid->map, image, *block);
    work->texturing->has_levels = true;
}

static void lay_texture(struct work *work, uint32_t index)
{
    const struct rt_texture *texture = &work->scene->textures[index];
    struct laid_texture *laid = &work->texturing->textures[index];
    *laid = (struct laid_texture){.source = texture, .late_curve = texture->curve};
    if (texture->kind != RT_TEXTURE_IMAGE) {
        return;
    }
    const struct rt_image *image = work->scene->images[texture->image_index];
    bool is_course = texture_is_course(laid);
    laid->next_tile = texture->udim_tile && texture->next_tile ? &work->texturing->textures[texture->next_tile] : NULL;
    laid->format = image->format;
    laid->color_divisor = texture->normalizer;
    laid->alpha_divisor = format_top(image->format);
    laid->map = texel_map_of(image);
    laid->map.is_bilinear = texture->filter != RT_FILTER_NEAREST;
    laid->map.centre = laid->map.is_bilinear && !is_course ? 0.5F : 0;
    if (!texture->udim_tile) {
        laid->map.wraps[0] = texture->wrap;
        laid->map.wraps[1] = texture->wrap_v;
    }
    lay_coordinates(laid);
    if (!is_course && texture->curve != RT_CURVE_LINEAR && laid->alpha_divisor > 1) {
        add_curve(work, laid);
    }
    if (!is_course && texture->filter == RT_FILTER_MIPMAP && (image->width > 1 || image->height > 1)) {
        add_levels(work, laid, image, work->weighs_by_alpha[index]);
    }
}

static uint32_t uses_of(const struct rt_scene *scene, const struct rt_material *material)
{
    uint32_t uses = material_is_anisotropic(material) ? USES_EDGES : 0;
    for (int slot = 0; slot < RT_SLOT_COUNT; slot++) {
        uint32_t index = material->textures[slot];
        if (index != RT_NONE) {
            bool needs_edges = slot == RT_SLOT_NORMAL || slot == RT_SLOT_COAT_NORMAL ||
                               scene->textures[index].filter == RT_FILTER_MIPMAP;
            uses |= 1U << slot | (needs_edges ? USES_EDGES : 0);
        }
    }
    return uses;
}

static bool is_cut_by_its_colour_image(const struct rt_scene *scene, const struct rt_material *material)
{
    if (material->alpha_mode == RT_ALPHA_OPAQUE || material->textures[RT_SLOT_DIFFUSE] == RT_NONE ||
        material->textures[RT_SLOT_ALPHA] == RT_NONE) {
        return false;
    }
    const struct rt_texture *color = &scene->textures[material->textures[RT_SLOT_DIFFUSE]];
    const struct rt_texture *alpha = &scene->textures[material->textures[RT_SLOT_ALPHA]];
    return color->image_index == alpha->image_index && (alpha->part == RT_PART_OF_SLOT || alpha->part == RT_PART_ALPHA);
}

/* A texture weighs its colours by alpha only if that suits every material that shows it. */
static void survey_materials(struct work *work)
{
    const struct rt_scene *scene = work->scene;
    bool *is_shown_whole = rt_alloc(scene->texture_count, sizeof *is_shown_whole);
    for (uint32_t index = 0; index < scene->material_count; index++) {
        const struct rt_material *material = &scene->materials[index];
        uint32_t uses = work->texturing->uses[index] = uses_of(scene, material);
        bool is_cut = is_cut_by_its_colour_image(scene, material);
        FOR_EACH_LANE(slot, uses & USES_SLOTS & ~(1U << RT_SLOT_ALPHA)) {
            uint32_t texture = material->textures[slot];
            is_shown_whole[texture] |= !is_cut;
            work->weighs_by_alpha[texture] = !is_shown_whole[texture];
        }
    }
    free(is_shown_whole);
}

static void add_tangents(struct work *work, uint32_t mesh_index, uint32_t uv_set)
{
    const struct rt_mesh *mesh = work->scene->meshes[mesh_index];
    const struct vertex_tangents **tangents = &work->texturing->tangents[mesh_index][uv_set];
    if (*tangents || mesh->tangents || !mesh->normals || !mesh->uvs[uv_set]) {
        return;
    }
    void **block = derived_hold(&work->texturing->derived, (struct derived_key){mesh, DERIVED_TANGENTS, uv_set, 0, 0});
    if (!*block) {
        *block = rt_alloc_bulk(mesh->vertex_count, sizeof **tangents);
        work->tangents =
            rt_grow(work->tangents, &work->tangent_capacity, work->tangent_count + 1, sizeof *work->tangents);
        work->tangents[work->tangent_count++] = (struct tangent_job){*block, mesh, uv_set};
    }
    *tangents = *block;
}

static void add_object_tangents(struct work *work, const struct rt_object *object)
{
    const struct rt_scene *scene = work->scene;
    const struct rt_material *material = &scene->materials[object->material_index];
    uint32_t normal = material->textures[RT_SLOT_NORMAL], coat = material->textures[RT_SLOT_COAT_NORMAL];
    if (normal != RT_NONE &&
        (material->normal_mode == RT_NORMAL_MAP_GREEN_UP ||
         (material->normal_mode == RT_NORMAL_MAP_GREEN_DOWN && scene->textures[normal].wrap != RT_WRAP_COURSE))) {
        add_tangents(work, object->mesh_index, scene->textures[normal].uv_set);
    }
    if (coat != RT_NONE) {
        add_tangents(work, object->mesh_index, scene->textures[coat].uv_set);
    }
    if (material_is_anisotropic(material)) {
        add_tangents(work, object->mesh_index, anisotropy_uv_set(scene, material));
    }
}

static void fill_tangents(void *context, size_t index, unsigned thread_index)
{
    (void)thread_index;
    const struct work *work = context;
    const struct tangent_job *job = &work->tangents[index];
    if (render_control_step(work->control)) {
        tangents_fill(job->tangents, job->mesh, job->uv_set);
    }
}

bool texturing_init(struct texturing *texturing, const struct rt_scene *scene, struct derived_cache *cache,
                    struct rt_pool *pool, struct render_control *control)
{
    *texturing = (struct texturing){
        .textures = rt_alloc(scene->texture_count, sizeof *texturing->textures),
        .uses = rt_alloc(scene->material_count, sizeof *texturing->uses),
        .tangents = rt_alloc(scene->mesh_count, sizeof *texturing->tangents),
        .derived.cache = cache,
    };
    struct work work = {
        .texturing = texturing,
        .scene = scene,
        .control = control,
        .weighs_by_alpha = rt_alloc(scene->texture_count, sizeof *work.weighs_by_alpha),
        .pyramids = rt_alloc(scene->texture_count, sizeof *work.pyramids),
    };
    survey_materials(&work);
    for (uint32_t index = 0; index < scene->texture_count; index++) {
        lay_texture(&work, index);
    }
    for (const struct rt_object *object = scene->objects; object < scene->objects + scene->object_count; object++) {
        if (object->shape == RT_SHAPE_MESH && texturing->uses[object->material_index] & USES_EDGES) {
            add_object_tangents(&work, object);
        }
    }
    if (work.tangent_count) {
        rt_pool_for(pool, work.tangent_count, fill_tangents, &work);
    }
    bool done = pyramids_fill(work.pyramids, work.pyramid_count, pool, control);
    free(work.weighs_by_alpha);
    free(work.pyramids);
    free(work.tangents);
    return done;
}

void texturing_release(struct texturing *texturing)
{
    derived_let_go(&texturing->derived);
    free(texturing->textures);
    free(texturing->uses);
    free(texturing->tangents);
    *texturing = (struct texturing){0};
}
