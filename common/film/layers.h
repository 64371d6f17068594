/* common/film/layers.h: a frame's colour and all its passes as one EXR file. docs/compositing.md lists the layers. */
#pragma once

#include "common/base/sink.h"
#include "common/codecs/stamp.h"
#include "common/film/banded.h"
#include "common/film/manifests.h"

/* Colour and its noisy form with their alphas, depth, normal, albedo, id, the light passes and the mattes. */
enum { RT_LAYER_PLANES_MAX = 8 + 8 + 12 + 2 * RT_MATTE_RANKS * RT_MATTE_KIND_COUNT };

struct rt_layers_source {
    const struct rt_camera *camera;
    const struct rt_output *output;
    const struct rt_banded *traced;  /* the camera's region, with colour and RT_LAYER_CHANNELS */
    const struct rt_banded *picture; /* the same, or the denoised colour and alpha */
    const struct rt_manifests *manifests;
};

/* Appends the file. Colour and light take the output's exposure. */
bool rt_write_layers(const struct rt_layers_source *source, const struct rt_stamp *stamp, struct rt_sink *sink,
                     struct rt_error *err);
