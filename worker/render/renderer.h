/* worker/render/renderer.h: the inside of render.h's two handles. */
#pragma once

#include "worker/render/kernel/entry.h"
#include "worker/render/prepare/opacity.h"
#include "worker/render/render.h"

struct renderer {
    struct rt_pool *pool;
    enum render_isa isa;
    const struct kernel *kernel;
    struct world_builder *builder;
    struct derived_cache derived;
    void **scratch;          /* by thread, made on first use */
    struct albedos *albedos; /* made on first use */
};

struct render_scene {
    struct renderer *renderer;
    struct stage stage;
    struct rt_camera scouted; /* what the guide was last made for */
    struct guide guide;
    struct opacity opacity;
};

void *renderer_scratch(struct renderer *renderer, unsigned thread_index);
