/* rtctl/frames/images/fingerprint.h: a hash of all that decides an image's pixels, and of nothing else.
 *
 * Numbers, the tile size and a frame's other files do not count, nor do names outside a multilayer file. */
#pragma once

#include "common/base/pool.h"
#include "common/scene/scene.h"

struct fingerprint {
    uint64_t halves[2];
};

/* Holds the meshes and images of the last scene, so that those which frames share are hashed once. Zeroed at first. */
struct fingerprinter {
    struct rt_scene held;
    struct fingerprint *assets; /* its meshes, then its images */
    struct fingerprint scene;
    struct fingerprint luts, names; /* these count only for the files that they can change */
};

/* Call before the scene's frames are stamped. */
void fingerprinter_take_scene(struct fingerprinter *printer, const struct rt_scene *scene, struct rt_pool *pool);
/* Sets the fingerprint of each of the frame's outputs. */
void fingerprinter_stamp(const struct fingerprinter *printer, struct rt_camera *frame);
void fingerprinter_release(struct fingerprinter *printer);
