/* common/film/film.h: gathers one frame's tiles and makes its files.
 *
 * The bytes depend on the camera and the pixels alone: never on the tiles' size or order, nor on the threads. */
#pragma once

#include "common/base/buffer.h"
#include "common/base/pool.h"
#include "common/film/tone.h"
#include "common/scene/tile.h"

struct rt_film;

/* The memory that such a film needs at its peak, encoding included. */
size_t rt_film_bytes(const struct rt_camera *camera);
/* Covers the camera's region, and copies the camera. Pixels that no tile covers are black. */
struct rt_film *rt_film_new(const struct rt_camera *camera);
void rt_film_free(struct rt_film *film);
/* The tile lies inside the region and has the camera's channels. Threads may add different tiles at once. */
void rt_film_add(struct rt_film *film, const struct rt_tile *tile);
/* Appends the file of one of the camera's outputs. The pool may be NULL. */
bool rt_film_encode(const struct rt_film *film, uint32_t output_index, struct rt_pool *pool, struct rt_buffer *out,
                    struct rt_error *err);
/* Sets the tonemap's fixed_log_average and fixed_white to what its operator measures on this film, so that other
 * frames can be exposed alike. Some output of the film's camera must use an operator that measures the frame. */
void rt_film_measure(const struct rt_film *film, struct rt_pool *pool, struct rt_tonemap *tonemap);
