#include "tests/unit/master/sharing/swarm.h"

#include "common/base/memory.h"

#include <assert.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* A step is also the time that a byte takes from one worker to the next. */
enum { STEP_MS = 50, END_MS = 600000, DIAL_MS = 4000, SILENCE_MS = 3000, DROP_MS = 30000, SLOWNESS = 100 };
enum { AHEAD_COUNT = 64, AHEAD_BYTES = 16 << 20 };

struct node {
    struct swarm_member member;
    uint64_t id;
    struct sharer *sharer; /* while the master knows it */
    struct node **sources; /* by blob */
    uint32_t sought_count;
    uint64_t bytes, shown_bytes; /* the second as of the last step */
    uint64_t waited_ms;
    const struct node *waited_for;
    uint32_t guest_count, next_guest_count;
};

struct swarm {
    const struct swarm_setup *setup;
    struct planner *planner;
    struct node *nodes, master;
    uint64_t now_ms, master_bytes;
};

static void on_source(void *owner, const struct blob_ref *blob, void *source_owner)
{
    uint32_t number;
    memcpy(&number, blob->hash.bytes, sizeof number);
    ((struct node *)owner)->sources[number] = source_owner;
}

static uint32_t blob_at(const struct swarm *swarm, const struct node *node, uint64_t place)
{
    return (uint32_t)((node->member.first_blob + place) % swarm->setup->blob_count);
}

static struct blob_ref ref_of(const struct swarm *swarm, uint32_t number)
{
    struct blob_ref ref = {.size = swarm->setup->blob_bytes};
    memcpy(ref.hash.bytes, &number, sizeof number);
    return ref;
}

static bool suffers(const struct swarm *swarm, const struct node *node, enum swarm_fault fault)
{
    return node->member.fault == fault && swarm->now_ms >= node->member.fault_ms;
}

static uint64_t step_bytes(const struct swarm *swarm, const struct node *node)
{
    return swarm->setup->link_bytes_per_s * STEP_MS / 1000 / (suffers(swarm, node, SWARM_SLOW) ? SLOWNESS : 1);
}

/* How much of the blob the source can give so far. */
static uint64_t shown_of(const struct swarm *swarm, const struct node *source, uint32_t number)
{
    const struct swarm_setup *setup = swarm->setup;
    uint32_t place = (number + setup->blob_count - source->member.first_blob) % setup->blob_count;
    assert(place < source->sought_count);
    uint64_t start = place * setup->blob_bytes;
    return RT_MIN(source->shown_bytes - RT_MIN(source->shown_bytes, start), setup->blob_bytes);
}

/* True while the source gives nothing. The worker says so once it can know. */
static bool meets_trouble(struct swarm *swarm, struct node *node, const struct node *source, uint32_t number)
{
    struct blob_ref ref = ref_of(swarm, number);
    bool lacks = suffers(swarm, source, SWARM_EVICTS) && shown_of(swarm, source, number) == ref.size;
    uint64_t patience_ms = 0;
    if (suffers(swarm, source, SWARM_UNREACHABLE) || suffers(swarm, node, SWARM_WALLED_IN)) {
        patience_ms = DIAL_MS;
    } else if (suffers(swarm, source, SWARM_FREEZES)) {
        patience_ms = SILENCE_MS;
    } else if (!lacks && !suffers(swarm, source, SWARM_LIES)) {
        return suffers(swarm, source, SWARM_WITHHOLDS);
    }
    node->waited_ms = node->waited_for == source ? node->waited_ms + STEP_MS : 0;
    node->waited_for = source;
    if (node->waited_ms >= patience_ms) {
        node->waited_for = NULL;
        planner_source_failed(swarm->planner, node->sharer, source->id, lacks ? &ref : NULL, swarm->now_ms);
    }
    return true;
}

static void seek_ahead(struct swarm *swarm, struct node *node)
{
    const struct swarm_setup *setup = swarm->setup;
    while (node->sought_count < setup->blob_count &&
           node->sought_count * setup->blob_bytes < node->bytes + AHEAD_BYTES &&
           node->sought_count < node->bytes / setup->blob_bytes + AHEAD_COUNT) {
        struct blob_ref ref = ref_of(swarm, blob_at(swarm, node, node->sought_count++));
        if (!planner_seek(swarm->planner, node->sharer, &ref, swarm->now_ms)) {
            abort();
        }
    }
}

/* From one source in a step. */
static void fetch(struct swarm *swarm, struct node *node)
{
    uint64_t blob_bytes = swarm->setup->blob_bytes, place = node->bytes / blob_bytes;
    struct node *source = node->sources[blob_at(swarm, node, place)], *giver = source ? source : &swarm->master;
    if (source && meets_trouble(swarm, node, source, blob_at(swarm, node, place))) {
        return;
    }
    giver->next_guest_count++;
    uint64_t room = RT_MIN(step_bytes(swarm, node), step_bytes(swarm, giver) / RT_MAX(giver->guest_count, 1));
    for (; place < node->sought_count && node->sources[blob_at(swarm, node, place)] == source; place++) {
        uint32_t number = blob_at(swarm, node, place);
        uint64_t had = node->bytes % blob_bytes, shown = source ? shown_of(swarm, source, number) : blob_bytes;
        uint64_t taken = RT_MIN(room, shown - RT_MIN(shown, had));
        node->bytes += taken;
        room -= taken;
        swarm->master_bytes += source ? 0 : taken;
        if (had + taken < blob_bytes) {
            return;
        }
        struct blob_ref ref = ref_of(swarm, number);
        planner_end_seek(swarm->planner, node->sharer, &ref, true, swarm->now_ms);
    }
}

/* Returns whether it is still waited for. */
static bool step_node(struct swarm *swarm, struct node *node)
{
    const struct swarm_member *member = &node->member;
    bool is_frozen = suffers(swarm, node, SWARM_FREEZES);
    if (suffers(swarm, node, SWARM_DIES) || is_frozen) {
        if (node->sharer && swarm->now_ms >= member->fault_ms + (is_frozen ? DROP_MS : 0)) {
            planner_remove(swarm->planner, node->sharer, swarm->now_ms);
            node->sharer = NULL;
        }
        return false;
    }
    if (swarm->now_ms < member->join_ms) {
        return true;
    }
    if (!node->sharer) {
        node->sharer = planner_add(swarm->planner, (struct sharer_traits){node, node->id, true, false});
        seek_ahead(swarm, node);
    }
    if (node->bytes == swarm->setup->blob_count * swarm->setup->blob_bytes) {
        return false;
    }
    fetch(swarm, node);
    seek_ahead(swarm, node);
    if ((swarm->now_ms / STEP_MS + node->id * 7) % (1000 / STEP_MS) == 0) {
        planner_progress(swarm->planner, node->sharer, node->bytes, swarm->now_ms);
    }
    return member->fault != SWARM_SLOW;
}

static void end_step(struct node *node)
{
    node->shown_bytes = node->bytes;
    node->guest_count = node->next_guest_count;
    node->next_guest_count = 0;
}

struct swarm_result swarm_run(const struct swarm_setup *setup)
{
    struct swarm swarm = {.setup = setup, .planner = planner_new(on_source)};
    swarm.nodes = rt_alloc(setup->member_count, sizeof *swarm.nodes);
    for (uint32_t index = 0; index < setup->member_count; index++) {
        swarm.nodes[index] = (struct node){
            .member = setup->members[index], .id = index + 1, .sources = rt_alloc(setup->blob_count, sizeof(void *))};
    }
    bool is_waiting = true;
    for (; is_waiting && swarm.now_ms < END_MS; swarm.now_ms += STEP_MS) {
        is_waiting = false;
        for (uint32_t index = 0; index < setup->member_count; index++) {
            is_waiting |= step_node(&swarm, &swarm.nodes[index]);
        }
        for (uint32_t index = 0; index < setup->member_count; index++) {
            end_step(&swarm.nodes[index]);
        }
        end_step(&swarm.master);
    }
    for (uint32_t index = setup->member_count; index-- > 0;) {
        if (swarm.nodes[index].sharer) {
            planner_remove(swarm.planner, swarm.nodes[index].sharer, swarm.now_ms);
        }
    }
    for (uint32_t index = 0; index < setup->member_count; index++) {
        free(swarm.nodes[index].sources);
    }
    free(swarm.nodes);
    planner_free(swarm.planner);
    return (struct swarm_result){(double)swarm.master_bytes / (double)(setup->blob_count * setup->blob_bytes),
                                 is_waiting ? INFINITY : (double)swarm.now_ms / 1000};
}
