/* worker/render/kernel/entry.h: what each build of the kernel offers to code that knows nothing of lanes. */
#pragma once

#include "common/scene/tile.h"
#include "worker/render/prepare/guide.h"
#include "worker/render/prepare/stage.h"

enum { BLOCK_SIDE_MAX = 32, ADAPTIVE_SAMPLES_MIN = 32, TROOP_SIDE = 16, TROOP_SCOUTS = TROOP_SIDE * TROOP_SIDE };

/* A few pixels of a tile, which one thread renders with all their samples. */
struct block {
    const struct stage *stage;
    const struct rt_camera *camera;
    const struct guide *guide;
    struct render_control *control;
    struct rt_rect rect;
    const struct rt_tile *tile; /* holds the rect, and takes its values */
};

/* One path through each of some pixels that lie near each other. */
struct troop {
    const struct stage *stage;
    const struct rt_camera *camera;
    struct render_control *control;
    int32_t pixels[TROOP_SCOUTS + 32]; /* y << 16 | x, with two packets' slack */
    uint32_t first_sample;             /* each scout takes the next */
    struct trail *trails;              /* zeroed */
};

struct kernel {
    size_t scratch_bytes; /* for one thread; it starts zeroed */
    /* Adds the rays traced to ray_count. False if cancelled. */
    bool (*render_block)(void *scratch, const struct block *block, uint64_t *ray_count);
    bool (*scout)(void *scratch, const struct troop *troop); /* false if cancelled */
    void (*learn)(struct guide *guide, const struct lighting *lighting, const struct trail *trails, uint32_t count);
    void (*fill_albedos)(struct albedos *albedos, unsigned tables);
    coverage_function *coverage_at; /* takes the stage */
};

extern const struct kernel kernel_avx512, kernel_avx2, kernel_neon, kernel_portable;
