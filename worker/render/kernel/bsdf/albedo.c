#include "worker/render/kernel/bsdf/albedo.h"

#include "worker/render/kernel/bsdf/facets.h"
#include "worker/render/kernel/bsdf/sheen.h"

/* Rows of facets between those that are computed are interpolated. */
enum { COMPUTED_ROWS = 18, FACET_SAMPLES = 128, GLASS_SAMPLES = 64, SHEEN_HEIGHTS = 16, SHEEN_TURNS = 16 };

_Static_assert(GLASS_SIDE % LANES == 0 && SHEEN_SIDE % LANES == 0 && FACET_COLUMNS % LANES == 0,
               "rows are whole packets");

LANE_INLINE struct vvec3 view_of_columns(int first, int count)
{
    vfloat root = vfloat_of(vlane_index() + first) / (float)(count - 1), cosine = vmax(root * root, vsplat(COSINE_MIN));
    return (struct vvec3){vsqrt(1.0F - cosine * cosine), vsplat(0), cosine};
}

/* A Fibonacci lattice, over half a turn since the lobes are symmetric. */
LANE_INLINE struct draw lattice_point(uint32_t sample, uint32_t count)
{
    return (struct draw){(vuint){0} + (2 * sample + 1) * (0x80000000 / count),
                         (vuint){0} + ((2 * sample + 1) * 0x4f1bbcdd >> 1)};
}

/* By Simpson's rule on each step, where the cosine's weight is 4 x^3. */
static float mean_of_row(const float *row, int count)
{
    float sum = 0, step = 1 / (float)(count - 1);
    for (int column = 0; column + 1 < count; column++) {
        float low = (float)column * step, middle = low + step / 2, high = low + step,
              cube = 2 * middle * middle * middle;
        sum += row[column] * (low * low * low + cube) + row[column + 1] * (high * high * high + cube);
    }
    return sum * step * (4.0F / 6);
}

/* The share of a drawn reflection that no other facet stops. */
LANE_INLINE vfloat kept_of_reflection(const struct facets *facets, struct vvec3 facet)
{
    struct vvec3 light = mirrored_by(facets->view, facet);
    struct glint glint = facets_reflect(facets, light);
    return vonly(vabove_zero(light.z), glint.value / glint.density);
}

/* The last of each array is the row's mean. */
struct facet_row {
    float lost[FACET_COLUMNS + 1], bias[FACET_COLUMNS + 1];
};

static void compute_facet_row(struct facet_row *row, float roughness)
{
    vfloat alpha = alpha_of(vsplat(roughness));
    for (int first = 0; first < FACET_COLUMNS; first += LANES) {
        struct facets facets = facets_seen_from(view_of_columns(first, FACET_COLUMNS), alpha, alpha);
        vfloat kept = vsplat(0), bias = vsplat(0);
        for (uint32_t sample = 0; sample < FACET_SAMPLES; sample++) {
            struct vvec3 facet = facets_draw(&facets, lattice_point(sample, FACET_SAMPLES));
            vfloat own = kept_of_reflection(&facets, facet);
            kept += own;
            bias += own * schlick_ramp(v3_dot(facets.view, facet));
        }
        vmask mirror = vmask_if(roughness == 0);
        vstore(&row->lost[first], vonly(vnot(mirror), vpositive(1.0F - kept * (1.0F / FACET_SAMPLES))));
        vstore(&row->bias[first], vselect(mirror, schlick_ramp(facets.view.z), bias * (1.0F / FACET_SAMPLES)));
    }
    row->lost[FACET_COLUMNS] = mean_of_row(row->lost, FACET_COLUMNS);
    row->bias[FACET_COLUMNS] = mean_of_row(row->bias, FACET_COLUMNS);
}

LANE_INLINE vint pack_between(vfloat low, vfloat high, float share)
{
    return vtruncate(vclamp(vmix(low, high, vsplat(share)), 0, 1) * (float)0xffff + 0.5F);
}

static void fill_facets(struct albedos *albedos)
{
    enum { STRIDE = (FACET_ROWS - 1) / (COMPUTED_ROWS - 1) };
    struct facet_row rows[COMPUTED_ROWS];
    for (int row = 0; row < COMPUTED_ROWS; row++) {
        compute_facet_row(&rows[row], (float)row / (COMPUTED_ROWS - 1));
    }
    for (int row = 0; row < FACET_ROWS; row++) {
        const struct facet_row *low = &rows[row / STRIDE], *high = low + (row % STRIDE > 0);
        float share = (float)(row % STRIDE) / STRIDE;
        for (int first = 0; first < FACET_COLUMNS; first += LANES) {
            vint lost = pack_between(vload(&low->lost[first]), vload(&high->lost[first]), share);
            vint bias = pack_between(vload(&low->bias[first]), vload(&high->bias[first]), share);
            vstore(&albedos->facets[row][first], (vfloat)((vuint)lost | (vuint)bias << 16));
        }
        vint lost = pack_between(vsplat(low->lost[FACET_COLUMNS]), vsplat(high->lost[FACET_COLUMNS]), share);
        vint bias = pack_between(vsplat(low->bias[FACET_COLUMNS]), vsplat(high->bias[FACET_COLUMNS]), share);
        albedos->facet_means[row] = ((vint)((vuint)lost | (vuint)bias << 16))[0];
    }
}

/* A facet and its reflection serve every index. */
static void fill_glass_packet(struct albedos *albedos, const float etas[2][GLASS_INDICES], int row, int first)
{
    vfloat alpha = alpha_of(vsplat((float)row / (GLASS_SIDE - 1))), kept[2][GLASS_INDICES] = {0};
    struct facets facets = facets_seen_from(view_of_columns(first, GLASS_SIDE), alpha, alpha);
    vfloat view_open = facets.view.z / (facets.view.z + facets.view_masking);
    for (uint32_t sample = 0; sample < GLASS_SAMPLES; sample++) {
        struct vvec3 facet = facets_draw(&facets, lattice_point(sample, GLASS_SAMPLES));
        vfloat reflected = kept_of_reflection(&facets, facet), cosine = v3_dot(facets.view, facet);
        for (int side = 0; side < 2; side++) {
            for (int index = 1; index < GLASS_INDICES; index++) {
                vfloat eta = vsplat(etas[side][index]);
                struct vvec3 light = refracted_by(facets.view, facet, eta);
                vfloat open = vpositive(-light.z / ((facets_masking(&facets, light) - light.z) * view_open));
                vfloat fresnel = fresnel_dielectric(1.0F / eta, cosine, refracted_cosine(1.0F / eta, cosine));
                kept[side][index] += vmix(vmin(open, vsplat(1)), reflected, vmin(fresnel, vsplat(1)));
            }
        }
    }
    for (int side = 0; side < 2; side++) {
        for (int index = 1; index < GLASS_INDICES; index++) {
            vstore(&albedos->glass[side][index][row][first],
                   vpositive(1.0F - kept[side][index] * (1.0F / GLASS_SAMPLES)));
        }
    }
}

/* Smooth glass, and glass of index 1, lose nothing: their entries stay 0. */
static void fill_glass(struct albedos *albedos)
{
    float etas[2][GLASS_INDICES];
    for (int index = 0; index < GLASS_INDICES; index++) {
        float root = (float)index * (GLASS_CONTRAST_MAX / (GLASS_INDICES - 1));
        etas[0][index] = (1 + root * root) / (1 - root * root);
        etas[1][index] = 1 / etas[0][index];
    }
    for (int row = 1; row < GLASS_SIDE; row++) {
        for (int first = 0; first < GLASS_SIDE; first += LANES) {
            fill_glass_packet(albedos, (const float(*)[GLASS_INDICES])etas, row, first);
        }
        for (int side = 0; side < 2; side++) {
            for (int index = 1; index < GLASS_INDICES; index++) {
                albedos->glass_means[side][index][row] = mean_of_row(albedos->glass[side][index][row], GLASS_SIDE);
            }
        }
    }
}

/* The steps crowd towards the horizon, as the lobe does. */
static vfloat sheen_albedo_of(vfloat alpha, struct vvec3 view)
{
    vfloat sum = vsplat(0), view_shadowing = sheen_shadowing(alpha, view.z);
    for (int height = 0; height < SHEEN_HEIGHTS; height++) {
        float root = ((float)height + 0.5F) / SHEEN_HEIGHTS;
        vfloat cosine = vsplat(root * root), sine = vsqrt(1.0F - cosine * cosine);
        vfloat shadowing = view_shadowing + sheen_shadowing(alpha, cosine);
        for (uint32_t turn = 0; turn < SHEEN_TURNS; turn++) {
            struct vvec3 light = direction_at(sine, cosine, (vuint){0} + (2 * turn + 1) * (0x40000000 / SHEEN_TURNS));
            sum += sheen_reflect(alpha, view, light, shadowing) * root;
        }
    }
    return sum * (4 * PI / (SHEEN_HEIGHTS * SHEEN_TURNS));
}

static void fill_sheen(struct albedos *albedos)
{
    for (int row = 0; row < SHEEN_SIDE; row++) {
        vfloat alpha = alpha_of(vmax(vsplat((float)row / (SHEEN_SIDE - 1)), vsplat(SHEEN_ROUGHNESS_MIN)));
        for (int first = 0; first < SHEEN_SIDE; first += LANES) {
            vstore(&albedos->sheen[row][first], sheen_albedo_of(alpha, view_of_columns(first, SHEEN_SIDE)));
        }
    }
}

void albedos_fill(struct albedos *albedos, unsigned tables)
{
    unsigned missing = tables & ~albedos->filled;
    if (missing & ALBEDOS_OF_FACETS) {
        fill_facets(albedos);
    }
    if (missing & ALBEDOS_OF_GLASS) {
        fill_glass(albedos);
    }
    if (missing & ALBEDOS_OF_SHEEN) {
        fill_sheen(albedos);
    }
    albedos->filled |= tables;
}
