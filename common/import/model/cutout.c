#include "common/import/model/cutout.h"

#include "common/base/memory.h"
#include "common/import/model/weld.h"

#include <stdlib.h>

/* A point of a source triangle. */
struct spot {
    float weights[3];
    float x, y;   /* in texels */
    float margin; /* of the mask over the threshold */
};

struct piece {
    uint32_t triangle;
    float weights[3][3];
};

struct cutter {
    const struct cutout *cutout;
    uint32_t triangle;
    struct piece *pieces;
    size_t count, capacity;
};

bool cutout_has_holes(const struct cutout *cutout)
{
    const struct rt_image *image = cutout->image;
    size_t count = image && image->format == RT_TEXELS_RGBA8 ? (size_t)image->width * image->height : 0;
    for (size_t index = 0; index < count; index++) {
        if (((const uint8_t *)image->texels)[4 * index + (size_t)cutout->channel] < cutout->threshold) {
            return true;
        }
    }
    return false;
}

static size_t wrapped(double at, uint32_t size, uint32_t wrap)
{
    if (wrap != RT_WRAP_CLAMP) {
        double period = wrap == RT_WRAP_MIRROR ? 2.0 * size : size;
        at -= floor(at / period) * period;
        at = at < size ? at : period - 1 - at;
    }
    return at > 0 ? (size_t)RT_MIN(at, size - 1.0) : 0;
}

static float margin_at(const struct cutout *cutout, float x, float y)
{
    const struct rt_image *image = cutout->image;
    double left = floor(x - 0.5), top = floor(y - 0.5), across = x - 0.5 - left, down = y - 0.5 - top, sum = 0;
    for (int corner = 0; corner < 4; corner++) {
        size_t texel = wrapped(top + (corner >> 1), image->height, cutout->wrap) * image->width +
                       wrapped(left + (corner & 1), image->width, cutout->wrap);
        sum += (corner & 1 ? across : 1 - across) * (corner & 2 ? down : 1 - down) *
               ((const uint8_t *)image->texels)[4 * texel + (size_t)cutout->channel];
    }
    return isfinite(sum) ? (float)sum - cutout->threshold : 0;
}

static struct spot between(const struct spot *a, const struct spot *b, float t)
{
    struct spot spot = {.x = (1 - t) * a->x + t * b->x, .y = (1 - t) * a->y + t * b->y};
    for (int corner = 0; corner < 3; corner++) {
        spot.weights[corner] = (1 - t) * a->weights[corner] + t * b->weights[corner];
    }
    return spot;
}

static void keep(struct cutter *cutter, const struct spot *a, const struct spot *b, const struct spot *c)
{
    cutter->pieces = rt_grow(cutter->pieces, &cutter->capacity, cutter->count + 1, sizeof *cutter->pieces);
    struct piece *piece = &cutter->pieces[cutter->count++];
    piece->triangle = cutter->triangle;
    for (int corner = 0; corner < 3; corner++) {
        piece->weights[0][corner] = a->weights[corner];
        piece->weights[1][corner] = b->weights[corner];
        piece->weights[2][corner] = c->weights[corner];
    }
}

/* Keeps the part where the margin, taken as linear, is not negative. True if that is all of it. */
static bool clip(struct cutter *cutter, const struct spot corners[3])
{
    struct spot kept[4];
    int count = 0;
    for (int index = 0; index < 3; index++) {
        const struct spot *a = &corners[index], *b = &corners[(index + 1) % 3];
        if (a->margin >= 0) {
            kept[count++] = *a;
        }
        if ((a->margin >= 0) != (b->margin >= 0)) {
            kept[count++] = between(a, b, a->margin / (a->margin - b->margin));
        }
    }
    for (int index = 2; index < count; index++) {
        keep(cutter, &kept[0], &kept[index - 1], &kept[index]);
    }
    return corners[0].margin >= 0 && corners[1].margin >= 0 && corners[2].margin >= 0;
}

static float span_squared(const struct spot *a, const struct spot *b)
{
    return (a->x - b->x) * (a->x - b->x) + (a->y - b->y) * (a->y - b->y);
}

/* Halves the longest edge until it is about a texel long, and joins again the halves that both stay whole. */
static bool cut(struct cutter *cutter, const struct spot corners[3], int depth_left)
{
    int first = 0;
    for (int index = 1; index < 3; index++) {
        if (span_squared(&corners[index], &corners[(index + 1) % 3]) >
            span_squared(&corners[first], &corners[(first + 1) % 3])) {
            first = index;
        }
    }
    const struct spot *a = &corners[first], *b = &corners[(first + 1) % 3], *c = &corners[(first + 2) % 3];
    if (depth_left == 0 || !(span_squared(a, b) > 1)) {
        return clip(cutter, corners);
    }
    struct spot middle = between(a, b, 0.5F);
    middle.margin = margin_at(cutter->cutout, middle.x, middle.y);
    size_t count_before = cutter->count;
    bool is_whole = cut(cutter, (struct spot[]){*a, middle, *c}, depth_left - 1);
    if (!cut(cutter, (struct spot[]){middle, *b, *c}, depth_left - 1) || !is_whole) {
        return false;
    }
    cutter->count = count_before;
    keep(cutter, &corners[0], &corners[1], &corners[2]);
    return true;
}

/* Takes the values, which may be NULL, and returns those of the pieces' corners. */
static void *blend(const struct cutter *cutter, const struct rt_mesh *mesh, void *values, size_t width, bool are_bytes)
{
    void *blended = values ? rt_alloc(3 * cutter->count * width, are_bytes ? 1 : sizeof(float)) : NULL;
    for (size_t index = 0; values && index < 3 * cutter->count * width; index++) {
        const struct piece *piece = &cutter->pieces[index / width / 3];
        float sum = 0;
        for (int corner = 0; corner < 3; corner++) {
            size_t from = mesh->triangles[piece->triangle][corner] * width + index % width;
            sum += piece->weights[index / width % 3][corner] *
                   (are_bytes ? (float)((uint8_t *)values)[from] : ((float *)values)[from]);
        }
        if (are_bytes) {
            ((uint8_t *)blended)[index] = (uint8_t)lroundf(sum);
        } else {
            ((float *)blended)[index] = sum;
        }
    }
    free(values);
    return blended;
}

static void rebuild(struct rt_mesh *mesh, const struct cutter *cutter)
{
    mesh->positions = blend(cutter, mesh, mesh->positions, 3, false);
    mesh->normals = blend(cutter, mesh, mesh->normals, 3, false);
    mesh->uvs[0] = blend(cutter, mesh, mesh->uvs[0], 2, false);
    mesh->colors = blend(cutter, mesh, mesh->colors, 4, true);
    mesh->triangle_count = (uint32_t)cutter->count;
    mesh->vertex_count = 3 * mesh->triangle_count;
    free(mesh->triangles);
    mesh->triangles = rt_alloc_bulk(mesh->triangle_count, sizeof *mesh->triangles);
    for (uint32_t index = 0; index < mesh->vertex_count; index++) {
        mesh->triangles[index / 3][index % 3] = index;
        if (mesh->normals) {
            mesh->normals[index] = rt_unit(mesh->normals[index]);
        }
    }
    weld_vertices(mesh);
}

void cutout_apply(struct rt_mesh *mesh, const struct cutout *cutout, size_t piece_count_max)
{
    int depth = 0;
    while ((size_t)mesh->triangle_count << (depth + 1) <= piece_count_max) {
        depth++;
    }
    struct cutter cutter = {.cutout = cutout};
    for (; cutter.triangle < mesh->triangle_count; cutter.triangle++) {
        struct spot corners[3] = {0};
        for (int index = 0; index < 3; index++) {
            const float *uv = mesh->uvs[0][mesh->triangles[cutter.triangle][index]];
            corners[index].weights[index] = 1;
            corners[index].x = uv[0] * (float)cutout->image->width;
            corners[index].y = uv[1] * (float)cutout->image->height;
            corners[index].margin = margin_at(cutout, corners[index].x, corners[index].y);
        }
        cut(&cutter, corners, depth);
    }
    rebuild(mesh, &cutter);
    free(cutter.pieces);
}
