/* Each sampler of lights against the density that it states, by Pearson's chi-square test, on the portable lanes. */
#include "tests/unit/worker/render/kernel/chi_square.h"
#include "tests/unit/worker/render/kernel/studio.h"
#include "worker/render/kernel/light/sky.h"
#include "worker/render/trace/trace.h"

/* A way of drawing directions. A zero vector is no direction. */
struct sampled {
    struct vvec3 (*draw)(const struct sampled *sampled, struct draw draw);
    vfloat (*density)(const struct sampled *sampled, struct vvec3 direction);
    struct sky sky;
    vint stance;
    struct stage stage;
    struct derived_cache cache;
};

static struct vvec3 draw_sampled(const void *context, uint32_t first_draw)
{
    const struct sampled *sampled = context;
    return sampled->draw(sampled, draw_at(first_draw));
}

static vfloat density_of_sampled(const void *context, struct vvec3 direction)
{
    const struct sampled *sampled = context;
    return sampled->density(sampled, direction);
}

static bool matches_density(const struct sampled *sampled)
{
    return directions_match_density(&(struct directions){draw_sampled, density_of_sampled, sampled});
}

static struct vvec3 draw_sky(const struct sampled *sampled, struct draw draw)
{
    struct light_sample sample;
    struct vvec3 normal = v3_splat(rt_vec3(0, 0, 1));
    sky_sample(&sampled->sky, &normal, &sampled->stance, draw, vmask_if(true), &sample);
    return sample.direction;
}

static vfloat sky_density(const struct sampled *sampled, struct vvec3 direction)
{
    vfloat density;
    sky_radiance(&sampled->sky, &direction, direction.z, &sampled->stance, vmask_if(true), &density);
    return density;
}

static void sky_samples_match_their_density(void **state)
{
    struct studio *studio = *state;
    add_light(studio, RT_LIGHT_ENVIRONMENT, GREY(0), 1)->image_index = add_sunny_image(studio);
    struct rt_vec3 *texels = studio->scene.images[0]->texels;
    /* Softer than the sun, whose sharp rim the quadrature of the expected counts could not follow. */
    texels[4 * 16 + 12] = texels[4 * 16 + 13] = GREY(2);
    for (int index = 0; index < 6; index++) {
        struct sampled sampled = {.draw = draw_sky, .density = sky_density};
        sampled.stance = stance_of(v3_splat(rt_vec3(0.6F, -0.64F, 0.48F)), vmask_if(index >= 4));
        studio->scene.lights[0].mapping = index % 2 ? RT_MAPPING_PROBE : RT_MAPPING_LATLONG;
        assert_true(stage_init(&sampled.stage, &studio->scene, &sampled.cache, NULL, NULL));
        sampled.sky = sky_of(&sampled.stage.lighting.environment, index >= 2);
        bool matches = matches_density(&sampled);
        stage_release(&sampled.stage);
        assert_true(matches);
    }
}

/* Under an even sky, a surface should get its samples from the side that it faces. */
static void sky_samples_favour_the_normal(void **state)
{
    struct studio *studio = *state;
    static const uint8_t white[][4] = {{255, 255, 255, 255}};
    struct rt_light *light = add_light(studio, RT_LIGHT_ENVIRONMENT, GREY(0), 1);
    light->image_index = add_byte_image(studio, 1, 1, white);
    light->across = rt_vec3(0, 1, 0);
    light->zenith = rt_vec3(0, 0, 1);
    struct sampled sampled = {0};
    assert_true(stage_init(&sampled.stage, &studio->scene, &sampled.cache, NULL, NULL));
    sampled.sky = sky_of(&sampled.stage.lighting.environment, true);
    for (int index = 0; index < 8; index++) {
        struct vvec3 normal =
            v3_splat(rt_vec3(index & 1 ? 0.6F : -0.6F, index & 2 ? 0.64F : -0.64F, index & 4 ? 0.48F : -0.48F));
        sampled.stance = stance_of(normal, vmask_if(false));
        double cosines = 0;
        for (uint32_t first = 0; first < 4096; first += LANES) {
            vfloat cosine = v3_dot(draw_sky(&sampled, draw_at(first)), normal);
            FOR_EACH_LANE(lane, ALL_LANES) {
                cosines += cosine[lane];
            }
        }
        assert_near(cosines / 4096, 2.0 / 3, 0.1);
    }
    stage_release(&sampled.stage);
}

static const struct vvec3 origin;
static const vfloat time_zero;
static const struct receiver at_origin = {&origin, &origin, &time_zero};

static struct vvec3 draw_source(const struct sampled *sampled, struct draw draw)
{
    struct light_sample sample;
    source_sample(&sampled->stage, &sampled->stage.lighting.sources[0], &at_origin, &draw, &sample);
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
    return vonly(lanes, source_density(&sampled->stage, &sampled->stage.lighting.sources[0], &at_origin, &direction,
                                       hit.t, &hit.part, lanes));
}

static bool source_matches_density(const struct studio *studio)
{
    struct sampled sampled = {.draw = draw_source, .density = traced_source_density};
    struct world_builder *builder = world_builder_new(NULL, RENDER_ISA_PORTABLE);
    assert_true(stage_init(&sampled.stage, &studio->scene, &sampled.cache, NULL, NULL));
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
    void *memory = test_malloc(distribution_bytes(COUNT, 1));
    struct distribution table = distribution_in(memory, COUNT, 1);
    double sum = distribution_set_row(&table, 0, weights);
    for (uint32_t first = 0; first < DRAWS; first += LANES) {
        struct choice choice = distribution_choose(&table, visplat(0), draw_at(first).u);
        FOR_EACH_LANE(lane, ALL_LANES) {
            assert_true(weights[choice.index[lane]] > 0);
            assert_near(choice.probability[lane], weights[choice.index[lane]] / sum, 1e-7);
            observed[choice.index[lane]]++;
        }
    }
    test_free(memory);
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
        studio_test(sky_samples_match_their_density),       studio_test(sphere_samples_match_their_density),
        studio_test(mesh_samples_match_their_density),      studio_test(table_draws_follow_the_weights),
        studio_test(sobol_pairs_fill_every_elementary_box), studio_test(dimensions_are_independent_of_each_other),
        studio_test(lane_functions_are_accurate),           studio_test(sky_samples_favour_the_normal),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
