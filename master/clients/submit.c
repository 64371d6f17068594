#include "master/clients/submit.h"

#include "common/base/clock.h"
#include "common/base/memory.h"
#include "master/clients/upload.h"
#include "master/frames/replay.h"
#include "master/frames/tiling.h"
#include "master/jobs/job.h"
#include "master/peers/transfer.h"
#include "master/store/json.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { GATHERED_BYTES_MAX = 256 * 1024, UNFINISHED_JOBS_MAX = 100000 };

struct submit {
    struct master *master;
    struct peer *peer;
    void (*on_ready)(void *owner);
    struct message_submit request;
    struct staging staging;
    size_t gathered_bytes;
    bool owes_want;

    bool in_file;
    struct upload upload;
    struct rt_buffer unwritten; /* of that file */

    bool busy, accepted, ok;
    struct rt_error err;
};

static bool check_request(const struct master *master, const struct message_submit *request, struct rt_error *err)
{
    const uint64_t *counts = master->metrics.job_counts;
    if (counts[JOB_QUEUED] + counts[JOB_RUNNING] + counts[JOB_PAUSED] >= UNFINISHED_JOBS_MAX) {
        return rt_fail(err, RT_LIMIT, "the master has reached its limit of %d unfinished jobs", UNFINISHED_JOBS_MAX);
    }
    if (!request->token[0]) {
        return rt_fail(err, RT_PROTOCOL, "a submit without a token");
    }
    return job_check_priority(request->priority, err) &&
           (request->replace_job_id == 0 || job_find_or_fail(master, request->replace_job_id, err) ||
            rt_wrap(err, "nothing to replace"));
}

struct submit *submit_new(struct peer *peer, const struct message_submit *request, void (*on_ready)(void *owner),
                          struct rt_error *err)
{
    if (!check_request(peer->master, request, err)) {
        return NULL;
    }
    struct submit *submit = rt_alloc(1, sizeof *submit);
    *submit = (struct submit){.master = peer->master, .peer = peer, .on_ready = on_ready, .request = *request};
    json_mend_text(submit->request.name);
    submit->staging = (struct staging){.job = {.name = submit->request.name, .priority = request->priority},
                                       .token = submit->request.token,
                                       .replace_job_id = request->replace_job_id};
    return submit;
}

static void forget_gathered(struct submit *submit)
{
    rt_list_free_items(&submit->staging.frames);
    rt_list_free_items(&submit->staging.small_blobs);
    rt_list_free_items(&submit->staging.inputs);
    rt_buffer_release(&submit->staging.offered);
    submit->gathered_bytes = 0;
}

static void undo(void *context)
{
    struct submit *submit = context;
    upload_abandon(&submit->upload, submit->master->store);
    store_unstage(submit->master->store, submit->staging.job.id);
}

void submit_free(struct submit *submit)
{
    if (!submit) {
        return;
    }
    forget_gathered(submit);
    rt_list_free_items(&submit->staging.warnings);
    rt_buffer_release(&submit->unwritten);
    if (submit->accepted) {
        free(submit);
    } else {
        work_queue_add(submit->master->store_queue, undo, free, submit);
    }
}

bool submit_is_busy(const struct submit *submit)
{
    return submit->busy;
}

bool submit_is_accepted(const struct submit *submit)
{
    return submit->accepted;
}

uint64_t submit_job_id(const struct submit *submit)
{
    return submit->accepted ? submit->staging.job.id : 0;
}

void submit_set_source(struct submit *submit, const struct job_source *source)
{
    submit->staging.source = source;
}

static void begin_step(struct submit *submit, struct work_queue *queue, void (*work)(void *), void (*on_done)(void *))
{
    submit->busy = true;
    peer_hold(submit->peer);
    work_queue_add(queue, work, on_done, submit);
}

static void end_step(struct submit *submit)
{
    submit->busy = false;
    if (!submit->ok && submit->err.code == RT_IO) {
        /* Not RT_IO, which would have the client try again and again without a word. */
        disk_watch_note(&submit->master->disk, &submit->err);
        submit->err.code = RT_REFUSED;
        rt_wrap(&submit->err, "the master cannot store the job");
    }
    if (!submit->ok) {
        peer_dismiss(submit->peer, &submit->err);
    }
    submit->on_ready(submit->peer->owner);
    peer_drop(submit->peer);
}

static void queue_job(struct submit *submit)
{
    struct master *master = submit->master;
    struct job_record record = submit->staging.job;
    record.name = rt_strdup(record.name);
    struct job *job = job_add(master, record), *replaced = job_find(master, submit->request.replace_job_id);
    master->metrics.jobs_submitted++;
    job_log(master, job, RT_LOG_INFO, "'%s' submitted (frames: %" PRIu32 ", tiles: %" PRIu64 ", priority: %" PRId64 ")",
            record.name, record.frame_count, record.tile_count, record.priority);
    if (record.warning_count > MESSAGE_JOB_WARNINGS_MAX) {
        job_log(master, job, RT_LOG_WARNING, "only the first %d of its %" PRIu32 " warnings are kept",
                MESSAGE_JOB_WARNINGS_MAX, record.warning_count);
    }
    if (replaced && !job_has_ended(replaced)) {
        job_log(master, replaced, RT_LOG_INFO, "replaced by job %" PRIu64, record.id);
        job_halt(master, replaced, JOB_CANCELLED, NULL);
    }
    job_go(master, job);
}

static void stage(void *context)
{
    struct submit *submit = context;
    submit->ok = store_stage(submit->master->store, &submit->staging, &submit->err);
}

static void on_staged(void *context)
{
    struct submit *submit = context;
    const struct staging *staging = &submit->staging;
    if (submit->ok && submit->owes_want) {
        struct message_hashes missing = {(const struct hash *)staging->offered.data,
                                         staging->offered.size / sizeof(struct hash)};
        peer_send(submit->peer, &(struct message){.kind = MESSAGE_WANT, .blobs = missing});
    }
    submit->owes_want = false;
    submit->accepted = submit->ok && staging->commit;
    if (submit->accepted && !staging->repeated) {
        queue_job(submit);
    }
    if (submit->accepted) {
        peer_send(submit->peer, &(struct message){.kind = MESSAGE_ACCEPTED, .job_id = staging->job.id});
    }
    forget_gathered(submit);
    end_step(submit);
}

static bool start_staging(struct submit *submit)
{
    begin_step(submit, submit->master->store_queue, stage, on_staged);
    return true;
}

static bool gather(struct submit *submit, struct rt_list *list, void *item, size_t bytes)
{
    rt_list_append(list, item);
    submit->gathered_bytes += bytes;
    return submit->gathered_bytes < GATHERED_BYTES_MAX || start_staging(submit);
}

static void write_chunks(void *context)
{
    struct submit *submit = context;
    submit->ok = upload_write(&submit->upload, submit->master->store, &submit->unwritten, &submit->err);
}

static void on_chunks_written(void *context)
{
    struct submit *submit = context;
    rt_buffer_truncate(&submit->unwritten, 0);
    if (submit->ok && !submit->in_file) {
        transfer_note_checked_blob(submit->master, &submit->upload.ref.hash);
    }
    end_step(submit);
}

static bool gather_small_blob(struct submit *submit, struct rt_error *err)
{
    struct blob_ref ref = submit->upload.ref;
    struct hash actual = hash_of(submit->unwritten.data, ref.size);
    if (!upload_check_hash(&actual, &ref, err)) {
        return false;
    }
    struct staged_blob *blob = rt_alloc(1, sizeof *blob + ref.size);
    blob->ref = ref;
    memcpy(blob->data, submit->unwritten.data, ref.size);
    rt_buffer_truncate(&submit->unwritten, 0);
    return gather(submit, &submit->staging.small_blobs, blob, sizeof *blob + ref.size);
}

static bool receive_chunk(struct submit *submit, struct rt_bytes chunk, struct rt_error *err)
{
    uint64_t left_bytes = submit->upload.ref.size - submit->upload.written_bytes - submit->unwritten.size;
    if (chunk.size > left_bytes) {
        return rt_fail(err, RT_PROTOCOL, "a blob is longer than was announced");
    }
    rt_buffer_append(&submit->unwritten, chunk.data, chunk.size);
    submit->in_file = chunk.size < left_bytes;
    if (submit->upload.ref.size <= STORE_SMALL_BLOB_BYTES_MAX) {
        return submit->in_file || gather_small_blob(submit, err);
    }
    if (!submit->in_file || submit->unwritten.size >= GATHERED_BYTES_MAX) {
        begin_step(submit, submit->master->file_queue, write_chunks, on_chunks_written);
    }
    return true;
}

static bool check_frame_size(const struct rt_camera *camera, uint32_t tile_side, const struct memory_plan *plan,
                             struct rt_error *err)
{
    if (rt_tile_count(camera->region, tile_side) > TILING_TILES_MAX) {
        return rt_fail(err, RT_LIMIT, "it would be over the limit of %d tiles a frame; give a larger --tile",
                       TILING_TILES_MAX);
    }
    return memory_plan_check_film(plan, replay_bytes(camera, tile_side, plan->film_thread_count), err);
}

static bool receive_frame(struct submit *submit, const struct message_frame *message, struct rt_error *err)
{
    struct job_record *job = &submit->staging.job;
    if (job->frame_count == MESSAGE_JOB_FRAMES_MAX) {
        return rt_fail(err, RT_LIMIT, "the job is over the limit of %d frames", MESSAGE_JOB_FRAMES_MAX);
    }
    struct rt_camera camera;
    if (!camera_decode(&camera, message->camera.data, message->camera.size, err)) {
        return rt_wrap(err, "camera %" PRIu32 " of the job", job->frame_count + 1);
    }
    uint32_t tile_side = submit->request.tile_side ? tiling_fit_side(&camera, submit->request.tile_side)
                                                   : tiling_choose_side(&camera, job->frame_count);
    if (!check_frame_size(&camera, tile_side, &submit->master->options.memory, err)) {
        return rt_wrap(err, "frame %" PRIu32 " (%s)", layout_frame_number(&camera, job->frame_count),
                       camera.outputs[0].name);
    }
    job->is_draft |= camera.is_draft;
    job->denoises |= rt_camera_denoised_channels(&camera) != 0;
    if (job->frame_count == 0) {
        job->frame_rate_uhz = (uint64_t)(RT_MIN(camera.frame_rate, 1e9) * 1e6 + 0.5);
    }
    job->last_frame_number = layout_frame_number(&camera, job->frame_count);
    job->first_frame_number = job->frame_count == 0 ? job->last_frame_number : job->first_frame_number;
    struct staged_frame *frame = rt_alloc(1, sizeof *frame + message->camera.size);
    *frame = (struct staged_frame){.scene = message->scene,
                                   .index = job->frame_count++,
                                   .number = job->last_frame_number,
                                   .first_image_index = job->image_count,
                                   .tile_side = tile_side,
                                   .tile_count = rt_tile_count(camera.region, tile_side),
                                   .camera_size = message->camera.size};
    memcpy(frame->camera, message->camera.data, message->camera.size);
    job->image_count += camera.output_count;
    job->tile_count += frame->tile_count;
    return gather(submit, &submit->staging.frames, frame, sizeof *frame + message->camera.size);
}

static void receive_warning(struct staging *staging, const char *text)
{
    staging->job.warning_count += staging->job.warning_count < UINT32_MAX;
    if (staging->warnings.count < MESSAGE_JOB_WARNINGS_MAX) {
        rt_list_append(&staging->warnings, rt_strdup(text));
    }
}

static bool receive_input(struct submit *submit, const char *mark, struct rt_error *err)
{
    if (submit->staging.input_count == MESSAGE_JOB_INPUTS_MAX) {
        return rt_fail(err, RT_LIMIT, "the job is over the limit of %d input files", MESSAGE_JOB_INPUTS_MAX);
    }
    submit->staging.input_count++;
    return gather(submit, &submit->staging.inputs, rt_strdup(mark), MESSAGE_INPUT_BYTES);
}

bool submit_receive(struct submit *submit, const struct message *message, struct rt_error *err)
{
    struct staging *staging = &submit->staging;
    if (message->kind == MESSAGE_OFFER) {
        rt_buffer_append(&staging->offered, message->blobs.hashes, message->blobs.count * sizeof(struct hash));
        submit->owes_want = true;
        return start_staging(submit);
    }
    if (message->kind == MESSAGE_WARNING) {
        receive_warning(staging, message->warning);
        return true;
    }
    if (message->kind == MESSAGE_INPUT) {
        return receive_input(submit, message->input, err);
    }
    if (message->kind == MESSAGE_FRAME) {
        return receive_frame(submit, &message->frame, err);
    }
    if (message->kind == MESSAGE_FILE && !submit->in_file) {
        submit->upload = (struct upload){.ref = {message->file.hash, message->file.size},
                                         .serial = ++submit->master->last_upload_serial};
        return receive_chunk(submit, (struct rt_bytes){0}, err);
    }
    if (message->kind == MESSAGE_CHUNK && submit->in_file) {
        return receive_chunk(submit, message->chunk, err);
    }
    if (message->kind == MESSAGE_COMMIT && !submit->in_file) {
        staging->commit = true;
        staging->job.submitted_ms = rt_unix_ms();
        return staging->job.frame_count > 0 ? start_staging(submit) : rt_fail(err, RT_INVALID, "the job has no frames");
    }
    return peer_fail_unexpected(message, err);
}
