#include "tests/unit/worker/render/kernel/studio.h"

#include "common/base/memory.h"
#include "worker/render/posed_scene.h"

#include <stdlib.h>

int studio_open(void **state)
{
    struct studio *studio = *state = rt_alloc(1, sizeof *studio);
    studio->scene.settings = (struct rt_settings){.ray_epsilon = 1e-4F, .background_texture = RT_NONE};
    studio->camera.sampling.count = 1;
    studio->camera.transport = (struct rt_transport){.depth_max = 8, .splitting = 1};
    studio_add_pass(studio, RT_CHANNEL_COLOR);
    studio_resize(studio, 1, 1);
    studio_aim(studio, rt_vec3(0, 0, 5), GREY(0), 1e-5F);
    return 0;
}

int studio_close(void **state)
{
    rt_scene_release(&((struct studio *)*state)->scene);
    free(*state);
    return 0;
}

void studio_aim(struct studio *studio, struct rt_vec3 eye, struct rt_vec3 target, float half_width)
{
    struct rt_view *view = &studio->camera.view;
    view->position = eye;
    view->forward = rt_unit(rt_sub(target, eye));
    view->right = rt_unit(rt_cross(view->forward, rt_vec3(0, 1, 0)));
    view->up = rt_cross(view->right, view->forward);
    view->x_right = view->y_top = half_width;
    view->x_left = view->y_bottom = -half_width;
}

void studio_resize(struct studio *studio, uint32_t width, uint32_t height)
{
    studio->camera.width = width;
    studio->camera.height = height;
    studio->camera.region = (struct rt_rect){0, 0, width, height};
}

void studio_add_pass(struct studio *studio, enum rt_channel channel)
{
    studio->camera.outputs[studio->camera.output_count++].channel = channel;
}

void studio_trace_paths(struct studio *studio, uint32_t options, uint32_t depth_max, uint32_t samples)
{
    studio->camera.transport = (struct rt_transport){.integrator = RT_INTEGRATOR_PATH,
                                                     .depth_max = depth_max,
                                                     .path_options = options,
                                                     .roulette_depth = 2,
                                                     .splitting = 1};
    studio->camera.sampling.count = samples;
}

struct rt_material matte(float diffuse)
{
    struct rt_material material = rt_material_black();
    material.diffuse = GREY(diffuse);
    return material;
}

struct rt_material glowing(float radiance)
{
    struct rt_material material = rt_material_black();
    material.emission = GREY(radiance);
    return material;
}

struct rt_material glass(float index)
{
    struct rt_material material = rt_material_black();
    material.kind = RT_MATERIAL_DIELECTRIC;
    material.refraction_index = index;
    return material;
}

struct rt_material layered(float color, float metallic, float roughness)
{
    struct rt_material material = rt_material_layered();
    material.diffuse = GREY(color);
    material.metallic = metallic;
    material.roughness = roughness;
    return material;
}

struct rt_material pane(float roughness)
{
    struct rt_material material = layered(1, 0, roughness);
    material.layers.transmission = 1;
    return material;
}

struct rt_material solid(float index, float roughness)
{
    struct rt_material material = pane(roughness);
    material.flags = RT_LAYERS_SOLID;
    material.refraction_index = index;
    return material;
}

static struct rt_object *add_object(struct studio *studio, struct rt_material material, struct rt_object object)
{
    object.material_index = rt_scene_add_material(&studio->scene, &material);
    object.world_from_object = RT_IDENTITY;
    uint32_t index = rt_scene_add_object(&studio->scene, &object);
    return &studio->scene.objects[index];
}

struct rt_object *add_sphere(struct studio *studio, struct rt_material material, struct rt_vec3 center, float radius)
{
    return add_object(studio, material,
                      (struct rt_object){.shape = RT_SHAPE_SPHERE, .center = center, .radius = radius});
}

struct rt_object *add_plane(struct studio *studio, struct rt_material material, struct rt_vec3 point,
                            struct rt_vec3 normal)
{
    return add_object(studio, material,
                      (struct rt_object){.shape = RT_SHAPE_PLANE, .center = point, .axis = rt_unit(normal)});
}

static void *copy_of(const void *data, size_t size)
{
    return memcpy(rt_alloc(size, 1), data, size);
}

struct rt_object *add_quad(struct studio *studio, struct rt_material material, struct rt_vec3 corner, struct rt_vec3 a,
                           struct rt_vec3 b)
{
    const struct rt_vec3 positions[] = {corner, rt_add(corner, a), rt_add(rt_add(corner, a), b), rt_add(corner, b)};
    static const float uvs[][2] = {{0, 0}, {1, 0}, {1, 1}, {0, 1}};
    static const uint32_t triangles[][3] = {{0, 1, 2}, {0, 2, 3}};
    struct rt_mesh *mesh = rt_mesh_new();
    mesh->vertex_count = 4;
    mesh->triangle_count = 2;
    mesh->positions = copy_of(positions, sizeof positions);
    mesh->uvs[0] = copy_of(uvs, sizeof uvs);
    mesh->triangles = copy_of(triangles, sizeof triangles);
    return add_object(studio, material, (struct rt_object){.mesh_index = rt_scene_add_mesh(&studio->scene, mesh)});
}

struct rt_object *add_box(struct studio *studio, struct rt_material material, struct rt_vec3 low, struct rt_vec3 high)
{
    static const uint32_t triangles[][3] = {{0, 2, 3}, {0, 3, 1}, {4, 5, 7}, {4, 7, 6}, {0, 1, 5}, {0, 5, 4},
                                            {2, 6, 7}, {2, 7, 3}, {0, 4, 6}, {0, 6, 2}, {1, 3, 7}, {1, 7, 5}};
    struct rt_mesh *mesh = rt_mesh_new();
    mesh->vertex_count = 8;
    mesh->triangle_count = 12;
    mesh->positions = rt_alloc(8, sizeof *mesh->positions);
    for (int corner = 0; corner < 8; corner++) {
        mesh->positions[corner] =
            rt_vec3(corner & 1 ? high.x : low.x, corner & 2 ? high.y : low.y, corner & 4 ? high.z : low.z);
    }
    mesh->triangles = copy_of(triangles, sizeof triangles);
    return add_object(studio, material, (struct rt_object){.mesh_index = rt_scene_add_mesh(&studio->scene, mesh)});
}

struct rt_light *add_light(struct studio *studio, enum rt_light_kind kind, struct rt_vec3 position, float brightness)
{
    struct rt_light light = {
        .kind = kind,
        .color = GREY(brightness),
        .position = position,
        .direction = rt_vec3(0, 0, -1),
        .falloff_power = 1,
        .image_index = RT_NONE,
    };
    uint32_t index = rt_scene_add_light(&studio->scene, &light);
    return &studio->scene.lights[index];
}

uint32_t add_byte_image(struct studio *studio, uint32_t width, uint32_t height, const uint8_t (*texels)[4])
{
    struct rt_image *image = rt_image_new();
    image->width = width;
    image->height = height;
    image->texels = copy_of(texels, rt_image_bytes(image));
    return rt_scene_add_image(&studio->scene, image);
}

uint32_t add_sunny_image(struct studio *studio)
{
    enum { SIDE = 16 };
    struct rt_image *image = rt_image_new();
    image->width = image->height = SIDE;
    image->format = RT_TEXELS_RGB_FLOAT;
    struct rt_vec3 *texels = image->texels = rt_alloc(rt_image_bytes(image), 1);
    for (int index = 0; index < SIDE * SIDE; index++) {
        texels[index] = GREY(0.2F + 0.1F * (float)(index % 5));
    }
    texels[4 * SIDE + 12] = texels[4 * SIDE + 13] = GREY(20);
    return rt_scene_add_image(&studio->scene, image);
}

static void paste(void *context, size_t rect_index, const struct rt_tile *tile, struct render_cost cost)
{
    (void)rect_index;
    (void)cost;
    const picture *frame = context;
    const float *row = tile->values;
    for (size_t plane = 0; plane < rt_first_plane(tile->channels, RT_CHANNEL_COUNT); plane++) {
        for (size_t y = tile->rect.y; y < tile->rect.y + tile->rect.height; y++, row += tile->rect.width) {
            float *out = frame->values + (plane * frame->rect.height + y) * frame->rect.width + tile->rect.x;
            memcpy(out, row, tile->rect.width * sizeof *row);
        }
    }
}

picture studio_render_with(const struct studio *studio, struct render_setup setup)
{
    struct rt_error err;
    struct rt_pool *pool = rt_pool_new(setup.thread_count, &err);
    struct renderer *renderer = renderer_new(pool, setup.isa, &err);
    assert_non_null(renderer);
    struct posed_scene posed = {.renderer = renderer, .pool = pool, .scene = &studio->scene};
    struct rt_camera camera;
    for (uint32_t before = studio->frames_before + 1; before-- > 0;) {
        camera = studio->camera;
        camera.time_s -= 0.1F * (float)before;
        assert_true(posed_scene_show(&posed, &camera, NULL, &err));
    }

    picture frame = {.rect = studio->camera.region, .channels = rt_camera_channels(&studio->camera)};
    frame.values = rt_alloc(rt_tile_value_count(frame.rect, frame.channels), sizeof(float));
    uint32_t tile_count = rt_tile_count(frame.rect, setup.tile_side);
    struct rt_rect *rects = rt_alloc(tile_count, sizeof *rects);
    for (uint32_t index = 0; index < tile_count; index++) {
        rects[index] = rt_tile_rect(frame.rect, setup.tile_side, index);
    }
    assert_true(
        render_tiles(posed.prepared, &(struct render_request){&camera, rects, tile_count, paste, &frame}, NULL));
    free(rects);
    posed_scene_release(&posed);
    renderer_free(renderer);
    rt_pool_free(pool);
    return frame;
}

picture studio_render(const struct studio *studio)
{
    return studio_render_with(studio, (struct render_setup){RENDER_ISA_AUTO, 1, 32});
}

double studio_mean_of(const struct studio *studio, uint32_t plane)
{
    picture frame = studio_render(studio);
    size_t pixel_count = (size_t)frame.rect.width * frame.rect.height;
    double sum = 0;
    for (size_t index = 0; index < pixel_count; index++) {
        sum += frame.values[plane * pixel_count + index];
    }
    free(frame.values);
    return sum / (double)pixel_count;
}

double studio_mean(const struct studio *studio)
{
    return studio_mean_of(studio, 0);
}
