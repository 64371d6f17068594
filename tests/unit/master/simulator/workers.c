/* Simulated workers, and their links to the master. */
#include "tests/unit/master/simulator/world.h"

#include "common/base/memory.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define FROZEN_POLL_MS 100.0
#define COARSE_TILE_MS 1.0
#define MESSAGE_BYTES 128.0 /* with TLS, TCP and IP */

static bool has(const struct sim_worker *worker, enum sim_fault_kind fault)
{
    return worker->fault_counts[fault] > 0;
}

static bool is_stale(const struct event *event)
{
    return ((const struct sim_worker *)event->subject)->epoch != event->epoch;
}

/* Says whether the event must wait for its worker to thaw, or is void. */
static bool is_put_off(struct world *world, const struct event *event)
{
    if (!is_stale(event) && has(event->subject, SIM_FREEZE)) {
        schedule(world, FROZEN_POLL_MS, *event);
    }
    return is_stale(event) || has(event->subject, SIM_FREEZE);
}

/* Every message waits its turn in one line, for the link, the socket threads and the loop, so each worker's keep their
 * order. A tile is charged as if it shared its write with no other. */
static void send_to_master(struct world *world, struct sim_worker *worker, double pixel_bytes, struct event message)
{
    const struct sim_master_spec *master = &world->scenario->master;
    bool is_tile = pixel_bytes > 0;
    message.subject = worker;
    message.epoch = worker->epoch;
    double link_ms = queue_for(world, &world->downlink, transfer_ms(world, MESSAGE_BYTES + pixel_bytes));
    world->sockets.free_ms = fmax(world->sockets.free_ms, world->now_ms + link_ms);
    queue_for(world, &world->sockets, is_tile ? master->socket_tile_ms : master->socket_message_ms);
    world->loop.free_ms = fmax(world->loop.free_ms, world->sockets.free_ms);
    double loop_ms = queue_for(world, &world->loop, is_tile ? master->tile_ms : master->message_ms);
    double arrival_ms = world->now_ms + loop_ms + worker->spec->latency_ms;
    worker->last_arrival_ms = fmax(arrival_ms, worker->last_arrival_ms + 1e-6);
    schedule(world, worker->last_arrival_ms - world->now_ms, message);
}

static void end_lease(struct world *world, struct sim_worker *worker, struct sim_lease *lease,
                      enum lease_outcome outcome)
{
    if (worker->leases.items[0] == lease) {
        worker->is_working = false;
        worker->step_epoch++;
    }
    send_to_master(world, worker, 0,
                   (struct event){.happen = shell_on_lease_end,
                                  .lease_id = lease->id,
                                  .number = outcome,
                                  .amount = lease->trace_ms,
                                  .setup_ms = lease->setup_ms,
                                  .pose_ms = lease->pose_ms});
    rt_list_remove(&worker->leases, lease);
    free(lease);
}

static void deliver_tile(struct world *world, struct sim_worker *worker, struct sim_lease *lease, double elapsed_ms)
{
    const struct sim_job_spec *job = lease->frame->job->spec;
    uint32_t tile_index = lease->tiles[lease->next++];
    if (job->is_poisoned && tile_index == job->tile_count - 1) {
        worker->scene_id = 0;
        end_lease(world, worker, lease, LEASE_CRASHED);
        return;
    }
    lease->trace_ms += elapsed_ms;
    send_to_master(world, worker, job->tile_bytes,
                   (struct event){.happen = shell_on_tile,
                                  .lease_id = lease->id,
                                  .number = tile_index >= job->tile_count ? tile_index - job->tile_count : tile_index,
                                  .amount = elapsed_ms});
    if (lease->next == lease->tile_count) {
        end_lease(world, worker, lease, LEASE_DONE);
    }
}

static void deliver_patch(struct world *world, struct sim_worker *worker, struct sim_lease *lease, double elapsed_ms)
{
    const struct sim_job_spec *job = lease->frame->job->spec;
    if (!job->crashes_denoiser) {
        send_to_master(world, worker, job->tile_bytes * job->tile_count / job->patch_count,
                       (struct event){.happen = shell_on_patch, .lease_id = lease->id, .amount = elapsed_ms});
    }
    end_lease(world, worker, lease, job->crashes_denoiser ? LEASE_CRASHED : LEASE_DONE);
}

enum step { STEP_FETCH, STEP_BUILD, STEP_POSE, STEP_TRACE, STEP_DENOISE };

static void on_step_done(struct world *world, const struct event *event)
{
    struct sim_worker *worker = event->subject;
    if (event->lease_id != worker->step_epoch || is_put_off(world, event)) {
        return;
    }
    struct sim_lease *lease = worker->leases.items[0];
    worker->is_working = false;
    lease->setup_ms += event->number <= STEP_BUILD ? event->amount : 0;
    if (event->number == STEP_FETCH) {
        fetching_end(world, worker, lease->frame->job);
    } else if (event->number == STEP_BUILD && worker->spec->is_cramped && lease->frame->job->spec->is_bulky) {
        end_lease(world, worker, lease, LEASE_UNABLE);
    } else if (event->number == STEP_BUILD && worker->spec->is_fragile && lease->frame->job->spec->is_heavy) {
        lease->frame->job->result->kill_count++;
        shell_lose_worker(world, worker);
        worker->instance_id++;
        worker->back_ms = world->now_ms + worker->spec->restart_ms;
    } else if (event->number == STEP_BUILD) {
        worker->scene_id = lease->frame->scene_id;
        lease->frame->job->result->setup_count++;
        worker->pose_id = lease->frame->pose_id;
    } else if (event->number == STEP_POSE) {
        worker->pose_id = lease->frame->pose_id;
        lease->pose_ms += event->amount;
        lease->frame->job->result->pose_count++;
    } else if (event->number == STEP_DENOISE) {
        deliver_patch(world, worker, lease, event->amount);
    } else {
        deliver_tile(world, worker, lease, event->amount);
    }
    worker_go_on(world, worker);
}

static void start_step(struct world *world, struct sim_worker *worker, const struct sim_lease *lease)
{
    const struct sim_job *job = lease->frame->job;
    double speed = worker->spec->speed / (has(worker, SIM_SLOW) ? 10 : 1);
    double fetch_ms = lease->denoises ? 0 : fetching_left_ms(world, worker, job);
    uint32_t tile_index = lease->tiles[lease->next];
    struct event step = {
        .happen = on_step_done, .subject = worker, .epoch = worker->epoch, .lease_id = worker->step_epoch};
    if (lease->denoises) {
        step.number = STEP_DENOISE;
        step.amount = job->spec->patch_ms / speed;
    } else if (fetch_ms > 0) {
        step.number = STEP_FETCH;
        step.amount = fetch_ms;
    } else if (worker->scene_id != lease->frame->scene_id) {
        step.number = STEP_BUILD;
        step.amount = job->spec->setup_ms / speed;
    } else if (worker->pose_id != lease->frame->pose_id) {
        step.number = STEP_POSE;
        step.amount = job->spec->pose_ms / speed;
    } else {
        step.number = STEP_TRACE;
        step.amount = (tile_index < job->spec->tile_count ? job->spec->tile_ms[tile_index] : COARSE_TILE_MS) / speed;
    }
    worker->is_working = true;
    schedule(world, step.amount, step);
}

void worker_go_on(struct world *world, struct sim_worker *worker)
{
    while (!worker->is_working && worker->leases.count > 0 && !has(worker, SIM_STUCK) && !has(worker, SIM_PRETEND)) {
        struct sim_lease *lease = worker->leases.items[0];
        if (lease->arrival_ms > world->now_ms) {
            return;
        }
        if (has(worker, SIM_UNABLE)) {
            end_lease(world, worker, lease, LEASE_UNABLE);
        } else if (worker->spec->is_small && lease->frame->job->spec->is_large) {
            end_lease(world, worker, lease, LEASE_OUT_OF_MEMORY);
        } else {
            start_step(world, worker, lease);
        }
    }
}

static void on_lease_arrived(struct world *world, const struct event *event)
{
    if (!is_put_off(world, event)) {
        worker_go_on(world, event->subject);
    }
}

void worker_receive_lease(struct world *world, const struct action *grant)
{
    struct sim_worker *worker = grant->worker;
    struct sim_lease *lease = rt_alloc(1, sizeof *lease + grant->tile_count * sizeof *grant->tiles);
    *lease = (struct sim_lease){.id = grant->lease_id,
                                .frame = grant->frame,
                                .arrival_ms = world->now_ms + worker->spec->latency_ms,
                                .denoises = grant->denoises,
                                .tile_count = grant->tile_count};
    memcpy(lease->tiles, grant->tiles, grant->tile_count * sizeof *grant->tiles);
    rt_list_append(&worker->leases, lease);
    schedule(world, worker->spec->latency_ms,
             (struct event){.happen = on_lease_arrived, .subject = worker, .epoch = worker->epoch});
}

static void on_revoke_arrived(struct world *world, const struct event *event)
{
    struct sim_worker *worker = event->subject;
    if (is_put_off(world, event)) {
        return;
    }
    for (size_t index = 0; index < worker->leases.count; index++) {
        struct sim_lease *lease = worker->leases.items[index];
        if (lease->id == event->lease_id) {
            end_lease(world, worker, lease, LEASE_RETURNED);
        }
    }
    worker_go_on(world, worker);
}

void worker_receive_revoke(struct world *world, const struct action *revoke)
{
    struct sim_worker *worker = revoke->worker;
    schedule(world, worker->spec->latency_ms,
             (struct event){
                 .happen = on_revoke_arrived, .subject = worker, .epoch = worker->epoch, .lease_id = revoke->lease_id});
}

static void on_heartbeat_due(struct world *world, const struct event *event)
{
    struct sim_worker *worker = event->subject;
    if (is_put_off(world, event)) {
        return;
    }
    worker->work_count += worker->is_working || has(worker, SIM_PRETEND);
    const struct sim_lease *lease = worker->is_working ? worker->leases.items[0] : NULL;
    enum worker_phase phase = !lease                                       ? PHASE_IDLE
                              : lease->denoises                            ? PHASE_DENOISING
                              : lease->frame->scene_id == worker->scene_id ? PHASE_TRACING
                                                                           : PHASE_LOADING;
    send_to_master(world, worker, 0,
                   (struct event){.happen = shell_on_heartbeat, .number = phase, .lease_id = worker->work_count});
    schedule(world, MESSAGE_HEARTBEAT_MS, *event);
}

void worker_connect(struct world *world, struct sim_worker *worker)
{
    scheduler_forgive_loss(world->scheduler, worker->instance_id);
    worker->phase = PHASE_IDLE;
    worker->scheduled = scheduler_add_worker(world->scheduler, worker, 1, worker->spec->can_denoise, clock_ms(world));
    scheduler_set_draining(world->scheduler, worker->scheduled, has(worker, SIM_DRAIN));
    worker->sharer = planner_add(world->planner,
                                 (struct sharer_traits){.owner = worker, .id = ++world->last_serial, .serves = true});
    worker->heard_ms = world->now_ms;
    double phase = (double)((worker - world->workers) % 100) / 100;
    schedule(world, phase * MESSAGE_HEARTBEAT_MS,
             (struct event){.happen = on_heartbeat_due, .subject = worker, .epoch = worker->epoch});
}

void worker_disconnect(struct world *world, struct sim_worker *worker)
{
    if (worker->scheduled) {
        scheduler_remove_worker(world->scheduler, worker->scheduled, clock_ms(world));
        planner_remove(world->planner, worker->sharer, clock_ms(world));
    }
    worker->scheduled = NULL;
    worker->is_working = false;
    worker->epoch++;
    rt_list_free_items(&worker->leases);
}
