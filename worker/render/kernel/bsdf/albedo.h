/* worker/render/kernel/bsdf/albedo.h: fills and reads the tables of prepare/albedos.h. Any lane may hold any number. */
#pragma once

#include "worker/render/kernel/sampling/maths.h"
#include "worker/render/prepare/albedos.h"

/* The glass table's indices are even steps in the fourth root of the head-on reflectance, up to that of index 2.9. */
#define GLASS_CONTRAST_MAX 0.7F

#define albedos_fill ISA_NAME(albedos_fill)

/* Adds those of the enum albedo_table bits that are missing. */
void albedos_fill(struct albedos *albedos, unsigned tables);

/* Facets whose Fresnel term runs from f0 to f90 reflect f0 * (1 - lost - bias) + f90 * bias in one bounce. */
struct facet_albedo {
    vfloat lost, bias;
};

/* A place between two of a table's entries. */
struct table_step {
    vint index;
    vfloat share;
};

LANE_INLINE struct table_step step_at(vfloat fraction, int count)
{
    vfloat place = vclamp(fraction * (float)(count - 1), 0, (float)count - 1.0001F);
    return (struct table_step){vtruncate(place), place - vfloor(place)};
}

LANE_INLINE vint facet_row_of(vfloat roughness)
{
    return vtruncate(vclamp(roughness, 0, 1) * (FACET_ROWS - 1.0F) + 0.5F);
}

LANE_INLINE struct facet_albedo unpack_albedo(vint word)
{
    return (struct facet_albedo){vfloat_of(word & 0xffff) * (1.0F / 0xffff),
                                 vfloat_of((vint)((vuint)word >> 16)) * (1.0F / 0xffff)};
}

LANE_INLINE struct facet_albedo facet_albedo_at(const struct albedos *albedos, vint row, vfloat cosine)
{
    struct table_step column = step_at(vsqrt(cosine), FACET_COLUMNS);
    vint cell = row * FACET_COLUMNS + column.index;
    struct facet_albedo low = unpack_albedo(vigather(albedos->facets[0], cell));
    struct facet_albedo high = unpack_albedo(vigather(albedos->facets[0] + 1, cell));
    return (struct facet_albedo){vmix(low.lost, high.lost, column.share), vmix(low.bias, high.bias, column.share)};
}

LANE_INLINE struct facet_albedo facet_albedo_mean(const struct albedos *albedos, vint row)
{
    return unpack_albedo(vigather(albedos->facet_means, row));
}

LANE_INLINE vfloat look_up_square(const void *table, vint first, int side, struct table_step row,
                                  struct table_step column)
{
    const float *values = table;
    vint cell = first + row.index * side + column.index;
    vfloat top = vmix(vgather(values, cell), vgather(values + 1, cell), column.share);
    return vmix(top, vmix(vgather(values + side, cell), vgather(values + side + 1, cell), column.share), row.share);
}

LANE_INLINE vfloat sheen_albedo_at(const struct albedos *albedos, vfloat roughness, vfloat cosine)
{
    return look_up_square(albedos->sheen, visplat(0), SHEEN_SIDE, step_at(roughness, SHEEN_SIDE),
                          step_at(vsqrt(cosine), SHEEN_SIDE));
}

/* eta is the ratio of the two indices, either way up. */
LANE_INLINE struct table_step glass_index_of(vfloat eta, vmask from_denser)
{
    struct table_step step = step_at(vsqrt(vabs(eta - 1.0F) / (eta + 1.0F)) * (1 / GLASS_CONTRAST_MAX), GLASS_INDICES);
    step.index += viselect(from_denser, visplat(GLASS_INDICES), visplat(0));
    return step;
}

LANE_INLINE vfloat glass_loss_at(const struct albedos *albedos, struct table_step index, vfloat roughness,
                                 vfloat cosine)
{
    struct table_step row = step_at(roughness, GLASS_SIDE), column = step_at(vsqrt(cosine), GLASS_SIDE);
    vint first = index.index * (GLASS_SIDE * GLASS_SIDE);
    return vmix(look_up_square(albedos->glass, first, GLASS_SIDE, row, column),
                look_up_square(albedos->glass, first + GLASS_SIDE * GLASS_SIDE, GLASS_SIDE, row, column), index.share);
}

LANE_INLINE vfloat glass_loss_mean(const struct albedos *albedos, struct table_step index, vfloat roughness)
{
    return look_up_square(albedos->glass_means, visplat(0), GLASS_SIDE, index, step_at(roughness, GLASS_SIDE));
}
