#include "rtctl/farm/parcel.h"

#include "common/base/file.h"
#include "common/base/memory.h"
#include "common/base/random.h"
#include "common/base/scratch.h"
#include "rtctl/terminal/text.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* The second holds where the scratch file cannot be written. */
enum { HELD_BYTES_USUAL = 16 << 20, HELD_BYTES_MAX = 512 << 20 };

struct blob {
    struct blob_ref ref;    /* first, for hash_compare */
    struct rt_buffer bytes; /* empty if they are in the spill file */
    uint64_t spill_offset;
};

struct packed_frame {
    struct blob_ref scene;
    size_t camera_offset, camera_size;
};

struct parcel {
    struct bundle_writer *writer;
    struct blob *blobs;
    struct packed_frame *frames;
    size_t blob_count, blob_capacity, frame_count, frame_capacity;
    struct rt_buffer cameras;
    uint64_t held_bytes, spilled_bytes, sent_bytes;
    int spill_fd;
    const struct rt_list *warnings, *input_marks;
    struct message_submit submit;
    uint64_t job_id;
};

static bool spill(struct parcel *parcel, const struct rt_buffer *bytes)
{
    if (parcel->spill_fd < 0) {
        parcel->spill_fd = rt_scratch_open();
    }
    bool ok = parcel->spill_fd >= 0 && lseek(parcel->spill_fd, (off_t)parcel->spilled_bytes, SEEK_SET) >= 0 &&
              rt_write_all(parcel->spill_fd, bytes->data, bytes->size);
    parcel->spilled_bytes += ok ? bytes->size : 0;
    return ok;
}

static bool put_blob(void *context, const struct blob_ref *ref, struct rt_buffer *bytes, struct rt_error *err)
{
    struct parcel *parcel = context;
    parcel->blobs = rt_grow(parcel->blobs, &parcel->blob_capacity, parcel->blob_count + 1, sizeof *parcel->blobs);
    struct blob *blob = &parcel->blobs[parcel->blob_count++];
    *blob = (struct blob){.ref = *ref, .spill_offset = parcel->spilled_bytes};
    if (parcel->held_bytes + bytes->size > HELD_BYTES_USUAL && spill(parcel, bytes)) {
        return true;
    }
    if (parcel->held_bytes > HELD_BYTES_MAX) {
        return rt_fail_errno(err, "cannot keep the job's meshes and images in %s (set TMPDIR)", rt_scratch_folder());
    }
    parcel->held_bytes += bytes->size;
    blob->bytes = (struct rt_buffer){rt_realloc(bytes->data, bytes->size + 1, 1), bytes->size, bytes->size + 1};
    *bytes = (struct rt_buffer){0};
    return true;
}

struct parcel *parcel_new(void)
{
    struct parcel *parcel = rt_alloc(1, sizeof *parcel);
    parcel->writer = bundle_writer_new(put_blob, parcel);
    parcel->spill_fd = -1;
    return parcel;
}

void parcel_free(struct parcel *parcel)
{
    bundle_writer_free(parcel->writer);
    for (size_t index = 0; index < parcel->blob_count; index++) {
        rt_buffer_release(&parcel->blobs[index].bytes);
    }
    if (parcel->spill_fd >= 0) {
        close(parcel->spill_fd);
    }
    rt_buffer_release(&parcel->cameras);
    free(parcel->blobs);
    free(parcel->frames);
    free(parcel);
}

void parcel_spill_into(struct parcel *parcel, int fd)
{
    parcel->spill_fd = fd;
}

bool parcel_add_scene(struct parcel *parcel, const struct rt_scene *scene, struct rt_pool *pool, struct rt_error *err)
{
    if (parcel->frame_count + scene->camera_count > MESSAGE_JOB_FRAMES_MAX) {
        return rt_fail(err, RT_LIMIT, "the job is over the limit of %d frames; split it with --frames",
                       MESSAGE_JOB_FRAMES_MAX);
    }
    struct blob_ref manifest = {0};
    bundle_writer_use_pool(parcel->writer, pool);
    if (scene->camera_count && !bundle_write(parcel->writer, scene, &manifest, err)) {
        return false;
    }
    parcel->frames = rt_grow(parcel->frames, &parcel->frame_capacity, parcel->frame_count + scene->camera_count,
                             sizeof *parcel->frames);
    for (uint32_t index = 0; index < scene->camera_count; index++) {
        size_t offset = parcel->cameras.size;
        camera_encode(&scene->cameras[index], &parcel->cameras);
        parcel->frames[parcel->frame_count++] = (struct packed_frame){manifest, offset, parcel->cameras.size - offset};
    }
    return true;
}

void parcel_add_notes(struct parcel *parcel, const struct rt_list *warnings, const struct rt_list *input_marks)
{
    parcel->warnings = warnings;
    parcel->input_marks = input_marks;
}

size_t parcel_frame_count(const struct parcel *parcel)
{
    return parcel->frame_count;
}

uint64_t parcel_sent_bytes(const struct parcel *parcel)
{
    return parcel->sent_bytes;
}

static bool expect(struct client *client, enum message_kind kind, struct message *out, struct rt_error *err)
{
    return client_receive(client, out, err) && (out->kind == kind || client_fail_unexpected(out, err));
}

/* Offers every blob, and marks those that the master wants. */
static bool offer_blobs(const struct parcel *parcel, struct client *client, bool *wanted, struct rt_error *err)
{
    struct hash hashes[MESSAGE_HASHES_MAX];
    for (size_t first = 0; first < parcel->blob_count; first += MESSAGE_HASHES_MAX) {
        size_t count = RT_MIN(parcel->blob_count - first, MESSAGE_HASHES_MAX);
        for (size_t index = 0; index < count; index++) {
            hashes[index] = parcel->blobs[first + index].ref.hash;
        }
        struct message message = {MESSAGE_OFFER, .blobs = {hashes, count}};
        client_send(client, &message);
        if (!expect(client, MESSAGE_WANT, &message, err)) {
            return false;
        }
        for (size_t index = 0; index < message.blobs.count; index++) {
            const struct blob *blob =
                bsearch(&message.blobs.hashes[index], parcel->blobs + first, count, sizeof *blob, hash_compare);
            if (!blob) {
                return rt_fail(err, RT_PROTOCOL, "the master wants a blob that was not offered");
            }
            wanted[blob - parcel->blobs] = true;
        }
    }
    return true;
}

static void show_upload(const struct parcel *parcel, struct client *client, uint64_t wanted_bytes)
{
    double share = (double)parcel->sent_bytes / (double)wanted_bytes;
    if (progress_is_due(&client->progress, share)) {
        char detail[64];
        snprintf(detail, sizeof detail, "sending %s of scene", bytes_text(wanted_bytes).text);
        progress_show(&client->progress, share, progress_left_s(&client->progress, share), detail);
    }
}

/* A closed connection is no failure here: the next receive tells why it closed. */
static bool send_blob(struct parcel *parcel, struct client *client, const struct blob *blob, uint64_t wanted_bytes,
                      struct rt_error *err)
{
    static uint8_t spilled[MESSAGE_CHUNK_BYTES_MAX];
    bool open = client_send(client, &(struct message){MESSAGE_FILE, .file = {blob->ref.hash, blob->ref.size, ""}});
    for (uint64_t offset = 0; open && offset < blob->ref.size; offset += MESSAGE_CHUNK_BYTES_MAX) {
        size_t size = RT_MIN(blob->ref.size - offset, MESSAGE_CHUNK_BYTES_MAX);
        if (!blob->bytes.data && (lseek(parcel->spill_fd, (off_t)(blob->spill_offset + offset), SEEK_SET) < 0 ||
                                  !rt_read_all(parcel->spill_fd, spilled, size))) {
            return rt_fail_errno(err, "cannot read back the job's temporary file");
        }
        struct rt_bytes chunk = {blob->bytes.data ? blob->bytes.data + offset : spilled, size};
        open = client_send(client, &(struct message){MESSAGE_CHUNK, .chunk = chunk});
        parcel->sent_bytes += size;
        show_upload(parcel, client, wanted_bytes);
    }
    return true;
}

static bool send_blobs(struct parcel *parcel, struct client *client, struct rt_error *err)
{
    bool *wanted = rt_alloc(parcel->blob_count, sizeof *wanted);
    bool ok = offer_blobs(parcel, client, wanted, err);
    uint64_t wanted_bytes = 0;
    for (size_t index = 0; index < parcel->blob_count; index++) {
        wanted_bytes += wanted[index] ? parcel->blobs[index].ref.size : 0;
    }
    parcel->sent_bytes = 0;
    progress_init(&client->progress);
    for (size_t index = 0; ok && index < parcel->blob_count; index++) {
        ok = !wanted[index] || send_blob(parcel, client, &parcel->blobs[index], wanted_bytes, err);
    }
    progress_clear(&client->progress);
    free(wanted);
    return ok;
}

static void send_notes(const struct parcel *parcel, struct client *client)
{
    struct message message = {.kind = MESSAGE_WARNING};
    for (size_t index = 0; parcel->warnings && index < parcel->warnings->count; index++) {
        snprintf(message.warning, sizeof message.warning, "%s", (const char *)parcel->warnings->items[index]);
        client_send(client, &message);
    }
    message.kind = MESSAGE_INPUT;
    for (size_t index = 0; parcel->input_marks && index < parcel->input_marks->count; index++) {
        snprintf(message.input, sizeof message.input, "%s", (const char *)parcel->input_marks->items[index]);
        client_send(client, &message);
    }
}

static bool send_job(struct client *client, void *context, struct rt_error *err)
{
    struct parcel *parcel = context;
    client_send(client, &(struct message){MESSAGE_SUBMIT, .submit = parcel->submit});
    if (!send_blobs(parcel, client, err)) {
        return false;
    }
    for (const struct packed_frame *frame = parcel->frames; frame < parcel->frames + parcel->frame_count; frame++) {
        struct rt_bytes camera = {parcel->cameras.data + frame->camera_offset, frame->camera_size};
        client_send(client, &(struct message){MESSAGE_FRAME, .frame = {frame->scene, camera}});
    }
    send_notes(parcel, client);
    struct message message = {.kind = MESSAGE_COMMIT};
    client_send(client, &message);
    if (!expect(client, MESSAGE_ACCEPTED, &message, err)) {
        return false;
    }
    parcel->job_id = message.job_id;
    return true;
}

bool parcel_submit(struct parcel *parcel, struct client *client, struct message_submit submit, uint64_t *job_id,
                   struct rt_error *err)
{
    struct hash token;
    rt_random_bytes(&token, sizeof token);
    parcel->submit = submit;
    snprintf(parcel->submit.token, sizeof parcel->submit.token, "%s", hash_to_text(&token).text);
    qsort(parcel->blobs, parcel->blob_count, sizeof *parcel->blobs, hash_compare);
    client->job_id = submit.replace_job_id;
    bool ok = client_converse(client, send_job, parcel, err);
    *job_id = parcel->job_id;
    return ok;
}
