/* worker/render/kernel/integrator/queue.h: the rays of a batch of samples that wait to be traced.
 *
 * A slot has at most one ray in the queue, and keeps its other branches on its own stack. So it meets its rays in
 * the same order whatever shares their packets. Each round reads the queue and packs the next rays in behind. */
#pragma once

#include "worker/render/kernel/path/path.h"

/* A batch ends with many rounds of few rays, which cost less the larger it is. A sample's second bounce ray takes the
 * slot that lies a batch after its own. */
enum { BATCH_SAMPLES = 2048, BATCH_SLOTS = 2 * BATCH_SAMPLES };

struct queue {
    /* A row for each word of a path. The slack takes a packet's overhang, and spreads the rows over the cache. */
    float words[PATH_WORDS][BATCH_SLOTS + 16];
    int word_count; /* of each path; the others are as a camera ray has them */
    uint32_t count;
    uint32_t stacked_count; /* over all samples */
    uint8_t stack_heights[BATCH_SAMPLES];
    uint8_t stacked_depths[FORKS_MAX + 1][BATCH_SAMPLES]; /* of the top entry, by height; row 0 is all 0 */
    float stacks[FORKS_MAX][BATCH_SAMPLES][PATH_WORDS];
};

/* Runs the statement with `word` set to each in use. The loop over those that all scenes have is unrolled. */
#define FOR_EACH_WORD(queue, statement)                                                                                \
    do {                                                                                                               \
        _Pragma("GCC unroll 32") for (int word = 0; word < PATH_WORDS_PLAIN; word++)                                   \
        {                                                                                                              \
            statement;                                                                                                 \
        }                                                                                                              \
        for (int word = PATH_WORDS_PLAIN; word < (queue)->word_count; word++) {                                        \
            statement;                                                                                                 \
        }                                                                                                              \
    } while (0)

LANE_INLINE void queue_clear(struct queue *queue)
{
    queue->count = queue->stacked_count = 0;
    memset(queue->stack_heights, 0, sizeof queue->stack_heights);
    memset(queue->stacked_depths[0], 0, sizeof queue->stacked_depths[0]);
}

LANE_INLINE void queue_read(const struct queue *queue, uint32_t first, struct path_packet *paths)
{
    FOR_EACH_WORD(queue, ((vfloat *)paths)[word] = vload(&queue->words[word][first]));
}

/* Fills the rest of the last packet with copies, so that idle lanes hold harmless numbers. */
LANE_INLINE void queue_pad(struct queue *queue)
{
    for (int word = 0; word < queue->word_count; word++) {
        int32_t last;
        memcpy(&last, &queue->words[word][queue->count - 1], sizeof last);
        vstore(&queue->words[word][queue->count], (vfloat)visplat(last));
    }
}

LANE_INLINE void queue_append(struct queue *queue, const struct path_packet *paths, unsigned lanes)
{
    if (lanes) {
        uint32_t end = queue->count;
        FOR_EACH_WORD(queue, vstore(&queue->words[word][end], vcompress(lanes, ((const vfloat *)paths)[word])));
        queue->count = end + (uint32_t)__builtin_popcount(lanes);
    }
}

LANE_INLINE void queue_stack(struct queue *queue, const struct path_packet *paths, unsigned lanes)
{
    FOR_EACH_LANE(lane, lanes) {
        int32_t slot = paths->slot[lane];
        float *entry = queue->stacks[queue->stack_heights[slot]++][slot];
        queue->stacked_depths[queue->stack_heights[slot]][slot] = (uint8_t)paths->depth[lane];
        FOR_EACH_WORD(queue, memcpy(&entry[word], (const float *)paths + word * LANES + lane, sizeof(float)));
        queue->stacked_count++;
    }
}

/* Once the queue is empty, queues the deepest of the branches that samples stacked last. Neighbours then trace like
 * rays together, which they would not if each went on as soon as its own ray ended. */
static inline void queue_resume(struct queue *queue, uint32_t slot_count)
{
    if (!queue->stacked_count) {
        return;
    }
    uint8_t deepest = 0;
    for (uint32_t slot = 0; slot < slot_count; slot++) {
        uint8_t depth = queue->stacked_depths[queue->stack_heights[slot]][slot];
        deepest = depth > deepest ? depth : deepest;
    }
    uint32_t end = 0;
    for (uint32_t slot = 0; slot < slot_count; slot++) {
        if (queue->stacked_depths[queue->stack_heights[slot]][slot] == deepest) {
            const float *entry = queue->stacks[--queue->stack_heights[slot]][slot];
            FOR_EACH_WORD(queue, memcpy(&queue->words[word][end], &entry[word], sizeof(float)));
            end++;
        }
    }
    queue->count = end;
    queue->stacked_count -= end;
}
