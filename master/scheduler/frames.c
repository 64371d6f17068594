/* Open frames, and which of their tiles are free. */
#include "master/scheduler/state.h"

#include "common/base/memory.h"

#include <assert.h>
#include <stdlib.h>

static void count_free_tile(struct scheduled_frame *frame, int change)
{
    frame->free_count += change;
    frame->job->free_count += frame->denoises ? 0 : change;
}

static void free_tile(struct scheduled_frame *frame, uint32_t tile_index)
{
    count_free_tile(frame, 1);
    if (!frame->tiles[tile_index].stacked) {
        frame->tiles[tile_index].stacked = true;
        frame->stack[frame->stack_count++] = tile_index;
    }
}

/* Fisher-Yates, over Knuth's MMIX generator. */
static void shuffle(uint32_t *values, uint32_t count)
{
    uint64_t random = count;
    for (; count > 1; count--) {
        random = random * 6364136223846793005U + 1442695040888963407U;
        uint32_t other = (uint32_t)((random >> 32) * count >> 32), value = values[other];
        values[other] = values[count - 1];
        values[count - 1] = value;
    }
}

static struct rt_list *list_of(const struct scheduled_frame *frame)
{
    return frame->denoises ? &frame->job->denoisings : &frame->job->frames;
}

static void add_frame(struct scheduled_job *job, void *owner, const struct frame_plan *plan, bool denoises)
{
    struct scheduled_frame *frame = rt_alloc(1, sizeof *frame);
    *frame = (struct scheduled_frame){.owner = owner,
                                      .job = job,
                                      .plan = *plan,
                                      .denoises = denoises,
                                      .tiles = rt_alloc(plan->tile_count, sizeof *frame->tiles),
                                      .stack = rt_alloc(plan->tile_count, sizeof *frame->stack),
                                      .coarse_left_count = plan->coarse_count};
    TAILQ_INIT(&frame->leases);
    frame->plan.done = NULL;
    for (uint32_t index = plan->tile_count; index-- > 0;) {
        frame->tiles[index].done = plan->done[index];
        if (!plan->done[index]) {
            free_tile(frame, index);
        }
    }
    frame->undone_count = frame->free_count;
    assert(frame->undone_count > 0);
    if (plan->scattered) {
        shuffle(frame->stack, frame->stack_count);
    }
    struct rt_list *frames = list_of(frame);
    size_t place = frames->count;
    while (place > 0 && ((const struct scheduled_frame *)frames->items[place - 1])->plan.index > plan->index) {
        place--;
    }
    rt_list_insert(frames, place, frame);
}

void scheduler_add_denoising(struct scheduler *scheduler, struct scheduled_job *job, void *owner,
                             const struct frame_plan *plan)
{
    assert(plan->coarse_count == 0);
    add_frame(job, owner, plan, true);
    scheduler->has_new_work = true;
}

void scheduler_add_frame(struct scheduler *scheduler, struct scheduled_job *job, void *owner,
                         const struct frame_plan *plan)
{
    add_frame(job, owner, plan, false);
    job->free_count += plan->coarse_count;
    job->unattended_count++;
    job->unbegun_count++;
    job->last_tile_count = plan->tile_count;
    scheduler_skip_frame(scheduler, job);
}

void scheduler_skip_frame(struct scheduler *scheduler, struct scheduled_job *job)
{
    assert(job->opening_count > 0);
    job->opening_count--;
    job->last_tile_count = RT_MAX(job->last_tile_count, 1);
    scheduler->has_new_work = true;
}

void scheduler_expect_frame(struct scheduler *scheduler, struct scheduled_job *job)
{
    job->unopened_count++;
    scheduler->has_new_work = true;
}

bool job_awaits_first_frame(const struct scheduled_job *job)
{
    return job->last_tile_count == 0 && job->opening_count > 0;
}

struct scheduled_frame *job_free_denoising(const struct scheduled_job *job)
{
    for (size_t index = 0; index < job->denoisings.count; index++) {
        struct scheduled_frame *frame = job->denoisings.items[index];
        if (frame->free_count > 0) {
            return frame;
        }
    }
    return NULL;
}

uint32_t frame_take_free_tile(struct scheduled_frame *frame)
{
    for (;;) {
        assert(frame->stack_count > 0);
        uint32_t tile_index = frame->stack[--frame->stack_count];
        struct tile_state *tile = &frame->tiles[tile_index];
        tile->stacked = false;
        if (!tile->done && tile->holder_count == 0) {
            return tile_index;
        }
    }
}

void frame_hold_tile(struct scheduled_frame *frame, uint32_t tile_index)
{
    assert(!frame->tiles[tile_index].done);
    if (frame->tiles[tile_index].holder_count++ == 0) {
        count_free_tile(frame, -1);
    }
}

bool frame_let_go_of_tile(struct scheduled_frame *frame, uint32_t tile_index)
{
    struct tile_state *tile = &frame->tiles[tile_index];
    if (!frame->job || tile->done || --tile->holder_count > 0) {
        return false;
    }
    free_tile(frame, tile_index);
    return true;
}

void frame_finish_tile(struct scheduled_frame *frame, uint32_t tile_index)
{
    frame->tiles[tile_index].done = true;
    frame->undone_count--;
    if (frame->tiles[tile_index].holder_count == 0) {
        count_free_tile(frame, -1);
    }
}

void frame_count_live_lease(struct scheduled_frame *frame, int change)
{
    bool was_unattended = frame->live_lease_count == 0;
    frame->live_lease_count += change;
    if (frame->job && !frame->denoises) {
        frame->job->unattended_count += (frame->live_lease_count == 0) - was_unattended;
    }
}

void frame_close(struct scheduler *scheduler, struct scheduled_frame *frame)
{
    struct scheduled_job *job = frame->job;
    if (frame->denoises) {
        scheduler->has_new_work |= job->denoisings.count == SCHEDULER_DENOISINGS_MAX;
    } else {
        job->free_count -= frame->free_count + frame->coarse_left_count;
        job->unattended_count -= frame->live_lease_count == 0;
        job->unbegun_count -= !frame->is_begun;
    }
    rt_list_remove(list_of(frame), frame);
    losses_clear(scheduler, frame);
    frame->job = NULL;
    frame_free_if_unused(scheduler, frame);
}

void frame_free_if_unused(struct scheduler *scheduler, struct scheduled_frame *frame)
{
    if (frame->job || !TAILQ_EMPTY(&frame->leases)) {
        return;
    }
    push_action(scheduler, (struct action){.kind = ACTION_RELEASE_FRAME, .frame = frame->owner});
    free(frame->tiles);
    free(frame->stack);
    free(frame);
}
