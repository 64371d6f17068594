/* Cameras as bytes. */
#include "proto/bundle/format.h"

#include "common/base/memory.h"
#include "common/scene/lut.h"
#include "common/scene/validate.h"

#include <string.h>

static void pack_record(struct rt_buffer *out, const struct rt_record_kind *kind, const void *record)
{
    struct rt_buffer rows = {0};
    rt_rows_encode(kind, record, 1, &rows);
    pack_bytes(out, rows.data, rows.size);
    rt_buffer_release(&rows);
}

void camera_encode(const struct rt_camera *camera, struct rt_buffer *out)
{
    pack_list(out, 4);
    pack_uint(out, BUNDLE_VERSION);
    pack_text(out, camera->name);
    pack_record(out, &RT_CAMERA_RECORD, camera);
    pack_list(out, camera->output_count);
    for (uint32_t index = 0; index < camera->output_count; index++) {
        pack_list(out, 2);
        pack_text(out, camera->outputs[index].name);
        pack_record(out, &RT_OUTPUT_RECORD, &camera->outputs[index]);
    }
}

static bool unpack_camera(struct rt_camera *out, struct unpack_list *fields, struct rt_error *err)
{
    uint32_t version = bundle_unpack_version(fields, err);
    if (!version) {
        return false;
    }
    unpack_text(fields, out->name, sizeof out->name);
    bool ok = bundle_decode_record(version, &RT_CAMERA_RECORD, unpack_bytes(fields), out, err);
    struct unpack_list outputs = unpack_list(fields);
    ok = ok && (outputs.left_count <= RT_OUTPUTS_MAX || rt_fail(err, RT_PROTOCOL, "a camera has too many outputs"));
    while (ok && outputs.left_count) {
        struct rt_output *output = &out->outputs[out->output_count++];
        struct unpack_list pair = unpack_list(&outputs);
        unpack_text(&pair, output->name, sizeof output->name);
        ok = bundle_decode_record(version, &RT_OUTPUT_RECORD, unpack_bytes(&pair), output, err);
    }
    return ok;
}

bool camera_decode(struct rt_camera *out, const void *data, size_t size, struct rt_error *err)
{
    memset(out, 0, sizeof *out);
    struct unpacker unpacker;
    struct unpack_list fields = unpack_begin(&unpacker, data, size);
    bool ok = unpack_camera(out, &fields, err);
    /* Broken msgpack explains whatever else went wrong. */
    struct rt_error broken;
    if (!unpack_end(&unpacker, &broken)) {
        *err = broken;
        return rt_wrap(err, "camera");
    }
    return ok && rt_camera_validate(out, err);
}

void look_encode(const struct rt_camera *camera, uint32_t output_index, size_t lut_number_count, struct rt_buffer *out)
{
    struct rt_camera alone = *camera;
    alone.outputs[0] = camera->outputs[output_index];
    alone.output_count = 1;
    struct rt_buffer encoded = {0};
    camera_encode(&alone, &encoded);
    pack_list(out, 2);
    pack_bytes(out, encoded.data, encoded.size);
    pack_bytes(out, alone.outputs[0].lut_numbers, lut_number_count * sizeof(float));
    rt_buffer_release(&encoded);
}

bool look_decode(struct rt_output *out, float **lut_numbers, const void *data, size_t size, struct rt_error *err)
{
    struct unpacker unpacker;
    struct unpack_list fields = unpack_begin(&unpacker, data, size);
    struct rt_bytes encoded = unpack_bytes(&fields), numbers = unpack_bytes(&fields);
    size_t count = numbers.size / sizeof(float);
    *lut_numbers = rt_copy(numbers.data, count, sizeof(float));
    struct rt_camera camera;
    if (!unpack_end(&unpacker, err) || !camera_decode(&camera, encoded.data, encoded.size, err) ||
        !rt_camera_attach_luts(&camera, *lut_numbers, count, err)) {
        return false;
    }
    *out = camera.outputs[0];
    return true;
}
