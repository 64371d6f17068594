/* common/film/film.h: gathers one frame's tiles and makes its files.
 *
 * The bytes depend on the camera and the pixels alone: never on the tiles' size or order, nor on the threads
 * or the bands.
 * Each file is stamped with its output's fingerprint or, if any tile is missing, as unfinished. */
#pragma once

#include "common/base/file.h"
#include "common/base/pool.h"
#include "common/film/manifests.h"
#include "common/film/tone.h"
#include "common/scene/tile.h"

struct rt_film;

/* The memory that such a film needs at its peak, while rt_film_write encodes its files. */
size_t rt_film_bytes(const struct rt_camera *camera);
/* The most that one of its files can take. */
size_t rt_film_file_bytes(const struct rt_camera *camera, uint32_t output_index);
/* Covers the camera's region, and copies the camera. Pixels that no tile covers are black. */
struct rt_film *rt_film_new(const struct rt_camera *camera);
void rt_film_free(struct rt_film *film);
/* Such a film needs the manifests of its scene, for the header of its multilayer file. */
bool rt_film_has_layers(const struct rt_camera *camera);
void rt_film_take_manifests(struct rt_film *film, struct rt_manifests manifests);
/* The tile lies inside the region and has the camera's channels. Threads may add different tiles at once. */
void rt_film_add(struct rt_film *film, const struct rt_tile *tile);
/* Likewise, with rt_camera_denoised_channels, after all the others. Until then a denoised output is noisy, and counts
 * as unfinished. */
void rt_film_add_denoised(struct rt_film *film, const struct rt_tile *tile);

/* Tiles that can be had again, in any order, so that a film need hold only a band of rows. */
struct rt_film_source {
    uint32_t band_height;
    bool has_all_tiles, has_all_denoised;
    /* Adds to the film every tile that touches these rows of the region. False if one turns out to be damaged: the
     * file under way then fails, and so do later ones. */
    bool (*fill)(void *context, struct rt_film *film, uint32_t top, uint32_t height);
    void *context;
};

/* A multiple of the tiles' side, or the region's height where that is cheap. */
uint32_t rt_film_band_height(const struct rt_camera *camera, uint32_t tile_side);
size_t rt_film_banded_bytes(const struct rt_camera *camera, uint32_t band_height);
/* It fills itself as its files are written, which must be one at a time. The source may use the writer's pool. */
struct rt_film *rt_film_new_banded(const struct rt_camera *camera, struct rt_film_source source);

struct rt_film_writing {
    struct rt_pool *pool; /* may be NULL */
    enum rt_durability durability;
    /* If set, sees the whole file in order before it takes its name. */
    void (*on_bytes)(void *context, const void *data, size_t size);
    void *context;
};

/* Writes the file of one of the camera's outputs, as common/base/new_file.h says. RT_IO means trouble with the disk. */
bool rt_film_write(struct rt_film *film, uint32_t output_index, const char *path, const struct rt_film_writing *writing,
                   struct rt_error *err);
/* Appends the same bytes. */
bool rt_film_encode(struct rt_film *film, uint32_t output_index, struct rt_pool *pool, struct rt_buffer *out,
                    struct rt_error *err);
/* Sets the tonemap's fixed_log_average and fixed_white to what its operator measures on this film, so that other
 * frames can be exposed alike. Some output of the film's camera must use an operator that measures the frame. */
void rt_film_measure(struct rt_film *film, struct rt_pool *pool, struct rt_tonemap *tonemap);
