#include "tests/unit/proto/sample_scene.h"

#include "common/base/memory.h"

#include <string.h>

struct rt_mesh *sample_mesh(uint32_t triangle_count, float depth)
{
    struct rt_mesh *mesh = rt_mesh_new();
    uint32_t count = mesh->vertex_count = triangle_count + 2;
    mesh->triangle_count = triangle_count;
    mesh->positions = rt_alloc(count, sizeof *mesh->positions);
    mesh->normals = rt_alloc(count, sizeof *mesh->normals);
    mesh->uvs[0] = rt_alloc(count, sizeof *mesh->uvs[0]);
    mesh->colors = rt_alloc(count, sizeof *mesh->colors);
    mesh->triangles = rt_alloc(triangle_count, sizeof *mesh->triangles);
    for (uint32_t index = 0; index < count; index++) {
        mesh->positions[index] = rt_vec3((float)index * 3 - 3, index % 2 ? 3 : -3, depth);
        mesh->normals[index] = rt_vec3(0, 0, 1);
        mesh->uvs[0][index][index % 2] = 0.5F;
        mesh->colors[index][index % 3] = 200;
    }
    for (uint32_t index = 0; index < triangle_count; index++) {
        memcpy(mesh->triangles[index], (uint32_t[]){index, index + 1, index + 2}, sizeof *mesh->triangles);
    }
    return mesh;
}

static struct rt_image *sample_image(enum rt_texel_format format)
{
    struct rt_image *image = rt_image_new();
    image->width = 2;
    image->height = 1;
    image->format = format;
    image->texels = memset(rt_alloc(rt_image_bytes(image), 1), 0x3f, rt_image_bytes(image));
    return image;
}

struct rt_object sample_object(enum rt_shape shape)
{
    return (struct rt_object){.shape = shape,
                              .world_from_object = RT_IDENTITY,
                              .center = {(float)shape - 2, -1, -4},
                              .axis = {0, 1, 0},
                              .radius = 1.5F,
                              .height = 2};
}

struct rt_camera sample_camera(void)
{
    return (struct rt_camera){
        .name = "front",
        .view = {.right = {1, 0, 0},
                 .up = {0, 1, 0},
                 .forward = {0, 0, -1},
                 .x_left = -0.5F,
                 .x_right = 0.5F,
                 .y_bottom = -0.5F,
                 .y_top = 0.5F},
        .up_hint = {0, 1, 0},
        .width = 4,
        .height = 3,
        .region = {0, 0, 4, 3},
        .sampling = {.count = 2, .seed = 7},
        .transport = {.depth_max = 2, .splitting = 1},
        .output_count = 2,
        .outputs = {{.name = "a.png", .tonemap = {.exposure = 1, .fixed_white = 3}},
                    {.name = "a.exr", .format = RT_FORMAT_EXR, .channel = RT_CHANNEL_DEPTH}},
    };
}

struct rt_scene sample_scene(void)
{
    struct rt_scene scene = {.settings = {.ray_epsilon = 0.001F, .ambient = {1, 2, 3}, .background_texture = RT_NONE}};
    rt_scene_add_mesh(&scene, sample_mesh(1, -5));
    rt_scene_add_image(&scene, sample_image(RT_TEXELS_RGBA8));
    rt_scene_add_image(&scene, sample_image(RT_TEXELS_RGB_FLOAT));
    rt_scene_add_texture(&scene, &(struct rt_texture){.normalizer = 255, .strength = 1, .white = {1, 1, 0.5F}});
    struct rt_material material = rt_material_black();
    material.diffuse = material.mirror = rt_vec3(0.5F, 0.25F, 1);
    material.textures[RT_SLOT_DIFFUSE] = 0;
    rt_scene_add_material(&scene, &material);
    rt_scene_add_light(&scene, &(struct rt_light){.color = {9, 9, 9}, .position = {0, 3, 0}, .direction = {0, -1, 0}});
    rt_scene_add_light(&scene, &(struct rt_light){.kind = RT_LIGHT_ENVIRONMENT, .color = {1, 1, 1}, .image_index = 1});
    for (enum rt_shape shape = RT_SHAPE_MESH; shape <= RT_SHAPE_CYLINDER; shape++) {
        struct rt_object object = sample_object(shape);
        rt_scene_add_object(&scene, &object);
    }
    return scene;
}
