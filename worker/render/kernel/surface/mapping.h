/* worker/render/kernel/surface/mapping.h: lays a material's textures, and a mesh's vertex colours, on an object. */
#pragma once

#include "worker/render/kernel/surface/shape.h"
#include "worker/render/kernel/surface/surface.h"

#define mapping_apply ISA_NAME(mapping_apply)

/* Changes the object's lanes of the finish, the glow and the normal, which it leaves of any length. */
void mapping_apply(const struct object_hits *on, struct vvec3 object_normal, struct surface_packet *surface);
