/* A run from start to end, and its faults. */
#include "tests/unit/master/simulator/world.h"

#include "common/base/memory.h"

#include <stdlib.h>

#define SILENCE_LIMIT_MS 30000.0

static void on_tick(struct world *world, const struct event *event)
{
    for (size_t index = 0; index < world->scenario->worker_count; index++) {
        struct sim_worker *worker = &world->workers[index];
        bool can_dial =
            world->now_ms >= RT_MAX(worker->spec->join_ms, worker->back_ms) && world->outage_count == 0 &&
            worker->fault_counts[SIM_KILL] + worker->fault_counts[SIM_CUT] + worker->fault_counts[SIM_FREEZE] == 0;
        if (worker->scheduled && world->now_ms - worker->heard_ms > SILENCE_LIMIT_MS) {
            shell_lose_worker(world, worker);
        } else if (!worker->scheduled && can_dial) {
            worker_connect(world, worker);
        }
    }
    shell_dispatch(world);
    scheduler_tick(world->scheduler, clock_ms(world));
    schedule(world, SCHEDULER_TICK_MS, *event);
}

static void on_job_arrived(struct world *world, const struct event *event)
{
    struct sim_job *job = event->subject;
    job->has_arrived = true;
    shell_update_job(world, job);
}

static void set_outage(struct world *world, int change)
{
    world->outage_count += change;
    for (size_t index = world->scenario->worker_count; index-- > 0;) {
        worker_disconnect(world, &world->workers[index]);
    }
    for (size_t index = 0; index < world->scenario->job_count; index++) {
        shell_lose_newest_tiles(&world->jobs[index]);
        shell_update_job(world, &world->jobs[index]);
    }
}

static void change_worker(struct world *world, struct sim_worker *worker, enum sim_fault_kind kind, int change)
{
    worker->fault_counts[kind] += change;
    if (kind == SIM_KILL || kind == SIM_CUT) {
        shell_lose_worker(world, worker);
        worker->instance_id += kind == SIM_KILL;
    } else if (kind == SIM_DRAIN && worker->scheduled) {
        scheduler_set_draining(world->scheduler, worker->scheduled, worker->fault_counts[kind] > 0);
    }
    worker_go_on(world, worker);
}

static void change_job(struct world *world, struct sim_job *job, enum sim_fault_kind kind, int change)
{
    job->damage_due |= kind == SIM_DAMAGE && change > 0;
    job->pause_count += kind == SIM_PAUSE ? change : 0;
    job->priority += kind == SIM_RAISE_PRIORITY ? change : 0;
    if (kind == SIM_RAISE_PRIORITY && job->scheduled) {
        scheduler_set_priority(world->scheduler, job->scheduled, job->priority);
    }
    shell_update_job(world, job);
}

static void on_fault_changed(struct world *world, const struct event *event)
{
    const struct sim_fault *fault = &world->scenario->faults[event->number];
    int change = (int)event->amount;
    if (fault->kind == SIM_RESTART) {
        set_outage(world, change);
    } else if (fault->kind == SIM_HOLD) {
        world->hold_count += change;
        scheduler_set_held(world->scheduler, world->hold_count > 0);
    } else if (fault->kind >= SIM_PAUSE) {
        change_job(world, &world->jobs[fault->target], fault->kind, change);
    } else {
        change_worker(world, &world->workers[fault->target], fault->kind, change);
    }
}

static void add_job(struct world *world, size_t index)
{
    const struct sim_job_spec *spec = &world->scenario->jobs[index];
    struct sim_job *job = &world->jobs[index];
    *job = (struct sim_job){.spec = spec,
                            .result = &world->result.jobs[index],
                            .frames = rt_alloc(spec->frame_count, sizeof *job->frames),
                            .index = index,
                            .priority = spec->priority};
    for (uint32_t frame_index = 0; frame_index < spec->frame_count; frame_index++) {
        job->frames[frame_index] =
            (struct sim_frame){.job = job,
                               .scene_id = (index + 1) << 32 | (spec->frames_share_scene ? 0 : frame_index),
                               .pose_id = spec->pose_ms > 0 ? frame_index + 1 : 0};
    }
    for (uint32_t tile_index = 0; tile_index < spec->tile_count; tile_index++) {
        job->mean_tile_ms += spec->tile_ms[tile_index] / (double)spec->tile_count;
    }
    world->awaited_job_count += !spec->is_background;
    schedule(world, spec->arrival_ms, (struct event){.happen = on_job_arrived, .subject = job});
}

static void set_up(struct world *world, const struct sim_scenario *scenario)
{
    *world = (struct world){.scenario = scenario,
                            .result.jobs = rt_alloc(scenario->job_count, sizeof *world->result.jobs),
                            .scheduler = scheduler_new(),
                            .planner = planner_new(fetching_note_source),
                            .workers = rt_alloc(scenario->worker_count, sizeof *world->workers),
                            .jobs = rt_alloc(scenario->job_count, sizeof *world->jobs)};
    schedule(world, 0, (struct event){.happen = on_tick});
    for (size_t index = 0; index < scenario->worker_count; index++) {
        world->workers[index] = (struct sim_worker){.spec = &scenario->workers[index],
                                                    .instance_id = (uint64_t)(index + 1) << 32,
                                                    .fetched_ms = rt_alloc(scenario->job_count, sizeof(double))};
    }
    for (size_t index = 0; index < scenario->job_count; index++) {
        add_job(world, index);
    }
    for (uint32_t index = 0; index < scenario->fault_count; index++) {
        const struct sim_fault *fault = &scenario->faults[index];
        schedule(world, fault->start_ms, (struct event){.happen = on_fault_changed, .number = index, .amount = 1});
        schedule(world, fault->start_ms + fault->duration_ms,
                 (struct event){.happen = on_fault_changed, .number = index, .amount = -1});
    }
}

static void tear_down(struct world *world)
{
    set_outage(world, 1);
    shell_dispatch(world);
    check(world, world->held_frame_count == 0, "a frame was not released exactly once");
    scheduler_free(world->scheduler);
    planner_free(world->planner);
    for (size_t index = 0; index < world->scenario->worker_count; index++) {
        free(world->workers[index].fetched_ms);
    }
    for (struct sim_job *job = world->jobs; job < world->jobs + world->scenario->job_count; job++) {
        for (uint32_t index = 0; index < job->spec->frame_count; index++) {
            free(job->frames[index].done);
        }
        free(job->frames);
    }
    free(world->workers);
    free(world->jobs);
    free(world->events);
}

struct sim_result simulate(const struct sim_scenario *scenario)
{
    struct world world;
    set_up(&world, scenario);
    struct event event;
    while (world.awaited_job_count > 0 && !world.result.violation && take_next_event(&world, &event)) {
        check(&world, world.now_ms <= scenario->deadline_ms, "a job did not end");
        event.happen(&world, &event);
        shell_dispatch(&world);
    }
    struct scheduler_counts counts = scheduler_counts(world.scheduler);
    world.result.ended_ms = world.now_ms;
    world.result.tiles_requeued = counts.tiles_requeued;
    world.result.tiles_raced = counts.tiles_raced;
    world.result.uplink_ms = world.uplink.busy_ms;
    world.result.downlink_ms = world.downlink.busy_ms;
    world.result.sockets_ms = world.sockets.busy_ms;
    world.result.loop_ms = world.loop.busy_ms;
    world.result.encode_ms = world.encoders.busy_ms;
    tear_down(&world);
    return world.result;
}
