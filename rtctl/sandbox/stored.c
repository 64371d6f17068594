#include "rtctl/sandbox/stored.h"

#include "common/scene/validate.h"
#include "rtctl/frames/flags/overrides.h"
#include "rtctl/frames/images/fingerprint.h"
#include "rtctl/frames/surprises.h"

struct repacking {
    struct client *client;
    const struct frame_options *options;
    struct parcel *parcel;
    struct rt_list *warnings;
    struct surprises warned;
    struct bundle_loader *loader;
    struct fingerprinter fingerprinter;
    struct rt_scene scene; /* with the frames that were picked since it was loaded */
    struct hash scene_hash;
};

static bool get_blob(void *context, const struct blob_ref *ref, struct rt_buffer *out, struct rt_error *err)
{
    struct client *client = context;
    struct message message = {MESSAGE_GET_BLOB, .blob = ref->hash};
    client_send(client, &message);
    rt_buffer_truncate(out, 0);
    do {
        if (!client_receive(client, &message, err)) {
            return false;
        }
        if (message.kind == MESSAGE_CHUNK) {
            rt_buffer_append(out, message.chunk.data, message.chunk.size);
        }
    } while (message.kind != MESSAGE_NO_BLOB && out->size < ref->size);
    struct hash actual = hash_of(out->data, out->size);
    return hash_equal(&actual, &ref->hash) ||
           rt_fail(err, RT_NOT_FOUND, "the master no longer has all of the job's scene; submit it again");
}

static bool pack_scene(struct repacking *repacking, struct rt_error *err)
{
    bool ok = parcel_add_scene(repacking->parcel, &repacking->scene, NULL, err);
    rt_scene_release(&repacking->scene);
    return ok;
}

static bool load_scene(struct repacking *repacking, struct blob_ref ref, struct rt_error *err)
{
    if (hash_equal(&ref.hash, &repacking->scene_hash)) {
        return true;
    }
    struct rt_buffer manifest = {0};
    bool ok = pack_scene(repacking, err) && get_blob(repacking->client, &ref, &manifest, err) &&
              bundle_load(repacking->loader, manifest.data, manifest.size, &repacking->scene, err);
    rt_buffer_release(&manifest);
    if (ok) {
        repacking->scene_hash = ref.hash;
        fingerprinter_take_scene(&repacking->fingerprinter, &repacking->scene, NULL);
        bundle_loader_trim(repacking->loader);
    }
    return ok;
}

static bool add_frame(struct repacking *repacking, struct message_frame frame, uint32_t index, struct rt_error *err)
{
    struct rt_camera camera;
    if (!camera_decode(&camera, frame.camera.data, frame.camera.size, err)) {
        return false;
    }
    camera.number = camera.number == RT_NONE ? index + 1 : camera.number;
    if (!selection_holds(repacking->options->frames, camera.number)) {
        return true;
    }
    if (!load_scene(repacking, frame.scene, err) ||
        !override_camera(&camera, &repacking->scene, repacking->options, err) || !rt_camera_validate(&camera, err)) {
        return false;
    }
    warn_of_surprises(&repacking->warned, repacking->options, &camera, repacking->warnings);
    fingerprinter_stamp(&repacking->fingerprinter, &camera);
    rt_scene_add_camera(&repacking->scene, &camera);
    return true;
}

static bool add_frames(struct repacking *repacking, struct rt_error *err)
{
    for (uint32_t index = 0;; index++) {
        struct message message = {MESSAGE_REQUEST, .request = {.offset = index}};
        client_send(repacking->client, &message);
        if (!client_receive(repacking->client, &message, err)) {
            return false;
        }
        if (message.kind != MESSAGE_FRAME) {
            return pack_scene(repacking, err);
        }
        if (!add_frame(repacking, message.frame, index, err)) {
            return false;
        }
    }
}

bool stored_pack_frames(struct client *client, const struct frame_options *options, struct parcel *parcel,
                        struct rt_list *warnings, struct rt_error *err)
{
    struct repacking repacking = {.client = client,
                                  .options = options,
                                  .parcel = parcel,
                                  .warnings = warnings,
                                  .loader = bundle_loader_new(get_blob, client)};
    bool ok = add_frames(&repacking, err);
    rt_scene_release(&repacking.scene);
    fingerprinter_release(&repacking.fingerprinter);
    bundle_loader_free(repacking.loader);
    return ok && (parcel_frame_count(parcel) ||
                  rt_fail(err, RT_INVALID, "--frames %s picks none of the job's frames", options->frames.text));
}
