#include "tests/bench/geometry/scenes.h"

#include "tests/unit/worker/render/trace/shapes.h"

static struct rt_scene stage(void)
{
    struct rt_scene scene = {0};
    add_mesh(&scene, floor_mesh(9, -1));
    struct rt_view view = {
        .position = {1.2F, 1.3F, 2.4F}, .x_left = -0.45F, .x_right = 0.45F, .y_bottom = -0.5F, .y_top = 0.4F};
    view.forward = rt_unit(rt_scale(view.position, -1));
    view.right = rt_unit(rt_cross(view.forward, rt_vec3(0, 1, 0)));
    view.up = rt_cross(view.right, view.forward);
    rt_scene_add_camera(&scene, &(struct rt_camera){.view = view, .width = 800, .height = 800});
    rt_scene_add_light(&scene, &(struct rt_light){.position = {-3, 5, 3}});
    return scene;
}

static struct rt_mesh *rough_ball(uint32_t triangle_count)
{
    return ball_mesh((uint32_t)lround(sqrt(triangle_count / 4.0)), 0.15F);
}

struct rt_scene ball_scene(uint32_t triangle_count, bool shuffled)
{
    struct rt_scene scene = stage();
    struct rt_mesh *ball = rough_ball(triangle_count);
    uint64_t state = 1;
    if (shuffled) {
        shuffle_triangles(&state, ball);
    }
    add_mesh(&scene, ball);
    return scene;
}

struct rt_scene crowd_scene(uint32_t instance_count, uint32_t triangles_each)
{
    struct rt_scene scene = stage();
    uint32_t ball = rt_scene_add_mesh(&scene, rough_ball(triangles_each)), side = (uint32_t)ceil(sqrt(instance_count));
    uint64_t state = 1;
    for (uint32_t index = 0; index < instance_count; index++) {
        uint32_t row = index / side, column = index % side;
        float cell = 6.0F / side, size = cell * random_between(&state, 0.25F, 0.5F);
        struct rt_transform scale = rt_scaling(rt_vec3(size, size, size));
        struct rt_transform turn = rt_rotation(index, random_direction(&state)), shape = rt_compose(&turn, &scale);
        struct rt_transform shift = rt_translation(rt_vec3(cell * column - 4, size - 1, cell * row - 4.5F));
        add_instance(&scene, ball)->world_from_object = rt_compose(&shift, &shape);
    }
    return scene;
}

uint64_t scene_triangle_count(const struct rt_scene *scene)
{
    uint64_t count = 0;
    for (const struct rt_object *object = scene->objects; object < scene->objects + scene->object_count; object++) {
        count += scene->meshes[object->mesh_index]->triangle_count;
    }
    return count;
}
