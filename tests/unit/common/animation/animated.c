#include "tests/unit/common/animation/animated.h"

#include "common/scene/validate.h"

static struct rt_scene *unposed, posed;
static struct rt_error fault;

static bool import(const char *text)
{
    unposed = try_reading("a.json", text, (struct rt_import_options){.keeps_animation = true}, &fault);
    assert_string_equal(last_warnings(), "");
    return unposed != NULL;
}

struct rt_scene *read_animated(const char *text)
{
    if (!import(text)) {
        fail_msg("%s", fault.message);
    }
    return unposed;
}

const struct rt_scene *pose_at(uint32_t playing, double time_s)
{
    rt_scene_release(&posed);
    if (!rt_pose(&posed, unposed, (struct rt_moment){playing, time_s}, NULL, &fault) ||
        !rt_scene_validate(&posed, &fault)) {
        fail_msg("%s", fault.message);
    }
    assert_false(rt_scene_is_animated(&posed));
    return &posed;
}

const char *refusal_of(const char *text)
{
    assert_false(import(text));
    return fault.message;
}

struct rt_vec3 world_point(const struct rt_scene *still, uint32_t object_index, struct rt_vec3 point)
{
    assert_true(object_index < still->object_count);
    return rt_transform_point(&still->objects[object_index].world_from_object, point);
}
