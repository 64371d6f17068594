#include "common/scene/view.h"

#include "common/math/transform.h"

bool rt_view_set_upright(struct rt_view *view, struct rt_vec3 upright, bool is_left_handed)
{
    /* In double, or an upright that is nearly parallel would give a right that is not perpendicular. */
    struct rt_vec3 f = view->forward, u = upright;
    struct rt_vec3 across = {(float)((double)f.y * u.z - (double)f.z * u.y),
                             (float)((double)f.z * u.x - (double)f.x * u.z),
                             (float)((double)f.x * u.y - (double)f.y * u.x)};
    if (!(rt_length(across) > 1e-6)) {
        return false;
    }
    struct rt_vec3 right = rt_unit(across);
    view->up = rt_unit(rt_cross(right, view->forward));
    view->right = is_left_handed ? rt_sub(rt_vec3(0, 0, 0), right) : right;
    return true;
}

void rt_view_turn(struct rt_view *view, struct rt_vec3 pivot, struct rt_vec3 axis, double degrees)
{
    struct rt_transform turn = rt_rotation(degrees, axis);
    view->position = rt_add(pivot, rt_transform_vector(&turn, rt_sub(view->position, pivot)));
    view->motion = rt_transform_vector(&turn, view->motion);
    view->right = rt_transform_vector(&turn, view->right);
    view->up = rt_transform_vector(&turn, view->up);
    view->forward = rt_transform_vector(&turn, view->forward);
}
