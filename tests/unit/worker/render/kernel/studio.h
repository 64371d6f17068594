/* tests/unit/worker/render/kernel/studio.h: builds small scenes in memory and renders them. */
#pragma once

#include "tests/unit/unit.h"
#include "worker/render/render.h"

#define GREY(value) rt_vec3(value, value, value)

struct studio {
    struct rt_scene scene;
    struct rt_camera camera;
    uint32_t frames_before; /* are posed first, a tenth of a second apart */
};

/* The whole frame as one tile. Free its values. */
typedef struct rt_tile picture;

struct render_setup {
    enum render_isa isa;
    unsigned thread_count;
    uint32_t tile_side;
};

/* cmocka fixtures: an empty scene, and a camera of one pixel at (0, 0, 5) that looks at the origin through a slit. */
int studio_open(void **state);
int studio_close(void **state);
#define studio_test(test) cmocka_unit_test_setup_teardown(test, studio_open, studio_close)

/* The frame spans half_width to each side at distance 1. */
void studio_aim(struct studio *studio, struct rt_vec3 eye, struct rt_vec3 target, float half_width);
void studio_resize(struct studio *studio, uint32_t width, uint32_t height);
void studio_add_pass(struct studio *studio, enum rt_channel channel);
void studio_trace_paths(struct studio *studio, uint32_t options, uint32_t depth_max, uint32_t samples);

struct rt_material matte(float diffuse);
struct rt_material glowing(float radiance);
struct rt_material glass(float index);
struct rt_material layered(float color, float metallic, float roughness);
/* White layered glass: a thin wall, and one that fills its object. */
struct rt_material pane(float roughness);
struct rt_material solid(float index, float roughness);

/* These return pointers that last until the next addition of their kind. */
struct rt_object *add_sphere(struct studio *studio, struct rt_material material, struct rt_vec3 center, float radius);
struct rt_object *add_plane(struct studio *studio, struct rt_material material, struct rt_vec3 point,
                            struct rt_vec3 normal);
/* Its front faces along a x b. u runs along a, and v along b. */
struct rt_object *add_quad(struct studio *studio, struct rt_material material, struct rt_vec3 corner, struct rt_vec3 a,
                           struct rt_vec3 b);
/* Its faces look out. */
struct rt_object *add_box(struct studio *studio, struct rt_material material, struct rt_vec3 low, struct rt_vec3 high);
struct rt_light *add_light(struct studio *studio, enum rt_light_kind kind, struct rt_vec3 position, float brightness);
uint32_t add_byte_image(struct studio *studio, uint32_t width, uint32_t height, const uint8_t (*texels)[4]);
/* Dim, with a small bright patch off every axis. */
uint32_t add_sunny_image(struct studio *studio);

picture studio_render_with(const struct studio *studio, struct render_setup setup);
picture studio_render(const struct studio *studio);
/* The mean over the frame of one plane of the tile. */
double studio_mean_of(const struct studio *studio, uint32_t plane);
double studio_mean(const struct studio *studio);
