#include "tests/unit/worker/render/trace/probe.h"

#include "common/base/memory.h"
#include "tests/unit/unit.h"

#include <stdio.h>
#include <stdlib.h>

void assert_same_hits(const struct probe_hit *hits, const struct probe_hit *expected, size_t count, const char *way)
{
    for (size_t index = 0; index < count; index++) {
        const struct probe_hit *a = &hits[index], *b = &expected[index];
        if (a->object != b->object || a->part != b->part || a->t != b->t || a->u != b->u || a->v != b->v ||
            a->blocked != b->blocked || a->veiled != b->veiled) {
            fail_msg("%s, ray %zu: object %d part %d t %.9g u %.9g v %.9g blocked %u, not %d %d %.9g %.9g %.9g %u", way,
                     index, a->object, a->part, a->t, a->u, a->v, a->blocked, b->object, b->part, b->t, b->u, b->v,
                     b->blocked);
        }
    }
}

struct probe_hit *probe_every_way(const struct rt_scene *scene, const struct world *world, const struct probe_ray *rays,
                                  size_t ray_count)
{
    static void (*const probes[])(const struct probe_request *, struct probe_hit *) = {
#ifdef __x86_64__
        [RENDER_ISA_AVX512] = probe_avx512,
        [RENDER_ISA_AVX2] = probe_avx2,
#elif defined(__aarch64__)
        [RENDER_ISA_NEON] = probe_neon,
#endif
        [RENDER_ISA_PORTABLE] = probe_portable,
    };
    struct probe_hit *expected = rt_alloc(ray_count, sizeof *expected), *hits = rt_alloc(ray_count, sizeof *hits);
    probe_portable(&(struct probe_request){scene, world, rays, ray_count, 0, 1}, expected);
    for (enum render_isa isa = RENDER_ISA_AVX512; isa <= RENDER_ISA_PORTABLE; isa++) {
        for (int way = 0; way < 2 * PROBE_SPREADS && probes[isa] && render_isa_available(isa); way++) {
            static const int sizes[2 * PROBE_SPREADS] = {PROBE_GROUP_RAYS, PROBE_GROUP_RAYS, 999, 21, 999, 75};
            struct probe_request request = {scene, world, rays, ray_count, way % PROBE_SPREADS, sizes[way]};
            char name[80];
            snprintf(name, sizeof name, "%s, hint %d, groups of %d", render_isa_names[isa], request.spread,
                     request.group_rays);
            probes[isa](&request, hits);
            assert_same_hits(hits, expected, ray_count, name);
        }
    }
    free(hits);
    return expected;
}

struct probe_hit *probe_scene(const struct rt_scene *scene, const struct probe_ray *rays, size_t ray_count)
{
    struct world_builder *builder = world_builder_new(NULL, RENDER_ISA_PORTABLE);
    struct world *world = world_new(builder, scene, NULL);
    struct probe_hit *hits = probe_every_way(scene, world, rays, ray_count);
    world_free(world);
    world_builder_free(builder);
    return hits;
}
