#include "worker/render/kernel/surface/mapping.h"

#include "worker/render/kernel/surface/relief.h"

/* Where a slot's value lies in a surface, and what it reads of a texel: RT_PART_OF_SLOT stands for the colour. */
struct target {
    uint16_t offset;
    uint8_t part;
};

#define TARGET(member, part)                                                                                           \
    {                                                                                                                  \
        offsetof(struct surface_packet, member), part                                                                  \
    }

static const struct target MULTIPLIED[RT_SLOT_COUNT] = {
    [RT_SLOT_EMISSION] = TARGET(glow, RT_PART_OF_SLOT),
    [RT_SLOT_ROUGHNESS] = TARGET(finish.roughness, RT_PART_GREEN),
    [RT_SLOT_METALLIC] = TARGET(finish.metallic, RT_PART_BLUE),
    [RT_SLOT_SPECULAR_WEIGHT] = TARGET(layers.specular_weight, RT_PART_ALPHA),
    [RT_SLOT_SPECULAR_TINT] = TARGET(layers.specular_tint, RT_PART_OF_SLOT),
    [RT_SLOT_TRANSMISSION] = TARGET(layers.transmission, RT_PART_RED),
    [RT_SLOT_COAT] = TARGET(layers.coat, RT_PART_RED),
    [RT_SLOT_COAT_ROUGHNESS] = TARGET(layers.coat_roughness, RT_PART_GREEN),
    [RT_SLOT_SHEEN] = TARGET(layers.sheen, RT_PART_OF_SLOT),
    [RT_SLOT_SHEEN_ROUGHNESS] = TARGET(layers.sheen_roughness, RT_PART_ALPHA),
    [RT_SLOT_IRIDESCENCE] = TARGET(layers.iridescence, RT_PART_RED),
    [RT_SLOT_TRANSLUCENCY] = TARGET(layers.translucency, RT_PART_ALPHA),
    [RT_SLOT_TRANSLUCENCY_TINT] = TARGET(layers.translucency_tint, RT_PART_OF_SLOT),
};

/* Traversal has dealt with alpha, and the others give directions. */
enum {
    UNPAINTED_SLOTS = 1 << RT_SLOT_ALPHA | 1 << RT_SLOT_NORMAL | 1 << RT_SLOT_COAT_NORMAL | 1 << RT_SLOT_ANISOTROPY
};

LANE_INLINE void tint(struct vvec3 *value, struct vvec3 factor, vmask lanes)
{
    *value = v3_select(lanes, v3_mul(*value, factor), *value);
}

/* These numbers are shares, so a float texture must not take them out of range. */
LANE_INLINE vfloat share_of(const struct laid_texture *texture, const struct texel *texel, enum rt_texture_part part)
{
    return vclamp(texel_part(texel, texture_part(texture, part)), 0, 1);
}

LANE_INLINE void paint_slot(const struct object_hits *on, enum rt_texture_slot slot, const struct laid_texture *texture,
                            const struct texel *texel, struct surface_packet *surface)
{
    const struct rt_material *material = hits_material(on);
    struct finish *finish = &surface->finish;
    struct vvec3 color = texel->color;
    void *value = (char *)surface + MULTIPLIED[slot].offset;
    if (slot == RT_SLOT_DIFFUSE) {
        if (material->diffuse_mode == RT_DIFFUSE_BLEND) {
            color = v3_scale(v3_add(color, finish->diffuse), vsplat(0.5F));
        } else if (material->diffuse_mode == RT_DIFFUSE_MULTIPLY) {
            color = v3_mul(color, finish->diffuse);
        }
        finish->diffuse = v3_select(on->lanes, color, finish->diffuse);
    } else if (slot == RT_SLOT_SPECULAR) {
        finish->specular = v3_select(on->lanes, color, finish->specular);
    } else if (slot == RT_SLOT_UNLIT) {
        surface->glow = v3_select(on->lanes, color, surface->glow);
    } else if (slot == RT_SLOT_FILM_THICKNESS) {
        const struct rt_layers *layers = &material->layers;
        vfloat nm =
            layers->film_min_nm + (layers->film_max_nm - layers->film_min_nm) * share_of(texture, texel, RT_PART_GREEN);
        surface->layers.film_nm = vselect(on->lanes, nm, surface->layers.film_nm);
    } else if (MULTIPLIED[slot].part == RT_PART_OF_SLOT) {
        tint(value, color, on->lanes);
    } else {
        vfloat *number = value;
        *number = vselect(on->lanes, *number * share_of(texture, texel, MULTIPLIED[slot].part), *number);
    }
}

/* One texture often serves neighbouring slots, as for roughness and metal. */
static void paint_slots(struct chart *chart, uint32_t slots, struct surface_packet *surface)
{
    const struct laid_texture *last = NULL;
    struct texel texel = {0};
    FOR_EACH_LANE(slot, slots) {
        const struct laid_texture *texture = hits_texture(chart->on, slot);
        if (!last || texture != last) {
            texel = chart_texel(chart, texture);
            last = texture;
        }
        paint_slot(chart->on, slot, texture, &texel, surface);
    }
}

static void stretch_highlights(struct chart *chart, struct vvec3 object_normal, struct layers *layers)
{
    const struct object_hits *on = chart->on;
    const struct rt_material *material = hits_material(on);
    const struct laid_texture *texture = NULL;
    vfloat x = vsplat(1), y = vsplat(0);
    if (material->textures[RT_SLOT_ANISOTROPY] != RT_NONE) {
        texture = hits_texture(on, RT_SLOT_ANISOTROPY);
        struct texel texel = chart_texel(chart, texture);
        x = 2.0F * texel.color.x - 1.0F;
        y = 2.0F * texel.color.y - 1.0F;
        layers->anisotropy =
            vselect(on->lanes, layers->anisotropy * share_of(texture, &texel, RT_PART_BLUE), layers->anisotropy);
    }
    chart_turn_to(chart, anisotropy_uv_set(on->scene, material));
    struct map_frame frame = chart_frame(chart, texture, v3_unit_of_any(object_normal));
    vfloat turns = vsplat(material->layers.anisotropy_rotation * (1 / (2 * PI)));
    struct angle turn = angle_of_turns(turns - vfloor(turns));
    struct vvec3 tangent =
        v3_add_scaled(v3_scale(frame.red, turn.cos * x - turn.sin * y), frame.green, turn.sin * x + turn.cos * y);
    tangent = world_vector(on->object, on->placement, tangent, on->time);
    layers->tangent = v3_select(on->lanes & frame.is_known, tangent, layers->tangent);
}

static struct vvec3 vertex_color(const struct object_hits *on, const struct rt_mesh *mesh)
{
    vquad quads[LANES] = {0};
    FOR_EACH_LANE(lane, vbits(on->lanes)) {
        const uint32_t *at = mesh->triangles[on->hits->part[lane]];
        float u = on->hits->u[lane], v = on->hits->v[lane];
        quads[lane] = quad_of_bytes(mesh->colors[at[0]]) * (1 - u - v) + quad_of_bytes(mesh->colors[at[1]]) * u +
                      quad_of_bytes(mesh->colors[at[2]]) * v;
    }
    struct quad_lanes color = quads_transpose(quads);
    return color_undo_curve(v3_scale((struct vvec3){color.x, color.y, color.z}, vsplat(1.0F / 255)), RT_CURVE_SRGB);
}

void mapping_apply(const struct object_hits *on, struct vvec3 object_normal, struct surface_packet *surface)
{
    const struct rt_material *material = hits_material(on);
    const struct rt_mesh *mesh = hits_mesh(on);
    uint32_t uses = on->stage->texturing.uses[on->object->material_index];
    struct chart chart;
    chart_start(&chart, on, uses & USES_EDGES);
    paint_slots(&chart, uses & USES_SLOTS & ~UNPAINTED_SLOTS, surface);
    if (uses & 1 << RT_SLOT_NORMAL) {
        relief_bend(&chart, hits_texture(on, RT_SLOT_NORMAL), material->normal_mode, object_normal, &surface->normal);
    }
    if (uses & 1 << RT_SLOT_COAT_NORMAL) {
        relief_bend(&chart, hits_texture(on, RT_SLOT_COAT_NORMAL), RT_NORMAL_MAP_GREEN_UP, object_normal,
                    &surface->layers.coat_normal);
    }
    if (material_is_anisotropic(material)) {
        stretch_highlights(&chart, object_normal, &surface->layers);
    }
    if (mesh && mesh->colors) {
        tint(&surface->finish.diffuse, vertex_color(on, mesh), on->lanes);
    }
    if (mesh && mesh->tints) {
        struct quad_lanes tints = chart_blend(on, mesh->tints);
        tint(&surface->finish.diffuse, (struct vvec3){tints.x, tints.y, tints.z}, on->lanes);
    }
}
