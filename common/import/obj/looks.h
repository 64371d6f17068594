/* common/import/obj/looks.h: what an MTL material means, in the terms of the layered material. */
#pragma once

#include "common/import/assets/images.h"
#include "common/import/obj/mtl.h"

/* Asks for the images of its maps, so that they count as inputs even if nothing wears it. */
void looks_want_images(struct rt_scene *scene, struct rt_images *images, const struct mtl_material *written);
/* Adds the material and its textures to the scene, and returns its index. */
uint32_t looks_add(struct rt_scene *scene, struct rt_images *images, const struct mtl_material *written,
                   const struct rt_source *source);
/* Settles what depends on the images, once they are loaded. The mesh is one that wears the material. */
void looks_finish(struct rt_scene *scene, struct rt_material *material, const struct mtl_material *written,
                  const struct rt_mesh *mesh);
