#include "tests/bench/geometry/rival.h"

#include "common/base/clock.h"
#include "common/base/memory.h"

#include <rtcore.h>
#include <stdlib.h>
#include <string.h>

const char *const rival_mode_names[] = {"single", "packet8", "packet16", "stream"};
const unsigned rival_mode_count = RTC_VERSION_MAJOR >= 4 ? RIVAL_STREAM : RIVAL_STREAM + 1;
const char rival_version[] = RTC_VERSION_STRING;

/* The two versions take a query's options in other forms and places. */
#if RTC_VERSION_MAJOR >= 4
struct options {
    struct RTCIntersectArguments of_Intersect;
    struct RTCOccludedArguments of_Occluded;
};

#define QUERY(kind, width, options, rays, ...) rtc##kind##width(__VA_ARGS__, rays, &(options)->of_##kind)

static void init_options(struct options *options, bool coherent)
{
    rtcInitIntersectArguments(&options->of_Intersect);
    rtcInitOccludedArguments(&options->of_Occluded);
    options->of_Intersect.flags = options->of_Occluded.flags =
        coherent ? RTC_RAY_QUERY_FLAG_COHERENT : RTC_RAY_QUERY_FLAG_INCOHERENT;
}
#else
struct options {
    struct RTCIntersectContext context;
};

#define QUERY(kind, width, options, rays, ...) rtc##kind##width(__VA_ARGS__, &(options)->context, rays)

static void init_options(struct options *options, bool coherent)
{
    rtcInitIntersectContext(&options->context);
    options->context.flags = coherent ? RTC_INTERSECT_CONTEXT_FLAG_COHERENT : RTC_INTERSECT_CONTEXT_FLAG_INCOHERENT;
}
#endif

struct rival {
    RTCDevice device;
    RTCGeometry geometry;
    RTCScene scene;
};

struct rival *rival_new(const struct rt_scene *scene, unsigned thread_count)
{
    struct rival *rival = rt_alloc(1, sizeof *rival);
    char *settings = rt_format("threads=%u,start_threads=1", thread_count);
    rival->device = rtcNewDevice(settings);
    free(settings);
    size_t vertex_count = 0, triangle_count = 0;
    for (const struct rt_object *object = scene->objects; object < scene->objects + scene->object_count; object++) {
        vertex_count += scene->meshes[object->mesh_index]->vertex_count;
        triangle_count += scene->meshes[object->mesh_index]->triangle_count;
    }
    rival->geometry = rtcNewGeometry(rival->device, RTC_GEOMETRY_TYPE_TRIANGLE);
    struct rt_vec3 *positions = rtcSetNewGeometryBuffer(rival->geometry, RTC_BUFFER_TYPE_VERTEX, 0, RTC_FORMAT_FLOAT3,
                                                        sizeof *positions, vertex_count);
    uint32_t *corners = rtcSetNewGeometryBuffer(rival->geometry, RTC_BUFFER_TYPE_INDEX, 0, RTC_FORMAT_UINT3,
                                                3 * sizeof *corners, triangle_count);
    uint32_t placed_count = 0;
    for (const struct rt_object *object = scene->objects; object < scene->objects + scene->object_count; object++) {
        const struct rt_mesh *mesh = scene->meshes[object->mesh_index];
        for (size_t corner = 0; corner < (size_t)3 * mesh->triangle_count; corner++) {
            *corners++ = placed_count + mesh->triangles[corner / 3][corner % 3];
        }
        for (uint32_t vertex = 0; vertex < mesh->vertex_count; vertex++) {
            positions[placed_count++] = rt_transform_point(&object->world_from_object, mesh->positions[vertex]);
        }
    }
    rtcCommitGeometry(rival->geometry);
    return rival;
}

static void release_scene(struct rival *rival)
{
    if (rival->scene) {
        rtcReleaseScene(rival->scene);
    }
}

void rival_free(struct rival *rival)
{
    release_scene(rival);
    rtcReleaseGeometry(rival->geometry);
    rtcReleaseDevice(rival->device);
    free(rival);
}

double rival_build(struct rival *rival)
{
    release_scene(rival);
    uint64_t start_ns = rt_now_ns();
    rival->scene = rtcNewScene(rival->device);
    rtcSetSceneFlags(rival->scene, RTC_SCENE_FLAG_ROBUST);
    rtcSetSceneBuildQuality(rival->scene, RTC_BUILD_QUALITY_MEDIUM);
    rtcAttachGeometry(rival->scene, rival->geometry);
    rtcCommitScene(rival->scene);
    return (double)(rt_now_ns() - start_ns) / 1e9;
}

/* Embree shortens tfar on a hit, to -inf for a blocked shadow ray. */
static float distance_of(float tfar, float t_max)
{
    return tfar < t_max ? fabsf(tfar) : -1;
}

static void trace_singly(RTCScene scene, struct options *options, const struct ray_block *block, bool shadows, float *t)
{
    for (int ray = 0; ray < BLOCK_RAYS; ray++) {
        struct RTCRayHit query;
        query.ray = (struct RTCRay){block->origin[0][ray],
                                    block->origin[1][ray],
                                    block->origin[2][ray],
                                    0,
                                    block->direction[0][ray],
                                    block->direction[1][ray],
                                    block->direction[2][ray],
                                    0,
                                    block->t_max[ray],
                                    ~0U,
                                    0,
                                    0};
        query.hit.geomID = RTC_INVALID_GEOMETRY_ID;
        if (block->t_max[ray] > 0 && shadows) {
            QUERY(Occluded, 1, options, &query.ray, scene);
        } else if (block->t_max[ray] > 0) {
            QUERY(Intersect, 1, options, &query, scene);
        }
        t[ray] = distance_of(query.ray.tfar, block->t_max[ray]);
    }
}

/* The rows of an RTCRayHitN, which are as wide as the packet. */
enum {
    ORIGIN_ROW = 0,
    NEAR_ROW = 3,
    DIRECTION_ROW = 4,
    TIME_ROW = 7,
    FAR_ROW = 8,
    MASK_ROW = 9,
    GEOMETRY_ROW = 18,
    ROW_COUNT = sizeof(struct RTCRayHit16) / sizeof(float[16])
};

static inline __attribute__((always_inline)) void fill_packet(float *rows, int *valid, const struct ray_block *block,
                                                              size_t first, size_t width)
{
    size_t bytes = width * sizeof *rows;
    for (size_t axis = 0; axis < 3; axis++) {
        memcpy(rows + (ORIGIN_ROW + axis) * width, &block->origin[axis][first], bytes);
        memcpy(rows + (DIRECTION_ROW + axis) * width, &block->direction[axis][first], bytes);
    }
    memcpy(rows + FAR_ROW * width, &block->t_max[first], bytes);
    memset(rows + TIME_ROW * width, 0, bytes);
    memset(rows + MASK_ROW * width, 0xFF, bytes);
    memset(rows + GEOMETRY_ROW * width, 0xFF, bytes);
    for (size_t lane = 0; lane < width; lane++) {
        valid[lane] = block->t_max[first + lane] > 0 ? -1 : 0;
        rows[NEAR_ROW * width + lane] = block->t_max[first + lane] > 0 ? 0 : 1;
    }
}

static inline __attribute__((always_inline)) void trace_packets(RTCScene scene, struct options *options,
                                                                const struct ray_block *block, bool shadows,
                                                                size_t width, bool stream, float *t)
{
    _Alignas(64) float rows[ROW_COUNT * BLOCK_RAYS];
    _Alignas(64) int valid[BLOCK_RAYS];
    for (size_t first = 0; first < BLOCK_RAYS; first += width) {
        void *packet = rows + ROW_COUNT * first;
        fill_packet(packet, valid + first, block, first, width);
        if (!stream && shadows) {
            width == 8 ? QUERY(Occluded, 8, options, packet, valid + first, scene)
                       : QUERY(Occluded, 16, options, packet, valid + first, scene);
        } else if (!stream) {
            width == 8 ? QUERY(Intersect, 8, options, packet, valid + first, scene)
                       : QUERY(Intersect, 16, options, packet, valid + first, scene);
        }
    }
#if RTC_VERSION_MAJOR < 4
    if (stream && shadows) {
        rtcOccludedNM(scene, &options->context, (void *)rows, width, BLOCK_RAYS / width,
                      ROW_COUNT * width * sizeof *rows);
    } else if (stream) {
        rtcIntersectNM(scene, &options->context, (void *)rows, width, BLOCK_RAYS / width,
                       ROW_COUNT * width * sizeof *rows);
    }
#endif
    for (size_t first = 0; first < BLOCK_RAYS; first += width) {
        for (size_t lane = 0; lane < width; lane++) {
            t[first + lane] = distance_of(rows[ROW_COUNT * first + FAR_ROW * width + lane], block->t_max[first + lane]);
        }
    }
}

void rival_trace(const struct rival *rival, enum rival_mode mode, const struct ray_set *set, struct hit_block *hits)
{
    struct options options;
    init_options(&options, set->kind != DIFFUSE_RAYS);
    bool shadows = set->kind == SHADOW_RAYS,
         wide = rtcGetDeviceProperty(rival->device, RTC_DEVICE_PROPERTY_NATIVE_RAY16_SUPPORTED);
    for (size_t index = 0; index < set->block_count; index++) {
        if (mode == RIVAL_SINGLE) {
            trace_singly(rival->scene, &options, &set->blocks[index], shadows, hits[index].t);
        } else if (mode == RIVAL_PACKETS_16 || (mode == RIVAL_STREAM && wide)) {
            trace_packets(rival->scene, &options, &set->blocks[index], shadows, 16, mode == RIVAL_STREAM,
                          hits[index].t);
        } else {
            trace_packets(rival->scene, &options, &set->blocks[index], shadows, 8, mode == RIVAL_STREAM, hits[index].t);
        }
    }
}
