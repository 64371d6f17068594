#include "common/scene/output.h"

bool rt_format_has_floats(enum rt_file_format format)
{
    return format == RT_FORMAT_EXR || format == RT_FORMAT_HDR || format == RT_FORMAT_PFM;
}

bool rt_tone_measures_frame(enum rt_tone_operator kind)
{
    return kind == RT_TONE_PHOTOGRAPHIC || kind == RT_TONE_FILMIC || kind == RT_TONE_ACES;
}
