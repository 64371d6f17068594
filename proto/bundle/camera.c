/* Cameras as bytes, and the version and records that they have in common with manifests. */
#include "proto/bundle/format.h"

#include "common/scene/validate.h"

#include <inttypes.h>
#include <string.h>

enum {
    CAMERA_RECORD_BYTES = offsetof(struct rt_camera, output_count) - offsetof(struct rt_camera, view),
    OUTPUT_RECORD_BYTES = sizeof(struct rt_output) - offsetof(struct rt_output, format),
};

static char *camera_record(const struct rt_camera *camera)
{
    return (char *)camera + offsetof(struct rt_camera, view);
}

static char *output_record(const struct rt_output *output)
{
    return (char *)output + offsetof(struct rt_output, format);
}

bool bundle_unpack_version(struct unpack_list *fields, struct rt_error *err)
{
    uint64_t version = unpack_uint(fields, UINT64_MAX);
    if (version <= BUNDLE_VERSION) {
        return true;
    }
    unpack_reject(fields, "its version is unknown");
    return rt_fail(err, RT_PROTOCOL, "the scene is in format %" PRIu64 ", and this release reads up to %d: upgrade it",
                   version, BUNDLE_VERSION);
}

void bundle_unpack_record(struct unpack_list *fields, void *out, size_t size)
{
    struct byte_span record = unpack_bytes(fields);
    memset(out, 0, size);
    if (record.size > size) {
        unpack_reject(fields, "a record has fields of a later release");
    } else {
        memcpy(out, record.data, record.size);
    }
}

void camera_encode(const struct rt_camera *camera, struct rt_buffer *out)
{
    pack_list(out, 4);
    pack_uint(out, BUNDLE_VERSION);
    pack_text(out, camera->name);
    pack_bytes(out, camera_record(camera), CAMERA_RECORD_BYTES);
    pack_list(out, camera->output_count);
    for (uint32_t index = 0; index < camera->output_count; index++) {
        pack_list(out, 2);
        pack_text(out, camera->outputs[index].name);
        pack_bytes(out, output_record(&camera->outputs[index]), OUTPUT_RECORD_BYTES);
    }
}

bool camera_decode(struct rt_camera *out, const void *data, size_t size, struct rt_error *err)
{
    memset(out, 0, sizeof *out);
    struct unpacker unpacker;
    struct unpack_list fields = unpack_begin(&unpacker, data, size);
    if (!bundle_unpack_version(&fields, err)) {
        unpack_end(&unpacker, &(struct rt_error){0});
        return false;
    }
    unpack_text(&fields, out->name, sizeof out->name);
    bundle_unpack_record(&fields, camera_record(out), CAMERA_RECORD_BYTES);
    struct unpack_list outputs = unpack_list(&fields);
    if (outputs.left_count > RT_OUTPUTS_MAX) {
        unpack_reject(&outputs, "it has too many outputs");
    }
    while (outputs.left_count) {
        struct rt_output *output = &out->outputs[out->output_count++];
        struct unpack_list pair = unpack_list(&outputs);
        unpack_text(&pair, output->name, sizeof output->name);
        bundle_unpack_record(&pair, output_record(output), OUTPUT_RECORD_BYTES);
    }
    return (unpack_end(&unpacker, err) || rt_wrap(err, "camera")) && rt_camera_validate(out, err);
}
