/* Still spheres and small still meshes are baked into the world's own tree; all else enters it as an instance.
 * Baking rounds differently, so what is baked depends on the scene alone. */
#include "common/base/memory.h"
#include "worker/render/bvh/build.h"
#include "worker/render/bvh/meshes.h"
#include "worker/render/bvh/pairs.h"
#include "worker/render/bvh/placement.h"

#include <stdlib.h>

enum {
    /* Baked triangles are built again for every frame, which at this count takes a few milliseconds. */
    BAKED_TRIANGLES_MAX = 100000,
    /* Layered materials mean path tracing, which takes long enough to pay for more, in meshes of up to this class. */
    LAYERED_BAKED_TRIANGLES_MAX = 400000,
    LAYERED_BAKED_CLASS_MAX = 15,
    /* Beyond that, a mesh is baked if it takes less room so than an instance, or than a tree that only it uses. */
    TINY_TRIANGLES_MAX = 2,
    TINY_UNSHARED_TRIANGLES_MAX = 16,
    POLL_OBJECTS = 4096,
    TASK_OBJECTS = 1024,
};

enum role { ROLE_NONE, ROLE_PLANE, ROLE_SPHERE, ROLE_BAKED_MESH, ROLE_INSTANCE, ROLE_COUNT };

struct plan {
    const struct rt_scene *scene;
    struct world *world;
    struct render_control *control;
    uint32_t *objects[ROLE_COUNT]; /* the indices of those with each role, rising */
    size_t counts[ROLE_COUNT], capacities[ROLE_COUNT];
    size_t baked_triangle_count;
    bool *mesh_is_filtered; /* by mesh: in some object */
    _Atomic float box_pad;
};

static bool is_still_mesh(const struct rt_scene *scene, const struct rt_object *object)
{
    return object->shape == RT_SHAPE_MESH && rt_is_zero(object->motion) && !rt_scene_flight(scene, object) &&
           !rt_scene_bend(scene, object);
}

static int size_class(uint32_t triangle_count)
{
    return 32 - __builtin_clz(triangle_count | 1);
}

/* Meshes of lower size classes are baked: as many classes as fit the budget. */
static int first_unbaked_class(const struct rt_scene *scene)
{
    uint64_t totals[33] = {0}, sum = 0;
    bool is_layered = false;
    for (const struct rt_object *object = scene->objects; object < scene->objects + scene->object_count; object++) {
        if (is_still_mesh(scene, object)) {
            uint32_t triangle_count = scene->meshes[object->mesh_index]->triangle_count;
            totals[size_class(triangle_count)] += triangle_count;
            is_layered |= scene->materials[object->material_index].kind == RT_MATERIAL_LAYERED;
        }
    }
    int first = 0;
    for (; first < 32; first++) {
        bool has_more_room = is_layered && first <= LAYERED_BAKED_CLASS_MAX;
        sum += totals[first];
        if (sum > (has_more_room ? LAYERED_BAKED_TRIANGLES_MAX : BAKED_TRIANGLES_MAX)) {
            break;
        }
    }
    return first;
}

static enum role role_of(const struct rt_scene *scene, uint32_t index, const uint32_t *use_counts, int unbaked_class)
{
    const struct rt_object *object = &scene->objects[index];
    if (object->shape == RT_SHAPE_PLANE) {
        return ROLE_PLANE;
    }
    if (object->shape != RT_SHAPE_MESH) {
        struct sphere sphere;
        return place_plain_sphere(&sphere, scene, index) ? ROLE_SPHERE
               : object->radius != 0                     ? ROLE_INSTANCE
                                                         : ROLE_NONE;
    }
    uint32_t triangle_count = scene->meshes[object->mesh_index]->triangle_count;
    bool tiny =
        triangle_count <= (use_counts[object->mesh_index] == 1 ? TINY_UNSHARED_TRIANGLES_MAX : TINY_TRIANGLES_MAX);
    return is_still_mesh(scene, object) && (tiny || size_class(triangle_count) < unbaked_class) ? ROLE_BAKED_MESH
                                                                                                : ROLE_INSTANCE;
}

static void assign_role(struct plan *plan, uint32_t index, enum role role)
{
    const struct rt_object *object = &plan->scene->objects[index];
    struct world *world = plan->world;
    plan->objects[role] = rt_grow(plan->objects[role], &plan->capacities[role], plan->counts[role] + 1, sizeof index);
    plan->objects[role][plan->counts[role]++] = index;
    if (role == ROLE_BAKED_MESH) {
        plan->baked_triangle_count += plan->scene->meshes[object->mesh_index]->triangle_count;
    } else if (object->shape == RT_SHAPE_MESH && !world->mesh_trees[object->mesh_index]) {
        struct mesh_tree_key key = {plan->scene->meshes[object->mesh_index],
                                    plan->mesh_is_filtered[object->mesh_index] ? OWNER_FILTERED : 0,
                                    rt_scene_bend(plan->scene, object)};
        world->mesh_trees[object->mesh_index] = mesh_tree_hold(world->builder, key);
    }
}

static void add_filters(const struct plan *plan)
{
    const struct rt_scene *scene = plan->scene;
    struct world *world = plan->world;
    for (uint32_t index = 0; index < scene->object_count; index++) {
        uint16_t filter = filter_of(scene, index);
        if (!filter) {
            continue;
        }
        world->filters = world->filters ? world->filters : rt_alloc(scene->object_count, sizeof *world->filters);
        world->filters[index] = filter;
        if (scene->objects[index].shape == RT_SHAPE_MESH) {
            plan->mesh_is_filtered[scene->objects[index].mesh_index] = true;
        }
    }
}

static void assign_roles(struct plan *plan)
{
    const struct rt_scene *scene = plan->scene;
    uint32_t *use_counts = rt_alloc(scene->mesh_count, sizeof *use_counts);
    for (uint32_t index = 0; index < scene->object_count; index++) {
        if (scene->objects[index].shape == RT_SHAPE_MESH) {
            use_counts[scene->objects[index].mesh_index]++;
        }
    }
    int unbaked_class = first_unbaked_class(scene);
    for (uint32_t index = 0; index < scene->object_count; index++) {
        if (index % POLL_OBJECTS == 0 && !render_control_step(plan->control)) {
            break;
        }
        assign_role(plan, index, role_of(scene, index, use_counts, unbaked_class));
    }
    free(use_counts);
}

static void add_planes(const struct plan *plan)
{
    struct world *world = plan->world;
    world->plane_count = plan->counts[ROLE_PLANE];
    world->planes = rt_alloc(world->plane_count, sizeof *world->planes);
    for (uint32_t index = 0; index < world->plane_count; index++) {
        world->planes[index] = place_plane(plan->scene, plan->objects[ROLE_PLANE][index]);
    }
}

static void add_spheres(const struct plan *plan, struct item *items)
{
    struct world *world = plan->world;
    bool loose =
        plan->counts[ROLE_SPHERE] <= LOOSE_SPHERES_MAX && plan->baked_triangle_count + plan->counts[ROLE_INSTANCE] == 0;
    for (size_t index = 0; index < plan->counts[ROLE_SPHERE]; index++) {
        struct sphere sphere;
        place_plain_sphere(&sphere, plan->scene, plan->objects[ROLE_SPHERE][index]);
        if (loose) {
            world->loose_spheres[world->loose_sphere_count++] = sphere;
        } else {
            item_set(&items[world->tree.item_count++], sphere_bounds(&sphere), BOX_PAD, 0,
                     sphere.owner | kind_bit(LINK_SPHERES));
        }
    }
}

static const struct tree *tree_of(const struct plan *plan, uint32_t object_index)
{
    const struct rt_object *object = &plan->scene->objects[object_index];
    if (object->shape != RT_SHAPE_MESH) {
        return NULL;
    }
    const struct mesh_tree *entry = plan->world->mesh_trees[object->mesh_index];
    return entry->keys ? entry->keys : &entry->tree;
}

static void place_instances(void *context, size_t task_index, unsigned thread_index)
{
    (void)thread_index;
    struct plan *plan = context;
    struct world *world = plan->world;
    struct item *items = (struct item *)world->tree.items + world->tree.item_count;
    size_t end =
        render_control_step(plan->control) ? RT_MIN((task_index + 1) * TASK_OBJECTS, world->instance_count) : 0;
    for (size_t index = task_index * TASK_OBJECTS; index < end; index++) {
        uint32_t object_index = plan->objects[ROLE_INSTANCE][index];
        struct placement placed = place_instance(plan->scene, object_index, tree_of(plan, object_index));
        world->instances[index] = placed.instance;
        item_set(&items[index], placed.bounds, placed.box_pad, index,
                 kind_bit(LINK_INSTANCE) | (placed.instance.owner & OWNER_FILTERED));
        for (float pad = plan->box_pad; pad < placed.box_pad;) {
            atomic_compare_exchange_weak(&plan->box_pad, &pad, placed.box_pad);
        }
    }
}

static bool add_instances(struct plan *plan)
{
    struct world *world = plan->world;
    uint32_t *objects = plan->objects[ROLE_INSTANCE];
    for (size_t index = 0; index < plan->counts[ROLE_INSTANCE]; index++) {
        const struct tree *tree = tree_of(plan, objects[index]);
        if (!tree || tree->item_count > 0) {
            objects[world->instance_count++] = objects[index];
        }
    }
    world->instances = rt_alloc_bulk(world->instance_count, sizeof *world->instances);
    rt_pool_for(world->builder->pool, (world->instance_count + TASK_OBJECTS - 1) / TASK_OBJECTS, place_instances, plan);
    world->tree.item_count += world->instance_count;
    world->box_pad = plan->box_pad;
    return render_control_step(plan->control);
}

static struct placed_mesh baked_mesh(const struct rt_scene *scene, uint32_t owner)
{
    const struct rt_object *object = &scene->objects[owner & OWNER_OBJECT_MASK];
    return (struct placed_mesh){scene->meshes[object->mesh_index],
                                rt_is_identity(&object->world_from_object) ? NULL : &object->world_from_object, owner,
                                false};
}

static bool add_baked_meshes(const struct plan *plan)
{
    size_t count = plan->counts[ROLE_BAKED_MESH];
    struct placed_mesh *meshes = rt_alloc(count, sizeof *meshes);
    for (size_t index = 0; index < count; index++) {
        uint32_t object_index = plan->objects[ROLE_BAKED_MESH][index];
        const struct rt_transform *transform = &plan->scene->objects[object_index].world_from_object;
        uint32_t flags = rt_determinant(transform) < 0 ? OWNER_MIRRORED : 0;
        meshes[index] = baked_mesh(plan->scene, owner_of(plan->scene, object_index) | flags);
    }
    bool done = pairs_add(&plan->world->tree, meshes, count, plan->world->builder->pool, plan->control);
    free(meshes);
    return done;
}

static void describe(const void *context, const struct item *item, float *words, size_t stride)
{
    const struct plan *plan = context;
    struct sphere sphere;
    if (item->owner & kind_bit(LINK_PAIRS)) {
        struct placed_mesh placed = baked_mesh(plan->scene, item->owner);
        pair_describe(&placed, item->code, words, stride);
    } else if (item->owner & kind_bit(LINK_INSTANCE)) {
        struct instance instance = plan->world->instances[item->code];
        _Static_assert(sizeof instance <= DESCRIPTION_WORDS_MAX * sizeof *words, "an instance describes itself");
        instance.owner &= ~OWNER_OBJECT_MASK;
        memcpy(words, &instance, sizeof instance);
    } else if (place_plain_sphere(&sphere, plan->scene, item->owner & OWNER_OBJECT_MASK)) {
        words[0] = sphere.center.x;
        words[stride] = sphere.center.y;
        words[2 * stride] = sphere.center.z;
        words[SPHERE_RADIUS * stride] = sphere.radius;
    }
}

static bool fill_world(struct plan *plan)
{
    struct world *world = plan->world;
    add_filters(plan);
    assign_roles(plan);
    if (!mesh_trees_build(world->builder, plan->control)) {
        return false;
    }
    add_planes(plan);
    add_spheres(plan, tree_init(&world->tree,
                                plan->counts[ROLE_SPHERE] + plan->counts[ROLE_INSTANCE] + plan->baked_triangle_count));
    struct build_request request = {describe, plan, world->builder->pool, plan->control};
    return add_instances(plan) && add_baked_meshes(plan) && tree_build(&world->tree, &request);
}

static void measure_world(struct world *world)
{
    world->item_count = world->tree.item_count;
    for (uint32_t index = 0; index < world->mesh_count; index++) {
        if (world->mesh_trees[index]) {
            world->depth = RT_MAX(world->depth, world->mesh_trees[index]->tree.depth);
            world->item_count += world->mesh_trees[index]->tree.item_count;
        }
    }
    world->depth += world->tree.depth;
}

struct world *world_new(struct world_builder *builder, const struct rt_scene *scene, struct render_control *control)
{
    struct world *world = rt_alloc(1, sizeof *world);
    world->builder = builder;
    world->mesh_count = scene->mesh_count;
    world->mesh_trees = rt_alloc(scene->mesh_count, sizeof *world->mesh_trees);
    struct plan plan = {.scene = scene, .world = world, .control = control, .box_pad = BOX_PAD};
    plan.mesh_is_filtered = rt_alloc(scene->mesh_count, sizeof *plan.mesh_is_filtered);
    bool done = fill_world(&plan);
    free(plan.mesh_is_filtered);
    for (int role = 0; role < ROLE_COUNT; role++) {
        free(plan.objects[role]);
    }
    if (!done) {
        world_free(world);
        return NULL;
    }
    world->has_only_pairs = plan.counts[ROLE_SPHERE] + world->instance_count == 0;
    measure_world(world);
    return world;
}

void world_set_coverage(struct world *world, coverage_function *coverage_at, const void *context)
{
    world->coverage_at = coverage_at;
    world->coverage_context = context;
}

void world_free(struct world *world)
{
    if (!world) {
        return;
    }
    for (uint32_t index = 0; index < world->mesh_count; index++) {
        mesh_tree_drop(world->builder, world->mesh_trees[index]);
    }
    tree_release(&world->tree);
    free(world->mesh_trees);
    free(world->instances);
    free(world->planes);
    free(world->filters);
    free(world);
}
