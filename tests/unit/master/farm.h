/* tests/unit/master/farm.h: a simulated farm as a test's state, built up a job and a fault at a time. */
#pragma once

#include "tests/unit/master/simulator/simulator.h"

enum { WORKERS_MAX = 64, JOBS_MAX = 700, TILES_MAX = 10000, COSTS_MAX = 4, FAULTS_MAX = 256 };

struct farm {
    struct sim_worker_spec workers[WORKERS_MAX];
    struct sim_job_spec jobs[JOBS_MAX];
    struct sim_fault faults[FAULTS_MAX];
    float tile_ms[COSTS_MAX][TILES_MAX];
    size_t cost_count;
    struct sim_scenario scenario;
    struct sim_result result;
};

struct farm *new_farm(void **state, size_t worker_count);
int free_farm(void **state);
struct sim_job_spec *add_job(struct farm *farm, double arrival_ms, uint32_t tile_count, float tile_ms);
void add_fault(struct farm *farm, enum sim_fault_kind kind, size_t target, double start_ms);
const struct sim_job_result *run(struct farm *farm);
