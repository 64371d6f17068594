#include "worker/render/kernel/bsdf/ggx.h"

#define PLASTIC_HEAD_ON 0.04F
/* Sharper lobes than this are lost in float's rounding. */
#define ALPHA_MIN 0.001F
#define COSINE_MIN 0.001F

enum { TABLE_SAMPLES = 128 };

LANE_INLINE vfloat alpha_of(vfloat roughness)
{
    return vclamp(roughness * roughness, ALPHA_MIN, 1);
}

/* The cosine times (1 + 2 lambda), in Smith's terms. */
LANE_INLINE vfloat masking(vfloat alpha, vfloat cosine)
{
    vfloat alpha2 = alpha * alpha;
    return vsqrt(alpha2 + (1.0F - alpha2) * cosine * cosine);
}

/* A facet normal that the view sees, drawn from a spherical cap (Dupuy and Benyoub 2023). */
LANE_INLINE struct vvec3 visible_facet(vfloat alpha, struct vvec3 view, struct draw draw)
{
    struct vvec3 stretched = v3_unit((struct vvec3){view.x * alpha, view.y * alpha, view.z});
    struct vvec3 half = v3_add(cap_direction(draw, 1.0F + stretched.z), stretched);
    return v3_unit((struct vvec3){half.x * alpha, half.y * alpha, half.z});
}

void ggx_fill_table(struct ggx_table *table)
{
    for (int first = 0; first < GGX_TABLE_SIDE * GGX_TABLE_SIDE; first += LANES) {
        vint entry = first + vlane_index();
        vfloat alpha = alpha_of(vfloat_of(entry / GGX_TABLE_SIDE) / (GGX_TABLE_SIDE - 1.0F));
        vfloat root = vfloat_of(entry % GGX_TABLE_SIDE) / (GGX_TABLE_SIDE - 1.0F);
        vfloat cos_view = vmax(root * root, vsplat(COSINE_MIN)), view_masking = masking(alpha, cos_view);
        struct vvec3 view = {vsqrt(1.0F - cos_view * cos_view), vsplat(0), cos_view};
        vfloat scale = vsplat(0), bias = vsplat(0);
        for (uint32_t sample = 0; sample < TABLE_SAMPLES; sample++) {
            /* A Fibonacci lattice, over half a turn since the lobe is symmetric. */
            struct draw draw = {(vuint){0} + (2 * sample + 1) * (0x80000000 / TABLE_SAMPLES),
                                (vuint){0} + ((2 * sample + 1) * 0x4f1bbcdd >> 1)};
            struct vvec3 facet = visible_facet(alpha, view, draw);
            vfloat cos_facet = v3_dot(view, facet), cos_light = 2.0F * cos_facet * facet.z - cos_view;
            vfloat kept = cos_light * (cos_view + view_masking) /
                          (cos_light * view_masking + cos_view * masking(alpha, cos_light));
            kept = vonly(vabove_zero(cos_light), kept);
            scale += kept * (1.0F - schlick_ramp(cos_facet));
            bias += kept * schlick_ramp(cos_facet);
        }
        vstore(&table->scale[first], scale * (1.0F / TABLE_SAMPLES));
        vstore(&table->bias[first], bias * (1.0F / TABLE_SAMPLES));
    }
}

LANE_INLINE vfloat look_up(const float *table, vint cell, vfloat across, vfloat down)
{
    vfloat top = vgather(table, cell), bottom = vgather(table + GGX_TABLE_SIDE, cell);
    top += (vgather(table + 1, cell) - top) * across;
    bottom += (vgather(table + GGX_TABLE_SIDE + 1, cell) - bottom) * across;
    return top + (bottom - top) * down;
}

void ggx_init(struct ggx *ggx, const struct ggx_table *table, const struct finish *finish, vfloat cos_view)
{
    cos_view = vclamp(cos_view, COSINE_MIN, 1);
    const float last = GGX_TABLE_SIDE - 1.001F;
    vfloat x = vsqrt(cos_view) * last, y = vclamp(finish->roughness, 0, 1) * last;
    vint cell = vtruncate(y) * GGX_TABLE_SIDE + vtruncate(x);
    vfloat scale = look_up(table->scale, cell, x - vfloor(x), y - vfloor(y));
    vfloat bias = look_up(table->bias, cell, x - vfloor(x), y - vfloor(y));

    vfloat metallic = vclamp(finish->metallic, 0, 1), lost = 1.0F / (scale + bias) - 1.0F;
    vfloat plastic_lobe = (PLASTIC_HEAD_ON * scale + bias) * (1.0F + PLASTIC_HEAD_ON * lost);
    ggx->head_on = v3_add_scaled(v3_all(PLASTIC_HEAD_ON * (1.0F - metallic)), finish->diffuse, metallic);
    ggx->boost = v3_add_scaled(v3_all(vsplat(1)), ggx->head_on, lost);
    ggx->diffuse = v3_scale(finish->diffuse, (1.0F - metallic) * (1.0F - plastic_lobe) * (1 / PI));
    ggx->alpha = alpha_of(finish->roughness);
    ggx->cos_view = cos_view;
    ggx->view_masking = masking(ggx->alpha, cos_view);
    vfloat lobe = (v3_magnitude(ggx->head_on) * scale + bias) * v3_magnitude(ggx->boost);
    ggx->lobe_chance = vclamp(lobe / (lobe + v3_magnitude(ggx->diffuse) * PI), 0.1F, 1);
}

struct reflection ggx_reflect(const struct ggx *ggx, const struct vvec3 *normal, const struct vvec3 *view,
                              const struct vvec3 *light, vfloat cos_light)
{
    /* The sine comes from a cross product, as 1 - cos^2 has no digits left at the peak of a sharp lobe. */
    struct vvec3 half = v3_unit(v3_add(*view, *light)), tilt = v3_cross(*normal, half);
    vfloat alpha2 = ggx->alpha * ggx->alpha, cos_half = v3_dot(*normal, half);
    vfloat spread = v3_dot(tilt, tilt) + alpha2 * cos_half * cos_half, facets = alpha2 / (PI * spread * spread);
    vfloat shadowing = cos_light * ggx->view_masking + ggx->cos_view * masking(ggx->alpha, cos_light);
    vfloat ramp = schlick_ramp(v3_dot(*view, half));
    struct vvec3 fresnel = v3_add_scaled(v3_all(ramp), ggx->head_on, 1.0F - ramp);
    struct vvec3 value = v3_add_scaled(ggx->diffuse, v3_mul(fresnel, ggx->boost), 0.5F * facets / shadowing);
    vfloat lobe_density = 0.5F * facets / (ggx->cos_view + ggx->view_masking);
    return (struct reflection){
        v3_scale(value, cos_light),
        ggx->lobe_chance * lobe_density + (1.0F - ggx->lobe_chance) * cos_light * (1 / PI),
    };
}

struct vvec3 ggx_bounce(const struct ggx *ggx, struct vvec3 view, struct draw draw)
{
    vfloat u = fraction_of(draw.u), chance = ggx->lobe_chance;
    vmask lobe = vlt(u, chance);
    draw.u = bits_of(vselect(lobe, u, u - chance) / vselect(lobe, chance, 1.0F - chance));
    view.z = ggx->cos_view;
    struct vvec3 mirrored = v3_reflect(v3_negate(view), visible_facet(ggx->alpha, view, draw));
    return v3_select(lobe, mirrored, cosine_direction(draw));
}
