#include "tests/unit/worker/render/trace/reference.h"

#include "worker/render/trace/trace.h"

struct point {
    double x, y, z;
};

struct search {
    const struct probe_ray *ray;
    struct point origin, direction; /* in the object's space */
    int32_t object;
    double t;
    struct probe_hit hit;
};

static struct point exact(struct rt_vec3 a)
{
    return (struct point){a.x, a.y, a.z};
}

static struct point plus(struct point a, struct point b, double factor)
{
    return (struct point){a.x + b.x * factor, a.y + b.y * factor, a.z + b.z * factor};
}

static double dot(struct point a, struct point b)
{
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

static struct point cross(struct point a, struct point b)
{
    return (struct point){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

static struct point column(const struct rt_transform *transform, int index)
{
    return (struct point){transform->m[0][index], transform->m[1][index], transform->m[2][index]};
}

/* The weights of a, b and c that add up to the target, by Cramer's rule. */
static struct point solve(struct point a, struct point b, struct point c, struct point target)
{
    double volume = dot(a, cross(b, c));
    return (struct point){dot(target, cross(b, c)) / volume, dot(a, cross(target, c)) / volume,
                          dot(a, cross(b, target)) / volume};
}

static void offer(struct search *search, double t, int32_t part, double u, double v, bool culled)
{
    search->hit.blocked |= t > 0 && t < search->ray->t_max;
    if (t > 0 && t < search->t && !culled) {
        search->t = t;
        search->hit = (struct probe_hit){search->object, part, (float)t, (float)u, (float)v, true, false};
    }
}

static void search_mesh(struct search *search, const struct rt_mesh *mesh, bool culls)
{
    for (uint32_t index = 0; index < mesh->triangle_count; index++) {
        const uint32_t *corners = mesh->triangles[index];
        struct point a = exact(mesh->positions[corners[0]]);
        struct point ab = plus(exact(mesh->positions[corners[1]]), a, -1),
                     ac = plus(exact(mesh->positions[corners[2]]), a, -1);
        struct point w = solve(ab, ac, search->direction, plus(search->origin, a, -1));
        if (w.x >= 0 && w.y >= 0 && w.x + w.y <= 1 && dot(cross(ab, ac), cross(ab, ac)) > 0) {
            offer(search, -w.z, (int32_t)index, w.x, w.y, culls && dot(cross(ab, ac), search->direction) > 0);
        }
    }
}

/* Where the line is at that distance from the origin; the sign picks the root. */
static double root(struct point origin, struct point direction, double radius, int sign)
{
    double a = dot(direction, direction), b = dot(origin, direction);
    return (-b + sign * sqrt(b * b - a * (dot(origin, origin) - radius * radius))) / a;
}

static void search_shape(struct search *search, const struct rt_object *object)
{
    struct point origin = plus(search->origin, exact(object->center), -1), axis = exact(object->axis);
    double height = dot(origin, axis), climb = dot(search->direction, axis);
    struct point flat_origin = plus(origin, axis, -height), flat_direction = plus(search->direction, axis, -climb);
    for (int sign = -1; sign <= 1; sign += 2) {
        if (object->shape == RT_SHAPE_PLANE) {
            offer(search, -height / climb, 0, 0, 0, false);
        } else if (object->shape == RT_SHAPE_SPHERE) {
            offer(search, root(origin, search->direction, object->radius, sign), 0, 0, 0, false);
        } else {
            double side = root(flat_origin, flat_direction, object->radius, sign);
            double cap = (sign * (double)object->height / 2 - height) / climb;
            struct point on_cap = plus(flat_origin, flat_direction, cap);
            offer(search, fabs(height + side * climb) <= object->height / 2 ? side : -1, CYLINDER_SIDE, 0, 0, false);
            offer(search, sqrt(dot(on_cap, on_cap)) <= object->radius ? cap : -1,
                  sign > 0 ? CYLINDER_TOP : CYLINDER_BOTTOM, 0, 0, false);
        }
    }
}

struct probe_hit reference_trace(const struct rt_scene *scene, const struct probe_ray *ray)
{
    struct search search = {.ray = ray, .t = ray->t_max, .hit.object = -1};
    for (; search.object < (int32_t)scene->object_count && !ray->idle; search.object++) {
        const struct rt_object *object = &scene->objects[search.object];
        const struct rt_transform *m = &object->world_from_object;
        struct point start = plus(plus(exact(ray->origin), exact(object->motion), -ray->time), column(m, 3), -1);
        search.origin = solve(column(m, 0), column(m, 1), column(m, 2), start);
        search.direction = solve(column(m, 0), column(m, 1), column(m, 2), exact(ray->direction));
        if (object->shape == RT_SHAPE_MESH) {
            search_mesh(&search, scene->meshes[object->mesh_index], ray->passes & object->flags & RT_OBJECT_CULL_BACK);
        } else {
            search_shape(&search, object);
        }
    }
    return search.hit;
}
