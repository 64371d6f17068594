/* master/finish/assembly.h: from a complete frame to its images. Loop thread only.
 *
 * The images are written, synced and renamed, then the store records them, and only then is the frame finished.
 * Tiles that turn out to be damaged are rendered again. What the disk refuses is tried again by frames_tick. */
#pragma once

#include "master/frames/frame.h"

void assembly_start(struct frame *frame);
/* The last step alone, for a frame that is FRAME_UNRECORDED. */
void assembly_record(struct frame *frame);
