/* master/api/views/zip.h: the records of an uncompressed zip file (PKWARE's APPNOTE 6.3), with ZIP64 where needed.
 *
 * A file is each entry's header and bytes, then each entry's listing, then the end. The records' sizes depend on
 * neither checksums nor times, so the whole's size is known before any entry is read. */
#pragma once

#include "common/base/buffer.h"

#include <time.h>

struct zip_entry {
    const char *name;
    bool name_is_utf8;
    uint32_t crc;
    uint64_t size, offset; /* of its bytes; of its header */
    time_t modified;
};

void zip_add_header(struct rt_buffer *out, const struct zip_entry *entry);
void zip_add_listing(struct rt_buffer *out, const struct zip_entry *entry);
void zip_add_end(struct rt_buffer *out, uint64_t entry_count, uint64_t listings_offset, uint64_t listings_size);
