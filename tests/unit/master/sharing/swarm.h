/* A model of workers that fetch one scene as the real planner tells them, over links of limited speed. */
#pragma once

#include "master/sharing/planner.h"

enum swarm_fault {
    SWARM_SOUND,
    SWARM_DIES,        /* and the master knows at once */
    SWARM_FREEZES,     /* the master knows after 30 s */
    SWARM_UNREACHABLE, /* by its peers */
    SWARM_LIES,
    SWARM_WITHHOLDS, /* answers its peers with pings alone */
    SWARM_SLOW,      /* a hundredth of the others' speed, both ways */
    SWARM_EVICTS,    /* loses each blob once it has it */
    SWARM_WALLED_IN, /* reaches only the master */
    SWARM_FAULT_COUNT,
};

struct swarm_member {
    enum swarm_fault fault;
    uint32_t first_blob; /* it takes the blobs in order from here, and round */
    uint64_t join_ms, fault_ms;
};

struct swarm_setup {
    const struct swarm_member *members;
    uint32_t member_count, blob_count;
    uint64_t blob_bytes, link_bytes_per_s;
};

struct swarm_result {
    double master_copies;
    double seconds; /* until the last member that is neither slow nor gone has all; infinite if one never does */
};

struct swarm_result swarm_run(const struct swarm_setup *setup);
