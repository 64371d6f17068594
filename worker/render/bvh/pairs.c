#include "worker/render/bvh/pairs.h"

#include "common/base/memory.h"

#include <stdlib.h>

/* No pair spans two chunks, so this is fixed: which triangles pair up must depend on the mesh alone. */
enum { CHUNK_TRIANGLES = 512 };

struct chunk {
    uint32_t mesh_index, first_triangle;
};

struct pairing {
    const struct placed_mesh *meshes;
    const struct chunk *chunks;
    size_t chunk_count, chunks_per_task;
    struct item *items;
    struct render_control *control;
    atomic_uint item_count;
    atomic_bool cancelled;
};

static const uint8_t next_corner[4] = {1, 2, 0, 1};

LANE_INLINE struct rt_vec3 placed_vertex(const struct placed_mesh *placed, uint32_t vertex)
{
    struct rt_vec3 position = placed->mesh->positions[vertex];
    return placed->transform ? rt_transform_point(placed->transform, position) : position;
}

void pair_describe(const struct placed_mesh *placed, uint32_t code, float *words, size_t stride)
{
    const uint32_t *first = placed->mesh->triangles[code >> CODE_TRIANGLE_SHIFT];
    unsigned turn = code & CODE_TURN_MASK, second_turn = code >> CODE_TURN_BITS & CODE_TURN_MASK;
    const uint32_t *last = first + (code & CODE_PAIRED ? 3 : 0);
    uint32_t vertices[PAIR_CORNERS] = {first[turn], first[next_corner[turn]], first[next_corner[turn + 1]],
                                       last[next_corner[second_turn + 1]]};
#pragma GCC unroll 4
    for (int corner = 0; corner < PAIR_CORNERS; corner++, words += 3 * stride) {
        struct rt_vec3 position = placed_vertex(placed, vertices[corner]);
        words[0] = position.x;
        words[stride] = position.y;
        words[2 * stride] = position.z;
    }
}

/* In double, where products of floats neither round nor vanish. */
static bool edges_span_area(vfloat u, vfloat v)
{
    return (double)u[0] * v[1] != (double)u[1] * v[0] || (double)u[1] * v[2] != (double)u[2] * v[1] ||
           (double)u[2] * v[0] != (double)u[0] * v[2];
}

LANE_INLINE vfloat rotated(vfloat a)
{
    return __builtin_shufflevector(a, a, 1, 2, 0, 3);
}

struct triangle {
    vfloat corners[3]; /* in the mesh's own space; if it bends, numbers that stand for the vertices */
    struct bounds bounds;
    bool has_area;
};

LANE_INLINE struct triangle load_triangle(const struct placed_mesh *placed, uint32_t index)
{
    const uint32_t *vertices = placed->mesh->triangles[index];
    struct triangle triangle = {.bounds = BOUNDS_EMPTY};
#pragma GCC unroll 3
    for (int corner = 0; corner < 3; corner++) {
        vfloat point = triangle.corners[corner] = point_of(placed->mesh->positions[vertices[corner]]);
        point = placed->transform ? point_of(placed_vertex(placed, vertices[corner])) : point;
        triangle.bounds = bounds_join(triangle.bounds, (struct bounds){point, point});
    }
    if (placed->bends) {
        for (int corner = 0; corner < 3; corner++) {
            triangle.corners[corner] = (vfloat){(float)(vertices[corner] >> 16), (float)(vertices[corner] & 0xffff)};
        }
        triangle.has_area = vertices[0] != vertices[1] && vertices[1] != vertices[2] && vertices[2] != vertices[0];
        return triangle;
    }
    vfloat u = triangle.corners[1] - triangle.corners[0], v = triangle.corners[2] - triangle.corners[0];
    triangle.has_area = vbits(veq(u * rotated(v), rotated(u) * v)) != ALL_LANES || edges_span_area(u, v);
    return triangle;
}

/* The code's bits for a first triangle ABC and a second ACD, or 0 if they share no such edge. Corners are compared
 * by position, since many files repeat their vertices. */
LANE_INLINE uint32_t shared_edge(const struct triangle *first, const struct triangle *second)
{
    unsigned same = 0; /* bit 4 * i + j: the first's corner i is the second's corner j */
#pragma GCC unroll 3
    for (int i = 0; i < 3; i++) {
#pragma GCC unroll 3
        for (int j = 0; j < 3; j++) {
            same |= (unsigned)(vbits(veq(first->corners[i], second->corners[j])) == ALL_LANES) << (4 * i + j);
        }
    }
    unsigned before = same << 4 | same >> 8;
    unsigned edges = same & ((before >> 1 & 0x333) | (before << 2 & 0x444));
    unsigned found = (unsigned)__builtin_ctz(edges | 1U << 12);
    return edges ? CODE_PAIRED | (found & 3) << CODE_TURN_BITS | found >> 2 : 0;
}

/* Returns the number of items. */
static uint32_t pair_chunk(const struct placed_mesh *placed, uint32_t start, struct item *items)
{
    uint32_t end = RT_MIN(start + CHUNK_TRIANGLES, placed->mesh->triangle_count), count = 0;
    uint32_t owner = placed->owner | kind_bit(LINK_PAIRS);
    for (uint32_t index = start; index < end; index++) {
        struct triangle first = load_triangle(placed, index);
        uint32_t code = index << CODE_TRIANGLE_SHIFT;
        if (!first.has_area) {
            continue;
        }
        if (index + 1 < end) {
            struct triangle second = load_triangle(placed, index + 1);
            uint32_t edge = shared_edge(&first, &second);
            if (edge && second.has_area) {
                first.bounds = bounds_join(first.bounds, second.bounds);
                code |= edge;
                index++;
            }
        }
        item_set(&items[count++], first.bounds, BOX_PAD, code, owner);
    }
    return count;
}

static void pair_chunks(void *context, size_t index, unsigned thread_index)
{
    (void)thread_index;
    struct pairing *pairing = context;
    if (!render_control_step(pairing->control)) {
        pairing->cancelled = true;
        return;
    }
    size_t start = index * pairing->chunks_per_task,
           end = RT_MIN(start + pairing->chunks_per_task, pairing->chunk_count);
    for (const struct chunk *chunk = pairing->chunks + start; chunk < pairing->chunks + end; chunk++) {
        struct item items[CHUNK_TRIANGLES];
        uint32_t count = pair_chunk(&pairing->meshes[chunk->mesh_index], chunk->first_triangle, items);
        memcpy(pairing->items + atomic_fetch_add(&pairing->item_count, count), items, count * sizeof *items);
    }
}

bool pairs_add(struct tree *tree, const struct placed_mesh *meshes, size_t mesh_count, struct rt_pool *pool,
               struct render_control *control)
{
    struct chunk *chunks = NULL;
    size_t chunk_count = 0, capacity = 0, triangle_count = 0;
    for (uint32_t index = 0; index < mesh_count; index++) {
        for (uint32_t first = 0; first < meshes[index].mesh->triangle_count; first += CHUNK_TRIANGLES) {
            chunks = rt_grow(chunks, &capacity, chunk_count + 1, sizeof *chunks);
            chunks[chunk_count++] = (struct chunk){index, first};
        }
        triangle_count += meshes[index].mesh->triangle_count;
    }
    size_t per_task = 1 + chunk_count * 2 * CHUNK_TRIANGLES / (triangle_count + 1);
    struct pairing pairing = {meshes,  chunks,           chunk_count, per_task, (struct item *)tree->items,
                              control, tree->item_count, false};
    rt_pool_for(pool, (chunk_count + per_task - 1) / per_task, pair_chunks, &pairing);
    free(chunks);
    tree->item_count = pairing.item_count;
    return !pairing.cancelled;
}
