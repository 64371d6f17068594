/* common/import/model/origin.h: moving a model that lies far out to where floats can hold its shape.
 *
 * A survey in map coordinates lies millions of metres from zero, where floats are half a metre apart. Readers take
 * positions in double and subtract an origin, which the first model of a job chooses for all of its files. */
#pragma once

#include <stdbool.h>

struct rt_origin {
    bool is_chosen;
    double at[3]; /* each is exactly a float. All are 0 for a model that lies near zero */
};

/* Takes the corners of the box round the model. Does nothing to an origin that has been chosen. */
void rt_origin_choose(struct rt_origin *origin, const double lo[3], const double hi[3]);
