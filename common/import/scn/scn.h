/* common/import/scn/scn.h: the reader of .scn files, whose parts share this state. */
#pragma once

#include "common/import/source.h"

/* The format's white is 1, and ours is this. */
enum { SCN_WHITE = 255 };

struct scn_vectors {
    struct rt_vec3 *items;
    size_t count, capacity;
};

/* The triangles of one material and one kind, flat or smooth. They become one mesh. */
struct scn_batch {
    uint32_t material_index;
    uint32_t (*corners)[3];
    uint32_t (*normal_corners)[3]; /* NULL for flat triangles */
    size_t count, capacity, normal_capacity;
};

/* What the next end_position moves. */
enum scn_mover { SCN_NOTHING, SCN_SPHERE, SCN_LIGHT, SCN_CAMERA };

struct scn_camera {
    struct rt_camera camera; /* its size, depth and output; the rest comes from the members below at the end */
    struct rt_vec3 position, direction, up, end_position;
    bool has_end_position, is_jittered, is_warped;
    float half_angle, focus_distance, lens_radius;
    double grid_side, lens_count, time_count;
    size_t aim_line, count_line; /* the last lines that set a direction, and a number of rays */
};

struct scn {
    const struct rt_source *source;
    struct rt_scene *scene;
    size_t line;
    struct scn_camera camera;
    struct rt_material material;
    uint32_t material_index; /* RT_NONE until a shape uses the material */
    struct rt_map material_indices, batch_indices;
    struct scn_vectors vertices, normals;
    struct scn_batch *batches;
    size_t batch_count, batch_capacity, triangle_count;
    enum scn_mover mover;
    uint32_t mover_index;
};

/* A command gets its numbers, which all fit a float. */
typedef bool scn_command(struct scn *scn, const double *values, struct rt_error *err);

scn_command scn_camera, scn_camera_position, scn_camera_backward, scn_camera_up, scn_camera_half_angle, scn_resolution,
    scn_max_depth, scn_supersampling, scn_jitter, scn_lens, scn_motion_warp, scn_motion_blur;
bool scn_output_image(struct scn *scn, const char *name, struct rt_error *err);
void scn_camera_start(struct scn *scn);
bool scn_camera_finish(struct scn *scn, struct rt_error *err);

scn_command scn_material, scn_vertex, scn_normal, scn_triangle, scn_normal_triangle, scn_sphere, scn_plane, scn_quad,
    scn_prism;
void scn_shapes_start(struct scn *scn);
void scn_shapes_finish(struct scn *scn);
void scn_shapes_release(struct scn *scn);

static inline struct rt_vec3 scn_vector(const double *values)
{
    return rt_vec3((float)values[0], (float)values[1], (float)values[2]);
}
