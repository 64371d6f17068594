#include "worker/tracer/process/held_scenes.h"

#include "common/base/clock.h"
#include "common/base/memory.h"
#include "worker/cache/blob_file.h"
#include "worker/render/posed_scene.h"
#include "worker/tracer/process/memory_watch.h"

#include <malloc.h>
#include <stdlib.h>

struct held_scene {
    struct hash manifest;
    struct rt_scene scene;
    struct posed_scene posed;
};

struct held_scenes {
    struct renderer *renderer;
    struct rt_pool *pool;
    struct tracer_shared *shared;
    struct bundle_loader *loader;
    struct held_scene *held[TRACER_SCENES_MAX]; /* the last used first */
    size_t count;
    enum rt_code read_failure; /* of the load under way, or 0 */
};

static bool get_blob(void *context, const struct blob_ref *ref, struct rt_buffer *out, struct rt_error *err)
{
    struct held_scenes *scenes = context;
    bool ok = blob_file_read(scenes->shared->config.cache_folder, ref, &scenes->shared->control, out, err);
    scenes->read_failure = ok ? scenes->read_failure : err->code;
    return ok;
}

struct held_scenes *held_scenes_new(struct renderer *renderer, struct rt_pool *pool, struct tracer_shared *shared)
{
    struct held_scenes *scenes = rt_alloc(1, sizeof *scenes);
    *scenes = (struct held_scenes){.renderer = renderer, .pool = pool, .shared = shared};
    scenes->loader = bundle_loader_new(get_blob, scenes);
    bundle_loader_use_pool(scenes->loader, pool);
    return scenes;
}

static void publish(const struct held_scenes *scenes)
{
    for (size_t index = 0; index < TRACER_SCENES_MAX; index++) {
        scenes->shared->scene_tags[index] =
            index < scenes->count ? tracer_scene_tag(&scenes->held[index]->manifest) : 0;
    }
}

static void held_scene_free(struct held_scene *held)
{
    posed_scene_release(&held->posed);
    rt_scene_release(&held->scene);
    free(held);
}

static void keep_at_most(struct held_scenes *scenes, size_t count)
{
    while (scenes->count > count) {
        held_scene_free(scenes->held[--scenes->count]);
    }
    bundle_loader_trim(scenes->loader);
    publish(scenes);
}

static void shed_if_tight(struct held_scenes *scenes, size_t kept_count)
{
    if (scenes->count > kept_count && memory_watch_is_tight()) {
        keep_at_most(scenes, kept_count);
        malloc_trim(0);
    }
}

void held_scenes_clear(struct held_scenes *scenes)
{
    keep_at_most(scenes, 0);
    malloc_trim(0);
}

/* Where one file is damaged others may be, and one more fetch should mend them all. */
static void weed_cache(struct held_scenes *scenes, const struct rt_buffer *manifest)
{
    struct blob_ref *refs = NULL;
    size_t count = 0;
    struct rt_buffer bytes = {0};
    struct rt_error ignored;
    bundle_list_blobs(manifest->data, manifest->size, &refs, &count, &ignored);
    for (size_t index = 0; index < count; index++) {
        get_blob(scenes, &refs[index], &bytes, &ignored);
    }
    rt_buffer_release(&bytes);
    free(refs);
}

static bool load(struct held_scenes *scenes, const struct blob_ref *ref, struct rt_scene *out, struct trace_end *end)
{
    scenes->read_failure = 0;
    struct rt_buffer manifest = {0};
    bool has_manifest = get_blob(scenes, ref, &manifest, &end->error);
    bool ok = has_manifest && bundle_load(scenes->loader, manifest.data, manifest.size, out, &end->error);
    if (!ok) {
        end->outcome = !scenes->read_failure                  ? TRACE_BAD_SCENE
                       : scenes->read_failure == RT_CANCELLED ? TRACE_CANCELLED
                                                              : TRACE_LACKS_BLOB;
    }
    if (has_manifest && scenes->read_failure == RT_INVALID) {
        weed_cache(scenes, &manifest);
    }
    rt_buffer_release(&manifest);
    return ok;
}

/* Beyond the references of the loader and of the scene itself. */
static bool shares_a_mesh(const struct rt_scene *scene)
{
    for (uint32_t index = 0; index < scene->mesh_count; index++) {
        if (scene->meshes[index]->reference_count > 2) {
            return true;
        }
    }
    return false;
}

/* Adds the time that it takes to this stage. */
static bool show(struct held_scenes *scenes, struct held_scene *held, struct rt_camera *camera, uint64_t *stage_ns,
                 struct trace_end *end)
{
    uint64_t start_ns = rt_now_ns();
    bool builds = !posed_scene_is_ready(&held->posed, camera);
    scenes->shared->phase = builds ? PHASE_BUILDING : PHASE_TRACING;
    bool ok = posed_scene_show(&held->posed, camera, &scenes->shared->control, &end->error);
    *stage_ns += builds ? rt_now_ns() - start_ns : 0;
    end->outcome = ok ? TRACE_DONE : end->error.code == RT_CANCELLED ? TRACE_CANCELLED : TRACE_BAD_SCENE;
    return ok;
}

static struct held_scene *prepare(struct held_scenes *scenes, const struct blob_ref *manifest, struct rt_camera *camera,
                                  struct trace_end *end)
{
    struct tracer_shared *shared = scenes->shared;
    struct held_scene *held = rt_alloc(1, sizeof *held);
    held->manifest = manifest->hash;
    held->posed = (struct posed_scene){.renderer = scenes->renderer, .pool = scenes->pool, .scene = &held->scene};
    uint64_t start_ns = rt_now_ns();
    shared->phase = PHASE_LOADING;
    if (rt_now_ms() < shared->frugal_until_ms) {
        held_scenes_clear(scenes);
    }
    shed_if_tight(scenes, 1);
    shared->holds_other_scenes = scenes->count > 0;
    if (load(scenes, manifest, &held->scene, end)) {
        shed_if_tight(scenes, shares_a_mesh(&held->scene) ? 1 : 0);
        shared->holds_other_scenes = scenes->count > 0;
        memory_watch_check();
        end->stages.load_ns = rt_now_ns() - start_ns;
        show(scenes, held, camera, &end->stages.build_ns, end);
    }
    if (!held->posed.prepared) {
        held_scene_free(held);
        bundle_loader_trim(scenes->loader);
        return NULL;
    }
    return held;
}

struct render_scene *held_scenes_get(struct held_scenes *scenes, const struct blob_ref *manifest,
                                     struct rt_camera *camera, struct trace_end *end)
{
    size_t position = 0;
    while (position < scenes->count && !hash_equal(&scenes->held[position]->manifest, &manifest->hash)) {
        position++;
    }
    bool is_new = position == scenes->count;
    struct held_scene *held = is_new ? prepare(scenes, manifest, camera, end) : scenes->held[position];
    if (!held) {
        return NULL;
    }
    if (is_new) {
        keep_at_most(scenes, TRACER_SCENES_MAX - 1);
        position = scenes->count++;
    }
    memmove(&scenes->held[1], &scenes->held[0], position * sizeof(void *));
    scenes->held[0] = held;
    if (is_new) {
        shed_if_tight(scenes, 1);
        memory_watch_check();
    }
    publish(scenes);
    scenes->shared->holds_other_scenes = scenes->count > 1;
    return is_new || show(scenes, held, camera, &end->stages.pose_ns, end) ? held->posed.prepared : NULL;
}
