#include "worker/render/prepare/opacity.h"

#include "worker/render/prepare/lookup.h"

#include <stdlib.h>

enum {
    /* A mesh with more ways to lay its triangles on the image would bring too few rays to each cell. */
    LAYOUTS_MAX = 256,
    MAPS_MAX = 4096,
    CELL_TEXELS_MAX = 2048,
};

/* Far more than the roundings between a hit and its alpha, as a share of the largest number on the way. */
#define DOUBT 0x1p-18F

struct layouts {
    uint32_t count;       /* 0 if the mesh gets no maps */
    uint32_t list_number; /* the same for meshes that have the same layouts in the same order */
    uint8_t by_triangle[];
};

struct survey {
    struct opacity *opacity;
    struct rt_map list_numbers;
    uint32_t map_count;
};

/* Numbers keys as they come. */
static uint32_t number_of(struct rt_map *numbers, const void *key, size_t key_bytes)
{
    uint32_t count = (uint32_t)numbers->count, *number = rt_map_entry(numbers, key, key_bytes);
    *number = *number == RT_NONE ? count : *number;
    return *number;
}

static struct layouts *layouts_new(struct survey *survey, const struct rt_mesh *mesh, uint32_t uv_set)
{
    struct layouts *layouts = rt_alloc(1, sizeof *layouts + mesh->triangle_count);
    struct rt_map numbers = {0};
    float list[LAYOUTS_MAX + 1][3][2];
    bool suits = mesh->uvs[uv_set];
    for (uint32_t triangle = 0; suits && triangle < mesh->triangle_count; triangle++) {
        float(*corners)[2] = list[numbers.count];
        for (int corner = 0; corner < 3; corner++) {
            uint32_t vertex = mesh->triangles[triangle][corner];
            memcpy(corners[corner], mesh->uvs[uv_set][vertex], sizeof corners[corner]);
            suits &= !mesh->tints || mesh->tints[vertex][3] == 1;
        }
        layouts->by_triangle[triangle] = (uint8_t)number_of(&numbers, corners, sizeof *list);
        suits &= numbers.count <= LAYOUTS_MAX;
    }
    if (suits && numbers.count) {
        layouts->count = (uint32_t)numbers.count;
        layouts->list_number = number_of(&survey->list_numbers, list, numbers.count * sizeof *list);
    }
    rt_map_release(&numbers);
    return layouts;
}

static const struct laid_texture *alpha_texture_of(const struct stage *stage, const struct rt_object *object)
{
    const struct rt_material *material = &stage->scene->materials[object->material_index];
    uint32_t index = material->textures[RT_SLOT_ALPHA];
    return material->alpha_mode != RT_ALPHA_OPAQUE && index != RT_NONE ? &stage->texturing.textures[index] : NULL;
}

static struct opacity_maps maps_of(struct survey *survey, const struct rt_object *object, uint32_t uv_set)
{
    struct opacity *opacity = survey->opacity;
    uint32_t mesh_key[] = {object->mesh_index, uv_set};
    struct layouts *layouts = rt_map_get(&opacity->layouts, mesh_key, sizeof mesh_key);
    if (!layouts) {
        layouts = layouts_new(survey, opacity->stage->scene->meshes[object->mesh_index], uv_set);
        rt_map_put(&opacity->layouts, mesh_key, sizeof mesh_key, layouts);
    }
    if (!layouts->count) {
        return (struct opacity_maps){0};
    }
    uint32_t maps_key[] = {object->material_index, layouts->list_number};
    struct opacity_maps maps = {layouts->by_triangle, rt_map_get(&opacity->cells, maps_key, sizeof maps_key)};
    if (!maps.cells && survey->map_count + layouts->count <= MAPS_MAX) {
        maps.cells = rt_alloc(layouts->count, sizeof *maps.cells);
        rt_map_put(&opacity->cells, maps_key, sizeof maps_key, maps.cells);
        survey->map_count += layouts->count;
    }
    return maps;
}

void opacity_init(struct opacity *opacity, const struct stage *stage)
{
    const struct rt_scene *scene = stage->scene;
    *opacity = (struct opacity){.stage = stage};
    struct survey survey = {.opacity = opacity};
    for (uint32_t index = 0; index < scene->object_count; index++) {
        const struct rt_object *object = &scene->objects[index];
        const struct laid_texture *texture = alpha_texture_of(stage, object);
        if (!texture || object->shape != RT_SHAPE_MESH || !alpha_is_plain_image(texture) ||
            texture->source->udim_tile || format_top(texture->format) == 1) {
            continue;
        }
        if (!opacity->by_object) {
            opacity->by_object = rt_alloc(scene->object_count, sizeof *opacity->by_object);
        }
        opacity->by_object[index] = maps_of(&survey, object, texture->source->uv_set);
    }
    rt_map_release(&survey.list_numbers);
}

static void free_values(struct rt_map *map)
{
    size_t cursor = 0;
    for (void *value = rt_map_next(map, &cursor); value; value = rt_map_next(map, &cursor)) {
        free(value);
    }
    rt_map_release(map);
}

void opacity_release(struct opacity *opacity)
{
    free_values(&opacity->layouts);
    free_values(&opacity->cells);
    free(opacity->by_object);
    *opacity = (struct opacity){0};
}

/* Columns or rows, before they are wrapped. */
struct texel_range {
    int32_t first, count;
};

/* All that a lookup in the spot's cell may read along one axis. None if they lie too far out to tell. */
static struct texel_range range_of_cell(const struct laid_texture *texture, const struct rt_mesh *mesh,
                                        const struct surface_spot *spot, int axis)
{
    const float *row = texture->own_from_mesh[axis];
    double corners[3], size = 1;
    for (int corner = 0; corner < 3; corner++) {
        const float *uv = mesh->uvs[texture->source->uv_set][mesh->triangles[spot->part][corner]];
        corners[corner] = (double)row[0] * uv[0] + (double)row[1] * uv[1] + row[2];
        size += fabsf(row[0] * uv[0]) + fabsf(row[1] * uv[1]) + fabsf(row[2]);
    }
    double across = (corners[1] - corners[0]) / OPACITY_SIDE, down = (corners[2] - corners[0]) / OPACITY_SIDE;
    double middle = corners[0] + across * (opacity_step(spot->u) + 0.5) + down * (opacity_step(spot->v) + 0.5);
    double reach = (fabs(across) + fabs(down)) / 2 + size * DOUBT;
    double side = axis ? texture->map.height : texture->map.width;
    /* A texel that sits at the start of its square is blended with the next, on whichever side a mirror puts that. */
    double blended = !texture->map.is_bilinear ? 0 : texture->map.centre > 0 ? 0.5 : 1;
    double first = floor((middle - reach) * side - blended), last = floor((middle + reach) * side + blended);
    return size * side < 0x1p28 ? (struct texel_range){(int32_t)first, (int32_t)(last - first) + 1}
                                : (struct texel_range){0};
}

static size_t wrap_index(int32_t index, int32_t side, enum rt_texture_wrap wrap)
{
    if (wrap == RT_WRAP_CLAMP || (index >= 0 && index < side)) {
        return (size_t)RT_MIN(RT_MAX(index, 0), side - 1);
    }
    int32_t period = wrap == RT_WRAP_MIRROR ? 2 * side : side, place = (index % period + period) % period;
    return (size_t)(place < side ? place : period - 1 - place);
}

/* Filtering gives nothing outside the range of its texels, and exactly their value if they are equal. */
static enum opacity_cell verdict_of(const struct rt_material *material, float least, float most)
{
    if (material->alpha_mode == RT_ALPHA_BLEND) {
        return least != most ? CELL_MIXED : most <= 0 ? CELL_ABSENT : most >= 1 ? CELL_PRESENT : CELL_MIXED;
    }
    float doubt = RT_MAX(most, -least) * DOUBT;
    return most + doubt < material->alpha_cutoff     ? CELL_ABSENT
           : least - doubt >= material->alpha_cutoff ? CELL_PRESENT
                                                     : CELL_MIXED;
}

enum opacity_cell opacity_judge(const struct stage *stage, const struct surface_spot *spot)
{
    const struct rt_object *object = &stage->scene->objects[spot->object_index];
    const struct rt_material *material = &stage->scene->materials[object->material_index];
    const struct rt_mesh *mesh = stage->scene->meshes[object->mesh_index];
    const struct laid_texture *texture = &stage->texturing.textures[material->textures[RT_SLOT_ALPHA]];
    const struct texel_map *map = &texture->map;
    struct texel_range columns = range_of_cell(texture, mesh, spot, 0), rows = range_of_cell(texture, mesh, spot, 1);
    enum rt_texture_part part = texture_part(texture, RT_PART_ALPHA);
    float divisor = part == RT_PART_ALPHA ? texture->alpha_divisor : texture->color_divisor;
    float least = INFINITY, most = -INFINITY;
    if (!columns.count || !rows.count || (int64_t)columns.count * rows.count > CELL_TEXELS_MAX) {
        return CELL_MIXED;
    }
    for (int32_t y = rows.first; y < rows.first + rows.count; y++) {
        size_t start = wrap_index(y, (int32_t)map->height, map->wraps[1]) * map->width;
        for (int32_t x = columns.first; x < columns.first + columns.count; x++) {
            size_t index = start + wrap_index(x, (int32_t)map->width, map->wraps[0]);
            vquad texel = texel_at(map->levels[0], index, map->curve, map->coding);
            float alpha = material->alpha * alpha_of_texel(texel / divisor, part);
            least = RT_MIN(alpha, least);
            most = RT_MAX(alpha, most);
        }
    }
    return verdict_of(material, least, most);
}
