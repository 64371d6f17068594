/* common/scene/parking.h: texels that wait in a scratch file. The image is one from rt_image_new. */
#pragma once

#include "common/scene/assets.h"

/* Before a scene holds the image: makes its texels a read-only mapping of such a file, so that they take memory only
 * once they are read. If the file cannot be written, they stay where they are. */
void rt_image_park(struct rt_image *image);
/* Gives back the memory that reading a parked image has taken. */
void rt_image_rest(const struct rt_image *image);
