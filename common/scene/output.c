#include "common/scene/output.h"

bool rt_format_has_floats(enum rt_file_format format)
{
    return format == RT_FORMAT_EXR || format == RT_FORMAT_HDR || format == RT_FORMAT_PFM;
}
