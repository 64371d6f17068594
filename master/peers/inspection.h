/* master/peers/inspection.h: which tiles are decoded as they arrive, and not only at assembly. Loop thread only.
 *
 * Those are a worker's first, and all of a frame that has had damaged ones. Another thread decodes such a tile, and the
 * worker's later messages wait for it. A tile that fails dismisses the worker. */
#pragma once

#include "master/frames/frame.h"
#include "master/peers/worker.h"

typedef void tile_taker(struct worker *worker, struct open_frame *frame, struct message_tile tile);

/* Calls take, at once or when the tile has passed, unless the worker has left by then. */
bool inspection_admit(struct worker *worker, struct open_frame *frame, struct message_tile tile, tile_taker *take,
                      struct rt_error *err);
