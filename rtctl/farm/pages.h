/* rtctl/farm/pages.h: the master's replies as text for stdout. Each function appends to the page. */
#pragma once

#include "common/base/buffer.h"

#include <cjson/cJSON.h>

void page_add_farm(struct rt_buffer *page, const cJSON *farm);
void page_add_job(struct rt_buffer *page, const cJSON *job);
void page_add_jobs(struct rt_buffer *page, const cJSON *jobs);
void page_add_workers(struct rt_buffer *page, const cJSON *workers);
void page_add_events(struct rt_buffer *page, const cJSON *events);
void page_add_stats(struct rt_buffer *page, const cJSON *stats);
