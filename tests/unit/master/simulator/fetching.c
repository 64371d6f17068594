/* A scene's way to a worker. The real planner names the source; links are modelled, and never fail. */
#include "tests/unit/master/simulator/world.h"

#include <math.h>
#include <string.h>

/* Workers take a smaller scene straight from the master. */
#define SHARED_BYTES_MIN 1048576.0
#define CHUNK_BYTES ((double)MESSAGE_CHUNK_BYTES_MAX)
/* A source's link is split between its two branches throughout, even where it has one. */
#define BRANCH_COUNT 2
/* Asking the master, then TCP, TLS and the first request. */
#define ROUND_TRIP_COUNT 4

void fetching_note_source(void *worker, const struct blob_ref *blob, void *source)
{
    (void)blob;
    ((struct sim_worker *)worker)->source = source;
}

static struct blob_ref blob_of(const struct sim_job *job)
{
    struct blob_ref blob = {.size = (uint64_t)job->spec->scene_bytes};
    memcpy(&blob.hash, &job->index, sizeof job->index);
    return blob;
}

static double arrival_ms(struct world *world, struct sim_worker *worker, const struct sim_job *job)
{
    double bytes = job->spec->scene_bytes;
    struct blob_ref blob = blob_of(job);
    worker->source = NULL;
    if (bytes >= SHARED_BYTES_MIN) {
        planner_seek(world->planner, worker->sharer, &blob, clock_ms(world));
    }
    if (!worker->source) {
        return world->now_ms + queue_for(world, &world->uplink, transfer_ms(world, bytes)) + worker->spec->latency_ms;
    }
    double latency_ms = worker->spec->latency_ms + worker->source->spec->latency_ms;
    double alone_ms = 2 * ROUND_TRIP_COUNT * latency_ms + BRANCH_COUNT * transfer_ms(world, bytes);
    double hop_ms = latency_ms + BRANCH_COUNT * transfer_ms(world, CHUNK_BYTES);
    return fmax(world->now_ms + alone_ms, worker->source->fetched_ms[job->index] + hop_ms);
}

double fetching_left_ms(struct world *world, struct sim_worker *worker, const struct sim_job *job)
{
    double *fetched_ms = &worker->fetched_ms[job->index];
    if (job->spec->scene_bytes > 0 && *fetched_ms == 0) {
        *fetched_ms = arrival_ms(world, worker, job);
    }
    return *fetched_ms - world->now_ms;
}

void fetching_end(struct world *world, struct sim_worker *worker, const struct sim_job *job)
{
    struct blob_ref blob = blob_of(job);
    worker->fetched_ms[job->index] = fmin(worker->fetched_ms[job->index], world->now_ms);
    planner_end_seek(world->planner, worker->sharer, &blob, true, clock_ms(world));
}
