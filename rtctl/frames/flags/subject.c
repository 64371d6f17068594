#include "rtctl/frames/flags/subject.h"

#include "common/base/memory.h"

#include <stdlib.h>

/* An object is a backdrop if it is this many times as large as the view is at its distance. */
static const double BACKDROP_VIEWS = 1.5;

static bool is_empty(struct rt_box box)
{
    return box.lo.x > box.hi.x;
}

static struct rt_box lone_bounds(struct rt_object object, struct rt_mesh **mesh)
{
    object.mesh_index = 0;
    struct rt_scene lone = {.objects = &object, .object_count = 1, .meshes = mesh, .mesh_count = mesh ? 1 : 0};
    return rt_scene_bounds(&lone);
}

/* Whether the line through the point, in either sense of the direction, meets the box. */
static bool line_meets(struct rt_box box, struct rt_vec3 point, struct rt_vec3 direction)
{
    const double lo[] = {box.lo.x - point.x, box.lo.y - point.y, box.lo.z - point.z};
    const double hi[] = {box.hi.x - point.x, box.hi.y - point.y, box.hi.z - point.z};
    const double step[] = {direction.x, direction.y, direction.z};
    double enter = -INFINITY, leave = INFINITY;
    for (int axis = 0; axis < 3; axis++) {
        if (step[axis] != 0) {
            enter = fmax(enter, fmin(lo[axis] / step[axis], hi[axis] / step[axis]));
            leave = fmin(leave, fmax(lo[axis] / step[axis], hi[axis] / step[axis]));
        } else if (lo[axis] > 0 || hi[axis] < 0) {
            return false;
        }
    }
    return enter <= leave;
}

static struct rt_vec3 center_of(struct rt_box box)
{
    return rt_add(rt_scale(box.lo, 0.5F), rt_scale(box.hi, 0.5F));
}

static bool is_backdrop(struct rt_box box, const struct rt_camera *camera)
{
    const struct rt_view *view = &camera->view;
    double view_diagonal = rt_length(rt_vec3(view->x_right - view->x_left, view->y_top - view->y_bottom, 0));
    double distance = rt_dot(rt_sub(center_of(box), view->position), view->forward);
    distance = view->is_orthographic && distance > 0 ? 1 : distance;
    return rt_length(rt_sub(box.hi, box.lo)) > BACKDROP_VIEWS * view_diagonal * distance ||
           line_meets(box, view->position, camera->up_hint);
}

struct rt_box *subject_boxes(const struct rt_scene *scene)
{
    struct rt_box *meshes = rt_alloc(scene->mesh_count, sizeof *meshes);
    for (uint32_t index = 0; index < scene->mesh_count; index++) {
        struct rt_object in_place = {.shape = RT_SHAPE_MESH, .world_from_object = RT_IDENTITY};
        meshes[index] = lone_bounds(in_place, &scene->meshes[index]);
    }
    struct rt_box *boxes = rt_alloc(scene->object_count, sizeof *boxes);
    for (uint32_t index = 0; index < scene->object_count; index++) {
        const struct rt_object *object = &scene->objects[index];
        boxes[index] = object->shape == RT_SHAPE_MESH
                           ? rt_transform_box(&object->world_from_object, meshes[object->mesh_index])
                           : lone_bounds(*object, NULL);
    }
    free(meshes);
    return boxes;
}

static struct rt_box subject_bounds(const struct rt_scene *scene, const struct rt_camera *camera)
{
    struct rt_box all = RT_BOX_EMPTY, subject = RT_BOX_EMPTY, *boxes = subject_boxes(scene);
    for (uint32_t index = 0; index < scene->object_count; index++) {
        struct rt_box box = boxes[index];
        if (!is_empty(box)) {
            all = rt_box_join(all, box);
            subject = is_backdrop(box, camera) ? subject : rt_box_join(subject, box);
        }
    }
    free(boxes);
    return is_empty(subject) ? all : subject;
}

struct rt_vec3 subject_center(const struct rt_scene *scene, const struct rt_camera *camera)
{
    const struct rt_view *view = &camera->view;
    struct rt_box box = subject_bounds(scene, camera);
    if (is_empty(box)) {
        return rt_add(view->position, view->forward);
    }
    struct rt_vec3 center = center_of(box);
    if (rt_dot(rt_sub(center, view->position), view->forward) > 0) {
        return center;
    }
    double quarter_size = rt_length(rt_sub(box.hi, box.lo)) / 4;
    return rt_add(view->position, rt_scale(view->forward, quarter_size > 0 ? (float)quarter_size : 1));
}
