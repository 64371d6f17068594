/* master/finish/assembly.h: from a complete frame to its images. Loop thread only.
 *
 * The images are written, synced and named, then the store records them, and only then is the frame finished.
 * Tiles that turn out to be damaged are rendered again. A frame that does not fit in memory fails its job. */
#pragma once

#include "master/frames/frame.h"

void assembly_start(struct open_frame *frame);
/* Tries again what the disk refused. */
void assembly_tick(struct master *master);
