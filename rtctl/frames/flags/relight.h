/* rtctl/frames/flags/relight.h: making a scene that was written for the Whitted integrator fit for path tracing. */
#pragma once

#include "common/scene/scene.h"

/* Classic BRDFs lack the 1/pi, so each bounce would add energy. This normalises them, and brightens the lights by as
 * much, which leaves direct light about as it was. A scene with no such BRDF is left alone. */
void relight_for_path_tracing(struct rt_scene *scene);
