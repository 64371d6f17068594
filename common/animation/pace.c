/* Steps are tried, and multiplied until the middle of each lies near the mean of its ends. */
#include "common/animation/pace.h"

#include "common/animation/track.h"
#include "common/base/memory.h"

#include <stdlib.h>

/* Bounds the steps times all that is posed at each, and so the time and memory of any motion. */
enum { KEYS_MAX = 1 << 20 };
/* One step has no bend to measure in a curve that is the same backwards. */
enum { STEPS_MIN = 2 };
/* How far a step may stray: as a share of an axis' length, of a node's whole way, and of a morph's full weight. */
#define AXIS_STRAY_MAX (1.0 / 2000)
#define WAY_STRAY_MAX (1.0 / 1000)
#define WEIGHT_STRAY_MAX (1.0 / 500)
/* Tracks give floats, so a place may be off by this share of its distance from the origin. */
#define PLACE_NOISE 0x1p-22

/* A node or a morph weight, followed from step to step. */
struct node_trail {
    struct rt_affine start, middle;
    double way, way_stray, axis_stray, axis_length;
};

struct weight_trail {
    float start, middle;
};

struct trial {
    struct rt_pace *pace;
    const struct rt_posture *posture;
    struct node_trail *nodes; /* by the posture's moving nodes */
    struct weight_trail *weights;
    double weight_stray;
};

/* The length of one column of a * a_share + b * b_share + c * c_share. */
static double column_length(const struct rt_affine *maps[3], const double shares[3], int column)
{
    double squares = 0;
    for (int row = 0; row < 3; row++) {
        double sum = 0;
        for (int map = 0; map < 3; map++) {
            sum += maps[map]->m[row][column] * shares[map];
        }
        squares += sum * sum;
    }
    return sqrt(squares);
}

/* Says whether the node moved. */
static bool end_node_step(struct node_trail *trail, const struct rt_affine *end)
{
    static const double stray[] = {-0.5, 1, -0.5}, middle[] = {0, 1, 0}, first[] = {-1, 1, 0}, second[] = {0, -1, 1};
    const struct rt_affine *maps[] = {&trail->start, &trail->middle, end};
    double change = 0;
    for (int column = 0; column < 4; column++) {
        double way = column_length(maps, first, column) + column_length(maps, second, column);
        double off = column_length(maps, stray, column), length = column_length(maps, middle, column);
        change += way;
        if (column < 3) {
            trail->axis_stray = fmax(trail->axis_stray, off);
            trail->axis_length = fmax(trail->axis_length, length);
        } else {
            trail->way += way;
            trail->way_stray = fmax(trail->way_stray, off - length * PLACE_NOISE);
        }
    }
    return change > 0;
}

/* Even places are the ends of steps, and odd ones their middles. */
static void take_place(struct trial *trial, uint32_t place)
{
    const struct rt_posture *posture = trial->posture;
    bool ends_step = place > 0 && place % 2 == 0;
    for (size_t index = 0; index < posture->moving_count; index++) {
        uint32_t node = posture->moving_nodes[index];
        struct node_trail *trail = &trial->nodes[index];
        trial->pace->node_moves[node] |= ends_step && end_node_step(trail, &posture->world_from_node[node]);
        *(place % 2 ? &trail->middle : &trail->start) = posture->world_from_node[node];
    }
    for (uint32_t index = 0; index < posture->scene->animation.weight_count; index++) {
        struct weight_trail *trail = &trial->weights[index];
        float weight = posture->weights[index];
        if (ends_step) {
            trial->pace->weight_moves[index] |= weight != trail->middle || trail->start != trail->middle;
            trial->weight_stray = fmax(trial->weight_stray, fabs(((double)trail->start + weight) / 2 - trail->middle));
        }
        *(place % 2 ? &trail->middle : &trail->start) = weight;
    }
}

/* The worst stray, as a multiple of what is allowed. fmax passes over the 0 / 0 of what stands still. */
static double try_steps(struct rt_pace *pace, struct rt_posture *posture, double shutter_s)
{
    struct trial trial = {pace, posture, rt_alloc(posture->moving_count, sizeof *trial.nodes),
                          rt_alloc(posture->scene->animation.weight_count, sizeof *trial.weights), 0};
    for (uint32_t place = 0; place <= 2 * pace->step_count; place++) {
        rt_posture_advance(posture, shutter_s * place / (2 * pace->step_count));
        take_place(&trial, place);
    }
    double worst = trial.weight_stray / WEIGHT_STRAY_MAX;
    for (const struct node_trail *trail = trial.nodes; trail < trial.nodes + posture->moving_count; trail++) {
        worst = fmax(worst, trail->axis_stray / (trail->axis_length * AXIS_STRAY_MAX));
        worst = fmax(worst, trail->way_stray / (trail->way * WAY_STRAY_MAX));
    }
    free(trial.nodes);
    free(trial.weights);
    return worst;
}

/* With a step for each key, whole turns cannot pass between the places that are tried. */
static uint32_t most_keys_passed(const struct rt_posture *posture, double shutter_s)
{
    const struct rt_animation *animation = &posture->scene->animation;
    uint32_t most = 0;
    for (size_t index = 0; index < posture->track_count; index++) {
        const struct rt_track *track = posture->tracks[index];
        uint32_t count = rt_track_key_at(animation, track, posture->time_s + shutter_s) -
                         rt_track_key_at(animation, track, posture->time_s);
        most = rt_track_is_held(track) ? most : RT_MAX(most, count);
    }
    return most;
}

static uint32_t affordable_steps(const struct rt_posture *posture)
{
    const struct rt_scene *scene = posture->scene;
    size_t cost = 1 + RT_MAX(posture->moving_count, posture->track_count) + scene->animation.weight_count / 8;
    for (uint32_t index = 0; index < scene->object_count; index++) {
        cost += posture->node_may_move[scene->objects[index].node_index];
    }
    for (uint32_t index = 0; index < scene->light_count; index++) {
        cost += posture->node_may_move[scene->lights[index].node_index];
    }
    return (uint32_t)RT_MAX(RT_MIN(KEYS_MAX / cost, RT_STEPS_MAX), STEPS_MIN);
}

void rt_pace_init(struct rt_pace *pace, struct rt_posture *posture, double shutter_s)
{
    const struct rt_animation *animation = &posture->scene->animation;
    uint32_t most = affordable_steps(posture), least = most_keys_passed(posture, shutter_s) + STEPS_MIN;
    *pace = (struct rt_pace){RT_MIN(least, most), rt_alloc(animation->node_count + 1, sizeof(bool)),
                             rt_alloc(animation->weight_count, sizeof(bool))};
    double excess = try_steps(pace, posture, shutter_s);
    while (excess > 1 && pace->step_count < most) {
        /* A curve's stray falls with the square of the count, and a corner's more slowly. */
        pace->step_count = (uint32_t)fmin(ceil(pace->step_count * fmax(sqrt(excess) * 1.05, 1.5)), most);
        excess = try_steps(pace, posture, shutter_s);
    }
}

void rt_pace_release(struct rt_pace *pace)
{
    free(pace->node_moves);
    free(pace->weight_moves);
}
