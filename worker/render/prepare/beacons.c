/* Fits Gaussians by hard assignment, with an even background that takes the strays. */
#include "worker/render/prepare/beacons.h"

#include "common/base/memory.h"
#include "common/math/elementary.h"

enum { STRAYS = BEACONS_MAX, ROUNDS_A_SPLIT = 2, SPARKS_MIN = 12 };
/* A beacon's radius in standard deviations. A filled rectangle's corners are at 2.45. */
#define REACH 2.7F
/* The least deviation, as shares of the cluster's own size and of the room's. */
#define THINNEST 0.03
#define SMALLEST 0.002

struct cluster {
    double weight, mean[3], covariance[3][3];
    uint32_t count;
    struct rt_transform world_from_unit, unit_from_world;
    double cost; /* of a point at its mean, as twice the negative logarithm of its density */
};

struct mixture {
    struct cluster clusters[BEACONS_MAX + 1];
    uint32_t count;
    struct spark *sparks;
    uint32_t spark_count;
    double room_size;
};

static double coordinate(struct rt_vec3 point, int axis)
{
    return axis == 0 ? point.x : axis == 1 ? point.y : point.z;
}

static double trace_of(const struct cluster *cluster)
{
    return cluster->covariance[0][0] + cluster->covariance[1][1] + cluster->covariance[2][2];
}

/* By Cholesky's factor. A cluster with too few points gets an endless cost. */
static void shape(struct cluster *cluster, double room_size)
{
    double(*c)[3] = cluster->covariance, m[3][3] = {0};
    double least = THINNEST * THINNEST * trace_of(cluster) + SMALLEST * SMALLEST * room_size * room_size;
    for (int row = 0; row < 3; row++) {
        for (int column = 0; column <= row; column++) {
            double rest = c[row][column] + (row == column ? least : 0);
            for (int earlier = 0; earlier < column; earlier++) {
                rest -= m[row][earlier] * m[column][earlier];
            }
            m[row][column] = row == column ? sqrt(rest) : rest / m[column][column];
            cluster->world_from_unit.m[row][column] = (float)m[row][column];
        }
        cluster->world_from_unit.m[row][3] = (float)cluster->mean[row];
    }
    double volume = m[0][0] * m[1][1] * m[2][2];
    bool is_sound = cluster->count >= SPARKS_MIN && volume > 0 && isfinite(volume) &&
                    rt_invert(&cluster->unit_from_world, &cluster->world_from_unit);
    cluster->cost = is_sound ? 2 * rt_ln(volume / cluster->weight) : INFINITY;
}

static void measure(struct mixture *mixture)
{
    const struct spark *end = mixture->sparks + mixture->spark_count;
    for (uint32_t index = 0; index <= STRAYS; index++) {
        mixture->clusters[index] = (struct cluster){0};
    }
    for (const struct spark *spark = mixture->sparks; spark < end; spark++) {
        struct cluster *cluster = &mixture->clusters[spark->cluster];
        double before = cluster->weight, offset[3];
        cluster->weight += spark->weight;
        cluster->count++;
        double share = spark->weight / cluster->weight;
        for (int row = 0; row < 3; row++) {
            offset[row] = coordinate(spark->position, row) - cluster->mean[row];
            cluster->mean[row] += offset[row] * share;
            for (int column = 0; column <= row; column++) {
                cluster->covariance[row][column] += offset[row] * offset[column] * share * before;
            }
        }
    }
    for (struct cluster *cluster = mixture->clusters; cluster < mixture->clusters + mixture->count; cluster++) {
        for (int entry = 0; entry < 9 && cluster->count; entry++) {
            cluster->covariance[entry / 3][entry % 3] /= cluster->weight;
        }
        shape(cluster, mixture->room_size);
    }
}

static void assign(struct mixture *mixture, double stray_cost)
{
    for (struct spark *spark = mixture->sparks; spark < mixture->sparks + mixture->spark_count; spark++) {
        double least = stray_cost;
        spark->cluster = STRAYS;
        for (uint32_t index = 0; index < mixture->count; index++) {
            const struct cluster *cluster = &mixture->clusters[index];
            struct rt_vec3 offset = rt_transform_point(&cluster->unit_from_world, spark->position);
            double cost = cluster->cost + rt_dot(offset, offset);
            spark->cluster = cost < least ? index : spark->cluster;
            least = RT_MIN(cost, least);
        }
    }
}

static void split_widest(struct mixture *mixture)
{
    const struct cluster *widest = mixture->clusters;
    for (const struct cluster *cluster = widest; cluster < mixture->clusters + mixture->count; cluster++) {
        widest = cluster->weight * trace_of(cluster) > widest->weight * trace_of(widest) ? cluster : widest;
    }
    int axis = widest->covariance[1][1] > widest->covariance[0][0];
    axis = widest->covariance[2][2] > widest->covariance[axis][axis] ? 2 : axis;
    for (struct spark *spark = mixture->sparks; spark < mixture->sparks + mixture->spark_count; spark++) {
        if (&mixture->clusters[spark->cluster] == widest && coordinate(spark->position, axis) > widest->mean[axis]) {
            spark->cluster = mixture->count;
        }
    }
    mixture->count++;
}

uint32_t beacons_fit(struct beacon beacons[BEACONS_MAX], struct spark *sparks, uint32_t count, struct rt_box room)
{
    struct mixture mixture = {
        .count = 1, .sparks = sparks, .spark_count = count, .room_size = rt_length(rt_sub(room.hi, room.lo))};
    for (uint32_t index = 0; index < count; index++) {
        sparks[index].cluster = 0;
    }
    measure(&mixture);
    if (!isfinite(mixture.clusters->cost)) {
        return 0;
    }
    /* As if a tenth of the weight were spread evenly over the room. */
    double deviation = mixture.room_size / 4;
    double stray_cost = 2 * rt_ln(deviation * deviation * deviation / (0.1 * mixture.clusters->weight));
    while (mixture.count < BEACONS_MAX) {
        split_widest(&mixture);
        measure(&mixture);
        for (int round = 0; round < ROUNDS_A_SPLIT; round++) {
            assign(&mixture, stray_cost);
            measure(&mixture);
        }
    }
    uint32_t beacon_count = 0;
    struct rt_transform growth = rt_scaling(rt_vec3(REACH, REACH, REACH));
    for (const struct cluster *cluster = mixture.clusters; cluster < mixture.clusters + mixture.count; cluster++) {
        struct beacon *beacon = &beacons[beacon_count];
        beacon->world_from_ball = rt_compose(&cluster->world_from_unit, &growth);
        beacon->volume = (float)rt_determinant(&beacon->world_from_ball);
        beacon->radiance = (float)cluster->weight;
        beacon_count += isfinite(cluster->cost) && isnormal(beacon->volume) &&
                        rt_invert(&beacon->ball_from_world, &beacon->world_from_ball);
    }
    return beacon_count;
}
