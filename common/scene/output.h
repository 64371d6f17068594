/* common/scene/output.h: one file that a frame writes, and how its pixels become bytes. */
#pragma once

#include "common/scene/limits.h"

#include <stdbool.h>
#include <stdint.h>

enum rt_channel {
    RT_CHANNEL_COLOR,  /* 3 planes: the mean of the samples, in the scene's own units */
    RT_CHANNEL_ALPHA,  /* 1: the share of camera rays that hit. With it, those that miss add no colour */
    RT_CHANNEL_DEPTH,  /* 1: the mean distance along the gaze over the camera rays that hit; 0 if none does */
    RT_CHANNEL_NORMAL, /* 3: the mean shading normal in world space, -1 to 1 */
    RT_CHANNEL_ALBEDO, /* 3: the mean surface colour, 0 to 1 */
    RT_CHANNEL_ID,     /* 1: one more than the index of the object that the first sample hits; 0 for a miss */
    /* The rest are no outputs of their own. These three are for the denoiser. */
    RT_CHANNEL_GUIDE_ALBEDO, /* 3: as the albedo, but of the first rough surface behind glass and in mirrors */
    RT_CHANNEL_GUIDE_NORMAL, /* 3: likewise */
    RT_CHANNEL_CATCHER, /* 2: the share of rays that meet a shadow catcher, and its shadow. Alpha holds their product */
    /* 3 each: the colour, by what the first surface did with it. Emission includes the background */
    RT_CHANNEL_DIFFUSE,
    RT_CHANNEL_GLOSSY,
    RT_CHANNEL_TRANSMISSION,
    RT_CHANNEL_EMISSION,
    /* An id of matte.h and its share of the pixel, for each of RT_MATTE_RANKS; the largest share first */
    RT_CHANNEL_OBJECT_MATTE,
    RT_CHANNEL_MATERIAL_MATTE,
    RT_CHANNEL_COUNT,
};

enum {
    RT_MATTE_RANKS = 6,
    /* Those of a multilayer file, besides colour and alpha. */
    RT_LAYER_CHANNELS =
        (2 << RT_CHANNEL_ID) - (1 << RT_CHANNEL_DEPTH) + (1 << RT_CHANNEL_COUNT) - (1 << RT_CHANNEL_DIFFUSE),
};

enum rt_file_format { RT_FORMAT_PNG, RT_FORMAT_BMP, RT_FORMAT_PPM, RT_FORMAT_EXR, RT_FORMAT_HDR, RT_FORMAT_PFM };

enum rt_tone_operator {
    RT_TONE_BYTES,        /* 255 is white: clamp and truncate, with no gamma */
    RT_TONE_LINEAR,       /* 1 is white: clamp, then gamma */
    RT_TONE_PHOTOGRAPHIC, /* this and the next two measure the whole frame */
    RT_TONE_FILMIC,
    RT_TONE_ACES,
    RT_TONE_AGX, /* this and the next end in the sRGB curve */
    RT_TONE_NEUTRAL,
    RT_TONE_LUT, /* the view_lut is the whole way to display values */
};

/* How colour becomes bytes. Float formats take only the exposure. */
struct rt_tonemap {
    uint32_t kind;        /* enum rt_tone_operator */
    float exposure;       /* stops */
    float shown_exposure; /* further stops, which a float file takes only when it is shown */
    float key, burn_percent, saturation;
    float gamma;                          /* 0 for the sRGB curve */
    float fixed_log_average, fixed_white; /* if the first is above 0, they stand in for the frame's own */
    /* One more than where a run starts in the scene's LUT numbers, or 0. The look takes and gives display values. */
    uint32_t view_lut, look_lut;
};

struct rt_output {
    char name[RT_NAME_BYTES]; /* a file name with no folder */
    uint32_t multilayer;      /* 1 if every pass is a further layer of this file, which is an EXR of colour */
    uint32_t format;          /* enum rt_file_format */
    uint32_t channel;         /* enum rt_channel, up to the id and other than alpha */
    uint32_t transparent;     /* adds alpha to colour */
    uint32_t denoised;        /* 1 if its colour is the denoiser's; 0 for every other channel */
    uint32_t bit_depth;       /* 16 for a PNG of that depth or an EXR of halves; otherwise 0 */
    struct rt_tonemap tonemap;
    uint8_t fingerprint[16];  /* of all that decides the pixels, for the file to carry; all zero for none */
    const float *lut_numbers; /* never stored: lent by rt_camera_attach_luts */
};

bool rt_format_has_floats(enum rt_file_format format);
bool rt_tone_measures_frame(enum rt_tone_operator kind);
