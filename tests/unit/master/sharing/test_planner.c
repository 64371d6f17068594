/* The planner, with a scene of 1 GB on links of 1 Gbit/s. RTFARM_SCHEDULES sets the number of seeded schedules. */
#include "common/base/memory.h"
#include "tests/unit/master/sharing/swarm.h"
#include "tests/unit/unit.h"

#include <stdlib.h>

enum { SCENE_BYTES = 1000000000, LINK_BYTES_PER_S = 125000000, COPY_S = 8, THOUSAND = 1000 };

static struct swarm_result run(const struct swarm_member *members, uint32_t member_count, uint32_t blob_count)
{
    return swarm_run(
        &(struct swarm_setup){members, member_count, blob_count, SCENE_BYTES / blob_count, LINK_BYTES_PER_S});
}

static void expect(struct swarm_result result, double copies_max, double seconds_max, const char *what, unsigned number)
{
    if (result.master_copies > copies_max || result.seconds > seconds_max) {
        fail_msg("%s %u: %.2f copies in %.1f s", what, number, result.master_copies, result.seconds);
    }
}

static void a_thousand_workers_cost_one_copy_and_little_more_time_than_two(void **state)
{
    (void)state;
    static const struct swarm_member members[THOUSAND];
    for (uint32_t blob_count = 1; blob_count <= 400; blob_count *= 20) {
        expect(run(members, THOUSAND, blob_count), 1, 2.2 * COPY_S, "blobs", blob_count);
    }
}

/* Some worker may end up with a third child, and it takes up to two reviews to tell that a source is slow. */
static void any_fault_of_the_first_worker_costs_seconds(void **state)
{
    (void)state;
    for (enum swarm_fault fault = SWARM_DIES; fault < SWARM_FAULT_COUNT; fault++) {
        for (uint32_t blob_count = 1; blob_count <= 50; blob_count *= 50) {
            struct swarm_member members[12] = {{.fault = fault, .fault_ms = 1000}};
            expect(run(members, RT_COUNT_OF(members), blob_count), 2.1, 3 * COPY_S + 8, "fault", fault);
        }
    }
}

static void workers_that_take_blobs_in_other_orders_never_wait_in_a_ring(void **state)
{
    (void)state;
    struct swarm_member members[60] = {0};
    for (uint32_t index = 0; index < RT_COUNT_OF(members); index++) {
        members[index].first_blob = index * 7 % 100;
    }
    expect(run(members, RT_COUNT_OF(members), 100), 1.1, 6 * COPY_S, "members", RT_COUNT_OF(members));
}

static void a_farm_whose_workers_cannot_reach_each_other_is_served_by_the_master(void **state)
{
    (void)state;
    struct swarm_member members[12];
    for (uint32_t index = 0; index < RT_COUNT_OF(members); index++) {
        members[index] = (struct swarm_member){.fault = SWARM_UNREACHABLE};
    }
    expect(run(members, RT_COUNT_OF(members), 50), 12, 12 * COPY_S + 13, "members", RT_COUNT_OF(members));
}

static void a_scene_that_has_left_every_cache_costs_one_more_copy(void **state)
{
    (void)state;
    struct swarm_member members[200];
    for (uint32_t index = 0; index < RT_COUNT_OF(members); index++) {
        members[index] = index < 100 ? (struct swarm_member){.fault = SWARM_EVICTS, .fault_ms = 30000}
                                     : (struct swarm_member){.join_ms = 30000};
    }
    expect(run(members, RT_COUNT_OF(members), 1000), 2.1, 30 + 4 * COPY_S, "members", RT_COUNT_OF(members));
}

static uint32_t below(unsigned short seed[3], uint32_t limit)
{
    return (uint32_t)nrand48(seed) % limit;
}

/* One worker in twenty has a fault. At most one reaches no peer, since each such must have a copy of its own. */
static void a_thousand_workers_with_seeded_faults_cost_at_most_three_copies(void **state)
{
    (void)state;
    const char *count = getenv("RTFARM_SCHEDULES");
    for (unsigned number = 0; number < (count ? strtoul(count, NULL, 10) : 20); number++) {
        unsigned short seed[3] = {1, (unsigned short)number, (unsigned short)(number >> 16)};
        struct swarm_member members[THOUSAND] = {0};
        uint32_t spread_ms = 1 + below(seed, 2) * below(seed, 10000), blob_count = 1 + below(seed, 2) * below(seed, 80);
        for (uint32_t index = 0; index < THOUSAND; index++) {
            members[index].join_ms = below(seed, spread_ms);
            if (below(seed, 20) == 0) {
                members[index].fault = SWARM_DIES + below(seed, SWARM_WALLED_IN - SWARM_DIES);
                members[index].fault_ms = (uint64_t)below(seed, 2) * below(seed, 16000);
            }
        }
        if (below(seed, 4) == 0) {
            members[below(seed, THOUSAND)].fault = SWARM_WALLED_IN;
        }
        expect(run(members, THOUSAND, blob_count), 3, 10 * COPY_S, "schedule", number);
    }
}

static void *last_source;

static void note_source(void *owner, const struct blob_ref *blob, void *source_owner)
{
    (void)owner, (void)blob;
    last_source = source_owner;
}

static void nobody_is_sent_to_a_worker_that_cannot_serve_it(void **state)
{
    (void)state;
    char closed, local, other_local, remote, heir;
    const struct blob_ref blob = {.size = 1};
    const struct sharer_traits traits[] = {{&closed, 1, false, false},
                                           {&local, 2, true, true},
                                           {&other_local, 3, true, true},
                                           {&remote, 4, true, false},
                                           {&heir, 5, true, false}};
    const void *expected[] = {NULL, NULL, &local, NULL, &remote};
    struct sharer *sharers[RT_COUNT_OF(traits)];
    struct planner *planner = planner_new(note_source);
    for (size_t index = 0; index < RT_COUNT_OF(traits); index++) {
        sharers[index] = planner_add(planner, traits[index]);
        assert_true(planner_seek(planner, sharers[index], &blob, 0));
        assert_ptr_equal(last_source, expected[index]);
    }
    assert_false(planner_seek(planner, sharers[0], &blob, 0));
    planner_end_seek(planner, sharers[3], &blob, false, 0);
    assert_null(last_source);
    for (size_t index = 0; index < RT_COUNT_OF(traits); index++) {
        planner_remove(planner, sharers[index], 0);
    }
    /* Enough for the places of those that have left to be used again. */
    for (uint64_t id = 6; id < 300; id++) {
        struct sharer *bystander = planner_add(planner, (struct sharer_traits){&closed, 2 * id, true, false});
        struct sharer *seeker = planner_add(planner, (struct sharer_traits){&heir, 2 * id + 1, true, false});
        assert_true(planner_seek(planner, seeker, &blob, 0));
        assert_null(last_source);
        planner_remove(planner, seeker, 0);
        planner_remove(planner, bystander, 0);
        planner_remove(planner, planner_add(planner, (struct sharer_traits){&closed, 1000 + id, true, false}), 0);
    }
    planner_free(planner);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_thousand_workers_cost_one_copy_and_little_more_time_than_two),
        cmocka_unit_test(any_fault_of_the_first_worker_costs_seconds),
        cmocka_unit_test(workers_that_take_blobs_in_other_orders_never_wait_in_a_ring),
        cmocka_unit_test(a_farm_whose_workers_cannot_reach_each_other_is_served_by_the_master),
        cmocka_unit_test(a_scene_that_has_left_every_cache_costs_one_more_copy),
        cmocka_unit_test(a_thousand_workers_with_seeded_faults_cost_at_most_three_copies),
        cmocka_unit_test(nobody_is_sent_to_a_worker_that_cannot_serve_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
