/* Each sampler against the density that it states, by Pearson's chi-square test, on the portable lanes. */
#include "tests/unit/worker/render/kernel/studio.h"
#include "worker/render/kernel/bsdf/brdf.h"
#include "worker/render/kernel/light/sky.h"

enum { BANDS = 16, SECTORS = 16, BINS = BANDS * SECTORS, DRAWS = 100000, STEPS = 24 };

/* A way of drawing directions. A zero vector is no direction. */
struct sampled {
    struct vvec3 (*draw)(const struct sampled *sampled, struct draw draw);
    vfloat (*density)(const struct sampled *sampled, struct vvec3 direction);
    struct brdf brdf;
    struct surface_packet surface;
    struct sky sky;
    struct stage stage;
};

/* Independent numbers, since stratified ones would make the statistic too small to tell much. */
static struct draw draw_at(uint32_t first)
{
    return draw_independent_pair((struct sampler){(vuint)visplat(7), (vuint)vlane_index() + first}, 0);
}

static bool chi_square_passes(const double *observed, const double *expected, int bin_count)
{
    double statistic = 0, pooled_observed = 0, pooled_expected = 5;
    int freedom = 0;
    for (int bin = 0; bin < bin_count; bin++) {
        if (expected[bin] < 5) {
            pooled_observed += observed[bin];
            pooled_expected += expected[bin];
        } else {
            statistic += pow(observed[bin] - expected[bin], 2) / expected[bin];
            freedom++;
        }
    }
    statistic += pow(pooled_observed + 5 - pooled_expected, 2) / pooled_expected;
    return freedom > 3 && statistic < freedom + 4.5 * sqrt(2.0 * freedom);
}

/* Bins are of equal solid angle: bands of z, and sectors round it. */
static bool matches_density(const struct sampled *sampled)
{
    double observed[BINS] = {0}, expected[BINS] = {0};
    for (uint32_t first = 0; first < DRAWS; first += LANES) {
        struct vvec3 d = sampled->draw(sampled, draw_at(first));
        FOR_EACH_LANE(lane, vbits(vabove_zero(v3_magnitude(d)))) {
            int band = (int)fmin((d.z[lane] + 1) / 2 * BANDS, BANDS - 1);
            int sector = (int)((atan2f(d.y[lane], d.x[lane]) / (2 * M_PI) + 1) * SECTORS) % SECTORS;
            observed[band * SECTORS + sector]++;
        }
    }
    for (int row = 0; row < BANDS * STEPS; row++) {
        vfloat z = vsplat(((float)row + 0.5F) * 2 / (BANDS * STEPS) - 1), ring = vsqrt(1.0F - z * z);
        for (int column = 0; column < SECTORS * STEPS; column += LANES) {
            struct angle turn = angle_of_turns((vfloat_of(vlane_index() + column) + 0.5F) / (float)(SECTORS * STEPS));
            vfloat density = sampled->density(sampled, (struct vvec3){ring * turn.cos, ring * turn.sin, z});
            FOR_EACH_LANE(lane, ALL_LANES) {
                expected[row / STEPS * SECTORS + column / STEPS] +=
                    density[lane] * 4 * M_PI * DRAWS / (BINS * STEPS * STEPS);
            }
        }
    }
    return chi_square_passes(observed, expected, BINS);
}

static struct vvec3 draw_bounce(const struct sampled *sampled, struct draw draw)
{
    struct vvec3 direction = brdf_bounce(&sampled->brdf, vmask_if(true), draw);
    return v3_only(vabove_zero(direction.z), direction);
}

static vfloat bounce_density(const struct sampled *sampled, struct vvec3 direction)
{
    vmask above = vabove_zero(direction.z);
    return vonly(above, brdf_reflect(&sampled->brdf, direction, direction.z, above).density);
}

static void init_bounce(struct sampled *sampled, int32_t traits, float metallic, float roughness, bool by_cosine)
{
    static struct ggx_table table;
    ggx_fill_table(&table);
    *sampled = (struct sampled){.draw = draw_bounce, .density = bounce_density, .stage.ggx_table = &table};
    sampled->surface = (struct surface_packet){
        .normal = v3_splat(rt_vec3(0, 0, 1)),
        .finish = {.diffuse = v3_all(vsplat(0.5F)), .roughness = vsplat(roughness), .metallic = vsplat(metallic)},
        .traits = visplat(traits),
        .hit = vmask_if(true),
        .lit = vmask_if(true),
    };
    struct vvec3 direction = v3_splat(rt_unit(rt_vec3(1, 0.5F, -0.8F)));
    brdf_init(&sampled->brdf, &sampled->stage, &sampled->surface, &direction, by_cosine);
}

static void diffuse_bounces_match_their_density(void **state)
{
    (void)state;
    struct sampled sampled;
    init_bounce(&sampled, 0, 0, 0, true);
    assert_true(matches_density(&sampled));
    init_bounce(&sampled, 0, 0, 0, false);
    assert_true(matches_density(&sampled));
}

static void ggx_bounces_match_their_density(void **state)
{
    (void)state;
    struct sampled sampled;
    for (int index = 0; index < 6; index++) {
        init_bounce(&sampled, TRAIT_LAYERED, (float)(index % 2), 0.35F + 0.13F * (float)index, true);
        assert_true(matches_density(&sampled));
    }
}

static vfloat slightly_wrong_density(const struct sampled *sampled, struct vvec3 direction)
{
    return bounce_density(sampled, direction) * (1.0F + 0.15F * direction.x);
}

static void a_wrong_density_is_caught(void **state)
{
    (void)state;
    struct sampled sampled;
    init_bounce(&sampled, 0, 0, 0, true);
    sampled.density = slightly_wrong_density;
    assert_false(matches_density(&sampled));
}

static struct vvec3 draw_sky(const struct sampled *sampled, struct draw draw)
{
    struct light_sample sample;
    struct vvec3 normal = v3_splat(rt_vec3(0, 0, 1));
    sky_sample(&sampled->sky, &normal, draw, &sample);
    return sample.direction;
}

static vfloat sky_density(const struct sampled *sampled, struct vvec3 direction)
{
    vfloat density;
    sky_radiance(&sampled->sky, &direction, direction.z, &density);
    return density;
}

static void sky_samples_match_their_density(void **state)
{
    struct studio *studio = *state;
    add_light(studio, RT_LIGHT_ENVIRONMENT, GREY(0), 1)->image_index = add_sunny_image(studio);
    struct rt_vec3 *texels = studio->scene.images[0]->texels;
    /* Softer than the sun, whose sharp rim the quadrature of the expected counts could not follow. */
    texels[4 * 16 + 12] = texels[4 * 16 + 13] = GREY(2);
    for (int index = 0; index < 4; index++) {
        struct sampled sampled = {.draw = draw_sky, .density = sky_density};
        studio->scene.lights[0].mapping = index % 2 ? RT_MAPPING_PROBE : RT_MAPPING_LATLONG;
        assert_true(stage_init(&sampled.stage, &studio->scene, NULL));
        sampled.sky = sky_of(&sampled.stage.environment, index >= 2);
        bool matches = matches_density(&sampled);
        stage_release(&sampled.stage);
        assert_true(matches);
    }
}

static const struct vvec3 origin;
static const vfloat time_zero;
static const struct receiver at_origin = {&origin, &origin, &time_zero};

static struct vvec3 draw_source(const struct sampled *sampled, struct draw draw)
{
    struct light_sample sample;
    source_sample(&sampled->stage, &sampled->stage.sources[0], &at_origin, &draw, &sample);
    return sample.direction;
}

static vfloat traced_source_density(const struct sampled *sampled, struct vvec3 direction)
{
    struct ray_packet ray = {.direction = direction, .t_max = vsplat(INFINITY), .active = vmask_if(true)};
    struct hit_packet hit;
    trace_closest(sampled->stage.world, &ray, 1, RAYS_SCATTERED, &hit);
    vmask lanes = vieq(hit.object, visplat(0));
    if (!vany(lanes)) {
        return vsplat(0);
    }
    return vonly(lanes, source_density(&sampled->stage, &sampled->stage.sources[0], &at_origin, &direction, hit.t,
                                       &hit.part, lanes));
}

static bool source_matches_density(const struct studio *studio)
{
    struct sampled sampled = {.draw = draw_source, .density = traced_source_density};
    struct world_builder *builder = world_builder_new(NULL, RENDER_ISA_PORTABLE);
    assert_true(stage_init(&sampled.stage, &studio->scene, NULL));
    sampled.stage.world = world_new(builder, &studio->scene, NULL);
    bool matches = matches_density(&sampled);
    world_free(sampled.stage.world);
    stage_release(&sampled.stage);
    world_builder_free(builder);
    return matches;
}

static void sphere_samples_match_their_density(void **state)
{
    add_sphere(*state, glowing(1), rt_vec3(1, 0.3F, 0.4F), 0.9F);
    assert_true(source_matches_density(*state));
}

static void mesh_samples_match_their_density(void **state)
{
    struct studio *studio = *state;
    struct rt_object *lamp = add_quad(studio, glowing(1), rt_vec3(-1, -1, 1), rt_vec3(0, 2, -0.2F), rt_vec3(2, 0, 0));
    lamp->world_from_object = rt_scaling(rt_vec3(0.7F, 1.5F, 1.2F));
    studio->scene.meshes[0]->positions[1].x -= 1;
    assert_true(source_matches_density(studio));
}

static void table_draws_follow_the_weights(void **state)
{
    (void)state;
    enum { COUNT = 200 };
    double weights[COUNT], observed[COUNT] = {0}, expected[COUNT];
    for (int index = 0; index < COUNT; index++) {
        weights[index] = index % 7 ? pow(1.03, index) : 0;
    }
    struct distribution table;
    distribution_init(&table, COUNT, 1);
    double sum = distribution_set_row(&table, 0, weights);
    for (uint32_t first = 0; first < DRAWS; first += LANES) {
        struct choice choice = distribution_choose(&table, visplat(0), draw_at(first).u);
        FOR_EACH_LANE(lane, ALL_LANES) {
            assert_true(weights[choice.index[lane]] > 0);
            assert_near(choice.probability[lane], weights[choice.index[lane]] / sum, 1e-7);
            observed[choice.index[lane]]++;
        }
    }
    distribution_release(&table);
    for (int index = 0; index < COUNT; index++) {
        expected[index] = weights[index] / sum * DRAWS;
    }
    assert_true(chi_square_passes(observed, expected, COUNT));
}

static struct draw sobol_at(uint32_t seed, uint32_t first, enum purpose purpose)
{
    return draw_pair((struct sampler){(vuint){0} + seed, vreverse_bits((vuint)vlane_index() + first)}, purpose);
}

/* 256 points, and one in each of the 256 equal boxes of every shape from 1 x 256 to 256 x 1. */
static void sobol_pairs_fill_every_elementary_box(void **state)
{
    (void)state;
    for (uint32_t shape = 0; shape < 9 * 10; shape++) {
        uint32_t u_bits = shape % 9;
        bool taken[256] = {0};
        for (uint32_t first = 0; first < 256; first += LANES) {
            struct draw draw = sobol_at(shape, first, DRAW_LENS);
            FOR_EACH_LANE(lane, ALL_LANES) {
                uint32_t box = (draw.u[lane] >> 24 >> (8 - u_bits) << (8 - u_bits)) | draw.v[lane] >> 24 >> u_bits;
                assert_false(taken[box]);
                taken[box] = true;
            }
        }
    }
}

static void dimensions_are_independent_of_each_other(void **state)
{
    (void)state;
    for (enum purpose purpose = DRAW_LENS; purpose <= DRAW_LIGHTS; purpose++) {
        double observed[256] = {0}, expected[256];
        for (uint32_t draw = 0; draw < 256 * 64; draw += LANES) {
            struct draw pixel = sobol_at(draw / 16, draw % 16, DRAW_PIXEL),
                        other = sobol_at(draw / 16, draw % 16, purpose);
            FOR_EACH_LANE(lane, ALL_LANES) {
                observed[pixel.u[lane] >> 28 << 4 | other.u[lane] >> 28]++;
            }
        }
        for (int bin = 0; bin < 256; bin++) {
            expected[bin] = 64;
        }
        assert_true(chi_square_passes(observed, expected, 256));
    }
}

static void lane_functions_are_accurate(void **state)
{
    (void)state;
    for (int step = 1; step < 2000; step++) {
        float x = (float)step / 200 - 5, positive = (float)step * (float)step / 1e4F;
        assert_near(vexp2(vsplat(4 * x))[0] / exp2(4.0 * x), 1, 5e-6);
        assert_near(vlog2(vsplat(positive))[0], log2((double)positive), 2e-6);
        assert_near(angle_of_turns(vsplat(x)).sin[0], sin(2 * M_PI * x), 1e-6);
        assert_near(angle_of_turns(vsplat(x)).cos[0], cos(2 * M_PI * x), 1e-6);
        assert_near(vatan2(vsplat(sinf(x)), vsplat(cosf(x)))[0], atan2((double)sinf(x), cosf(x)), 1e-6);
    }
    assert_near(vpow(vsplat(0), vsplat(0))[0], 1, 0);
    assert_near(vpow(vsplat(0), vsplat(0.2F))[0], 0, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        studio_test(diffuse_bounces_match_their_density),
        studio_test(ggx_bounces_match_their_density),
        studio_test(a_wrong_density_is_caught),
        studio_test(sky_samples_match_their_density),
        studio_test(sphere_samples_match_their_density),
        studio_test(mesh_samples_match_their_density),
        studio_test(table_draws_follow_the_weights),
        studio_test(sobol_pairs_fill_every_elementary_box),
        studio_test(dimensions_are_independent_of_each_other),
        studio_test(lane_functions_are_accurate),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
