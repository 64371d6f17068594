/* Bundles and cameras as a worker gets them. What passes is also traced, since passing promises that this is safe.
 *
 * After one byte that picks the way, the input is either taken whole as a manifest, a camera and every blob, or is a
 * list of patches (2 bytes of offset, 4 of data) to a valid camera and manifest, which gets far deeper. */
#include "common/base/memory.h"
#include "proto/bundle/bundle.h"
#include "proto/encoding/pack.h"
#include "tests/fuzz/fuzz.h"
#include "tests/unit/proto/sample_scene.h"
#include "worker/render/render.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

enum { PATCH_BYTES = 6, WORK_MAX = 2 };

static struct rt_buffer valid; /* a camera, then a manifest */
static size_t valid_camera_size;
static struct renderer *renderer;

static bool put_blob(void *context, const struct blob_ref *ref, struct rt_buffer *bytes, struct rt_error *err)
{
    (void)ref, (void)err;
    rt_buffer_append(context, bytes->data, bytes->size);
    return true;
}

static void set_up(void)
{
    struct rt_error err;
    struct rt_camera camera = sample_camera();
    camera_encode(&camera, &valid);
    valid_camera_size = valid.size;
    struct rt_scene scene = sample_scene();
    struct bundle_writer *writer = bundle_writer_new(put_blob, &valid);
    bundle_write(writer, &scene, &(struct blob_ref){0}, &err);
    bundle_writer_free(writer);
    rt_scene_release(&scene);
    renderer = renderer_new(NULL, RENDER_ISA_AUTO, &err);
}

/* Any blob is the end of the manifest. */
static bool get_blob(void *context, const struct blob_ref *ref, struct rt_buffer *out, struct rt_error *err)
{
    (void)err;
    const struct rt_bytes *manifest = context;
    size_t size = RT_MIN(ref->size, manifest->size);
    rt_buffer_truncate(out, 0);
    rt_buffer_append(out, manifest->data + manifest->size - size, size);
    return true;
}

static void on_tile(void *context, size_t rect_index, const struct rt_tile *tile, struct render_cost cost)
{
    (void)context, (void)rect_index, (void)cost;
    for (size_t index = 0; index < rt_tile_value_count(tile->rect, tile->channels); index++) {
        assert(isfinite(tile->values[index]));
    }
}

static void trace(const struct rt_scene *scene, struct rt_camera camera)
{
    camera.sampling.count = RT_MIN(camera.sampling.count, WORK_MAX);
    camera.transport.depth_max = RT_MIN(camera.transport.depth_max, WORK_MAX);
    camera.transport.splitting = RT_MIN(camera.transport.splitting, WORK_MAX);
    struct rt_rect rect = rt_tile_rect(camera.region, 4, 0);
    struct render_scene *prepared = render_scene_new(renderer, scene, NULL);
    render_tiles(prepared, &(struct render_request){&camera, &rect, 1, on_tile, NULL}, NULL);
    render_scene_free(prepared);
}

static void open_frame(struct rt_bytes encoded_camera, struct rt_bytes manifest)
{
    struct rt_error err;
    struct rt_camera camera;
    bool has_camera = camera_decode(&camera, encoded_camera.data, encoded_camera.size, &err);
    struct blob_ref *refs = NULL;
    bundle_list_blobs(manifest.data, manifest.size, &refs, &(size_t){0}, &err);
    free(refs);
    struct bundle_loader *loader = bundle_loader_new(get_blob, &manifest);
    struct rt_scene scene = {0};
    if (bundle_load(loader, manifest.data, manifest.size, &scene, &err)) {
        trace(&scene, has_camera ? camera : sample_camera());
    }
    rt_scene_release(&scene);
    bundle_loader_trim(loader);
    bundle_loader_free(loader);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (!renderer) {
        set_up();
    }
    if (size && data[0] % 4 == 0) {
        struct rt_bytes rest = {data + 1, size - 1};
        open_frame(rest, rest);
        return 0;
    }
    uint8_t *patched = rt_copy(valid.data, valid.size, 1);
    for (size_t at = 1; at + PATCH_BYTES <= size; at += PATCH_BYTES) {
        size_t offset = (size_t)(data[at] | data[at + 1] << 8) % valid.size;
        memcpy(patched + offset, data + at + 2, RT_MIN(sizeof(uint32_t), valid.size - offset));
    }
    open_frame((struct rt_bytes){patched, valid_camera_size},
               (struct rt_bytes){patched + valid_camera_size, valid.size - valid_camera_size});
    free(patched);
    return 0;
}
