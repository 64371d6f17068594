/* common/film/preview.h: a small copy of a frame, to watch it fill in. It never feeds a final file.
 *
 * Threads may add different finished tiles at once. For all else, one at a time. */
#pragma once

#include "common/base/buffer.h"
#include "common/scene/tile.h"

struct rt_preview;

/* The output that stands for the whole frame: colour before a pass, and a tone-mapped file before a float one. */
const struct rt_output *rt_preview_main(const struct rt_camera *camera);
/* The output whose tone shows this one: itself, unless it holds floats and a file of the same channel holds bytes. */
const struct rt_output *rt_preview_look(const struct rt_camera *camera, uint32_t output_index);

/* Shows the main output over the camera's region, shrunk by a whole factor until neither side is over side_max. */
struct rt_preview *rt_preview_new(const struct rt_camera *camera, uint32_t side_max);
/* Gathers this output's channel too, at 8 bytes a pixel. True if it is new, and so lacks the tiles added before. */
bool rt_preview_watch(struct rt_preview *preview, const struct rt_output *output);
void rt_preview_free(struct rt_preview *preview);
size_t rt_preview_bytes(const struct rt_preview *preview);
/* A finished tile of the camera. The same tile may come twice. */
void rt_preview_add(struct rt_preview *preview, const struct rt_tile *tile);
/* A tile of the coarse pass, which is the same view and channels as a frame of coarse_width by coarse_height pixels.
 * It shows wherever no finished tile has arrived, whichever comes first. */
void rt_preview_add_coarse(struct rt_preview *preview, const struct rt_tile *tile, uint32_t coarse_width,
                           uint32_t coarse_height);
/* Appends a PNG, shrunk further if a side is over side_max. What nothing has covered yet is transparent. */
void rt_preview_encode(const struct rt_preview *preview, uint32_t side_max, struct rt_buffer *out);
/* Likewise, of an output that it watches. */
void rt_preview_encode_as(const struct rt_preview *preview, const struct rt_output *output, uint32_t side_max,
                          struct rt_buffer *out);
