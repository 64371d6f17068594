#include "tests/unit/worker/render/kernel/studio.h"

enum { PATH_OPTIONS = RT_PATH_IMPORTANCE | RT_PATH_NEXT_EVENT | RT_PATH_MIS };

/* Of a plane, counted within its channel. The camera's first output is denoised from here on. */
static double mean_of(struct studio *studio, enum rt_channel channel, uint32_t part)
{
    studio->camera.outputs[0].denoised = 1;
    return studio_mean_of(studio, rt_first_plane(rt_camera_channels(&studio->camera), channel) + part);
}

static void a_mirror_shows_the_wall_that_it_reflects(void **state)
{
    struct studio *studio = *state;
    add_plane(studio, layered(0.8F, 1, 0), rt_vec3(0, 0, 0), rt_unit(rt_vec3(1, 0, 1)));
    add_plane(studio, matte(0.5F), rt_vec3(3, 0, 0), rt_vec3(-1, 0, 0));
    studio_add_pass(studio, RT_CHANNEL_ALBEDO);
    studio_add_pass(studio, RT_CHANNEL_NORMAL);
    for (int is_path_traced = 0; is_path_traced < 2; is_path_traced++) {
        assert_near(mean_of(studio, RT_CHANNEL_GUIDE_ALBEDO, 0), 0.4, 0.01);
        assert_near(mean_of(studio, RT_CHANNEL_GUIDE_NORMAL, 0), -0.8, 0.01);
        assert_near(mean_of(studio, RT_CHANNEL_GUIDE_NORMAL, 2), 0, 1e-6);
        assert_near(mean_of(studio, RT_CHANNEL_ALBEDO, 0), 0.8, 1e-6);
        assert_near(mean_of(studio, RT_CHANNEL_NORMAL, 2), sqrt(0.5), 1e-6);
        studio_trace_paths(studio, PATH_OPTIONS, 6, 64);
    }
}

static void glass_shows_the_wall_behind_it(void **state)
{
    struct studio *studio = *state;
    add_sphere(studio, glass(1.5F), rt_vec3(0, 0, 2.5F), 1);
    add_sphere(studio, solid(1.5F, 0), rt_vec3(0, 0, 0), 1);
    add_plane(studio, matte(0.5F), rt_vec3(0, 0, -3), rt_vec3(0, 0.6F, 0.8F));
    studio_trace_paths(studio, PATH_OPTIONS, 12, 1024);
    /* Four faces that each reflect 4% pass on 0.96 / (1 + 3 x 0.04), with all that bounces between them. */
    assert_near(mean_of(studio, RT_CHANNEL_GUIDE_ALBEDO, 0), 0.5 * 0.857, 0.02);
    assert_near(mean_of(studio, RT_CHANNEL_GUIDE_NORMAL, 1), 0.6 * 0.857, 0.02);
}

static void a_rough_surface_ends_the_search(void **state)
{
    struct studio *studio = *state;
    add_plane(studio, layered(0.8F, 1, 0.4F), rt_vec3(0, 0, 0), rt_vec3(0, 0, 1));
    add_plane(studio, matte(0.5F), rt_vec3(0, 0, 9), rt_vec3(0, 0, -1));
    studio_trace_paths(studio, PATH_OPTIONS, 6, 16);
    assert_near(mean_of(studio, RT_CHANNEL_GUIDE_ALBEDO, 0), 0.8, 1e-6);
    assert_near(mean_of(studio, RT_CHANNEL_GUIDE_NORMAL, 2), 1, 1e-6);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        studio_test(a_mirror_shows_the_wall_that_it_reflects),
        studio_test(glass_shows_the_wall_behind_it),
        studio_test(a_rough_surface_ends_the_search),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
