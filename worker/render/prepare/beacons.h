/* worker/render/prepare/beacons.h: puts ellipsoids round the clusters in a set of weighted points. */
#pragma once

#include "worker/render/prepare/guide.h"

struct spark {
    struct rt_vec3 position;
    float weight;
    uint32_t cluster;
};

/* The points lie in about that box. Returns how many beacons it made, each with its points' weight as its radiance. */
uint32_t beacons_fit(struct beacon beacons[BEACONS_MAX], struct spark *sparks, uint32_t count, struct rt_box room);
