/* common/import/studio/studio.h: metering a model's own lights, and lamps for one that has none. */
#pragma once

#include "common/scene/scene.h"

/* A lat-long environment of soft lamps, set round a subject that the view looks at. The upright must be unit. */
struct rt_image *studio_paint_lamps(const struct rt_view *view, struct rt_vec3 upright);
/* Whether the model holds lights, or glowing surfaces that are meant as lamps. */
bool studio_is_lit(const struct rt_scene *scene);
/* How bright white paper is under the model's own lights. */
double studio_meter(const struct rt_scene *scene);
/* The stops that bring such paper into range; 0 unless it is far from it. */
float studio_exposure(double paper);
/* Whether its lights, exposed so, leave much of it in the dark. Lights that are all off are meant to. */
bool studio_needs_fill(const struct rt_scene *scene);
