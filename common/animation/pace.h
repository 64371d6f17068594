/* common/animation/pace.h: what moves while a shutter is open, and how many straight steps follow it closely. */
#pragma once

#include "common/animation/posture.h"

enum { RT_STEPS_MAX = 1024 };
/* The turn that one step may take. Its chord then falls short of the arc by 1/2000 of the radius. */
#define RT_STEP_DEGREES 3.6

/* All things take the same steps, so that parts which move together stay together. */
struct rt_pace {
    uint32_t step_count;
    bool *node_moves, *weight_moves;
};

/* Leaves the posture at some time within the shutter. */
void rt_pace_init(struct rt_pace *pace, struct rt_posture *posture, double shutter_s);
void rt_pace_release(struct rt_pace *pace);
