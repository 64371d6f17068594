/* Each lobe by itself, on the portable lanes: it keeps its energy, is reciprocal, and draws by the density it states.
 */
#include "tests/unit/worker/render/kernel/chi_square.h"
#include "tests/unit/worker/render/kernel/studio.h"
#include "worker/render/kernel/bsdf/bsdf.h"

/* A material on the plane z = 0, seen from one side. */
struct swatch {
    struct stage stage;
    struct derived_cache cache;
    struct surface_packet surface;
    struct bsdf bsdf;
};

struct specimen {
    const char *name;
    struct rt_material material;
    double least, most; /* of the light that it returns */
};

static struct specimen specimens[32];
static size_t specimen_count;
static struct albedos albedos;

static struct rt_layers *add_specimen(const char *name, struct rt_material material, double least, double most)
{
    specimens[specimen_count] = (struct specimen){name, material, least, most};
    return &specimens[specimen_count++].material.layers;
}

/* All are white. The wider bounds are for what is fitted, and for what a cover dims by the worse of two angles. */
static void make_specimens(void)
{
    albedos_fill(&albedos, ALBEDOS_OF_FACETS | ALBEDOS_OF_GLASS | ALBEDOS_OF_SHEEN);
    struct rt_material white = layered(1, 0, 1), bare = white;
    bare.layers.specular_weight = 0;
    add_specimen("diffuse", bare, 0.999, 1.001);
    add_specimen("plastic", white, 0.99, 1.01);
    add_specimen("metal", layered(1, 1, 1), 0.99, 1.01);
    add_specimen("half metal", layered(1, 0.5F, 1), 0.99, 1.01);
    *add_specimen("specular", white, 0.99, 1.01) =
        (struct rt_layers){.specular_weight = 0.6F, .specular_tint = GREY(9)};
    add_specimen("pane", pane(1), 0.99, 1.01);
    add_specimen("half pane", pane(1), 0.99, 1.01)->transmission = 0.5F;
    add_specimen("glass", solid(1.5F, 1), 0.98, 1.02);
    add_specimen("diamond", solid(2.4F, 1), 0.98, 1.02);
    add_specimen("translucency", white, 0.99, 1.01)->translucency = 0.6F;
    add_specimen("anisotropy", layered(1, 1, 1), 0.95, 1.05)->anisotropy = 0.7F;
    add_specimen("anisotropic plastic", white, 0.95, 1.05)->anisotropy = 0.7F;
    add_specimen("sheen", bare, 0.85, 1.02)->sheen = GREY(1);
    add_specimen("coat", bare, 0.99, 1.01)->coat = 1;
    add_specimen("coat on metal", layered(1, 1, 1), 0.93, 1.01)->coat = 1;
    add_specimen("film", white, 0.9, 1.01)->iridescence = 1;
    add_specimen("film on a pane", pane(1), 0.9, 1.01)->iridescence = 1;
    struct rt_layers *all = add_specimen("everything", layered(1, 0.2F, 1), 0.75, 1.01);
    all->coat = all->iridescence = all->anisotropy = all->transmission = all->translucency = 0.5F;
    all->sheen = GREY(0.5F);
}

static struct rt_material roughened(const struct specimen *specimen, float roughness)
{
    struct rt_material material = specimen->material;
    material.roughness = material.layers.coat_roughness = material.layers.sheen_roughness = roughness;
    return material;
}

static void look_at(struct swatch *swatch, struct studio *studio, struct rt_material material, struct rt_vec3 view,
                    enum bounce_style style)
{
    if (!studio->scene.object_count) {
        add_plane(studio, material, GREY(0), rt_vec3(0, 0, 1));
    }
    studio->scene.materials[0] = material;
    stage_release(&swatch->stage);
    assert_true(stage_init(&swatch->stage, &studio->scene, &swatch->cache, NULL, NULL));
    swatch->stage.albedos = &albedos;
    struct path_packet path = {.origin = v3_splat(view), .direction = v3_negate(v3_splat(view))};
    struct hit_packet hit = {.t = vsplat(1)};
    swatch->surface.hit = vmask_if(true);
    surface_find(&swatch->stage, &path, &hit, 1, &swatch->surface);
    swatch->surface.layers.tangent = v3_splat(rt_vec3(1, 0, 0));
    if (material.flags & RT_LAYERS_SOLID && view.z < 0) {
        swatch->surface.layers.index = vsplat(1 / material.refraction_index);
    }
    bsdf_prepare(&swatch->bsdf, &swatch->stage, &swatch->surface, &path.direction, style);
}

static struct rt_vec3 direction_of(float cosine, float turn)
{
    float sine = sqrtf(1 - cosine * cosine);
    return rt_vec3(sine * cosf(turn), sine * sinf(turn), cosine);
}

static struct bsdf_value value_towards(const struct swatch *swatch, struct vvec3 light)
{
    vfloat cosine = v3_dot(swatch->surface.normal, light);
    vmask lanes = bsdf_faces(&swatch->bsdf, cosine);
    struct bsdf_value value = bsdf_evaluate(&swatch->bsdf, light, cosine, lanes);
    return (struct bsdf_value){.value = v3_only(lanes, value.value), .density = vonly(lanes, value.density)};
}

/* In the brightest channel. */
static double returned_light(const struct swatch *swatch)
{
    enum { SAMPLES = 4096 };
    struct vvec3 sum = v3_zero();
    for (uint32_t first = 0; first < SAMPLES; first += LANES) {
        struct sampler sampler = {(vuint)visplat(3), vreverse_bits((vuint)vlane_index() + first)};
        struct bsdf_sample sample;
        struct draw draw = draw_pair(sampler, DRAW_BOUNCE);
        bsdf_sample_ray(&swatch->bsdf, &sampler, &draw, vmask_if(true), &sample);
        sum = v3_add(sum, sample.weight);
    }
    struct rt_vec3 total = {0};
    FOR_EACH_LANE(lane, ALL_LANES) {
        total = rt_add(total, rt_vec3(sum.x[lane], sum.y[lane], sum.z[lane]));
    }
    return v3_largest(v3_splat(total))[0] / SAMPLES;
}

static void white_lobes_return_their_light(void **state)
{
    static const float roughnesses[] = {0, 0.1F, 0.3F, 0.55F, 1}, cosines[] = {1, 0.6F, 0.15F, -0.4F, -0.76F, -0.95F};
    struct swatch swatch = {0};
    int failures = 0;
    for (const struct specimen *specimen = specimens; specimen < specimens + specimen_count; specimen++) {
        for (int index = 0; index < 30; index++) {
            float roughness = roughnesses[index / 6], cosine = cosines[index % 6];
            look_at(&swatch, *state, roughened(specimen, roughness), direction_of(cosine, (float)index),
                    BOUNCE_BY_COSINE);
            double light = returned_light(&swatch);
            if (!(light >= specimen->least && light <= specimen->most)) {
                print_error("%s of roughness %g returns %.3f at cosine %g\n", specimen->name, roughness, light, cosine);
                failures++;
            }
        }
    }
    stage_release(&swatch.stage);
    assert_int_equal(failures, 0);
}

/* The BSDF over the squared index on the light's side, which is what swapping the two must keep. */
static double basic_bsdf(struct swatch *swatch, struct studio *studio, struct rt_material material, struct rt_vec3 view,
                         struct rt_vec3 light)
{
    look_at(swatch, studio, material, view, BOUNCE_BY_COSINE);
    double index = material.flags & RT_LAYERS_SOLID && light.z < 0 ? material.refraction_index : 1;
    return value_towards(swatch, v3_splat(light)).value.y[0] / fabsf(light.z) / (index * index);
}

static void lobes_are_reciprocal(void **state)
{
    struct swatch swatch = {0};
    for (const struct specimen *specimen = specimens; specimen < specimens + specimen_count; specimen++) {
        double sum = 0;
        for (uint32_t pair = 0; pair < 120; pair++) {
            struct rt_material material = roughened(specimen, 0.2F + 0.2F * (float)(pair % 5));
            material.diffuse = rt_vec3(0.9F, 0.6F, 0.3F);
            struct vvec3 ends = cap_direction(draw_at(LANES * pair), vsplat(2));
            struct rt_vec3 a = {ends.x[0], ends.y[0], ends.z[0]}, b = {ends.x[1], ends.y[1], ends.z[1]};
            if (fminf(fabsf(a.z), fabsf(b.z)) < 0.02F) {
                continue; /* The normal bends towards so flat a view. */
            }
            double there = basic_bsdf(&swatch, *state, material, a, b),
                   back = basic_bsdf(&swatch, *state, material, b, a);
            if (!(fabs(there - back) <= 1e-3 * there + 1e-6)) {
                fail_msg("%s gives %g one way and %g the other, in pair %u", specimen->name, there, back, pair);
            }
            sum += there;
        }
        assert_true(sum > 1);
    }
    stage_release(&swatch.stage);
}

static struct vvec3 draw_from_swatch(const void *context, uint32_t first_draw)
{
    const struct swatch *swatch = context;
    struct sampler sampler = {hash((vuint)vlane_index() + first_draw), (vuint)visplat(0)};
    struct bsdf_sample sample;
    struct draw draw = draw_pair(sampler, DRAW_BOUNCE);
    bsdf_sample_ray(&swatch->bsdf, &sampler, &draw, vmask_if(true), &sample);
    return v3_only(vabove_zero(v3_magnitude(sample.weight)), sample.direction);
}

static vfloat density_of_swatch(const void *context, struct vvec3 direction)
{
    return value_towards(context, direction).density;
}

static void lobes_draw_by_their_density(void **state)
{
    struct swatch swatch = {0};
    for (size_t index = 0; index < 2 * specimen_count; index++) {
        const struct specimen *specimen = &specimens[index / 2];
        struct rt_vec3 view = direction_of(index % 2 ? -0.8F : 0.45F, 0.5F);
        look_at(&swatch, *state, roughened(specimen, index % 2 ? 0.8F : 0.5F), view, BOUNCE_BY_COSINE);
        if (!directions_match_density(&(struct directions){draw_from_swatch, density_of_swatch, &swatch})) {
            fail_msg("%s, seen from z = %g", specimen->name, view.z);
        }
    }
    stage_release(&swatch.stage);
}

static vfloat slightly_wrong_density(const void *context, struct vvec3 direction)
{
    return density_of_swatch(context, direction) * (1.0F + 0.15F * direction.x);
}

static void course_bounces_draw_by_their_density_and_by_no_other(void **state)
{
    struct swatch swatch = {0};
    for (enum bounce_style style = BOUNCE_EVEN; style <= BOUNCE_BY_COSINE; style++) {
        look_at(&swatch, *state, matte(0.5F), direction_of(0.6F, 1), style);
        assert_true(directions_match_density(&(struct directions){draw_from_swatch, density_of_swatch, &swatch}));
        assert_false(directions_match_density(&(struct directions){draw_from_swatch, slightly_wrong_density, &swatch}));
    }
    stage_release(&swatch.stage);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        studio_test(white_lobes_return_their_light),
        studio_test(lobes_are_reciprocal),
        studio_test(lobes_draw_by_their_density),
        studio_test(course_bounces_draw_by_their_density_and_by_no_other),
    };
    make_specimens();
    return cmocka_run_group_tests(tests, NULL, NULL);
}
