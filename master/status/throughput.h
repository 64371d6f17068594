/* master/status/throughput.h: the farm's pace over the last ten minutes. A zeroed one is empty. */
#pragma once

#include "master/api/control.h"

enum { THROUGHPUT_INTERVAL_MS = 1000, THROUGHPUT_SAMPLES_MAX = 600 };

struct throughput_reading {
    uint64_t unix_ms, steady_ms;
    uint64_t rays, tiles;
    uint64_t worker_count, busy_worker_count;
};

struct throughput {
    struct throughput_reading ring[THROUGHPUT_SAMPLES_MAX + 1]; /* a sample is the step from one reading to the next */
    uint64_t reading_count;
};

void throughput_sample(struct throughput *throughput, const struct master *master);
/* The newest samples, oldest first. The caller deletes it. */
cJSON *throughput_to_json(const struct throughput *throughput, uint32_t limit);
