/* proto/bundle/format1.h: reading what release 1.0 stored. Its blobs and hashes stay as they are. */
#pragma once

#include "proto/bundle/format.h"

/* Reads the fields that follow the version. */
void format1_unpack_sections(struct manifest *manifest, struct unpack_list *fields);
bool format1_open_rows(struct rt_rows *out, const struct rt_record_kind *kind, struct rt_bytes bytes,
                       struct rt_error *err);
/* Gives a decoded record the values that format 1 implied. */
void format1_upgrade(const struct rt_record_kind *kind, void *record);
