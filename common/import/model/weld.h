/* common/import/model/weld.h: shared vertices and smooth normals for meshes that come without them. */
#pragma once

#include "common/scene/assets.h"

/* Merges vertices that agree in every attribute. */
void weld_vertices(struct rt_mesh *mesh);
/* Drops the vertices that no triangle uses. */
void weld_drop_unused(struct rt_mesh *mesh);
/* Gives a mesh that has no normals ones that are smooth across gentle edges and sharp across creases. */
void weld_smooth(struct rt_mesh *mesh);
