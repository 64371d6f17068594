#include "tests/unit/master/farm.h"

#include "common/base/memory.h"
#include "tests/unit/unit.h"

#include <stdlib.h>

struct farm *new_farm(void **state, size_t worker_count)
{
    struct farm *farm = *state = rt_alloc(1, sizeof *farm);
    farm->scenario = (struct sim_scenario){.master = {.core_count = 1},
                                           .workers = farm->workers,
                                           .jobs = farm->jobs,
                                           .faults = farm->faults,
                                           .worker_count = worker_count,
                                           .deadline_ms = 1e7};
    for (size_t index = 0; index < worker_count; index++) {
        farm->workers[index] = (struct sim_worker_spec){.speed = 1, .latency_ms = 0.2};
    }
    return farm;
}

int free_farm(void **state)
{
    struct farm *farm = *state;
    free(farm->result.jobs);
    free(farm);
    return 0;
}

struct sim_job_spec *add_job(struct farm *farm, double arrival_ms, uint32_t tile_count, float tile_ms)
{
    float *costs = farm->tile_ms[farm->cost_count++];
    for (uint32_t index = 0; index < tile_count; index++) {
        costs[index] = tile_ms;
    }
    struct sim_job_spec *job = &farm->jobs[farm->scenario.job_count++];
    *job =
        (struct sim_job_spec){.arrival_ms = arrival_ms, .frame_count = 1, .tile_count = tile_count, .tile_ms = costs};
    return job;
}

void add_fault(struct farm *farm, enum sim_fault_kind kind, size_t target, double start_ms)
{
    farm->faults[farm->scenario.fault_count++] = (struct sim_fault){kind, start_ms, INFINITY, target};
}

const struct sim_job_result *run(struct farm *farm)
{
    farm->result = simulate(&farm->scenario);
    if (farm->result.violation) {
        fail_msg("%s", farm->result.violation);
    }
    return farm->result.jobs;
}
