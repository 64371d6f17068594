#include "master/status/throughput.h"

#include "common/base/clock.h"
#include "common/base/memory.h"

#include <math.h>

void throughput_sample(struct throughput *throughput, const struct master *master)
{
    struct master_metrics metrics = control_metrics(master);
    throughput->ring[throughput->reading_count++ % RT_COUNT_OF(throughput->ring)] = (struct throughput_reading){
        .unix_ms = rt_unix_ms(),
        .steady_ms = rt_now_ms(),
        .rays = metrics.rays,
        .tiles = metrics.tiles_done,
        .worker_count = metrics.worker_count,
        .busy_worker_count = metrics.busy_worker_count,
    };
}

static cJSON *sample_to_json(const struct throughput_reading *before, const struct throughput_reading *after)
{
    double per_s = 1000.0 / (double)RT_MAX(after->steady_ms - before->steady_ms, 1);
    cJSON *sample = cJSON_CreateObject();
    cJSON_AddNumberToObject(sample, "time", (double)after->unix_ms / 1000);
    cJSON_AddNumberToObject(sample, "rays_per_s", round((double)(after->rays - before->rays) * per_s));
    cJSON_AddNumberToObject(sample, "tiles_per_s", round((double)(after->tiles - before->tiles) * per_s));
    cJSON_AddNumberToObject(sample, "worker_count", (double)after->worker_count);
    cJSON_AddNumberToObject(sample, "busy_worker_count", (double)after->busy_worker_count);
    return sample;
}

cJSON *throughput_to_json(const struct throughput *throughput, uint32_t limit)
{
    const struct throughput_reading *ring = throughput->ring;
    uint64_t end = throughput->reading_count, size = RT_COUNT_OF(throughput->ring);
    cJSON *samples = cJSON_CreateArray();
    for (uint64_t index = end > limit ? end - limit : 1; index < end; index++) {
        cJSON_AddItemToArray(samples, sample_to_json(&ring[(index - 1) % size], &ring[index % size]));
    }
    return samples;
}
