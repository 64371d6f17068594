#include "worker/render/scouting.h"

#include "common/base/memory.h"

#include <stdlib.h>
#include <string.h>

/* Every worker repeats the scouting, so it is a small share of a frame's paths, and bounded. */
enum { PATHS_PER_SCOUT = 48, TROOPS_MIN = 24, TROOPS_MAX = 128 };
/* The share of the frame that is darker than the dim level. */
#define DIM_SHARE 0.2
/* Of that level, for a frame with little noise. */
#define FAINT_SHARE_MIN 0.4
/* A rare bright path counts as at most this many times the brightness around it. */
#define GAIN_MAX 20.0F

struct mission {
    struct render_scene *scene;
    const struct rt_camera *camera;
    struct render_control *control;
    uint32_t columns, rows; /* of troops, over the whole frame */
    struct trail *trails;
    atomic_bool cancelled;
};

/* All that scouts depend on, and nothing of the region or the outputs. They count only the samples
 * that a pixel is sure to take. */
static struct rt_camera scouts_camera(const struct rt_camera *camera)
{
    uint32_t count = camera->sampling.count;
    count = camera->sampling.noise_target > 0 ? RT_MIN(count, ADAPTIVE_SAMPLES_MIN) : count;
    struct rt_camera own;
    memset(&own, 0, sizeof own);
    own.view = camera->view;
    own.width = camera->width;
    own.height = camera->height;
    own.sampling =
        (struct rt_sampling){.count = count, .seed = ~camera->sampling.seed, .shutter = camera->sampling.shutter};
    own.transport = camera->transport;
    own.transport.splitting = 1;
    return own;
}

static uint32_t troop_count_of(const struct rt_camera *camera)
{
    uint32_t needed = RT_PATH_IMPORTANCE | RT_PATH_NEXT_EVENT | RT_PATH_MIS;
    double paths = (double)camera->width * camera->height * camera->sampling.count;
    double count = RT_MIN(paths / (PATHS_PER_SCOUT * TROOP_SCOUTS), TROOPS_MAX);
    bool may_guide =
        camera->transport.integrator == RT_INTEGRATOR_PATH && (camera->transport.path_options & needed) == needed;
    return may_guide && count >= TROOPS_MIN ? (uint32_t)count : 0;
}

static void send_troop(void *context, size_t index, unsigned thread_index)
{
    struct mission *mission = context;
    const struct rt_camera *camera = mission->camera;
    struct troop troop = {.stage = &mission->scene->stage,
                          .camera = camera,
                          .control = mission->control,
                          .trails = mission->trails + index * TROOP_SCOUTS};
    /* A frame with few pixels sends several scouts through each, so troops take different samples. */
    troop.first_sample = (uint32_t)index * TROOP_SCOUTS;
    for (uint32_t scout = 0; scout < TROOP_SCOUTS; scout++) {
        uint64_t column = index % mission->columns * TROOP_SIDE + scout % TROOP_SIDE;
        uint64_t row = index / mission->columns * TROOP_SIDE + scout / TROOP_SIDE;
        uint64_t x = column * camera->width / ((uint64_t)mission->columns * TROOP_SIDE);
        uint64_t y = row * camera->height / ((uint64_t)mission->rows * TROOP_SIDE);
        troop.pixels[scout] = (int32_t)(y << 16 | x);
    }
    struct renderer *renderer = mission->scene->renderer;
    if (mission->cancelled || !render_control_step(mission->control) ||
        !renderer->kernel->scout(renderer_scratch(renderer, thread_index), &troop)) {
        mission->cancelled = true;
    }
}

static int by_value(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

/* Noise shows by its share of the brightness around it. Returns the dim level, and sets the usual one. */
static float make_relative(struct trail *trails, uint32_t troop_count, float *usual_level)
{
    double levels[TROOPS_MAX] = {0}, sorted[TROOPS_MAX];
    for (uint32_t index = 0; index < troop_count * TROOP_SCOUTS; index++) {
        levels[index / TROOP_SCOUTS] += trails[index].total / TROOP_SCOUTS;
    }
    uint32_t lit_count = 0;
    for (uint32_t troop = 0; troop < troop_count; troop++) {
        sorted[lit_count] = levels[troop];
        lit_count += levels[troop] > 0;
    }
    qsort(sorted, lit_count, sizeof *sorted, by_value);
    double dim_level = lit_count ? sorted[(uint32_t)(lit_count * DIM_SHARE)] : 0;
    *usual_level = lit_count ? (float)sorted[lit_count / 2] : 0;
    for (uint32_t index = 0; lit_count && index < troop_count * TROOP_SCOUTS; index++) {
        double level = RT_MAX(levels[index / TROOP_SCOUTS], dim_level);
        struct trail *trail = &trails[index];
        trail->seen = (float)(trail->seen / level);
        trail->total = (float)(trail->total / level);
        trail->opening.gain = (float)(trail->opening.gain / level);
        for (struct stride *stride = trail->strides; stride < trail->strides + trail->stride_count; stride++) {
            stride->gain = (float)(stride->gain / level);
            stride->weight = (float)(stride->weight * dim_level / level);
        }
    }
    return (float)dim_level;
}

/* A shadow ray is worth casting if its light stands out of a sample's noise (Veach 1997, section 10.4). What the
 * camera's ray gives varies from pixel to pixel more than within one, so only the rest is taken for noise. */
static float faint_share_of(const struct trail *trails, uint32_t count)
{
    double sum = 0, squares = 0;
    for (const struct trail *trail = trails; trail < trails + count; trail++) {
        double gain = RT_MIN(trail->total - trail->seen, GAIN_MAX);
        sum += gain / count;
        squares += gain * gain / count;
    }
    return (float)RT_MAX(sqrt(RT_MAX(squares - sum * sum, 0)), FAINT_SHARE_MIN);
}

/* Faint light is made up to that level when it is sampled, which a clamp must not cut. */
static float under_clamp(float level, float clamp)
{
    return clamp > 0 ? RT_MIN(level, clamp) : level;
}

bool scouting_prepare(struct render_scene *scene, const struct rt_camera *camera, struct render_control *control)
{
    struct rt_camera own = scouts_camera(camera);
    uint32_t troop_count = troop_count_of(&own);
    if (memcmp((void *)&own, (void *)&scene->scouted, sizeof own) == 0) {
        return true;
    }
    struct guide guide = {0};
    if (troop_count) {
        struct mission mission = {.scene = scene, .camera = &own, .control = control};
        double rows = sqrt((double)troop_count * camera->height / camera->width);
        mission.rows = RT_MIN(RT_MAX((uint32_t)(rows + 0.5), 1), troop_count);
        mission.columns = troop_count / mission.rows;
        troop_count = mission.columns * mission.rows;
        mission.trails = rt_alloc((size_t)troop_count * TROOP_SCOUTS, sizeof *mission.trails);
        rt_pool_for(scene->renderer->pool, troop_count, send_troop, &mission);
        if (!mission.cancelled) {
            float dim_level = make_relative(mission.trails, troop_count, &guide.usual_level);
            guide.faint_level = dim_level * faint_share_of(mission.trails, troop_count * TROOP_SCOUTS);
            guide.faint_level =
                under_clamp(under_clamp(guide.faint_level, own.transport.direct_clamp), own.transport.indirect_clamp);
            scene->renderer->kernel->learn(&guide, &scene->stage.lighting, mission.trails, troop_count * TROOP_SCOUTS);
        }
        free(mission.trails);
        if (mission.cancelled) {
            return false;
        }
    }
    scene->guide = guide;
    memcpy(&scene->scouted, &own, sizeof own);
    return true;
}
