/* rtctl/check/page.h: the report of rtctl/check/report.h as text for a person. */
#pragma once

#include "common/base/buffer.h"

#include <cjson/cJSON.h>

void check_page(struct rt_buffer *page, const cJSON *report, const char *first_path);
