#include "worker/render/renderer.h"

#include "common/base/memory.h"

#include <stdlib.h>
#include <sys/mman.h>

static const struct kernel *const kernels[] = {
#ifdef __x86_64__
    [RENDER_ISA_AVX512] = &kernel_avx512,
    [RENDER_ISA_AVX2] = &kernel_avx2,
#elif defined(__aarch64__)
    [RENDER_ISA_NEON] = &kernel_neon,
#endif
    [RENDER_ISA_PORTABLE] = &kernel_portable,
};

struct renderer *renderer_new(struct rt_pool *pool, enum render_isa isa, struct rt_error *err)
{
    if (!render_isa_resolve(&isa, err)) {
        return NULL;
    }
    struct renderer *renderer = rt_alloc(1, sizeof *renderer);
    *renderer = (struct renderer){
        .pool = pool,
        .isa = isa,
        .kernel = kernels[isa],
        .builder = world_builder_new(pool, isa),
        .scratch = rt_alloc(rt_pool_thread_count(pool), sizeof *renderer->scratch),
    };
    return renderer;
}

void renderer_free(struct renderer *renderer)
{
    if (!renderer) {
        return;
    }
    for (unsigned index = 0; index < rt_pool_thread_count(renderer->pool); index++) {
        if (renderer->scratch[index]) {
            munmap(renderer->scratch[index], renderer->kernel->scratch_bytes);
        }
    }
    world_builder_free(renderer->builder);
    free(renderer->scratch);
    free(renderer->albedos);
    free(renderer);
}

enum render_isa renderer_isa(const struct renderer *renderer)
{
    return renderer->isa;
}

void *renderer_scratch(struct renderer *renderer, unsigned thread_index)
{
    void **scratch = &renderer->scratch[thread_index];
    if (!*scratch) {
        /* Most frames touch a small part, and only that part is then zeroed. */
        size_t bytes = renderer->kernel->scratch_bytes;
        *scratch = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        if (*scratch == MAP_FAILED) {
            rt_out_of_memory(bytes);
        }
        madvise(*scratch, bytes, MADV_NOHUGEPAGE);
    }
    return *scratch;
}

static const struct albedos *albedos_for(struct renderer *renderer, const struct rt_scene *scene)
{
    unsigned tables = albedo_tables_of(scene);
    if (tables) {
        renderer->albedos = renderer->albedos ? renderer->albedos : rt_alloc(1, sizeof *renderer->albedos);
        renderer->kernel->fill_albedos(renderer->albedos, tables);
    }
    return renderer->albedos;
}

struct render_scene *render_scene_new(struct renderer *renderer, const struct rt_scene *scene,
                                      struct render_control *control)
{
    struct render_scene *prepared = rt_alloc(1, sizeof *prepared);
    struct stage *stage = &prepared->stage;
    prepared->renderer = renderer;
    if (stage_init(stage, scene, &renderer->derived, renderer->pool, control)) {
        stage->albedos = albedos_for(renderer, scene);
        stage->world = world_new(renderer->builder, scene, control);
    }
    if (!stage->world) {
        render_scene_free(prepared);
        return NULL;
    }
    opacity_init(&prepared->opacity, stage);
    world_set_coverage(stage->world, renderer->kernel->coverage_at, &prepared->opacity);
    return prepared;
}

void render_scene_free(struct render_scene *scene)
{
    if (!scene) {
        return;
    }
    if (scene->stage.world) {
        world_free(scene->stage.world);
    }
    opacity_release(&scene->opacity);
    stage_release(&scene->stage);
    free(scene);
}
