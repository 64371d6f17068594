#include "common/import/mesh/weld.h"

#include "common/base/map.h"
#include "common/base/memory.h"

#include <stdlib.h>
#include <string.h>

/* A seam is at most this share of the largest coordinate wide, which allows for six printed digits. */
#define SEAM_WIDTH 1e-5
/* And at most this share of the edges that end at it, so that a fine part of a large model keeps its points. */
#define SEAM_EDGE_SHARE 0.02F

enum { CELL_SEAMS = 8, CELL_POINTS_MAX = 16 };

static bool is_same_point(struct rt_vec3 a, struct rt_vec3 b)
{
    return a.x == b.x && a.y == b.y && a.z == b.z;
}

static uint64_t hash(struct rt_vec3 point)
{
    /* Adding zero makes -0 and 0 the same bytes. */
    point = rt_add(point, rt_vec3(0, 0, 0));
    uint32_t words[3];
    memcpy(words, &point, sizeof words);
    uint64_t sum = 0;
    for (int axis = 0; axis < 3; axis++) {
        sum = (sum ^ sum >> 29 ^ words[axis]) * 0x9E3779B97F4A7C15U;
    }
    return sum >> 32;
}

/* For each position, the first that equals it. Not a struct rt_map, which would copy millions of keys. */
static uint32_t *first_equals(const struct rt_vec3 *positions, uint32_t count)
{
    size_t slot_count = 2 * (size_t)count + 1;
    uint32_t *slots = rt_alloc_bulk(slot_count, sizeof *slots), *firsts = rt_alloc_bulk(count, sizeof *firsts);
    memset(slots, 0xff, slot_count * sizeof *slots);
    for (uint32_t index = 0; index < count; index++) {
        size_t slot = hash(positions[index]) * slot_count >> 32;
        while (slots[slot] != RT_NONE && !is_same_point(positions[slots[slot]], positions[index])) {
            slot = slot + 1 < slot_count ? slot + 1 : 0;
        }
        slots[slot] = firsts[index] = RT_MIN(slots[slot], index);
    }
    free(slots);
    return firsts;
}

static size_t next_corner(size_t corner)
{
    return corner % 3 == 2 ? corner - 2 : corner + 1;
}

/* Round a point inside a surface, each neighbour is left once and reached once, so its sum here is 0. */
static uint32_t *sum_neighbours(const uint32_t *corners, size_t corner_count, uint32_t position_count)
{
    uint32_t *sums = rt_alloc(position_count, sizeof *sums);
    for (const uint32_t *at = corners; at < corners + corner_count; at += 3) {
        sums[at[0]] += at[1] - at[2];
        sums[at[1]] += at[2] - at[0];
        sums[at[2]] += at[0] - at[1];
    }
    return sums;
}

struct seams {
    const struct rt_vec3 *positions;
    double width;
    float *reaches;    /* of each point on an open edge: how far its twin may lie. 0 for the others */
    uint32_t *earlier; /* of each point that was kept, the one before it in its cell */
    struct rt_map cells;
};

static void measure_reaches(struct seams *seams, const uint32_t *corners, size_t corner_count, const uint32_t *sums)
{
    for (size_t corner = 0; corner < corner_count; corner++) {
        uint32_t ends[2] = {corners[corner], corners[next_corner(corner)]};
        for (int end = 0; end < 2 && ends[0] != ends[1]; end++) {
            if (sums[ends[end]]) {
                struct rt_vec3 point = seams->positions[ends[end]];
                float length = (float)rt_length(rt_sub(point, seams->positions[ends[!end]]));
                /* The longest, since a sliver may span the seam itself. */
                seams->reaches[ends[end]] = RT_MAX(seams->reaches[ends[end]], SEAM_EDGE_SHARE * length);
                seams->width = fmax(seams->width, SEAM_WIDTH * rt_length(point));
            }
        }
    }
}

static void cell_of(const struct seams *seams, struct rt_vec3 point, double offset, int32_t cell[3])
{
    const float parts[] = {point.x, point.y, point.z};
    for (int axis = 0; axis < 3; axis++) {
        cell[axis] = (int32_t)floor((parts[axis] + offset) / (CELL_SEAMS * seams->width) + 0.5);
    }
}

static uint32_t twin_in_cell(const struct seams *seams, uint32_t point, const int32_t cell[3])
{
    uint32_t other = rt_map_find(&seams->cells, cell, 3 * sizeof *cell);
    for (int step = 0; other != RT_NONE && step < CELL_POINTS_MAX; step++, other = seams->earlier[other]) {
        double reach = fmin(seams->width, fminf(seams->reaches[point], seams->reaches[other]));
        if (rt_length(rt_sub(seams->positions[point], seams->positions[other])) <= reach) {
            return other;
        }
    }
    return RT_NONE;
}

/* An earlier point across a seam, or else the point itself, which is then kept for later ones to find. */
static uint32_t settle(struct seams *seams, uint32_t point)
{
    int32_t lo[3], hi[3], cell[3];
    cell_of(seams, seams->positions[point], -seams->width, lo);
    cell_of(seams, seams->positions[point], seams->width, hi);
    for (cell[0] = lo[0]; cell[0] <= hi[0]; cell[0]++) {
        for (cell[1] = lo[1]; cell[1] <= hi[1]; cell[1]++) {
            for (cell[2] = lo[2]; cell[2] <= hi[2]; cell[2]++) {
                uint32_t twin = twin_in_cell(seams, point, cell);
                if (twin != RT_NONE) {
                    return twin;
                }
            }
        }
    }
    cell_of(seams, seams->positions[point], 0, cell);
    uint32_t *latest = rt_map_entry(&seams->cells, cell, sizeof cell);
    seams->earlier[point] = *latest;
    return *latest = point;
}

static void close_seams(const struct rt_faces *faces, uint32_t *corners, size_t corner_count)
{
    uint32_t count = faces->position_count, *twins = sum_neighbours(corners, corner_count, count);
    struct seams seams = {.positions = faces->positions,
                          .reaches = rt_alloc(count, sizeof(float)),
                          .earlier = rt_alloc(count, sizeof(uint32_t))};
    measure_reaches(&seams, corners, corner_count, twins);
    bool has_seam = false;
    for (uint32_t point = 0; seams.width > 0 && point < count; point++) {
        twins[point] = seams.reaches[point] > 0 ? settle(&seams, point) : point;
        has_seam |= twins[point] != point;
    }
    for (size_t corner = 0; has_seam && corner < corner_count; corner++) {
        corners[corner] = twins[corners[corner]];
    }
    rt_map_release(&seams.cells);
    free(seams.reaches);
    free(seams.earlier);
    free(twins);
}

uint32_t *rt_weld_corners(const struct rt_faces *faces)
{
    size_t corner_count = 3 * (size_t)faces->triangle_count;
    uint32_t *firsts = first_equals(faces->positions, faces->position_count);
    uint32_t *corners = rt_alloc_bulk(corner_count, sizeof *corners);
    for (size_t corner = 0; corner < corner_count; corner++) {
        corners[corner] = firsts[((const uint32_t *)faces->triangles)[corner]];
    }
    free(firsts);
    close_seams(faces, corners, corner_count);
    return corners;
}
